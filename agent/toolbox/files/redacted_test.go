package files

import "testing"

func TestPlaceholderNeverReplacesASecret(t *testing.T) {
	p, _ := newProject(t)
	p.put("conf", "key=real\nport=1\n")
	p.ok("file_read", args{"path": "conf"})
	p.refused("file_write", args{"path": "conf", "content": "key=[redacted]\nport=2\n"}, "file_edit")
	p.refused("file_write", args{"path": "copy", "content": "key=[redacted]\n"}, "file_edit")
	p.refused("file_edit", replace("conf", "port=1", "port=1\nold=[redacted]"), "nothing was written")
	p.ok("file_edit", replace("conf", "port=1", "port=2"))
	p.holds("conf", "key=real\nport=2\n")

	p.put("log.go", `mask = "[redacted]"`)
	p.ok("file_edit", replace("log.go", `mask = "[redacted]"`, `cover = "[redacted]"`))
	p.lists("conf", "log.go")
}
