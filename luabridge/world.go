package luabridge

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/btlua/btlua/bt"
)

// SaveAll writes those agents, or with none all of them, with what they have in common: shared tables, squads and
// claims, and events on their way. Their actors go through the [Codec]. If a value cannot be saved, nothing is written.
// A slice of agents that is empty, but not nil, saves no one.
func (rt *Runtime) SaveAll(w io.Writer, agents ...*bt.Agent) error {
	return rt.host.Crowd.SaveAll(w, agents...)
}

// lightAgent is the size in a save below which what agents keep is not worth measuring as they are restored.
const lightAgent = 512

// RestoreAll spawns the agents that [Runtime.SaveAll] wrote, in that order, with the actors that the [Codec] gives.
// It is all or nothing. A saved squad that has members here already keeps the values that it has, and gains the others.
func (rt *Runtime) RestoreAll(r io.Reader) ([]*bt.Agent, error) {
	var save bytes.Buffer
	size, err := io.Copy(&save, r)
	if err != nil {
		return nil, fmt.Errorf("cannot read the save: %w", err)
	}
	agents, err := rt.host.Crowd.RestoreAll(save.Bytes(), rt.host.Current().Tree)
	if size > lightAgent*int64(len(agents)) {
		rt.host.Runner.Memory.Adopt(agents...)
	}
	return agents, err
}

// SetTree halts an agent and gives it the tree of that name. It keeps its blackboard, clock, id and squad, and gains the
// new tree's defaults. From inside a tick, it takes effect as the tick ends.
func (rt *Runtime) SetTree(agent *bt.Agent, name string) error {
	if agent == nil || agent.Crowd() != rt.host.Crowd {
		return errors.New("cannot set the tree of an agent that is nil, or of another runtime")
	}
	tree, err := rt.host.Current().Tree(name)
	if err != nil {
		return err
	}
	return agent.SetTree(tree)
}

// Forget removes those handles or ids from all that agents and squads keep: keys and variables become nil, entries that
// are keyed by them go, and lists close up. It acts at once, or from inside a tick as that ends, and the host may then
// use the values again for other entities. It does not close their agents. A slice stands for its items.
//
// An id is a value of an [ID] type, a string, a struct, or an integer beyond 2⁵³. Scripts cannot tell another integer
// from any other number. So for one of those, Forget removes only the entries that are keyed by it, in tables that are
// not lists, and logs an error that says how to do better: to the [Logger], or without one to [slog.Default].
func (rt *Runtime) Forget(values ...any) { rt.host.Forget(values) }
