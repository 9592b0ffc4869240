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
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// Config is what the options of package luabridge set, and a few things more for its tools.
type Config struct {
	Exposures []proxy.Exposure
	Globals   map[string]any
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
	Interpret          bool

	// Print takes the place of the logger for what scripts print.
	Print proxy.Printer
	// Substitute is that of each version's library.
	Substitute func(name string, leaf *bt.Leaf) *bt.Leaf
	// Loaded, if set, is given each version's scripts before their trees are compiled, and may add to them.
	Loaded func(*script.Program)
	// Known holds files that need not be compiled again if they are unchanged.
	Known map[string]*script.File
}

// Runtime is scripts, and the agents that run them.
type Runtime struct {
	// Config and FS are read by each load.
	Config
	FS     fs.FS
	Crowd  *bt.Crowd
	Types  *proxy.Registry
	Binder *leaf.Binder

	current atomic.Pointer[Version]
	errors  errorLog

	// loading lets one load run at a time; swapping guards staged, and is held while a version is applied.
	loading, swapping sync.Mutex
	staged            *staged
}

// New returns a runtime that has no scripts until [Runtime.Start].
func New(fsys fs.FS, config Config) (*Runtime, error) {
	if config.Workers < 0 || config.Budget < 0 || config.LoadBudget < 0 {
		return nil, bt.Diagnostics{{Code: "bad-option", Message: "the number of workers and the budgets cannot be negative"}}
	}
	if slices.Contains(config.Leaves, nil) || slices.Contains(config.Kinds, nil) || slices.Contains(config.Trees, nil) {
		return nil, bt.Diagnostics{{Code: "bad-option", Message: "one of the host's leaves, kinds or trees is nil"}}
	}
	if fsys == nil {
		return nil, bt.Diagnostics{{Code: "unreadable", Message: "there is no file system to load from", Hint: "give os.DirFS(folder), or an embed.FS"}}
	}
	types, err := proxy.NewRegistry(config.Exposures, config.Workers > 0)
	if err != nil {
		return nil, err
	}
	rt := &Runtime{Config: config, FS: fsys, Types: types}
	rt.Logger = cmp.Or(rt.Logger, slog.New(slog.DiscardHandler))
	rt.Budget, rt.LoadBudget = cmp.Or(rt.Budget, sandbox.DefaultBudget), cmp.Or(rt.LoadBudget, sandbox.DefaultLoadBudget)
	if rt.Print == nil {
		rt.Print = rt.logPrint
	}
	rt.errors.logger = rt.Logger
	rt.newCrowd()
	rt.Binder = leaf.NewBinder(types, rt.Crowd.Workers(), rt.Budget, rt.Print)
	rt.Binder.Interpret = rt.Interpret
	return rt, nil
}

func (rt *Runtime) newCrowd() {
	if rt.Crowd = bt.NewCrowd(); rt.Workers > 0 {
		rt.Crowd = bt.NewParallelCrowd(rt.Workers)
	}
	rt.Crowd.Seed, rt.Crowd.Codec, rt.Crowd.Heap, rt.Crowd.OnError = rt.Seed, newCodec(rt.Config), heap{rt}, rt.errors.count
}

// Start loads the first version. After an error, [Runtime.Current] holds what could be loaded, for a checker.
func (rt *Runtime) Start() error {
	next, err := rt.load(nil)
	rt.current.Store(next.Version)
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
func (rt *Runtime) global(name string, x any) lua.LValue {
	if v, ok := x.(lua.LValue); ok {
		return v
	}
	if r := reflect.ValueOf(x); r.Kind() == reflect.Func && !r.IsNil() {
		return rt.Types.NewFunction(name, x).Lua()
	}
	return rt.Types.ToLua(proxy.Seal(bt.ValueOf(x)))
}

// Spawn adds an agent on the tree of that name.
func (rt *Runtime) Spawn(name string, actor any, options ...bt.SpawnOption) (*bt.Agent, error) {
	tree, err := rt.Current().Tree(name)
	if err != nil {
		return nil, err
	}
	return rt.Crowd.Spawn(tree, actor, options...)
}

// Tick ticks the crowd, and logs the errors that are new.
func (rt *Runtime) Tick(dt time.Duration) error {
	err := rt.Crowd.Tick(dt)
	if err != nil {
		rt.errors.flush(false)
	}
	return err
}

// Errors returns each error that agents have had under this version, with its count. Any goroutine may call it.
func (rt *Runtime) Errors() []Tally { return rt.errors.tallies() }
