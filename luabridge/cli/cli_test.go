package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/scenario"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"btlua": func() { Main() }}) }

// TestScripts runs the files in testdata/script. In them, `exits N btlua …` demands that exit code,
// `edit FILE OLD NEW` replaces text in a file, and $REPO is the root of the repository.
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../..")
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "edit": edit},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGUMENT…")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exited.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, not %s", code, args[0])
	}
}

func edit(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 || !strings.Contains(ts.ReadFile(args[0]), args[1]) {
		ts.Fatalf("usage: edit FILE OLD NEW, where FILE contains OLD")
	}
	text := strings.Replace(ts.ReadFile(args[0]), args[1], args[2], 1)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}

// screen collects what a command prints while it runs.
type screen struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *screen) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(text)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func (s *screen) await(t *testing.T, text string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.Contains(c, s.String(), text) }, 30*time.Second, 5*time.Millisecond)
}

func onScreen(ctx context.Context, out *screen, args ...string) *environment {
	return &environment{ctx: ctx, args: args, getenv: os.Getenv, stdout: stream{Writer: out}, stderr: stream{Writer: out}}
}

// start runs the command in this process until the test ends, and expects it then to exit with 0.
func start(t *testing.T, args ...string) *screen {
	out, code := &screen{}, make(chan int)
	go func() { code <- onScreen(t.Context(), out, args...).execute() }()
	t.Cleanup(func() { assert.Zero(t, <-code, out.String()) })
	return out
}

func save(t *testing.T, dir, name, source string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(source), 0o666))
}

const checksTheAnswer = `local scenario = require "scenario"
scenario("answers", function() assert.equal(42, require "answer") end)`

func TestWatchStaysUpThroughErrors(t *testing.T) {
	dir := t.TempDir()
	out := start(t, "run", "--watch", dir)
	out.await(t, "no scenario found")
	save(t, dir, "answer.lua", "return (")
	out.await(t, "answer.lua:1")
	save(t, dir, "answer.lua", "return 41")
	save(t, dir, "a_scenario.lua", checksTheAnswer)
	out.await(t, "0 passed, 1 failed")
	save(t, dir, "a_scenario.lua", `require "scenario"("endless", { max_ticks = 1e15 }, function(sim) print("off") sim:tick(1e15) end)`)
	out.await(t, "off\n")
	save(t, dir, "answer.lua", "return 42")
	save(t, dir, "a_scenario.lua", checksTheAnswer)
	out.await(t, "1 passed, 0 failed")
}

func TestAGameOfIdsMakesItsActorsAndStepsItsWorld(t *testing.T) {
	type entity uint32
	var hunger []int
	dir, out := t.TempDir(), &screen{}
	save(t, dir, "a_scenario.lua", `local bt, scenario = require "bt", require "scenario"
		local eat = bt.action("eat", function(actor) actor.hunger = actor.hunger - 3 return true end)
		for _, name in ipairs { "first", "second" } do
			scenario(name, function(sim)
				local npc = sim:spawn(eat, { hunger = 10 })
				sim:tick(2)
				assert.equal(6, npc.actor.hunger)
			end)
		end`)
	env := onScreen(t.Context(), out, "run", dir)
	env.game = Game{
		Options: []luabridge.Option{luabridge.Expose[entity](nil, luabridge.Property("hunger",
			func(e entity) int { return hunger[e] }, func(e entity, n int) { hunger[e] = n }))},
		Actors: []any{entity(0)},
		Actor: func(_ string, given bt.Value) (any, error) {
			fields, _ := bt.As[map[string]int](given)
			hunger = append(hunger, fields["hunger"])
			return entity(len(hunger) - 1), nil
		},
		Before:     func(*scenario.Scenario) { hunger = nil },
		BeforeTick: func(*bt.Crowd, time.Duration) error { hunger[0]++; return nil },
	}
	assert.Zero(t, env.execute(), out)
	assert.Equal(t, []int{6}, hunger)

	save(t, dir, "a.lua", `require "bt".condition("hungry", function(actor) return actor.hungre > 1 end)`)
	env.args = []string{"check", dir}
	assert.Equal(t, exitFailed, env.execute())
	assert.Contains(t, out.String(), `did you mean "hunger"?`)
}

func TestColourIsForTerminalsThatWantIt(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "answer.lua", "return 41")
	save(t, dir, "a_scenario.lua", checksTheAnswer)
	coloured := func(terminal bool, variables map[string]string) bool {
		out := &screen{}
		env := onScreen(t.Context(), out, "run", dir)
		env.stdout.terminal, env.getenv = terminal, func(name string) string { return variables[name] }
		assert.Equal(t, exitFailed, env.execute())
		return strings.Contains(out.String(), "\x1b[")
	}
	assert.True(t, coloured(true, nil))
	assert.False(t, coloured(false, nil))
	assert.False(t, coloured(true, map[string]string{"NO_COLOR": "1"}))
}

func TestAnInterruptEndsARun(t *testing.T) {
	dir, out := t.TempDir(), &screen{}
	save(t, dir, "answer.lua", "return 42")
	save(t, dir, "a_scenario.lua", checksTheAnswer)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, exitFailed, onScreen(ctx, out, "run", dir).execute())
	assert.Equal(t, "btlua: interrupted\n", out.String())
}

func TestTheProgressLine(t *testing.T) {
	out := &screen{}
	p := newProgress(stream{out, true})
	p.due = time.Now().Add(time.Hour)
	p.begin(1, 4, "a long\x1b one")
	assert.Empty(t, out.String())
	p.due = time.Time{}
	require.NoError(t, p.hook()(bt.NewCrowd(), 0))
	assert.Regexp(t, `a long\\x1b one, tick 1.*1/4`, out.String())
	_, err := p.around(out).Write([]byte("ok"))
	require.NoError(t, err)
	assert.Regexp(t, `\r +\rok$`, out.String())
}
