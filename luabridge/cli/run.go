package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/fatih/color"
	"github.com/spf13/cobra"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/scenario"
)

type runOptions struct {
	paths                                                   []string
	pattern, junit, trace                                   string
	seed                                                    int64
	json, quiet, update, cover, profile, watch, interpreted bool
}

func newRunCommand(env *environment) *cobra.Command {
	var o runOptions
	command := &cobra.Command{
		Use:   "run [PATH…]",
		Short: "Run scenarios", SuggestFor: []string{"test", "play"},
		Long: `Run the scenarios in those files and folders, or in the current folder.

The scripts' root is the nearest folder upward that holds .luarc.json, else the folder given, or the file's own.`,
		Example: `  btlua run
  btlua run ai/guard_scenario.lua --run "intruder"
  btlua run ai --watch
  btlua run ai --cover --junit report.xml`,
		ValidArgsFunction: completeFiles("lua"),
		RunE: func(_ *cobra.Command, paths []string) error {
			if o.paths = paths; len(paths) == 0 {
				o.paths = []string{"."}
			}
			if _, err := regexp.Compile(o.pattern); err != nil {
				return usage(`put \ before a character such as ( to match it`, "--run: %v", err)
			}
			if o.watch {
				return env.watch(o)
			}
			return env.run(env.ctx, o)
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.pattern, "run", "", "run only the scenarios whose names match the regular expression `PATTERN`")
	flags.Int64Var(&o.seed, "seed", 1, "seed the scenarios that name no seed with `N`")
	flags.BoolVar(&o.json, "json", false, "print the results as JSON, and nothing else")
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "do not list the scenarios that pass")
	flags.StringVar(&o.junit, "junit", "", "write the results to `FILE` as JUnit XML")
	flags.StringVar(&o.trace, "trace", "", "record every agent to `FILE`, for why and serve")
	flags.BoolVar(&o.update, "update", false, "rewrite golden traces instead of comparing with them")
	flags.BoolVar(&o.cover, "cover", false, "list the nodes that never ran, succeeded or failed")
	flags.BoolVar(&o.profile, "profile", false, "list each leaf's calls and time")
	flags.BoolVarP(&o.watch, "watch", "w", false, "run again on every save")
	flags.BoolVar(&o.interpreted, "interpreted", false, "interpret all Lua instead of compiling it")
	return command
}

// runner is one run of the scenarios.
type runner struct {
	runOptions
	env *environment
	// out is for people: standard output, unless that is kept for JSON.
	out      printer
	progress *progress
	report   scenario.Report
	recorder *trace.Recorder
	coverage trace.Coverage
	timings  trace.Profile
}

// job is a scenario to run.
type job struct {
	root  string
	suite *scenario.Suite
	*scenario.Scenario
}

func (env *environment) run(ctx context.Context, o runOptions) error {
	r := &runner{runOptions: o, env: env, out: env.printer(env.stdout), progress: newProgress(env.stderr)}
	if o.json {
		r.out = env.printer(env.stderr)
	}
	r.out.Writer = r.progress.around(r.out.Writer)
	jobs, err := r.gather()
	if err == nil {
		err = r.playAll(ctx, jobs)
	}
	if err != nil && len(r.report.Errors) == 0 {
		return err
	}
	var unwritten error
	if o.json {
		unwritten = r.report.WriteJSON(env.stdout)
	}
	if o.junit != "" {
		unwritten = errors.Join(unwritten, writeFile(o.junit, r.report.WriteJUnit))
	}
	switch {
	case err != nil:
		return err
	case unwritten != nil:
		return exit(exitUsage, unwritten)
	case r.report.Failed() > 0:
		return exit(exitFailed, nil)
	}
	return nil
}

// gather loads every folder, so that nothing runs unless all of them load.
func (r *runner) gather() (jobs []job, err error) {
	folders, err := scenario.Locate(r.paths...)
	if err != nil {
		return nil, exit(exitUsage, err)
	}
	pattern, found := regexp.MustCompile(r.pattern), 0
	for _, folder := range folders {
		suite, err := load(folder, r.config(folder.Root))
		if err != nil {
			r.report.Errors = append(r.report.Errors, bt.DiagnosticsOf(err)...)
			continue
		}
		for _, s := range suite.Scenarios() {
			if found++; pattern.MatchString(s.Name) || strings.Contains(s.Name, r.pattern) {
				jobs = append(jobs, job{folder.Root, suite, s})
			}
		}
		if r.cover {
			for _, tree := range suite.Trees() {
				r.coverage.AddTree(tree)
			}
		}
	}
	switch {
	case len(r.report.Errors) > 0:
		return nil, exit(exitUnloaded, r.report.Errors)
	case found == 0:
		return nil, noScenario()
	case len(jobs) == 0:
		return nil, usage("", "%v: none of the %d has a name that matches %q", scenario.ErrNone, found, r.pattern)
	}
	return jobs, nil
}

func (r *runner) config(root string) scenario.Config {
	config := r.env.scenarioConfig(luabridge.Seed(uint64(r.seed)))
	config.Observe, config.Output = r.observe, safeWriter{r.out}
	if show, step := r.progress.hook(), config.BeforeTick; step == nil {
		config.BeforeTick = show
	} else if show != nil {
		config.BeforeTick = func(crowd *bt.Crowd, dt time.Duration) error { return errors.Join(show(crowd, dt), step(crowd, dt)) }
	}
	if r.interpreted {
		config.Options = append(config.Options, luabridge.Interpreted())
	}
	if r.update {
		config.Update = func(file string, golden []byte) error {
			r.out.printf("writing %s\n", view.Safe(fromRoot(root, file)))
			return writeFile(fromRoot(root, file), writing(golden))
		}
	}
	return config
}

func (r *runner) observe(s *scenario.Scenario, agent *bt.Agent) func() {
	var stops []func()
	if r.recorder != nil {
		stops = append(stops, r.recorder.AddAs(agent, s.Name+": "+agent.Label()))
	}
	if r.cover {
		stops = append(stops, r.coverage.Add(agent))
	}
	if r.profile {
		stops = append(stops, r.timings.Add(agent))
	}
	return func() {
		for _, stop := range stops {
			stop()
		}
	}
}

func (r *runner) playAll(ctx context.Context, jobs []job) error {
	if r.trace == "" {
		return r.play(ctx, jobs)
	}
	var stopped error
	if err := writeFile(r.trace, func(w io.Writer) error {
		r.recorder = trace.NewRecorder(w)
		stopped = r.play(ctx, jobs)
		return r.recorder.Close()
	}); err != nil {
		return exit(exitUsage, err)
	}
	return stopped
}

func (r *runner) play(ctx context.Context, jobs []job) error {
	defer r.progress.clear()
	for i, job := range jobs {
		r.progress.begin(i, len(jobs), job.Name)
		result := job.suite.Run(ctx, job.Scenario)
		if ctx.Err() != nil {
			return exit(exitFailed, errors.New("interrupted"))
		}
		shown := *job.Scenario
		shown.File = fromRoot(job.root, shown.File)
		result.Scenario, result.Problems = &shown, under(job.root, result.Problems.Err())
		r.report.Results = append(r.report.Results, result)
		r.show(result)
	}
	if r.cover {
		r.out.printf("\n%s\n", r.coverage.Text())
	}
	if r.profile {
		r.out.printf("\n%s\n", r.timings.Text())
	}
	if style := color.FgGreen; !r.json {
		if r.report.Failed() > 0 {
			style = color.FgRed
		}
		r.out.printf("%s\n", r.out.paint(r.report.String(), color.Bold, style))
	}
	return nil
}

func (r *runner) show(result scenario.Result) {
	name, where := view.Safe(result.Name), r.out.paint("("+view.Safe(fmt.Sprint(result.Pos))+")", color.Faint)
	switch {
	case r.json:
	case !result.Passed():
		r.out.printf("%s  %s %s\n", r.out.paint("FAIL", color.Bold, color.FgRed), name, where)
		r.out.problems("      ", result.Problems)
		r.out.indented("      ", result.State())
	case !r.quiet:
		r.out.printf("%s    %s %s\n", r.out.paint("ok", color.FgGreen), name, where)
	}
}

// writeFile makes a file, and its folder, for write to fill.
func writeFile(name string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

func writing(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}
