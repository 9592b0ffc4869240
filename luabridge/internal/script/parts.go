package script

import (
	"fmt"
	"maps"
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// partsOf returns the fields in which scripts write the children of a kind, and the function that makes the children
// of them, which reports whether the node is fit for the validator. Most kinds have neither: their children are listed.
func partsOf(kind string) ([]string, func(*describer, *bt.Node, written) (sound bool)) {
	switch kind {
	case "switch":
		return []string{"cases", "default"}, (*describer).cases
	case "machine":
		return []string{"states", "transitions"}, (*describer).machine
	}
	return nil, nil
}

func (d *describer) addPart(n, part *bt.Node) {
	d.Charge(4*nodeCost + d.surcharge())
	n.Children, d.Nodes = append(n.Children, part), append(d.Nodes, part)
}

// entries calls visit with each entry of a table, and then with each field that is written there but is nil.
func (d *describer) entries(w written, visit func(d *describer, key, v lua.Value)) {
	for key, v := range w.All() {
		name, _ := lua.AsText(key)
		visit(d.at(w.fields[name]), key, v)
	}
	for _, name := range slices.Sorted(maps.Keys(w.fields)) {
		if w.Named(name).IsNil() {
			visit(d.at(w.fields[name]), bt.String(name), lua.Value{})
		}
	}
}

// cases makes a switch's cases and default its children.
func (d *describer) cases(n *bt.Node, w written) bool {
	add := func(d *describer, kind string, value, v lua.Value) {
		child := d.child(v, d.source, func() string {
			if kind == "case" {
				return fmt.Sprintf("the case %v of switch", value)
			}
			return "the default of switch"
		})
		d.addPart(n, &bt.Node{Kind: kind, Options: map[string]bt.Value{"value": value}, Children: []*bt.Node{child}, Pos: d.pos})
	}
	table := lua.TableOf(w.Named("cases"))
	if table == nil {
		d.fail("missing-option", "write cases = { name = node }", "switch needs a table of cases")
		n.Children = append(n.Children, &bt.Node{Kind: "default", Children: []*bt.Node{d.standIn().Node}})
		return true
	}
	d.entries(writtenAs(table, w.fields["cases"]), func(at *describer, key, v lua.Value) { add(at, "case", d.hold(key, "switch.case"), v) })
	if v := w.Named("default"); !v.IsNil() || w.fields["default"] != nil {
		add(d.at(w.fields["default"]), "default", bt.Value{}, v)
	}
	return true
}

// machine makes a machine's states and transitions its children.
func (d *describer) machine(n *bt.Node, w written) (sound bool) {
	const statesHint = "write states = { name = node }"
	states := lua.TableOf(w.Named("states"))
	if states == nil {
		d.fail("missing-option", statesHint, "machine needs a table of states")
		return false
	}
	sound = true
	d.entries(writtenAs(states, w.fields["states"]), func(d *describer, key, v lua.Value) {
		name, _ := key.Text()
		if name == "" {
			d.fail("bad-option", statesHint, "a state's name must be a string, not %v", key)
			sound = false
			return
		}
		child := d.child(v, d.source, func() string { return fmt.Sprintf("the state %v of machine", key) })
		d.addPart(n, &bt.Node{Kind: "state", Name: name, Children: []*bt.Node{child}, Pos: d.pos})
	})
	if sound && len(n.Children) == 0 {
		d.fail("missing-option", statesHint, "machine needs at least one state")
		return false
	}
	return d.at(w.fields["transitions"]).transitions(n, w) && sound
}

const transitionHint = `write transitions = { { from = "patrol", to = "chase", when = condition } }`

func (d *describer) transitions(machine *bt.Node, w written) (sound bool) {
	list := lua.TableOf(w.Named("transitions"))
	if list == nil {
		if sound = w.Named("transitions").IsNil(); !sound {
			d.fail("bad-option", transitionHint, "the transitions of machine must be a list, not %v", w.Named("transitions"))
		}
		return sound
	}
	all, named := writtenAs(list, d.source), false
	items := d.split(all, "transitions", func(*describer, string, lua.Value) { named = true })
	if named {
		d.fail("bad-option", transitionHint, "the transitions of machine must be a list, with a table for each")
		return false
	}
	sound = true
	for i, item := range items {
		var source ast.Expr
		if i < len(all.items) {
			source = all.items[i]
		}
		if table := lua.TableOf(item); table != nil {
			sound = d.at(source).transition(machine, writtenAs(table, source)) && sound
		} else {
			d.at(source).fail("bad-option", transitionHint, "transition %d of machine is %v, not a table", i+1, item)
			sound = false
		}
	}
	return sound
}

func (d *describer) transition(machine *bt.Node, w written) (sound bool) {
	n := &bt.Node{Kind: "transition", Options: map[string]bt.Value{}, Pos: d.pos}
	fields := []string{"from", "to", "event", "when", "after", "name"}
	sound = true
	d.entries(w, func(d *describer, key, v lua.Value) {
		d.Charge(nodeCost)
		_, leftOut := d.source.(*ast.NilExpr)
		switch field, _ := key.Text(); {
		case leftOut:
		case field == "when": // even if it is nil, since a misspelt condition would make the transition always hold
			n.Children = []*bt.Node{d.child(v, d.source, func() string { return "the when of a transition" })}
		case !slices.Contains(fields, field):
			d.fail("unknown-option", suggest.Hint(field, fields, "it takes from, to, event, when, after and name"), "a transition has no field %v", key)
			sound = false
		case !v.IsNil():
			sound = d.option(n, field, v) && sound
		}
	})
	if sound {
		d.addPart(machine, n)
	}
	return sound
}
