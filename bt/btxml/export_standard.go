package btxml

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
)

// asStandard writes a node with BehaviorTree.CPP's own, or returns nil if they have nothing that means the same.
func (x *exporter) asStandard(u *bt.Use) *element {
	if u.Leaf() != nil {
		return x.ownLeaf(u)
	}
	switch u.Kind() {
	case "switch":
		if only := u.Children()[0]; only.Kind() == "default" {
			return tag("Sequence", x.branch(only))
		}
		return x.cases(u, u.Children())
	case "subtree":
		return x.subtree(u)
	case "set":
		return x.set(u)
	case "until_failure":
		return tag("ForceSuccess", tag("KeepRunningUntilFailure", x.nodes(u.Children())...))
	}
	e := x.counterpart(u)
	if e != nil {
		e.children = x.nodes(u.Children())
	}
	return e
}

// counterpart returns the one standard node that is the same as u, without children, or nil.
func (x *exporter) counterpart(u *bt.Use) *element {
	byMemory := func(with, without string) *element {
		if u.Option("memory").Truthy() {
			return tag(with)
		}
		return tag(without)
	}
	switch kind := u.Kind(); kind {
	case "sequence", "guard":
		return byMemory("Sequence", "ReactiveSequence")
	case "selector":
		if u.Node().Options["every"].IsNil() {
			return byMemory("Fallback", "ReactiveFallback")
		}
	case "if_else":
		return byMemory("IfThenElse", "WhileDoElse")
	case "checklist":
		if !u.Option("halt_resets").Truthy() {
			return tag("SequenceWithMemory")
		}
	case "parallel":
		return tag("Parallel").with("success_count", x.count(u, "successes")).with("failure_count", x.count(u, "failures"))
	case "parallel_all":
		return tag("ParallelAll").with("max_failures", x.count(u, "failures"))
	case "inverter":
		return tag("Inverter")
	case "force_success":
		return tag("ForceSuccess")
	case "force_failure":
		return tag("ForceFailure")
	case "repeater":
		if u.Option("times").IsNil() {
			return tag("KeepRunningUntilFailure")
		}
		return tag("Repeat").with("num_cycles", x.count(u, "times"))
	case "retry":
		return tag("RetryUntilSuccessful").with("num_attempts", x.count(u, "times"))
	case "timeout":
		return x.inMilliseconds(u, u.Option("seconds"), "Timeout", "msec", timeLimit)
	case "delay":
		return x.inMilliseconds(u, u.Option("seconds"), "Delay", "delay_msec", milliseconds)
	case "wait":
		if u.Option("jitter").Equal(bt.Number(0)) {
			return x.inMilliseconds(u, u.Option("seconds"), "Sleep", "msec", milliseconds)
		}
	case "once":
		if u.Option("afterwards").IsNil() {
			return tag("RunOnce").with("then_skip", "false")
		}
	case "succeed":
		return tag("AlwaysSuccess")
	case "fail":
		return tag("AlwaysFailure")
	}
	return nil
}

// count writes "all" and "for ever" as -1.
func (x *exporter) count(u *bt.Use, option string) string {
	v := u.Option(option)
	if v.IsNil() || v.Equal(bt.Number(math.Inf(1))) {
		return "-1"
	}
	return x.port(u, option, v, form{Of: bt.NumberType})
}

// inMilliseconds returns nil unless the seconds are a whole number of milliseconds, or a key that holds some.
func (x *exporter) inMilliseconds(u *bt.Use, v bt.Value, id, port string, in unit) *element {
	if q, ok := v.Object().(quantity); ok {
		return tag(id).with(port, x.key(u, q.key))
	}
	seconds, constant := v.Number()
	for _, msec := range []float64{math.Round(seconds * 1000), 0} {
		if constant && msec <= math.MaxInt32 && (quantity{unit: in}).Convert(msec) == seconds {
			return tag(id).with(port, spell(bt.Number(msec)))
		}
	}
	return nil
}

// cases writes a switch with these children. Cases beyond the widest standard switch go to another in its default.
func (x *exporter) cases(u *bt.Use, children []*bt.Use) *element {
	count := len(children)
	if count > 0 && children[count-1].Kind() == "default" {
		count--
	}
	if count == 0 {
		if len(children) == 0 {
			return tag("AlwaysFailure")
		}
		return x.branch(children[0])
	}
	count = min(count, maxCases)
	e := tag(fmt.Sprint("Switch", max(count, 2))).with("variable", x.key(u, spell(u.Option("key"))))
	for i, c := range children[:count] {
		e.with(fmt.Sprint("case_", i+1), x.caseValue(c))
		e.children = append(e.children, x.branch(c))
	}
	if count == 1 { // the narrowest switch has two cases, so the second repeats the first and is never chosen
		e.with("case_2", e.attr("case_1"))
		e.children = append(e.children, tag("AlwaysFailure"))
	}
	e.children = append(e.children, x.cases(u, children[count:]))
	return e
}

func (x *exporter) branch(c *bt.Use) *element {
	if uninterruptible(c) {
		x.refuse(c, "move interruptible = false to its child", "a case has no ports")
	}
	return x.node(c.Children()[0])
}

func (x *exporter) caseValue(c *bt.Use) string {
	v := c.Option("value")
	if key, from := v.From(); from {
		return x.key(c, key)
	}
	if v.Equal(bt.String("")) {
		return ""
	}
	if spell(v) == ownName {
		x.misread(c, "value", v)
	}
	return x.literal(c, "value", v, form{})
}

// set writes the node with standard ones, unless it may have to clear a key that is not its own tree's, which those
// never do.
func (x *exporter) set(u *bt.Use) *element {
	key, value := spell(u.Option("key")), u.Option("value")
	_, copies := value.From()
	if !copies && !value.IsNil() {
		return x.setBlackboard(u, u.Option("key"), value)
	}
	if strings.HasPrefix(key, "@") || slices.ContainsFunc(x.subtrees[x.current.def.Name], func(use *bt.Node) bool {
		_, shared := outerKey(use, key)
		return shared
	}) {
		return nil
	}
	unset := tag("UnsetBlackboard").with("key", x.keyPort(u, u.Option("key")))
	if copies {
		return tag("Fallback", x.setBlackboard(u, u.Option("key"), value), unset)
	}
	return unset
}

func (x *exporter) setBlackboard(u *bt.Use, target, value bt.Value) *element {
	e := tag("SetBlackboard").with("output_key", x.keyPort(u, target))
	if source, from := value.From(); from {
		return e.with("value", x.key(u, source))
	}
	key, _ := target.Text()
	return e.with("value", x.stored(u, "value", value, treeKey{x.current.def.Name, key}))
}

// keyPort writes the name of a key, or the key that holds one.
func (x *exporter) keyPort(u *bt.Use, v bt.Value) string {
	if holder, held := v.From(); held {
		return x.key(u, holder)
	}
	key := spell(v)
	x.key(u, key)
	if _, braced := portKey(attribute{text: key}); braced {
		x.refuse(u, "rename it", "%q cannot be the name of a key", key)
	}
	return key
}

func (x *exporter) ownLeaf(u *bt.Use) *element {
	switch name := u.Leaf().Name; name {
	case "SetBlackboard":
		return x.setBlackboard(u, u.Option("output_key"), u.Option("value"))
	case "UnsetBlackboard":
		return tag(name).with("key", x.keyPort(u, u.Option("key")))
	default:
		x.refuse(u, `write <is key="{…}" value="…"/>, or a condition in Lua`, "version 4 has no such node")
		return tag(name)
	}
}

func (x *exporter) subtree(u *bt.Use) *element {
	name, fixed := u.Option("tree").Text()
	if !fixed {
		x.refuse(u, "use a switch of subtrees", "its tree comes from a key")
		return tag("SubTree")
	}
	inner := x.tree(name, u.Children()[0])
	e := tag("SubTree").with("ID", inner.id)
	// There a subtree's defaults fill only its private keys, so the others become this tree's.
	for _, key := range slices.Sorted(maps.Keys(inner.defaults)) {
		if outer, shared := outerKey(u.Node(), key); shared && !u.Node().PrivateDefaults {
			x.addDefault(x.current, outer, inner.defaults[key])
		}
	}
	if prefix, _ := u.Option("private_prefix").Text(); !u.Option("isolated").Truthy() {
		e.with("_autoremap", "true")
		switch {
		case prefix == "" && inner.privateKey != "":
			x.refuse(u, "rename the key", "it shares the key %q, and keys that start with _ are private there", inner.privateKey)
		case prefix != "" && prefix != privatePrefix:
			x.refuse(u, "", "the only private prefix there is %q", privatePrefix)
		}
	}
	ports := map[string]string{}
	for port, outer := range entries(u.Option("keys")) {
		ports[port] = x.key(u, spell(outer))
	}
	for port, value := range entries(u.Option("values")) {
		if _, from := value.From(); from {
			x.refuse(u, "alias the key with keys", "the value %q is a copy of a key, and a port is an alias", port)
		} else {
			ports[port] = x.stored(u, port, value, treeKey{name, port})
		}
	}
	for _, port := range slices.Sorted(maps.Keys(ports)) {
		if !validPort(port) || port == "interruptible" {
			x.refuse(u, "", "%s=%q cannot be a port", editor.Printable(port), ports[port])
		}
		e.with(port, ports[port])
	}
	inner.noteUse(ports, u.Option("isolated").Truthy())
	return e
}

// entries yields a table's values by name, and nothing for any other value.
func entries(v bt.Value) iter.Seq2[string, bt.Value] {
	return func(yield func(string, bt.Value) bool) {
		table, ok := v.Table()
		if !ok {
			return
		}
		for key, value := range table.All() {
			if !yield(spell(key), value) {
				return
			}
		}
	}
}

func (w *writtenTree) noteUse(ports map[string]string, isolated bool) {
	count := 0
	if isolated {
		count = 1
	}
	w.uses += count
	for port := range ports {
		w.ports[port] += count
	}
}
