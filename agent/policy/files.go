package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/subtree"
)

// Readable reports whether a search may show a file that it came upon. It is false
// for hidden paths and for those of deny and ask rules, since a search cannot stop
// to ask. The path that a call itself names has been through Check instead.
func (r *Rights) Readable(path string) bool {
	c := check{Rights: r}
	restricts := func(rule Rule) bool { return c.restrictsPath(rule, path, reads) }
	if r.Rules.Broken != nil || r.hides(path) || slices.ContainsFunc(r.Rules.Deny, restricts) {
		return false
	}
	for _, rule := range r.Rules.Ask {
		if restricts(rule) && !r.Rules.settle(rule, c.coversPath(path, reads, true)) {
			return false
		}
	}
	return r.Parent == nil || r.Parent.Readable(path)
}

// file judges one path that the call reads or writes.
func (c *check) file(path string, use family) {
	if c.restrictedFile(path, use); c.refusal != "" {
		return
	}
	switch {
	case use == writes && c.Right(tool.Write) == Confined:
		if !tool.Within(c.Confine, path) {
			c.deny("a request from " + string(c.Origin) + " may write only below " + c.Confine)
		}
	case !c.inside(path):
		c.askAboutFile(c.display(path)+" is outside the project and the shared folders", path, use, false)
	case use == writes:
		if reason := c.whyAsks(tool.Write); reason != "" {
			c.askAboutFile(reason, path, use, true)
		}
	}
}

// restrictedFile makes the objections that hold wherever a path lies, and inside the sandbox too.
func (c *check) restrictedFile(path string, use family) {
	if c.hides(path) {
		c.deny(path + " is hidden from tools, because it holds oa's own state or the user's credentials")
		return
	}
	c.ruledFile(path, use, true)
	if use != writes {
		return
	}
	if guard := c.guardOf(path); guard != "" {
		// A wide rule such as file_write(**) was not written with these files in mind.
		named := func(rule Rule) bool {
			return rule.path != "" && tool.Within(guard, c.base(rule.path)) && c.coversPath(path, use, false)(rule)
		}
		if !c.Rules.allow(named) {
			c.question(c.display(path)+" decides what git or oa will run", c.display(path), c.fileGrant(path, use))
		}
	}
}

// ruledFile applies the deny and ask rules. Unless path is sure to be a file, only those with a pattern count.
func (c *check) ruledFile(path string, use family, sure bool) {
	restricts := func(rule Rule) bool { return (sure || !rule.bare()) && c.restrictsPath(rule, path, use) }
	for _, rule := range c.Rules.Deny {
		if restricts(rule) {
			c.deny(rule.denies(c.display(path)))
			return
		}
	}
	for _, rule := range c.Rules.Ask {
		if restricts(rule) && !c.Rules.settle(rule, c.coversPath(path, use, c.inside(path))) {
			c.question(rule.asks(), c.display(path), c.fileGrant(path, use))
		}
	}
}

func (c *check) askAboutFile(reason, path string, use family, bareCovers bool) {
	if !c.Rules.allow(c.coversPath(path, use, bareCovers)) {
		c.question(reason, c.display(path), c.fileGrant(path, use))
	}
}

// restrictsPath matches a deny or ask rule. A pattern that stops reading stops
// writing too, because an edit shows the text around it.
func (c *check) restrictsPath(rule Rule, path string, use family) bool {
	if rule.bare() {
		return rule.tool == c.spec.Name && c.access.Command == "" || rule.headsFamily() && rule.family == use
	}
	about := rule.family == use || rule.family == reads || rule.family == single && rule.tool == c.spec.Name
	return about && c.pathRestricted(rule.path, path)
}

// coversPath matches allow rules. Leave to write a file is leave to read it. A bare
// tool name lifts the approval mode, and opens nothing outside the project.
func (c *check) coversPath(path string, use family, bareCovers bool) func(Rule) bool {
	return func(rule Rule) bool {
		if rule.bare() {
			return bareCovers && (rule.tool == c.spec.Name && c.access.Command == "" || rule.headsFamily() && rule.family == use)
		}
		about := rule.family == use || rule.family == writes || rule.family == single && rule.tool == c.spec.Name
		return about && c.pathAllowed(rule.path, path)
	}
}

func (c *check) fileGrant(path string, use family) string {
	if use == writes {
		return "file_write(" + c.exactPath(path) + ")"
	}
	return "file_read(" + c.exactPath(path) + ")"
}

func (r *Rights) display(path string) string {
	if rel, err := filepath.Rel(r.Project, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

func (r *Rights) openFolders() []string { return append([]string{r.Project, r.Confine}, r.Shared...) }

// rootOf returns the deepest of the open folders that holds path, or "".
func (r *Rights) rootOf(path string) string { return subtree.Deepest(path, r.openFolders()...) }

func (r *Rights) inside(path string) bool { return r.rootOf(path) != "" }

func (r *Rights) hides(path string) bool { return subtree.Hidden(path, r.Hidden, r.openFolders()) }

// guardOf returns the .git or .oa folder above path, if path is one that is run or read as rights.
func (r *Rights) guardOf(path string) string {
	root, child := r.rootOf(path), ""
	for folder := path; folder != root && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		// Windows drops dots and spaces at the end of a name, and two systems ignore case.
		name := strings.ToLower(strings.TrimRight(filepath.Base(folder), ". "))
		if name == ".git" || name == ".oa" && slices.Contains([]string{"", "settings.json", "permissions.toml", "hooks", "tools"}, child) {
			return folder
		}
		child = name
	}
	return ""
}
