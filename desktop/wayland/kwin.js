// Runs inside KWin 5 or 6, which differ in their names. oa appends a call of main.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {{bus: string, path: string, action: "list"|"focus"|"place"|"dismiss", id: string, frame: Box}} Order */
/**
 * @typedef {{internalId: Object, caption: string, resourceClass: Object, pid: number, stackingOrder: number,
 *   frameGeometry: Box, clientGeometry: Box|undefined, active: boolean, minimized: boolean, onAllDesktops: boolean,
 *   desktops: Object[]|undefined, desktop: number|undefined, popupWindow: boolean, tooltip: boolean, dock: boolean,
 *   desktopWindow: boolean, modal: boolean, fullScreen: boolean, transientFor: KWindow|null,
 *   closeWindow: function(): void, setMaximize: function(boolean, boolean): void}} KWindow
 */

/** @param {Box} box @returns {Box} */
function whole(box) {
    return { x: Math.round(box.x), y: Math.round(box.y), width: Math.round(box.width), height: Math.round(box.height) };
}

/** @param {KWindow} w @returns {boolean} */
function onThisDesktop(w) {
    if (w.onAllDesktops) return true;
    return workspace.windowList ? w.desktops.indexOf(workspace.currentDesktop) >= 0 : w.desktop === workspace.currentDesktop;
}

/** @param {KWindow} w @returns {Object} */
function describe(w) {
    return {
        id: String(w.internalId), title: w.caption, app: String(w.resourceClass).toLowerCase(), pid: Math.max(w.pid, 0),
        outer: whole(w.frameGeometry), inner: whole(w.clientGeometry || w.frameGeometry),
        focused: w.active, hidden: w.minimized || !onThisDesktop(w), popup: w.popupWindow, tooltip: w.tooltip,
        panel: w.dock || w.desktopWindow, parent: w.transientFor ? String(w.transientFor.internalId) : "", modal: w.modal,
    };
}

/** @param {Order} order @returns {Object[]} the windows that the order concerned */
function obey(order) {
    /** @type {KWindow[]} */
    const all = Array.from(workspace.windowList ? workspace.windowList() : workspace.clientList());
    if (order.action === "list") return all.sort((a, b) => b.stackingOrder - a.stackingOrder).map(describe);
    const w = all.find((each) => String(each.internalId) === order.id);
    if (!w) return [];
    const described = describe(w);
    if (order.action === "focus") {
        w.minimized = false;
        workspace[workspace.windowList ? "activeWindow" : "activeClient"] = w;
    } else if (order.action === "place") {
        w.fullScreen = false;
        w.setMaximize(false, false);
        w.frameGeometry = order.frame;
    } else {
        w.closeWindow();
    }
    return [described];
}

/** @param {Order} order @returns {void} */
function main(order) {
    let reply;
    try {
        reply = { windows: obey(order) };
    } catch (error) {
        reply = { error: String(error) };
    }
    callDBus(order.bus, order.path, "oa.KWin", "Reply", JSON.stringify(reply));
}
