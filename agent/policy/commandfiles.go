package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
)

// maxPlaces bounds the folders that a script with many cd commands is followed into.
const maxPlaces = 32

// commandFiles judges the files that a script names. When strict, a redirection is
// judged like a file tool's path. Otherwise the sandbox draws the outer line, and
// only rules and guarded files matter.
func (c *check) commandFiles(s *script, strict bool) {
	for _, r := range s.redirections {
		paths, known := c.places(s, r.target)
		for _, path := range paths {
			if strict {
				c.file(path, r.use)
			} else if c.Confine == "" || len(paths) == 1 || !c.hides(path) {
				// The folder above a worktree is hidden, and after any `cd ..` is among the guesses. The sandbox hides it too.
				c.restrictedFile(path, r.use)
			}
		}
		if known {
			continue
		}
		private := r.inTemp && !c.exposed() && s.keepsTemp(c.access.Command)
		// A rule on reading has no say in where output goes, and no pattern means the private folder.
		mayApply := func(rule Rule) bool {
			return rule.family == r.use && aboutFiles(r.use)(rule) && (rule.bare() || !private)
		}
		if i := slices.IndexFunc(c.Rules.Deny, mayApply); i >= 0 {
			c.doubt(c.Rules.Deny[i], r.text)
		} else if strict || slices.ContainsFunc(c.Rules.Ask, mayApply) {
			c.askEachTime("the file of a redirection cannot be told before the command runs; "+spellOut(r.text), r.text)
		}
	}
	if c.exposed() || slices.ContainsFunc(c.Rules.Deny, aboutFiles(writes)) || slices.ContainsFunc(c.Rules.Ask, aboutFiles(writes)) {
		for _, p := range s.parts {
			c.arguments(s, p)
		}
	}
}

// exposed reports whether the command would run with no sandbox round it.
func (c *check) exposed() bool { return c.access.Unsandboxed || !c.Sandbox }

// arguments judges the words that may name a file, so that `cat .env` is not the
// easy way round file_read(.env), nor shell(cat *) a way to the keys where no sandbox hides them.
func (c *check) arguments(s *script, p *part) {
	spelt := func(rule Rule) bool { return rule.exact() && c.coversPart(p)(rule) }
	for i := 1; i < len(p.words); i++ {
		use, namesFile := argumentUse(p.words, i)
		if !namesFile || p.transparent {
			continue
		}
		for _, path := range c.filesNamed(s, p.words[i]) {
			c.ruledFile(path, use, false)
			if c.exposed() && c.hides(path) && !c.Rules.allow(spelt) {
				reason := path + " holds oa's own state or the user's credentials"
				if c.asksNothing() {
					c.deny(reason)
				}
				c.question(reason, p.text, c.commandGrant(p))
			}
		}
	}
}

// aboutFiles matches the deny and ask rules that could object to this use of some file.
func aboutFiles(use family) func(Rule) bool {
	return func(rule Rule) bool {
		if rule.bare() {
			return rule.headsFamily() && rule.family == use
		}
		return rule.family == use || rule.family == reads
	}
}

// filesNamed returns the files that an argument stands for, if it stands for any.
func (c *check) filesNamed(s *script, arg word) (files []string) {
	name := arg.text
	if _, value, ok := strings.Cut(name, "="); ok {
		name = value
	}
	if name = strings.TrimPrefix(name, "@"); name == "" || name[0] == '-' {
		return nil
	}
	paths, _ := c.places(s, literalWord(name))
	if arg.kind == literal {
		return paths
	}
	dotted := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	for _, pattern := range paths {
		matches, _ := filepath.Glob(pattern) // A malformed pattern names no file.
		// To a shell, * does not match a leading dot.
		files = append(files, slices.DeleteFunc(matches, func(match string) bool { return dotted(match) && !dotted(pattern) })...)
	}
	return files
}

// argumentUse guesses what a well-known program does to the file that its i-th word may name.
func argumentUse(words []word, i int) (use family, namesFile bool) {
	if words[i].kind == unknown {
		return reads, false
	}
	switch words[0].program() {
	case "echo", "printf", "cd":
		return reads, false
	case "rm", "rmdir", "unlink", "mv", "tee", "touch", "truncate", "shred", "chmod", "mkdir":
		return writes, true
	case "cp", "ln", "install", "rsync":
		if i == len(words)-1 {
			return writes, true
		}
	case "dd":
		if strings.HasPrefix(words[i].text, "of=") {
			return writes, true
		}
	case "sed", "perl":
		if hasFlag(words[1:], literalWord("-i")) == surely || hasFlag(words[1:], literalWord("--in-place")) == surely {
			return writes, true
		}
	}
	return reads, true
}

// places returns every file that target may name. Any cd of the script may or may
// not have happened by then, so each is tried. known is false when there may be more.
func (c *check) places(s *script, target word) (paths []string, known bool) {
	if target.kind != literal {
		return nil, false
	}
	env := tool.Env{Environ: []string{"HOME=" + c.UserHome}}
	resolve := func(dir, name string) string {
		env.Dir = dir
		// The system follows a link before it takes the .. after it, so cleaning must wait.
		for head, tail, ok := strings.Cut(name, "/../"); ok; head, tail, ok = strings.Cut(name, "/../") {
			folder, err := env.Resolve(head + "/")
			if err != nil {
				break
			}
			env.Dir, name = filepath.Dir(folder), "./"+tail
		}
		path, err := env.Resolve(name)
		if err != nil {
			known = false
			return filepath.Join(dir, name)
		}
		return path
	}
	known = true
	dirs := []string{c.dir}
	if !filepath.IsAbs(target.text) && !strings.HasPrefix(target.text, "~") {
		for _, folder := range s.folders {
			if folder.kind != literal || folder.text == "-" || len(dirs) > maxPlaces {
				known = false
				continue
			}
			for _, dir := range dirs {
				dirs = appendNew(dirs, resolve(dir, folder.text))
			}
		}
	}
	for _, dir := range dirs {
		paths = appendNew(paths, resolve(dir, target.text))
	}
	return paths, known
}
