package scenario

import (
	"io/fs"
	"math"
	"path"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

const (
	defaultStep = 1.0 / 60
	maxStep     = 1e6
	// storyCost is what declaring a scenario costs its file, so that a loop cannot declare them without end.
	storyCost = 200
)

// file is a scenario file, and what running it has given.
type file struct {
	name    string
	stories []story
	// library holds the file's own leaves and trees, and scope its globals.
	library *bt.Library
	scope   *lua.LTable
}

// story is a scenario as its file declares it.
type story struct {
	name string
	pos  bt.Pos
	body *lua.LFunction

	dt, timeout, maxTicks float64
	seed                  uint64
	allowErrors           bool
	golden                string
}

// declare runs the file on the suite's stage.
func (f *file) declare(s *Suite) error {
	source, err := s.read(f.name)
	if err != nil {
		return err
	}
	if source.Chunk == nil {
		return &bt.Diagnostic{Pos: bt.Pos{File: f.name}, Code: "unreadable", Message: "a scenario file must be Lua"}
	}
	st := s.stage
	f.library, f.scope = st.extend(st.scripts), sandbox.NewScope(st.program().Env)
	declaring := true
	st.program().Provided = map[string]lua.LValue{"scenario": proxy.Function(func(L *lua.LState) int {
		if !declaring {
			proxy.Raisef("move it to the top level of the file", "a scenario cannot be declared inside another")
		}
		f.stories = append(f.stories, f.readStory(L, st.Seed))
		return 0
	})}
	_, failure := st.newMachine(st.Seed).VM.Call(source.Chunk.Function(f.scope))
	declaring = false
	problems := bt.DiagnosticsOf(st.check())
	if failure != nil {
		return append(problems, diagnose(failure)...).Err()
	}
	for _, def := range f.library.Definitions() {
		_, err := f.library.Compile(def)
		problems = append(problems, bt.DiagnosticsOf(err)...)
	}
	return problems.Err()
}

// readStory reads the arguments of scenario(name, options, body).
func (f *file) readStory(L *lua.LState, seed uint64) story {
	const usage = `write scenario("name", function(sim) … end), with a table of options before the function if you need any`
	sandbox.From(L).Charge(storyCost)
	s := story{dt: defaultStep, timeout: defaultTimeout, maxTicks: defaultMaxTicks, seed: seed}
	s.pos.File, s.pos.Line = sandbox.Where(L)
	name, _ := L.Get(1).(lua.LString)
	if s.name = string(name); name == "" {
		proxy.Raisef(usage, "a scenario needs a name first, not %v", proxy.FromLua(L.Get(1)))
	}
	options, hasOptions := L.Get(2).(*lua.LTable)
	body := 2
	if hasOptions || L.Get(2) == lua.LNil {
		body++
	}
	if s.body, _ = L.Get(body).(*lua.LFunction); s.body == nil || L.GetTop() > body {
		proxy.Raisef(usage, "the scenario %q needs a function, as its last argument", name)
	}
	if hasOptions {
		for key, value := range proxy.Entries(options) {
			s.setOption(key.String(), proxy.FromLua(value), path.Dir(f.name))
		}
	}
	return s
}

func (s *story) setOption(name string, v bt.Value, folder string) {
	must := func(ok bool, be string) {
		if !ok {
			proxy.Raisef("", "the option %s of a scenario must be %s, not %v", name, be, v)
		}
	}
	number, isNumber := v.Number()
	whole := isNumber && number == math.Trunc(number)
	switch name {
	case "dt":
		must(isNumber && number >= 0 && number <= maxStep, "a number of seconds, from 0 to a million")
		s.dt = number
	case "seed":
		must(whole && math.Abs(number) < 1<<63, "a whole number")
		s.seed = uint64(int64(number))
	case "max_ticks":
		must(whole && number >= 1, "a whole number from 1")
		s.maxTicks = number
	case "timeout":
		must(isNumber && number > 0, "a number of seconds above 0")
		s.timeout = number
	case "allow_errors":
		allow, ok := v.Bool()
		must(ok, "true or false")
		s.allowErrors = allow
	case "golden":
		file, _ := v.Text()
		s.golden = path.Join(folder, file)
		must(path.Ext(file) == ".jsonl" && !path.IsAbs(file) && fs.ValidPath(s.golden), "a .jsonl file in the scripts' folder")
	default:
		hint := suggest.Hint(name, []string{"dt", "seed", "allow_errors", "golden", "max_ticks", "timeout"},
			"it takes dt, seed, allow_errors, golden, max_ticks and timeout")
		proxy.Raisef(hint, "a scenario has no option %q", name)
	}
}

// keepGlobals returns a function that puts the file's globals back as they are now.
func (f *file) keepGlobals() (restore func()) {
	kept := map[lua.LValue]lua.LValue{}
	for name, value := range proxy.Entries(f.scope) {
		kept[name] = value
	}
	return func() {
		for name := range proxy.Entries(f.scope) {
			if kept[name] == nil {
				kept[name] = lua.LNil
			}
		}
		for name, value := range kept {
			sandbox.Put(f.scope, name, value)
		}
	}
}
