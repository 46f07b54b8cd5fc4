// The witness tells the server what happens in a page. A control's key is its data-w attribute, which means nothing to a driver.
// It reports over a WebSocket, since drivers wait for requests to settle and would be slowed by any.
'use strict';

/** @typedef {{key: string, value?: string, touched?: boolean, scripted?: boolean}} Report */

const witness = (() => {
  const visit = document.currentScript.dataset.visit;
  const controls = 'a[href],button,input,select,textarea,summary,[onclick],[role=button],[role=option],[role=menuitem],[role=tab],[role=switch]';
  // The pickers of these are drawn outside the page, so drivers commonly set them by script.
  const pickers = 'select,[type=date],[type=time],[type=range],[type=file]';
  const socket = new WebSocket(`${location.origin.replace('http', 'ws')}/witness?visit=${visit}`);
  /** @type {string[]} */
  const unsent = [];
  /** @type {WeakMap<Element, string>} */
  const lastValues = new WeakMap();
  socket.onopen = () => unsent.splice(0).forEach(line => socket.send(line));
  addEventListener('pagehide', () => unsent.length && navigator.sendBeacon(`/witness?visit=${visit}`, unsent.splice(0).join('')));

  /** @param {Report} report */
  function send(report) {
    const line = JSON.stringify(report) + '\n';
    if (socket.readyState === WebSocket.OPEN) socket.send(line);
    else unsent.push(line);
  }

  /** @param {Event} event @returns {HTMLElement | undefined} */
  function controlOf(event) {
    const hit = event.composedPath().find(node => node instanceof Element && node.matches(`[data-w],label,${controls}`));
    return hit instanceof HTMLLabelElement ? hit.control ?? undefined : hit;
  }

  /** @param {HTMLElement} control @returns {string} */
  function keyOf(control) {
    const name = control.ariaLabel || control.name || control.textContent.trim() || control.placeholder || '';
    return control.dataset.w ?? `<${control.localName}> ${name.slice(0, 40)}`;
  }

  /** @param {HTMLElement} control @returns {string} */
  function valueOf(control) {
    if (control.isContentEditable) return control.innerText.trim();
    if (control.matches('[type=checkbox],[type=radio]')) return control.checked ? 'on' : 'off';
    if (control.matches('[type=file]')) return [...control.files].map(file => file.name).join(',');
    if (control.matches('select')) return [...control.selectedOptions].map(option => option.text).join(',');
    return control.value;
  }

  /** @param {MouseEvent} event */
  function clicked(event) {
    const control = controlOf(event);
    if (!control) return;
    const field = control.isContentEditable || control.matches('select,textarea,input:not([type=submit],[type=button],[type=image])');
    send({key: keyOf(control), touched: true, value: event.isTrusted && !field ? 'clicked' : undefined});
  }

  /** @param {Event} event */
  function changed(event) {
    const control = controlOf(event);
    if (!control) return;
    // A text field's change comes when the focus leaves it, in a later step.
    if (event.type === 'change' && (!control.matches(pickers) || lastValues.get(control) === valueOf(control))) return;
    lastValues.set(control, valueOf(control));
    const counts = event.isTrusted || control.matches(pickers);
    send({key: keyOf(control), touched: true, value: counts ? valueOf(control) : undefined, scripted: !event.isTrusted});
  }

  /** Listens in a window, or in a closed shadow root, which hides its targets from the window. @param {EventTarget} root */
  function watch(root) {
    root.addEventListener('click', clicked, true);
    root.addEventListener('input', changed, true);
    root.addEventListener('change', changed, true);
  }

  /** Reports a piece of the page's own state. @param {string} key @param {string | number | boolean} value */
  function say(key, value) {
    send({key, value: String(value)});
  }

  watch(window);
  return {say, watch};
})();
