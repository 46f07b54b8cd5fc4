package policy

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
)

// LoadRules gathers the rules for work in a project: the owner's permissions.toml,
// the project's, and the grants saved for it. tools, if given, are the names that
// exist. A file that cannot be read sets Rules.Broken.
func LoadRules(home config.Home, root string, project config.ProjectFile, tools []string) Rules {
	var rules Rules
	path := filepath.Join(home.Dir, "permissions.toml")
	data, err := statefile.Read(path)
	own := rules.parse(path, data, err, tools)
	rules.Allow, rules.Ask, rules.Deny = own.allow, own.ask, own.deny
	rules.addProject(project, tools)
	rules.Granted, err = GrantsFor(home, root).List()
	rules.Broken = cmp.Or(rules.Broken, err)
	return rules
}

func (r *Rules) parse(path string, data []byte, err error, tools []string) (file ruleFile) {
	if err == nil && len(data) > 0 {
		file, err = parseRuleFile(path, data, tools)
	}
	r.Broken = cmp.Or(r.Broken, err)
	return file
}

// addProject lets a change that is not approved only narrow: a new allow rule does
// not count yet, and a deny or ask rule that was taken out still does.
func (r *Rules) addProject(project config.ProjectFile, tools []string) {
	now := r.parse(project.Path, project.Data, project.Err, tools)
	r.Ask, r.Deny = append(r.Ask, now.ask...), append(r.Deny, now.deny...)
	if !project.Changed() {
		r.Allow = append(r.Allow, now.allow...)
		return
	}
	approved, _ := parseRuleFile(project.Path, project.Approved, nil) // A broken copy approves nothing.
	added, removedAsk, removedDeny := without(now.allow, approved.allow), without(approved.ask, now.ask), without(approved.deny, now.deny)
	r.Allow = append(r.Allow, without(now.allow, added)...)
	for _, removed := range [][]Rule{removedAsk, removedDeny} {
		for i := range removed {
			removed[i].source = project.Path + ", as last approved"
		}
	}
	r.Ask, r.Deny = append(r.Ask, removedAsk...), append(r.Deny, removedDeny...)
	if r.Broken == nil && len(added)+len(removedAsk)+len(removedDeny) > 0 {
		r.Notices = append(r.Notices, fmt.Sprintf(
			"%s has changed, and can only narrow rights until you approve it; read the file, then run `oa trust`", project.Path))
	}
}

func without(rules, others []Rule) []Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool { return slices.ContainsFunc(others, rule.equal) })
}

// Grants are the owner's "always" answers for one project. They are kept in the
// home, and any number of processes may use them at once.
type Grants struct{ path string }

type grantsFile struct {
	Allow []string `json:"allow"`
}

// GrantsFor returns the grants of the project at root.
func GrantsFor(home config.Home, root string) Grants {
	return Grants{filepath.Join(home.ProjectDir(root), "grants.json")}
}

// OfJob returns those that were given in answer to one job's own questions.
func (g Grants) OfJob(id string) Grants {
	return Grants{filepath.Join(filepath.Dir(g.path), "grants-"+filepath.Base(id)+".json")}
}

// List returns the saved rules, oldest first.
func (g Grants) List() ([]Rule, error) {
	file, err := statefile.ReadJSON[grantsFile](g.path)
	if err != nil {
		return nil, err
	}
	rules := make([]Rule, len(file.Allow))
	for i, text := range file.Allow {
		if rules[i], err = ParseRule(text); err != nil {
			return nil, &config.Error{File: g.path, Message: err.Error()}
		}
	}
	return rules, nil
}

// Add saves rules beside those that are there.
func (g Grants) Add(rules ...Rule) error {
	return statefile.UpdateJSON(g.path, func(file *grantsFile) error {
		for _, rule := range rules {
			file.Allow = appendNew(file.Allow, rule.text)
		}
		return nil
	})
}

// Remove takes rules back.
func (g Grants) Remove(rules ...Rule) error {
	return statefile.UpdateJSON(g.path, func(file *grantsFile) error {
		for _, rule := range rules {
			file.Allow = slices.DeleteFunc(file.Allow, func(text string) bool { return text == rule.text })
		}
		return nil
	})
}
