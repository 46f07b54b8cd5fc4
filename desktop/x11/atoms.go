package x11

import (
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// atoms are the server's numbers for the names that oa uses.
type atoms struct {
	utf8, protocols, deleteWindow, icccmState, ping, tkRegistry, tkApplication                            xproto.Atom
	managerCheck, supported, clientList, activeWindow, moveResize, currentDesktop                         xproto.Atom
	desktop, name, pid, frameExtents, shadowExtents                                                       xproto.Atom
	state, hidden, modal, fullScreen, fullWidth, fullHeight                                               xproto.Atom
	windowType, background, dock, tooltip, dragIcon, menu, popupMenu, dropDown, combo                     xproto.Atom
	saver, saverStatus, saverVersion, blank, deactivate                                                   xproto.Atom
	clipboard, targets, timestamp, multiple, atomPair, incremental, text, plainText, secretHint, transfer xproto.Atom
}

func (a *atoms) intern(conn *xgb.Conn) error {
	asked := map[*xproto.Atom]xproto.InternAtomCookie{}
	for atom, name := range map[*xproto.Atom]string{
		&a.utf8:           "UTF8_STRING",
		&a.protocols:      "WM_PROTOCOLS",
		&a.deleteWindow:   "WM_DELETE_WINDOW",
		&a.icccmState:     "WM_STATE",
		&a.ping:           "_NET_WM_PING",
		&a.tkRegistry:     "InterpRegistry",
		&a.tkApplication:  "TK_APPLICATION",
		&a.managerCheck:   "_NET_SUPPORTING_WM_CHECK",
		&a.supported:      "_NET_SUPPORTED",
		&a.clientList:     "_NET_CLIENT_LIST",
		&a.activeWindow:   "_NET_ACTIVE_WINDOW",
		&a.moveResize:     "_NET_MOVERESIZE_WINDOW",
		&a.currentDesktop: "_NET_CURRENT_DESKTOP",
		&a.desktop:        "_NET_WM_DESKTOP",
		&a.name:           "_NET_WM_NAME",
		&a.pid:            "_NET_WM_PID",
		&a.frameExtents:   "_NET_FRAME_EXTENTS",
		&a.shadowExtents:  "_GTK_FRAME_EXTENTS",
		&a.state:          "_NET_WM_STATE",
		&a.hidden:         "_NET_WM_STATE_HIDDEN",
		&a.modal:          "_NET_WM_STATE_MODAL",
		&a.fullScreen:     "_NET_WM_STATE_FULLSCREEN",
		&a.fullWidth:      "_NET_WM_STATE_MAXIMIZED_HORZ",
		&a.fullHeight:     "_NET_WM_STATE_MAXIMIZED_VERT",
		&a.windowType:     "_NET_WM_WINDOW_TYPE",
		&a.background:     "_NET_WM_WINDOW_TYPE_DESKTOP",
		&a.dock:           "_NET_WM_WINDOW_TYPE_DOCK",
		&a.tooltip:        "_NET_WM_WINDOW_TYPE_TOOLTIP",
		&a.dragIcon:       "_NET_WM_WINDOW_TYPE_DND",
		&a.menu:           "_NET_WM_WINDOW_TYPE_MENU",
		&a.popupMenu:      "_NET_WM_WINDOW_TYPE_POPUP_MENU",
		&a.dropDown:       "_NET_WM_WINDOW_TYPE_DROPDOWN_MENU",
		&a.combo:          "_NET_WM_WINDOW_TYPE_COMBO",
		&a.saver:          "SCREENSAVER",
		&a.saverStatus:    "_SCREENSAVER_STATUS",
		&a.saverVersion:   "_SCREENSAVER_VERSION",
		&a.blank:          "BLANK",
		&a.deactivate:     "DEACTIVATE",
		&a.clipboard:      "CLIPBOARD",
		&a.targets:        "TARGETS",
		&a.timestamp:      "TIMESTAMP",
		&a.multiple:       "MULTIPLE",
		&a.atomPair:       "ATOM_PAIR",
		&a.incremental:    "INCR",
		&a.text:           "TEXT",
		&a.plainText:      "text/plain;charset=utf-8",
		&a.secretHint:     "x-kde-passwordManagerHint",
		&a.transfer:       "_OA_TRANSFER",
	} {
		asked[atom] = xproto.InternAtom(conn, false, uint16(len(name)), name)
	}
	for atom, cookie := range asked {
		reply, err := cookie.Reply()
		if err != nil {
			return err
		}
		*atom = reply.Atom
	}
	return nil
}
