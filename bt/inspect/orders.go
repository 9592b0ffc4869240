package inspect

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/btlua/btlua/bt"
)

const maxOrderBytes = 64 << 10

var (
	errGone    = refusal{http.StatusConflict, "the agent is gone"}
	errBacklog = refusal{http.StatusConflict, "too many orders wait for a tick"}
)

// order is a change that the page asks for.
type order struct {
	Do    string
	Agent uint64
	// Name is that of a key or a scenario, or the path of a node.
	Name string
	// Value is a Lua literal.
	Value string
	Speed float64
	Tick  *int64
	Nth   int
}

func (in *Inspector) obey(w http.ResponseWriter, r *http.Request) error {
	if err := new(http.CrossOriginProtection).Check(r); err != nil {
		return refusal{http.StatusForbidden, "orders from another site are refused; a proxy must pass the Host header on"}
	}
	var o order
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxOrderBytes)).Decode(&o); err != nil {
		return fmt.Errorf("the order cannot be read: %w", err)
	}
	change, err := o.change()
	switch {
	case change == nil && in.player != nil:
		return in.player.control(o)
	case !in.writable():
		return refusal{http.StatusForbidden, "this inspector is read-only"}
	case err != nil:
		return err
	}
	return in.feed.order(o.Agent, change)
}

// change returns what an order does to its agent, or nil if it is no order for an agent.
func (o order) change() (func(*bt.Agent) error, error) {
	switch o.Do {
	case "interrupt":
		return func(a *bt.Agent) error { return a.Interrupt("", nil) }, nil
	case "hold":
		return func(a *bt.Agent) error { a.Pause(); return nil }, nil
	case "release":
		return func(a *bt.Agent) error { a.Resume(); return nil }, nil
	case "set":
		l, err := parseLiteral(o.Value)
		return func(a *bt.Agent) error {
			value, err := l.valueFor(a)
			if err != nil {
				return err
			}
			return a.Blackboard().SetValue(o.Name, value)
		}, err
	}
	return nil, fmt.Errorf("there is no order %q", o.Do)
}

func (in *Inspector) writable() bool { return in.options.Writable && in.feed != nil }
