package luabridge

import (
	"log/slog"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/host"
)

// Option sets up a [Runtime].
type Option func(*host.Config)

// Global gives scripts a global: a handle, a Go function, or a constant. A slice or a map is read-only.
func Global(name string, value any) Option {
	return func(c *host.Config) {
		if c.Globals == nil {
			c.Globals = map[string]any{}
		}
		c.Globals[name] = value
	}
}

// Leaves gives scripts leaves written in Go, as bt.leaf "name".
func Leaves(leaves ...*bt.Leaf) Option {
	return func(c *host.Config) { c.Leaves = append(c.Leaves, leaves...) }
}

// Kinds gives scripts composites and decorators written in Go, which they use like the built-in ones.
func Kinds(kinds ...*bt.Kind) Option {
	return func(c *host.Config) { c.Kinds = append(c.Kinds, kinds...) }
}

// Trees adds trees written in Go. They may use the scripts' leaves through [bt.Ref], and scripts may use them.
func Trees(trees ...*bt.Definition) Option {
	return func(c *host.Config) { c.Trees = append(c.Trees, trees...) }
}

// OnAction sets the one hook that is called as any leaf with details starts: the place to start animations.
func OnAction(hook bt.ActionHook) Option { return func(c *host.Config) { c.OnAction = hook } }

// OnReload adds a function that gets the report of every reload, applied or refused, on the game loop's goroutine.
func OnReload(hook func(Report)) Option {
	return func(c *host.Config) { c.OnReload = append(c.OnReload, func(r host.Report) { hook(Report(r)) }) }
}

// Logger gets what scripts print, reloads, and agents' errors, each once with a count. The default is silent.
func Logger(logger *slog.Logger) Option { return func(c *host.Config) { c.Logger = logger } }

// Codec saves and restores the Go values that agents hold. An agent's own actor, the globals, and plain data such as a
// vector or a slice of them need none.
func Codec(codec bt.Codec) Option { return func(c *host.Config) { c.Codec = codec } }

// Seed seeds the agents that are spawned without [bt.WithSeed].
func Seed(seed uint64) Option { return func(c *host.Config) { c.Seed = seed } }

// Budget sets what one tick of one agent may spend, in units of about one Lua instruction. The default is 1,000,000.
func Budget(units int64) Option { return func(c *host.Config) { c.Budget = units } }

// LoadBudget sets what loading one file may spend. The default is 2,000,000.
func LoadBudget(units int64) Option { return func(c *host.Config) { c.LoadBudget = units } }

// MemoryLimit sets how many bytes one agent may keep from tick to tick, and how many all agents, squads and events may.
// For either, 0 means the default: 16 MB, and 512 MB plus 64 KB for each agent. Past either, the agents that keep the
// most get errors instead of more memory.
func MemoryLimit(agent, total int64) Option {
	return func(c *host.Config) { c.AgentMemory, c.TotalMemory = agent, total }
}

// AsyncLimit sets how much work of [bt.Async] leaves may run at once. The rest waits its turn. The default is 256.
func AsyncLimit(n int) Option { return func(c *host.Config) { c.AsyncLimit = n } }

// Workers makes [Runtime.Tick] use that many goroutines. Results are the same for any number,
// 1 included. Of Go values other than its own actor, a script may then use only what is [Shared] or [Owned], and it
// acts on others with bt.send and through squads. The host's methods and hooks must keep to the same rule.
func Workers(n int) Option { return func(c *host.Config) { c.Workers = n } }

// Interpreted runs all Lua on the interpreter instead of compiling it. Only speed changes.
func Interpreted() Option { return func(c *host.Config) { c.Interpret = true } }
