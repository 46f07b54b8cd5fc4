package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/oa/oa/browser/specimen"
)

const (
	playwrightVersion = "0.0.86"
	playwrightName    = "@playwright/mcp " + playwrightVersion
	// lookFor is how long the peer's snapshots are retaken for a target that is not there yet.
	lookFor = 5 * time.Second
)

var (
	snapshotLink   = regexp.MustCompile(`\[Snapshot\]\((.+?)\)`)
	staleReference = regexp.MustCompile(`not found in the current page snapshot|detached from the DOM`)
	tabLine        = regexp.MustCompile(`(?m)^- \d+: .*$`)
)

// A playwright is the peer, worked as by a model that makes no mistake and reads no more than it must.
type playwright struct {
	session *mcp.ClientSession
	dir     string
	// tree is the newest snapshot, read or not.
	tree tree
	// read and found hold the elements that the model knows, from whole snapshots and from searches.
	read, found map[element]bool
	tabs        []string
	dialog      bool
	// cost and said belong to the step in progress.
	cost cost
	said strings.Builder
}

// playwrightArgs are those of all its tools.
type playwrightArgs struct {
	URL        string   `json:"url,omitempty"`
	Target     string   `json:"target,omitempty"`
	Text       *string  `json:"text,omitempty"`
	Slowly     bool     `json:"slowly,omitempty"`
	Values     []string `json:"values,omitempty"`
	Key        string   `json:"key,omitempty"`
	Function   string   `json:"function,omitempty"`
	Action     string   `json:"action,omitempty"`
	Index      *int     `json:"index,omitempty"`
	Accept     *bool    `json:"accept,omitempty"`
	PromptText string   `json:"promptText,omitempty"`
	Paths      []string `json:"paths,omitempty"`
	Filename   string   `json:"filename,omitempty"`
	Level      string   `json:"level,omitempty"`
}

func (b *bench) startPlaywright(ctx context.Context, chromium string) (*playwright, error) {
	prefix, err := b.npmInstall(ctx, "playwright-mcp-"+playwrightVersion, "@playwright/mcp@"+playwrightVersion)
	if err != nil {
		return nil, err
	}
	dir, err := b.newProject(ctx, specimen.Uploads())
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("node", filepath.Join(prefix, "node_modules", "@playwright", "mcp", "cli.js"), "--headless", "--isolated", "--ignore-roots",
		"--executable-path", chromium, "--caps", "pdf", "--timeout-settle", fmt.Sprint(b.peerSettle.Milliseconds()))
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + dir, "TMPDIR=" + b.work, "PATH=" + os.Getenv("PATH")}, os.Stderr
	session, err := mcp.NewClient(&mcp.Implementation{Name: "oa-bench"}, nil).Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", playwrightName, err)
	}
	return &playwright{session: session, dir: dir}, nil
}

func (p *playwright) do(ctx context.Context, step specimen.Step) (specimen.Reply, cost) {
	p.cost = cost{}
	p.said.Reset()
	err := p.perform(ctx, step)
	if err != nil {
		fmt.Fprintln(&p.said, err)
	}
	// What only the snapshot tells is taken as told, and costs nothing.
	return specimen.Reply{OK: err == nil, Output: p.said.String() + strings.Join(p.tree, "\n"), Folder: p.dir}, p.cost
}

func (p *playwright) perform(ctx context.Context, step specimen.Step) error {
	answers := step.Action == specimen.Accept || step.Action == specimen.Dismiss
	if p.dialog && !answers {
		if err := p.call(ctx, "handle_dialog", playwrightArgs{Accept: new(true)}); err != nil {
			return err
		}
	}
	if len(step.Landmarks) > 0 {
		return p.performOnElement(ctx, step)
	}
	switch step.Action {
	case specimen.Navigate:
		p.read, p.found = map[element]bool{}, map[element]bool{}
		return p.call(ctx, "navigate", playwrightArgs{URL: step.URL})
	case specimen.Accept, specimen.Dismiss:
		return p.call(ctx, "handle_dialog", playwrightArgs{Accept: new(step.Action == specimen.Accept), PromptText: step.Text})
	case specimen.Press:
		return p.call(ctx, "press_key", playwrightArgs{Key: strings.Replace(step.Text, "Ctrl+K", "Control+k", 1)})
	case specimen.Tabs:
		if step.Target == "" {
			return p.call(ctx, "tabs", playwrightArgs{Action: "list"})
		}
		return p.selectTab(ctx, slices.IndexFunc(p.tabs, func(tab string) bool { return strings.Contains(tab, step.Target) }))
	case specimen.Scroll:
		return p.evaluate(ctx, "scrollTo(0, document.body.scrollHeight)")
	case specimen.Read:
		return p.evaluate(ctx, "document.querySelector('main').innerText")
	case specimen.DOM:
		return p.evaluate(ctx, fmt.Sprintf("document.querySelector(%q).outerHTML", step.Target))
	case specimen.Evaluate:
		return p.evaluate(ctx, step.Text)
	case specimen.Wait:
		return p.call(ctx, "wait_for", playwrightArgs{Text: &step.Text})
	case specimen.Console:
		return p.call(ctx, "console_messages", playwrightArgs{Level: "error"})
	}
	return p.call(ctx, map[specimen.Action]string{
		specimen.Snapshot: "snapshot", specimen.Back: "navigate_back", specimen.Network: "network_requests",
		specimen.Screenshot: "take_screenshot", specimen.PDF: "pdf_save",
	}[step.Action], playwrightArgs{})
}

func (p *playwright) performOnElement(ctx context.Context, step specimen.Step) error {
	switch step.Action {
	case specimen.Type:
		return p.callOn(ctx, step.Landmarks, "type", playwrightArgs{Text: &step.Text, Slowly: step.KeyByKey})
	case specimen.Hover:
		return p.callOn(ctx, step.Landmarks, "hover", playwrightArgs{})
	case specimen.Scroll:
		return p.callOn(ctx, step.Landmarks, "evaluate", playwrightArgs{Function: "box => box.scrollTo(0, box.scrollHeight)"})
	case specimen.Select:
		if _, err := p.reference(ctx, step.Landmarks); err != nil {
			return err
		}
		if p.tree.hasOptions(step.Landmarks) {
			return p.callOn(ctx, step.Landmarks, "select_option", playwrightArgs{Values: []string{step.Text}})
		}
	}
	tabs := max(len(p.tabs), 1)
	switch err := p.callOn(ctx, step.Landmarks, "click", playwrightArgs{}); {
	case err != nil:
		return err
	case step.Action == specimen.Select:
		return p.callOn(ctx, []string{fmt.Sprintf("option %q", step.Text)}, "click", playwrightArgs{})
	case step.Action == specimen.Upload:
		return p.call(ctx, "file_upload", playwrightArgs{Paths: []string{filepath.Join(p.dir, step.Text)}})
	case len(p.tabs) > tabs:
		return p.selectTab(ctx, len(p.tabs)-1)
	}
	return nil
}

func (p *playwright) evaluate(ctx context.Context, expression string) error {
	return p.call(ctx, "evaluate", playwrightArgs{Function: "() => " + expression})
}

func (p *playwright) selectTab(ctx context.Context, index int) error {
	p.tree = nil
	return p.call(ctx, "tabs", playwrightArgs{Action: "select", Index: &index})
}

// callOn tries once more if the page has replaced the element since the snapshot.
func (p *playwright) callOn(ctx context.Context, landmarks []string, tool string, args playwrightArgs) (err error) {
	for range 2 {
		if args.Target, err = p.reference(ctx, landmarks); err != nil {
			return err
		}
		if err = p.call(ctx, tool, args); err == nil || !staleReference.MatchString(err.Error()) {
			break
		}
		p.tree = nil
	}
	return err
}

// reference charges for a snapshot only if no earlier one had the element.
func (p *playwright) reference(ctx context.Context, landmarks []string) (string, error) {
	target, there := p.tree.find(landmarks)
	replies := p.cost.replies
	for started := time.Now(); !there; target, there = p.tree.find(landmarks) {
		if time.Since(started) > lookFor {
			return "", fmt.Errorf("no snapshot has %q", landmarks)
		}
		p.cost.replies = replies
		if err := p.call(ctx, "snapshot", playwrightArgs{Filename: "page.yml"}); err != nil {
			return "", err
		}
	}
	if !p.read[target] {
		p.cost.snapshots += p.tree.bytes()
		p.tree.note(p.read)
	}
	if !p.found[target] {
		cheapest := p.search(ctx, landmarks, target)
		p.cost.searches += cheapest.bytes()
		cheapest.note(p.found)
	}
	return target.ref, nil
}

// search returns the least that leads to the target by browser_find: one answer, and if that does not have it,
// the snapshot of the smallest part around it that the answer names. It is not timed.
func (p *playwright) search(ctx context.Context, landmarks []string, target element) tree {
	cheapest := p.tree
	for _, landmark := range landmarks {
		answer, err := p.ask(ctx, "find", playwrightArgs{Text: &landmark})
		reading := newTree(answer)
		if !strings.Contains(answer, "[ref="+target.ref+"]") {
			reading = append(reading, p.tree.partNamedIn(answer, landmarks)...)
		}
		if err == nil && reading.bytes() < cheapest.bytes() {
			cheapest = reading
		}
	}
	return cheapest
}

// call charges the step for a tool, and keeps what its reply says of the browser.
func (p *playwright) call(ctx context.Context, tool string, args playwrightArgs) error {
	started := time.Now()
	answer, err := p.ask(ctx, tool, args)
	p.cost.took += time.Since(started)
	p.cost.replies += len(answer)
	p.said.WriteString(answer)
	p.dialog = strings.Contains(answer, `" dialog with message`)
	if tabs := tabLine.FindAllString(answer, -1); tabs != nil || strings.Contains(answer, "### Page") {
		p.tabs = tabs
	}
	if link := snapshotLink.FindStringSubmatch(answer); link != nil && err == nil {
		text, err := os.ReadFile(filepath.Join(p.dir, link[1]))
		p.tree = newTree(string(text))
		return err
	}
	return err
}

func (p *playwright) ask(ctx context.Context, tool string, args playwrightArgs) (string, error) {
	result, err := p.session.CallTool(ctx, &mcp.CallToolParams{Name: "browser_" + tool, Arguments: args})
	if err != nil {
		return "", err
	}
	var answer strings.Builder
	for _, part := range result.Content {
		if text, isText := part.(*mcp.TextContent); isText {
			answer.WriteString(text.Text)
		}
	}
	if result.IsError {
		err = fmt.Errorf("browser_%s: %s", tool, &answer)
	}
	return answer.String(), err
}

// rest leaves one quiet tab.
func (p *playwright) rest(ctx context.Context, url string) error {
	for i := len(p.tabs) - 1; i > 0; i-- {
		if err := p.call(ctx, "tabs", playwrightArgs{Action: "close", Index: &i}); err != nil {
			return err
		}
	}
	return p.perform(ctx, specimen.Step{Action: specimen.Navigate, URL: url})
}
