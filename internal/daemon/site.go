package daemon

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/telegram/desk"
)

// caller finds a client's project and settings.
func (d *daemon) caller(place api.Place) (*feature.Caller, error) {
	if !filepath.IsAbs(place.Dir) {
		return nil, feature.Usagef("the request names no absolute folder to work in")
	}
	c := &feature.Caller{Home: d.home, Dir: place.Dir, Environ: place.Environ, APIKey: place.APIKey, Allow: place.Allow, Schema: d.schema}
	if home, err := config.FindHome(c.Getenv); err == nil {
		c.Home.Cache = home.Cache
	}
	if err := c.Locate(d.loader, place.Dir, place.Flags); err != nil {
		return nil, err
	}
	d.life.configure(c.Settings)
	return c, nil
}

// A grant says who is to work at a site.
type grant struct {
	session string
	origin  policy.Origin
	// owner marks the owner's own act, which asks nothing.
	owner, planning bool
	allow           []string
	// key is the model's API key, which no tool may see.
	key string
	// party is the Telegram chat that asks, if one does.
	party *desk.Party
	job   *job
	// delegation is set for a sub-agent.
	delegation *delegation
}

// A site is an agent.Site with what the user should know of it. It must be closed.
type site struct {
	agent.Site
	notices []string
	close   func()
}

func (d *daemon) openSite(c *feature.Caller, g grant) (*site, error) {
	gate, err := d.newGate(c, g)
	if err != nil {
		return nil, err
	}
	known, err := secrets.NewStore(d.home).Known(c.Environ)
	if err != nil {
		return nil, err
	}
	flagKey, _ := secrets.Resolve(c.APIKey, c.Getenv)
	variableKey, _ := secrets.Resolve(c.Getenv(feature.KeyVariable), c.Getenv)
	known = append(known, d.tokens.owner, g.key, flagKey, variableKey)
	known = append(known, api.LinkKeys(d.home)...)

	rights := gate.rights.Load()
	env := &tool.Env{
		Session: g.session, Project: rights.Project, Dir: rights.Dir, Shared: rights.Shared, Hidden: rights.Hidden,
		Readable:   func(path string) bool { return gate.rights.Load().Readable(path) },
		PublicOnly: rights.Right(tool.Web) == policy.PublicAddresses, InPerson: rights.Origin.InPerson(),
		Stranger: func(host string) bool { return gate.rights.Load().Stranger(host) },
		Offline:  func() bool { return gate.rights.Load().Offline() },

		Unattended: g.job != nil,
	}
	if g.job != nil {
		g.job.overnight.place(env)
	}
	g.delegation.place(env)
	if isLesser(g.party) {
		return d.sealSite(c, gate, env, known), nil
	}
	// What a command asks of oa is never the owner's own act, even when the owner started the command.
	forCommands := &agent.Site{Env: env, Gate: commandGate{gate}, Exposure: rights.Exposure}
	token, revoke := d.tokens.issue(forCommands)
	reach := []string{api.SocketVariable + "=" + api.SocketPath(d.home), api.TokenVariable + "=" + token}
	sandboxed, login := secrets.ToolEnviron(c.Environ, known...)
	env.Environ, env.LoginEnviron = slices.Concat(sandboxed, reach), slices.Concat(login, reach)
	if env.Confined && env.Checkout != env.Project {
		env.Environ = worktree.Environ(env.Environ, env.Checkout, env.Project)
	}
	known = append(known, token)
	forCommands.Redact = secrets.NewRedactor(known...).Redact

	if !c.Unattended {
		d.recent.touch(g.session, d.inUse, d.forget)
	}
	notices := slices.Concat(c.Settings.Notices, rights.Rules.Notices, d.toolbox.Notices(c.Settings))
	if broken := rights.Rules.Broken; broken != nil {
		notices = append(notices, "No tool will run until this is mended: "+broken.Error())
	}
	remove := d.gates.add(gate, g.session)
	closeSite := func() {
		revoke()
		if remove(); g.job != nil {
			// Nobody comes back to a run, so its background commands and its browser end with it.
			d.forget(g.session)
		}
	}
	return &site{agent.Site{Env: env, Gate: gate, Exposure: rights.Exposure, Redact: forCommands.Redact, Secrets: known}, notices, closeSite}, nil
}

// sealSite is the rest of openSite for a chat that others read. It gets no environment, no token and no notice.
func (d *daemon) sealSite(c *feature.Caller, gate *gate, env *tool.Env, known []string) *site {
	env.Sealed, env.Environ, env.LoginEnviron = true, []string{}, []string{}
	d.recentSealed.touch(env.Session, d.inUse, d.forget)
	at := agent.Site{
		Env: env, Gate: gate, Exposure: gate.rights.Load().Exposure,
		Redact: secrets.NewRedactor(known...).Redact, Secrets: known, Screen: newScreen(c).pass,
	}
	return &site{Site: at, close: d.gates.add(gate, env.Session)}
}

func (d *daemon) forget(session string) {
	d.toolbox.Forget(session)
	d.kept.forget(session)
	d.desktop.Forget(session)
	d.browser.Forget(session)
}

// recentSessions bounds the state that tools keep for conversations in a daemon that never exits.
type recentSessions struct {
	mu       sync.Mutex
	sessions []string
}

const maxRecent = 64

// inUse reports whether a conversation is at work, or has a command running.
func (d *daemon) inUse(session string) bool {
	return d.gates.of(session) != nil || len(d.toolbox.RunningTasks(session)) > 0
}

// touch notes a session, and forgets those beyond the newest that are not in use.
func (r *recentSessions) touch(session string, inUse func(string) bool, forget func(string)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sessions = append(slices.DeleteFunc(r.sessions, func(s string) bool { return s == session }), session)
	old := max(len(r.sessions)-maxRecent, 0)
	kept := slices.DeleteFunc(slices.Clone(r.sessions[:old]), func(s string) bool {
		if inUse(s) {
			return false
		}
		forget(s)
		return true
	})
	r.sessions = append(kept, r.sessions[old:]...)
}
