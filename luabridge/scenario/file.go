package scenario

import (
	"io/fs"
	"math"
	"path"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/lua"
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
	scope   *lua.Table
}

// story is a scenario as its file declares it.
type story struct {
	name string
	pos  bt.Pos
	body *lua.Function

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
	f.library, f.scope = st.extend(st.scripts), lua.NewScope(st.program().Env)
	declaring := true
	st.program().Provided = map[string]lua.Value{"scenario": lua.NewNative("", func(c lua.Call) lua.Value {
		if !declaring {
			lua.Raisef("move it to the top level of the file", "a scenario cannot be declared inside another")
		}
		f.stories = append(f.stories, f.readStory(c, st.Seed))
		return c.Return()
	}).Value()}
	_, failure := st.seeded(st.Seed).Try(lua.Load(source.Chunk, f.scope).Value())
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
func (f *file) readStory(c lua.Call, seed uint64) story {
	const usage = `write scenario("name", function(sim) … end), with a table of options before the function if you need any`
	c.Charge(storyCost)
	s := story{dt: defaultStep, timeout: defaultTimeout, maxTicks: defaultMaxTicks, seed: seed}
	s.pos = c.Where()
	name, _ := c.Arg(1).Text()
	if s.name = name; name == "" {
		lua.Raisef(usage, "a scenario needs a name first, not %v", c.Arg(1))
	}
	options, hasOptions := c.Arg(2).Object().(*lua.Table)
	body := 2
	if hasOptions || c.Arg(2).IsNil() {
		body++
	}
	if s.body = lua.FunctionOf(c.Arg(body)); s.body == nil || c.Count > body {
		lua.Raisef(usage, "the scenario %q needs a function, as its last argument", name)
	}
	if hasOptions {
		for key, value := range options.All() {
			s.setOption(c.ToString(key), value, path.Dir(f.name))
		}
	}
	return s
}

func (s *story) setOption(name string, v bt.Value, folder string) {
	must := func(ok bool, be string) {
		if !ok {
			lua.Raisef("", "the option %s of a scenario must be %s, not %v", name, be, v)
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
		lua.Raisef(hint, "a scenario has no option %q", name)
	}
}

// keepGlobals returns a function that puts the file's globals back as they are now.
func (f *file) keepGlobals() (restore func()) {
	kept := lua.NewTable()
	for name, value := range f.scope.All() {
		kept.Put(name, value)
	}
	return func() {
		for name := range f.scope.All() {
			f.scope.Put(name, kept.Get(name))
		}
		for name, value := range kept.All() {
			f.scope.Put(name, value)
		}
	}
}
