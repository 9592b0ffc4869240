package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/check"
)

type checkOptions struct{ strict, json bool }

func newCheckCommand(env *environment) *cobra.Command {
	var o checkOptions
	command := &cobra.Command{
		Use:   "check [PATH…]",
		Short: "Find mistakes without running anything",
		Long: `Find the mistakes in those files and folders, or in the current folder, without ticking a tree.

It exits with 3 if the scripts do not load, and with 1 for any other error. To silence a finding, put its code in a
comment on its line or the line above:

  -- btlua: ignore needs-memory`,
		Example: `  btlua check
  btlua check ai/guard.lua
  btlua check ai --strict --json`,
		ValidArgsFunction: completeFiles("lua", "xml", "btproj", "b3"),
		RunE: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				paths = []string{"."}
			}
			return env.check(paths, o)
		},
	}
	command.Flags().BoolVar(&o.strict, "strict", false, "exit with 1 for warnings too")
	command.Flags().BoolVar(&o.json, "json", false, "print the findings as JSON, and nothing else")
	return command
}

// checkSummary is what --json prints.
type checkSummary struct {
	Files    int             `json:"files"`
	Errors   int             `json:"errors"`
	Warnings int             `json:"warnings"`
	Findings []check.Finding `json:"findings"`
}

func (env *environment) check(paths []string, o checkOptions) error {
	report, err := check.Paths(env.host(), paths...)
	if err != nil {
		return exit(exitUsage, err)
	}
	if len(report.Files)+len(report.Findings) == 0 {
		return usage("scripts are .lua files, BehaviorTree.CPP's .xml and behavior3's .b3; btlua init writes some to start from", "there is no script in %s", strings.Join(paths, ", "))
	}
	counts := map[check.Severity]int{}
	for _, f := range report.Findings {
		counts[f.Severity]++
	}
	summary := checkSummary{
		Files: len(report.Files), Errors: counts[check.LoadError] + counts[check.Error], Warnings: counts[check.Warning],
		Findings: append([]check.Finding{}, report.Findings...),
	}
	if !o.json {
		summary.print(env.printer(env.stdout))
	} else if err := json.NewEncoder(env.stdout).Encode(summary); err != nil {
		return exit(exitUsage, err)
	}
	switch {
	case counts[check.LoadError] > 0:
		return exit(exitUnloaded, nil)
	case summary.Errors > 0 || o.strict && summary.Warnings > 0:
		return exit(exitFailed, nil)
	}
	return nil
}

func (s checkSummary) print(p printer) {
	var problems bt.Diagnostics
	for _, f := range s.Findings {
		labelled := *f.Diagnostic
		headline, rest, _ := strings.Cut(f.Message, "\n")
		labelled.Message = fmt.Sprintf("%s: %s [%s]\n%s", f.Severity, headline, f.Code, rest)
		problems = append(problems, &labelled)
	}
	p.problems("", problems)
	p.printf("%s, %s in %s\n", counted(s.Errors, "error"), counted(s.Warnings, "warning"), counted(s.Files, "file"))
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
