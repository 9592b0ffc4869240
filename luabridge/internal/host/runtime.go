// Package host is the runtime behind package luabridge: the current version of the scripts, the crowd that runs them,
// and the way from one version to the next. The scenario runner and the checker use it directly.
package host

import (
	"cmp"
	"io/fs"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	gopher "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/forget"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/vm"
	"github.com/btlua/btlua/luabridge/internal/module"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// Config is what the options of package luabridge set, and a few things more for its tools.
type Config struct {
	Exposures []gotype.Exposure
	Globals   map[string]any
	Modules   map[string]gopher.LGFunction
	Leaves    []*bt.Leaf
	Kinds     []*bt.Kind
	Trees     []*bt.Definition
	OnAction  bt.ActionHook
	OnReload  []func(Report)
	Logger    *slog.Logger
	Codec     bt.Codec
	Seed      uint64
	// Workers is 0 for a crowd that is not parallel. A budget of 0 is the default.
	Workers            int
	Budget, LoadBudget int64
	// AgentMemory and TotalMemory are the limits in bytes, or 0 for the defaults.
	AgentMemory, TotalMemory int64
	AsyncLimit               int
	Interpret                bool

	// Print takes the place of the logger for what scripts print.
	Print leaf.Printer
	// Substitute is that of each version's library.
	Substitute func(name string, leaf *bt.Leaf) *bt.Leaf
	// Loaded, if set, is given each version's scripts before their trees are compiled, and may add to them.
	Loaded func(*script.Program)
	// Compiled and Handles are those of the machines.
	Compiled func(*lua.Unit)
	Handles  func(*lua.Table) bool
	// Known holds files that need not be compiled again if they are unchanged.
	Known map[string]*script.File
}

// Runtime is scripts, and the agents that run them.
type Runtime struct {
	// Config and FS are read by each load.
	Config
	FS        fs.FS
	Crowd     *bt.Crowd
	Types     *gotype.Registry
	Runner    *leaf.Runner
	Forgetter *forget.Forgetter

	modules *module.State
	current atomic.Pointer[Version]
	errors  errorLog
	// included holds the files of [Runtime.Include].
	included map[string][]byte
	// Reloads and Refusals count the reloads that were applied, and those that were not.
	Reloads, Refusals atomic.Int64
	// warned holds the types that Forget has complained of.
	warned sync.Map

	// applying is the report of the reload that is being applied.
	applying *Report

	// loading lets one load run at a time; swapping guards staged, and is held while a version is applied.
	loading, swapping sync.Mutex
	staged            *staged
}

// New returns a runtime that has no scripts until [Runtime.Start].
func New(fsys fs.FS, config Config) (*Runtime, error) {
	if config.Workers < 0 || config.Budget < 0 || config.LoadBudget < 0 || config.AgentMemory < 0 || config.TotalMemory < 0 || config.AsyncLimit < 0 {
		return nil, bt.Diagnostics{{Code: "bad-option", Message: "the number of workers, the budgets and the limits cannot be negative"}}
	}
	if slices.Contains(config.Leaves, nil) || slices.Contains(config.Kinds, nil) || slices.Contains(config.Trees, nil) {
		return nil, bt.Diagnostics{{Code: "bad-option", Message: "one of the host's leaves, kinds or trees is nil"}}
	}
	if fsys == nil {
		return nil, errNoFiles()
	}
	if err := vm.Check(); err != nil {
		return nil, bt.Diagnostics{{Code: "bad-build", Message: err.Error(), Hint: "require that version in go.mod", Cause: err}}
	}
	types, err := gotype.NewRegistry(config.Exposures, config.Workers > 0)
	if err != nil {
		return nil, err
	}
	rt := &Runtime{Config: config, FS: fsys, Types: types}
	rt.Logger = cmp.Or(rt.Logger, slog.New(slog.DiscardHandler))
	rt.Budget, rt.LoadBudget = cmp.Or(rt.Budget, lua.DefaultBudget), cmp.Or(rt.LoadBudget, lua.DefaultLoadBudget)
	if rt.modules, err = module.Open(rt.Modules, rt.LoadBudget); err != nil {
		return nil, err
	}
	if rt.Print == nil {
		rt.Print = rt.logPrint
	}
	rt.errors.logger = rt.Logger
	rt.newCrowd()
	settings := leaf.Settings{Types: types, Print: rt.Print, Budget: rt.Budget, Interpret: rt.Interpret, Compiled: rt.Compiled, Handles: rt.Handles}
	rt.Runner = leaf.NewRunner(settings, rt.Crowd.Workers(), &leaf.Memory{PerAgent: rt.AgentMemory, Total: rt.TotalMemory})
	rt.Runner.Lost = rt.lost
	return rt, nil
}

func errNoFiles() error {
	return bt.Diagnostics{{Code: "unreadable", Message: "there is no file system to load from", Hint: "give os.DirFS(folder), or an embed.FS"}}
}

func (rt *Runtime) newCrowd() {
	if rt.Crowd = bt.NewCrowd(); rt.Workers > 0 {
		rt.Crowd = bt.NewParallelCrowd(rt.Workers)
	}
	rt.Crowd.Seed, rt.Crowd.Codec, rt.Crowd.Heap, rt.Crowd.OnError = rt.Seed, newCodec(rt.Config, rt.Types.Forms), heap{rt}, rt.errors.count
	rt.Crowd.Types, rt.Types.Report = rt.Types.Forms, rt.errors.count
	rt.Crowd.AsyncLimit = rt.AsyncLimit
	rt.Forgetter = forget.New(rt.Crowd)
}

// Start loads the first version. After an error, [Runtime.Current] holds what could be loaded, for a checker.
func (rt *Runtime) Start() error {
	next, err := rt.load(rt.FS, nil)
	rt.current.Store(next.Version)
	rt.Crowd.SetScripts(next.scripts)
	return err
}

// Current returns the version that agents run. Any goroutine may call it.
func (rt *Runtime) Current() *Version { return rt.current.Load() }

func (rt *Runtime) logPrint(agent *bt.Agent, at bt.Pos, text string) {
	if agent == nil {
		rt.Logger.Info(text, "at", at.String())
	} else {
		rt.Logger.Info(text, "at", at.String(), "agent", agent.Label())
	}
}

// global converts one of the host's globals.
func (rt *Runtime) global(name string, x any) lua.Value {
	if r := reflect.ValueOf(x); r.Kind() == reflect.Func && !r.IsNil() {
		return rt.Types.NewFunction(name, x).Value()
	}
	return gotype.Seal(rt.Types.Forms.ValueOf(x))
}

// Spawn adds an agent on the tree of that name.
func (rt *Runtime) Spawn(name string, actor any, options ...bt.SpawnOption) (*bt.Agent, error) {
	tree, err := rt.Current().Tree(name)
	if err != nil {
		return nil, err
	}
	return rt.Crowd.Spawn(tree, actor, options...)
}

// Ticking returns the crowd, for a tick of everyone.
func (rt *Runtime) Ticking() *bt.Crowd {
	if !rt.Crowd.Busy() {
		rt.Forgetter.Distrust()
	}
	return rt.Crowd
}

// Ticked follows a tick of the crowd, and returns its error. It logs the errors that are new, and brings the metrics up
// to date.
func (rt *Runtime) Ticked(err error) error {
	if rt.Crowd.Busy() {
		return err
	}
	if err != nil {
		rt.errors.flush(false)
	}
	rt.Runner.Publish()
	return err
}

// Forget passes over what cannot stand for an entity. That, and a plain number, is logged once for each Go type: a dead
// entity that scripts still hold is too quiet a fault for a silent logger, so without one it goes to the default.
func (rt *Runtime) Forget(entities []any) {
	values := make([]bt.Value, 0, len(entities))
	for _, x := range entities {
		if list := reflect.ValueOf(x); list.Kind() == reflect.Slice && list.Type().Elem() != reflect.TypeFor[byte]() {
			items := make([]any, list.Len())
			for i := range items {
				items[i] = list.Index(i).Interface()
			}
			rt.Forget(items)
			continue
		}
		v := rt.Types.Forms.Handle(x)
		if err := forget.Check(v); err != nil {
			rt.warnOnce(x, err.Error())
			continue
		}
		if _, isNumber := v.Number(); isNumber {
			rt.warnOnce(x, "Forget was given a plain number, so it removes only the entries that are keyed by it: "+
				"it cannot tell `bb.target = 7` from `bb.lives = 7`, and leaves both")
		}
		values = append(values, v)
	}
	rt.Forgetter.Forget(values...)
}

func (rt *Runtime) warnOnce(x any, message string) {
	if _, warned := rt.warned.LoadOrStore(reflect.TypeOf(x), true); warned {
		return
	}
	logger := rt.Logger
	if logger.Handler() == slog.DiscardHandler {
		logger = slog.Default()
	}
	logger.Error(message, "type", reflect.TypeOf(x), "hint", "give ids a type, such as `type Entity uint32`, and load with luabridge.Expose[Entity](nil, luabridge.ID())")
}

// Errors returns each error that agents have had under this version, with its count. Any goroutine may call it.
func (rt *Runtime) Errors() []Tally { return rt.errors.tallies() }
