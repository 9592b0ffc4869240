package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/bt/trace"
	"github.com/btlua/btlua/bt/view"
)

type question struct {
	agent, not string
	tick       int64
}

func newWhyCommand(env *environment) *cobra.Command {
	var q question
	var list bool
	command := &cobra.Command{
		Use:   "why TRACE",
		Short: "Say why an agent did what it did",
		Long:  "Say, from a trace, why an agent took its action in a tick, or why it did not take some branch.",
		Example: `  btlua run ai --run "goes home" --trace run.jsonl
  btlua why run.jsonl --list
  btlua why run.jsonl --agent "guard 2" --tick 212
  btlua why run.jsonl --tick 212 --not "follow mouse"`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeFiles("jsonl"),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || isFolder(args[0]) {
				return usage("record one first: btlua run --trace run.jsonl", "why needs a trace file")
			}
			t, err := trace.Open(args[0])
			if err != nil {
				return exit(exitUsage, err)
			}
			if t.Cut {
				env.printer(env.stderr).printf("%s ends in the middle of a line, which is left out\n", view.Safe(args[0]))
			}
			out := env.printer(env.stdout)
			if list {
				listAgents(out, t)
				return nil
			}
			answer, err := q.ask(t)
			if err != nil {
				return exit(exitUsage, err)
			}
			out.printf("%s\n", strings.TrimSuffix(answer, "\n"))
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVarP(&q.agent, "agent", "a", "", "the agent's `NAME`, a part of it, or its number, if the trace has several")
	flags.Int64VarP(&q.tick, "tick", "t", 0, "ask about tick `N`, counted from 1, rather than the last")
	flags.StringVar(&q.not, "not", "", "ask why the branch or leaf of that `NAME` did not decide the tick")
	flags.BoolVar(&list, "list", false, "list the trace's agents")
	return command
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (q question) ask(t *trace.Trace) (string, error) {
	history, err := t.Agent(q.agent)
	if err != nil {
		return "", err
	}
	moment, err := history.Tick(q.tick)
	if err != nil {
		return "", err
	}
	if q.not != "" {
		return moment.WhyNot(q.not)
	}
	return moment.Why()
}

func listAgents(out printer, t *trace.Trace) {
	for _, history := range t.Agents {
		out.printf("%d  %s", history.ID, view.Safe(history.Label))
		if last, err := history.Tick(0); err == nil {
			out.printf(", to tick %d", last.Tick)
		}
		out.printf("\n")
	}
}
