package desktop

import "github.com/oa/oa/agent/tool"

func (s *Service) tools() []tool.Tool {
	const common = "desktop screen gui window application program "
	sees := func(name, doc, keywords string) tool.Spec {
		return tool.Spec{Name: name, Doc: doc, Keywords: common + keywords, Group: tool.Desktop, Effect: tool.Screen}
	}
	acts := func(name, doc, keywords string) tool.Spec {
		return tool.Spec{Name: name, Doc: doc, Keywords: common + keywords, Group: tool.Desktop, Effect: tool.Input, Permits: true}
	}
	return []tool.Tool{
		tool.New(sees("desktop_describe", "List the windows and controls on the screen.", "see look outline what showing read"), looking(s, describe)),
		tool.New(acts("desktop_click", "Click a control by its name, and report what changed.", "mouse press button link menu tick select"), s.click),
		tool.New(acts("desktop_type", "Type text into a field, or choose it in a drop-down.", "keyboard enter fill form write input"), acting(s, typeText)),
		tool.New(acts("desktop_key", "Press keys in the focused window.", "keyboard shortcut hotkey chord ctrl escape"), acting(s, press)),
		tool.New(acts("desktop_window", "Launch a program, or list, focus, move or close windows.", "open start app switch resize raise"), s.window),
		tool.New(acts("desktop_scroll", "Scroll a window or a control.", "wheel mouse page down up"), acting(s, scroll)),
		tool.New(acts("desktop_drag", "Drag one thing onto another.", "mouse drop slider move"), acting(s, drag)),
		tool.New(sees("desktop_wait", "Wait until a control, a text or a window appears.", "until appear disappear loading"), looking(s, wait)),
		tool.New(sees("screenshot", "Take a picture of the screen.", "capture image display monitor"), looking(s, screenshot)),
		tool.New(acts("clipboard", "Read the clipboard, or put text on it.", "copy paste"), acting(s, clipboard)),
		tool.New(acts("desktop_macro", "Run a recorded macro, once or for each row of a table.", "replay repeat automate csv form"), s.runMacro),
	}
}
