package walk

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	ignoreFile  = ".gitignore"
	maxRuleFile = 4 << 20
)

// outerRules gathers the rules that reach root from outside it.
func outerRules(root, top string, getenv func(string) string) *ruleSet {
	top = highestFolder(root, top)
	lead := ""
	if rel, _ := filepath.Rel(top, root); rel != "." {
		lead = filepath.ToSlash(rel) + "/"
	}
	rules := repositoryRules(top, scope{lead: lead}, getenv)
	// The same rules as seen from the top tell whether root itself is ignored.
	fromTop := rules
	if lead != "" {
		fromTop = repositoryRules(top, scope{}, getenv)
	}
	for done := 0; done < len(lead); {
		file := filepath.Join(top, lead[:done], ignoreFile)
		if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
			rules, fromTop = rules.with(file, scope{lead: lead[done:]}), fromTop.with(file, scope{trim: done})
		}
		name, _, _ := strings.Cut(lead[done:], "/")
		if fromTop.ignores(lead[:done]+name, name, true) {
			return nil
		}
		done += len(name) + 1
	}
	return rules
}

// highestFolder returns the top of root's repository, else top if it holds root, else root.
func highestFolder(root, top string) string {
	for dir := root; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if rel, err := filepath.Rel(top, root); err == nil && filepath.IsLocal(rel) {
		return top
	}
	return root
}

// repositoryRules reads the global excludes file and info/exclude for the checkout at top.
func repositoryRules(top string, at scope, getenv func(string) string) *ruleSet {
	gitDir := commonDir(top)
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	xdg := getenv("XDG_CONFIG_HOME")
	if xdg == "" && home != "" {
		xdg = filepath.Join(home, ".config")
	}
	excludes := below(xdg, "git/ignore")
	for _, config := range []string{below(xdg, "git/config"), below(home, ".gitconfig"), below(gitDir, "config")} {
		excludes = cmp.Or(excludesSetting(readSmall(config)), excludes)
	}
	if rest, ok := strings.CutPrefix(excludes, "~/"); ok {
		excludes = below(home, rest)
	}
	var none *ruleSet
	return none.with(from(top, excludes), at).with(below(gitDir, "info/exclude"), at)
}

// commonDir follows the pointers by which worktrees and submodules find their repository.
func commonDir(top string) string {
	dir := filepath.Join(top, ".git")
	if target, ok := strings.CutPrefix(readSmall(dir), "gitdir:"); ok {
		dir = from(top, strings.TrimSpace(target))
		dir = from(dir, strings.TrimSpace(readSmall(filepath.Join(dir, "commondir"))))
	}
	return dir
}

// excludesSetting returns core.excludesFile from the text of a git config file.
func excludesSetting(config string) (file string) {
	inCore := false
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			var section string
			section, line, _ = strings.Cut(line[1:], "]")
			inCore = strings.EqualFold(section, "core")
		}
		key, value, _ := strings.Cut(line, "=")
		if !inCore || !strings.EqualFold(strings.TrimSpace(key), "excludesfile") {
			continue
		}
		value = strings.TrimSpace(value)
		if quoted, err := strconv.QuotedPrefix(value); err == nil {
			value, _ = strconv.Unquote(quoted)
		} else if comment := strings.IndexAny(value, "#;"); comment >= 0 {
			value = strings.TrimSpace(value[:comment])
		}
		file = value
	}
	return file
}

func below(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// readSmall returns a regular file's text. Like git, it takes one that cannot be read as empty.
func readSmall(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxRuleFile {
		return ""
	}
	data, _ := os.ReadFile(path)
	return strings.TrimPrefix(string(data), "\ufeff")
}
