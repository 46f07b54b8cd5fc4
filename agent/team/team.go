// Package team lets the agent hand a task to a sub-agent: a conversation with a fresh context, a budget,
// and no right that its starter lacks. What it reports is a claim, and is passed on as one.
package team

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

var (
	maxDepth  = config.Int("subAgent.maxDepth", 2, 0, "How many levels of sub-agents there may be. 0 allows none.").Guarded()
	maxTime   = config.Duration("subAgent.maxTime", 30*time.Minute, "How long one sub-agent may work.").Guarded()
	maxTokens = config.Int("subAgent.maxTokens", 1_000_000, 1, "The tokens that one sub-agent may use, with those that it starts.").Guarded()
	maxCents  = config.Int("subAgent.maxCents", 200, 1, "The US cents that one sub-agent may spend, with those that it starts.").Guarded()
)

// Work is a sub-agent's task.
type Work struct {
	Task string
	// Tree, when set, is where it works, and all that it may change.
	Tree *worktree.Tree
	// MaxDepth, Time, Tokens and Money, in US dollars, bound it.
	MaxDepth int
	Time     time.Duration
	Tokens   int
	Money    float64
}

// A Report is how a sub-agent ended. It is the Data of sub_agent.
type Report struct {
	Session string `json:"session"`
	// Status is complete, failed, stopped or limit, and Error the reason for any but the first.
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
	// Answer is its own account. Changed lists the files that oa saw change.
	Answer  string   `json:"answer"`
	Changed []string `json:"changed,omitempty"`
	// Work in a worktree ends on Branch, at Commit. In a project without git it stays in Worktree.
	Branch   string `json:"branch,omitempty"`
	Commit   string `json:"commit,omitempty"`
	Worktree string `json:"worktree,omitempty"`
	// Untrusted names the first text of a stranger's that it read, unless its starter had read one before.
	Untrusted string `json:"untrusted,omitempty"`
}

// A Service is the feature.
type Service struct {
	// Run carries out work for the one whose tool call ctx runs, and stops it when ctx ends. The daemon sets it.
	Run func(ctx context.Context, w Work) (Report, error)

	host feature.Host
}

// Feature describes it.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Name:     "team",
		Settings: []config.Setting{maxDepth, maxTime, maxTokens, maxCents, worktree.Links},
		Start: func(host feature.Host) (feature.Parts, error) {
			s.host = host
			return feature.Parts{Tools: []tool.Tool{tool.New(tool.Spec{
				Name: "sub_agent", Doc: "Hand a task to an agent with a fresh context, and wait for its answer.",
				Keywords: "delegate subagent helper worktree isolated branch", Group: tool.Unattended, Effect: tool.Read,
			}, s.subAgent)}}, nil
		},
	}
}

type subAgentArgs struct {
	Task     string `json:"task" desc:"All that it needs to know" alias:"prompt,instructions,description"`
	Worktree bool   `json:"worktree,omitempty" desc:"Work in a copy, and keep the changes on a branch"`
}

// Access names no file, since each of the sub-agent's own calls comes before the gate. Acts has the call recorded first, and run alone.
func (a subAgentArgs) Access(env *tool.Env) (tool.Access, error) {
	switch {
	case strings.TrimSpace(a.Task) == "":
		return tool.Access{}, errors.New("task is empty; say what the sub-agent is to do")
	case env.Confined:
		return tool.Access{}, errors.New("dreams and work in a worktree cannot start a sub-agent; do the task yourself")
	}
	return tool.Access{Acts: true}, nil
}

func (s *Service) subAgent(ctx context.Context, env *tool.Env, args subAgentArgs) (tool.Result, error) {
	settings := s.host.CallerOf(ctx).Settings
	w := Work{
		Task: strings.TrimSpace(args.Task), MaxDepth: maxDepth.Get(settings),
		Time: maxTime.Get(settings), Tokens: maxTokens.Get(settings), Money: float64(maxCents.Get(settings)) / 100,
	}
	if !args.Worktree {
		report, err := s.Run(ctx, w)
		if err != nil {
			return tool.Result{}, err
		}
		changed := slices.Compact(slices.Sorted(slices.Values(report.Changed)))
		report.Changed = nil
		for _, path := range changed {
			report.Changed = append(report.Changed, env.Display(path))
		}
		result := report.result("")
		result.Changed = changed
		return result, nil
	}
	repo, err := worktree.Open(ctx, s.host.Home, env.Project, settings)
	if err != nil {
		return tool.Result{}, err
	}
	if w.Tree, err = repo.Worktree(ctx, "agent-"+worktree.Slug(w.Task)+"-"+strings.ToLower(rand.Text()[:6])); err != nil {
		return tool.Result{}, err
	}
	report, err := s.Run(ctx, w)
	if err != nil {
		return tool.Result{}, errors.Join(err, repo.Remove(w.Tree.Name))
	}
	// What was done before a stop is kept too.
	where, err := report.keep(context.WithoutCancel(ctx), w)
	if err != nil {
		err = fmt.Errorf("its changes stay in %s: %w", w.Tree.Dir, err)
	}
	return report.result(where), err
}

// keep puts a worktree's changes on a branch, and says where they are.
func (r *Report) keep(ctx context.Context, w Work) (string, error) {
	tree, repo := w.Tree, w.Tree.Repo()
	state, err := tree.Checkpoint(ctx)
	if err != nil {
		return "", err
	}
	changes, err := repo.Changes(ctx, tree.Base, state)
	if r.Changed = worktree.Paths(changes); err != nil {
		return "", err
	} else if len(changes) == 0 {
		return "", repo.Remove(tree.Name)
	}
	diff, err := repo.Diff(ctx, tree.Base, state)
	if !repo.HasGit() {
		r.Worktree = tree.Dir
		return "The project's own files are unchanged. To take the changes, apply this diff:\n" + diff, err
	}
	subject, _, _ := strings.Cut(w.Task, "\n")
	commit, failed := tree.Commit(ctx, state, fmt.Sprintf("%.72s", subject))
	if err = cmp.Or(err, failed); err == nil {
		err = repo.Branch(ctx, "oa/"+tree.Name, commit)
	}
	if err != nil {
		return "", err
	}
	r.Branch, r.Commit = "oa/"+tree.Name, string(commit)
	caution, err := repo.Caution(ctx, tree.Base)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("The project's own files are unchanged. The changes are on branch %s; `git show --binary %s | git apply` takes them.\n%s",
		r.Branch, commit.Short(), strings.TrimPrefix(caution+"\n"+diff, "\n")), repo.Remove(tree.Name)
}

func (r Report) result(where string) tool.Result {
	lines := []string{"The sub-agent has ended."}
	switch r.Status {
	case "complete":
	case "limit":
		lines[0] = "The sub-agent did not finish: it used up its rounds or its budget (the subAgent settings)."
	default:
		lines[0] = "The sub-agent did not finish: " + cmp.Or(r.Error, "it was "+r.Status) + "."
	}
	lines = append(lines, "Files that it changed: "+cmp.Or(strings.Join(r.Changed, ", "), "none")+".")
	if r.Answer != "" {
		lines = append(lines, "Its own account, which nothing has checked; check what you rely on:", r.Answer)
	}
	if where != "" {
		lines = append(lines, "", where)
	}
	return tool.Result{Output: strings.Join(lines, "\n"), Data: r, Failed: r.Status != "complete", Untrusted: r.Untrusted}
}
