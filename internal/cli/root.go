package cli

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/internal/version"
)

// options are the flags that are not settings.
type options struct {
	prompt, apiKey, session            string
	allow, images                      []string
	carryOn, trust, yes, asJSON, voice bool
	// settings holds the flags that are, by key.
	settings map[string]string
}

// settingFlags are the settings that have a flag. The settings themselves read the OA_ variables.
var settingFlags = []struct {
	flag, key, usage string
}{
	{"model", "model", "the model's `name`"},
	{"backend", "backend", "the `kind` of server: ollama, openai, vllm or llamacpp"},
	{"backend-url", "backendUrl", "the server's `URL`, or the name of a saved endpoint"},
	{"context-tokens", "contextTokens", "the context window, in `tokens`"},
	{"approval", "approval", "the `mode` for writes and commands: auto, ask or readonly"},
	{"max-turns", "maxTurns", "the most model `requests` in the task"},
	{"max-time", "maxTime", "the longest `time` that the task may work, such as 10m"},
	{"keep-going", "keepGoing", "renew --max-turns and --max-time while the task makes progress"},
	{"tool-calls", "toolCalls", "the `way` the model calls tools: auto, native, prompt or guided"},
}

const rootHelp = `oa is an assistant that works in your project, on a model on your own machine.

Give it a task in quotes. The answer goes to stdout and progress to stderr; piped input is added to the task,
and is never a command.
Each flag but -p and --image has a variable too: OA_BACKEND_URL for --backend-url.`

const rootExamples = `  oa --yes "create hello.py that prints a greeting"
  git diff | oa "write a commit message for this"
  oa --continue "now add a test"
  oa --voice
  oa /undo
  oa /help`

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: `oa [flags] ["task" | "/command args"]`, Long: rootHelp, Example: rootExamples, Version: version.Name(),
		Args: cobra.ArbitraryArgs, SilenceErrors: true, SilenceUsage: true, DisableFlagsInUseLine: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return a.refuseFlags(cmd, a.readFlags(cmd.Flags())) },
		RunE:              a.runTask,
		ValidArgsFunction: completeSlashCommands,
	}
	root.SetOut(a.stdout)
	root.SetVersionTemplate("oa {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		hint := "a value that begins with a dash goes after --"
		if cmd == root {
			hint = quoteHint
		}
		return a.refuseFlags(cmd, feature.Usagef("%v; `%s --help` lists the flags, and %s", err, cmd.CommandPath(), hint))
	})
	a.declareFlags(root)
	root.AddCommand(a.toolCommand(), a.sessionsCommand(), a.recallCommand(), a.exportCommand(), a.replayCommand(),
		a.configCommand(), a.trustCommand(), a.modelsCommand(),
		a.transcribeCommand(),
		a.sayCommand(),
		a.listenCommand(),
		a.browserCommand(),
		a.webCommand(),
		a.setupCommand(), a.doctorCommand(), a.serveCommand(), a.serviceCommand(), a.statusCommand(), a.logsCommand(), a.shutdownCommand())
	addBuiltins(root)
	return root
}

// addBuiltins adds cobra's help and completion commands, which left alone report success whatever follows them.
func addBuiltins(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				if _, unknown, _ := root.Find(args); len(unknown) > 0 {
					return feature.Usagef("there is no help on %q; `oa help` lists the commands and `oa /help` the slash commands, and %s", strings.Join(args, " "), quoteHint)
				}
				return nil
			}
		case "completion":
			cmd.Args, cmd.RunE = cobra.ArbitraryArgs, needsSubcommand
			for _, shell := range cmd.Commands() {
				shell.Args = takes(0, 0)
			}
		}
	}
}

func (a *app) declareFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	for _, s := range settingFlags {
		if s.key == "keepGoing" {
			flags.Bool(s.flag, false, s.usage)
			continue
		}
		flags.String(s.flag, "", s.usage)
		_ = root.RegisterFlagCompletionFunc(s.flag, a.completeValues(s.key))
	}
	flags.StringVar(&a.apiKey, "api-key", "", "the server's `key`, or '$VARIABLE'")
	flags.StringArrayVar(&a.allow, "allow", nil, "grant this run a permissions `rule`, such as 'shell(make *)'")
	flags.BoolVar(&a.carryOn, "continue", false, "go on in this project's latest conversation")
	flags.StringVar(&a.session, "session", "", "go on in the conversation with this `id`")
	_ = root.RegisterFlagCompletionFunc("session", a.completeSessions)
	flags.BoolVar(&a.trust, "trust-project", false, "trust this project")
	flags.BoolVarP(&a.yes, "yes", "y", false, "trust this project, and accept installs and downloads")
	flags.BoolVar(&a.asJSON, "json", false, "print JSON; for a task, one event a line")
	root.Flags().StringVarP(&a.prompt, "prompt", "p", "", "the `task`, even if it reads like a subcommand; a /command is still one")
	root.Flags().BoolVar(&a.voice, "voice", false, "talk with no hands: listen, and speak the answers")
	root.Flags().StringArrayVar(&a.images, "image", nil, "add a picture `file` to the task")
}

// readFlags collects the settings that were given as flags, and fills the other flags from their variables.
// The variable of --api-key is left to the model's router, since it ranks below a saved key.
func (a *app) readFlags(flags *pflag.FlagSet) error {
	a.settings = map[string]string{}
	for _, s := range settingFlags {
		if flags.Changed(s.flag) {
			a.settings[s.key] = flags.Lookup(s.flag).Value.String()
		}
	}
	for _, name := range []string{"allow", "continue", "session", "trust-project", "yes", "json"} {
		variable := variableOf(name)
		if flags.Changed(name) {
			continue
		}
		// A rule may hold commas and spaces, so several are given one a line.
		for value := range strings.Lines(os.Getenv(variable)) {
			if flags.Lookup(name).Value.Set(strings.TrimSpace(value)) != nil {
				return feature.Usagef("%s is %q; make it 1 or 0", variable, value)
			}
		}
	}
	return nil
}

// refuseFlags passes on an error in the flags. A task's --json stream still gets its done event, although that flag may not have been read yet.
func (a *app) refuseFlags(cmd *cobra.Command, err error) error {
	if err != nil && !cmd.HasParent() {
		byVariable, _ := strconv.ParseBool(os.Getenv(variableOf("json")))
		a.asJSON = byVariable || slices.Contains(os.Args, "--json")
		a.newView().abort(cmd.Context(), err)
	}
	return err
}

func variableOf(flag string) string {
	return "OA_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// takes refuses a wrong number of arguments, with the command's usage.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch usage := strings.TrimSuffix(cmd.UseLine(), " [flags]"); {
		case len(args) > most && cmd.Parent() == cmd.Root():
			return feature.Usagef("wrong number of arguments; usage: %s; %s", usage, quoteHint)
		case len(args) < least || len(args) > most:
			return feature.Usagef("wrong number of arguments; usage: %s", usage)
		}
		return nil
	}
}

// group returns a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ArbitraryArgs, RunE: needsSubcommand}
	cmd.AddCommand(commands...)
	return cmd
}

func needsSubcommand(cmd *cobra.Command, args []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	hint := ""
	if len(args) > 1 {
		hint = "; " + quoteHint
	} else if len(args) == 1 {
		hint = suggest.Hint(args[0], names)
	}
	return feature.Usagef("`%s` takes one of: %s%s", cmd.CommandPath(), strings.Join(names, ", "), hint)
}
