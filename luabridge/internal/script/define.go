package script

import (
	"math"
	"slices"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

var (
	leafFields = []string{"tick", "enter", "exit", "params", "timeout", "details", "interruptible"}
	treeFields = []string{"name", "blackboard", "on", "on_action"}
	// reservedParams are the words that a use of a leaf keeps for itself.
	reservedParams = []string{"name", "details", "interruptible"}
)

// leaf is bt.condition, bt.action and bt.task.
func (d *describer) leaf(role bt.Role) lua.Object {
	name, _ := d.Arg(1).Text()
	usage := "write bt." + role.String() + `("name", function(actor, bb, p, run) … end)`
	if name == "" {
		d.fail("bad-call", usage, "bt.%v needs a name first, not %v", role, d.Arg(1))
		return d.standIn()
	}
	d.Charge(definitionCost)
	l := &bt.Leaf{Name: name, Role: role, Pos: d.pos}
	use := &bt.Node{Kind: leafKind, Leaf: l, Options: map[string]bt.Value{}}
	code := leaf.Code{Name: l.Name, Role: role}
	before := len(d.problems)
	d.owner = owner{leaf: l}
	if lua.Type(d.Arg(2)) != "table" {
		code.Tick = lua.FunctionOf(d.Arg(2))
	} else if w, ok := d.table(2, l.Name); ok {
		items := d.split(w, l.Name, func(d *describer, field string, v lua.Value) { d.leafField(use, &code, field, v) })
		if len(items) > 0 {
			d.fail("bad-leaf", "write tick = function(…)", "the table of %s has an item with no name", l.Name)
		}
	}
	if code.Tick == nil {
		if len(d.problems) == before {
			d.fail("bad-leaf", usage+", or a table with the function under tick", "the %v %s has no function", role, l.Name)
		}
		return d.standIn()
	}
	d.hold(code.Tick.Value(), l.Name+".tick")
	l.Bind, d.Code[l] = d.Binder.Bind(code), code
	d.Library.AddLeaves(l)
	return Element{program: d.Program, Node: use, bare: true}
}

func (d *describer) leafField(use *bt.Node, code *leaf.Code, field string, v lua.Value) {
	l, value := use.Leaf, d.hold(v, use.Leaf.Name+"."+field)
	refuse := func(want string) { d.fail("bad-leaf", "", "%s of %s must be %s, not %v", field, l.Name, want, v) }
	if hook := map[string]**lua.Function{"tick": &code.Tick, "enter": &code.Enter, "exit": &code.Exit}[field]; hook != nil {
		if *hook = lua.FunctionOf(v); *hook == nil {
			refuse("a function")
		}
		return
	}
	switch field {
	case "params":
		if t, ok := v.Object().(*lua.Table); ok {
			d.params(l, t)
		} else {
			refuse("a table")
		}
	case "details":
		l.Details = value
	case "interruptible":
		interruptible, ok := value.Bool()
		if l.Uninterruptible = !interruptible; !ok {
			refuse("true or false")
		}
	case "timeout":
		seconds, isNumber := value.Number()
		if _, from := value.From(); from || isNumber && seconds == 0 {
			use.Options[field] = value
		} else if !isNumber || !(seconds > 0) {
			refuse("a number of seconds, 0 or more")
		} else if seconds < math.MaxInt64/1e9 {
			l.Timeout = max(time.Duration(seconds*1e9+0.01), 1)
		}
	default:
		d.fail("unknown-option", suggest.Hint(field, leafFields, "parameters are declared under params"),
			"the table of %s has no field %q", l.Name, field)
	}
}

func (d *describer) params(l *bt.Leaf, declared *lua.Table) {
	l.Params = []bt.Param{}
	for key, v := range declared.All() {
		d.Charge(2 * nodeCost)
		name, isName := key.Text()
		value := v
		param := bt.Param{Name: name, Type: bt.TypeOf(value), Default: value}
		if t, ok := v.Object().(paramType); ok {
			param = bt.Param{Name: name, Type: t.of, Required: true}
		}
		switch {
		case !isName:
			d.fail("bad-leaf", "write params = { target = bt.key, within = 5 }", "a parameter of %s has no name", l.Name)
		case slices.Contains(reservedParams, param.Name):
			d.fail("bad-leaf", "choose another word", "%q cannot be a parameter of %s: every leaf takes it", name, l.Name)
		default:
			l.Params = append(l.Params, param)
		}
	}
}

// reference is bt.leaf.
func (d *describer) reference() lua.Object {
	name, _ := d.Arg(1).Text()
	if name == "" {
		d.fail("bad-call", `write bt.leaf "name"`, "bt.leaf needs a name, not %v", d.Arg(1))
		return d.standIn()
	}
	return Element{program: d.Program, Node: &bt.Node{Kind: leafKind, Ref: name}, bare: true}
}

// tree is bt.tree.
func (d *describer) tree() lua.Object {
	w, ok := d.table(1, "bt.tree")
	if !ok {
		return d.standIn()
	}
	d.Charge(definitionCost)
	def := &bt.Definition{Pos: d.pos, Blackboard: map[string]bt.Value{}}
	before := len(d.problems)
	d.owner = owner{tree: def}
	items := d.split(w, "bt.tree", func(d *describer, field string, v lua.Value) { d.treeField(def, field, v) })
	if def.Name == "" && len(d.problems) == before {
		d.fail("missing-option", `write name = "guard"`, "a tree needs a name")
	}
	def.Root = d.standIn().Node
	if roots := d.children(w, items, "bt.tree"); len(roots) == 1 {
		def.Root = roots[0]
	} else {
		d.fail("child-count", "put several under a selector or a sequence", "a tree has exactly one root node, but this has %d", len(roots))
	}
	if def.Name == "" {
		return d.standIn()
	}
	if err := d.Library.AddTree(def); err != nil {
		d.Charge(problemCost)
		d.report(err)
	}
	return Tree{Name: def.Name}
}

func (d *describer) treeField(def *bt.Definition, field string, v lua.Value) {
	value := d.hold(v, "tree."+field)
	refuse := func(want string) { d.fail("bad-option", "", "a tree's %s must be %s, not %v", field, want, v) }
	switch field {
	case "name":
		if def.Name, _ = value.Text(); def.Name == "" {
			refuse("a string")
		}
	case "on_action":
		if fn, ok := v.Object().(*lua.Function); ok {
			def.OnAction = d.Binder.Hook(fn)
		} else {
			refuse("a function")
		}
	case "on":
		if handlers := lua.TableOf(v); handlers != nil {
			d.handlers(def, writtenAs(handlers, d.source))
		} else {
			refuse("a table of functions, by the names of events")
		}
	case "blackboard":
		defaults, ok := v.Object().(*lua.Table)
		if !ok {
			refuse("a table")
			return
		}
		for key, v := range defaults.All() {
			d.Charge(2 * nodeCost)
			name, _ := key.Text()
			if def.Blackboard[name] = v; name == "" || leaf.Reserved(name) {
				d.fail("bad-option", "keys are strings, other than now, delta, get and set", "%v cannot be a blackboard key", key)
			}
		}
	default:
		d.fail("unknown-option", suggest.Hint(field, treeFields, "it takes name, blackboard, on and on_action"), "a tree has no option %q", field)
	}
}

func (d *describer) handlers(def *bt.Definition, w written) {
	const hint = "write on = { hit = function(actor, bb, payload) … end }"
	def.On = map[string]bt.Handler{}
	d.entries(w, func(d *describer, key, v lua.Value) {
		d.Charge(2 * nodeCost)
		switch event, _ := key.Text(); {
		case event == "":
			d.fail("bad-option", hint, "%v is not the name of an event", key)
		case lua.FunctionOf(v) == nil:
			d.fail("bad-option", hint, "the handler for %v must be a function, not %v", key, v)
		default:
			d.hold(v, "tree.on."+event)
			def.On[event] = d.Binder.Handler(lua.FunctionOf(v))
		}
	})
}
