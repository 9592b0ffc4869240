package btxml

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/btlua/btlua/bt"
)

// asStandard writes a node with BehaviorTree.CPP's own, or returns nil if they have nothing that means the same.
func (x *exporter) asStandard(u *bt.Use) *element {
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
		return byMemory("Fallback", "ReactiveFallback")
	case "if_else":
		return byMemory("IfThenElse", "WhileDoElse")
	case "checklist":
		return tag("SequenceWithMemory")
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
		return x.inMilliseconds(u, "Timeout", "msec", timeLimit)
	case "delay":
		return x.inMilliseconds(u, "Delay", "delay_msec", milliseconds)
	case "wait":
		if u.Option("jitter").Equal(bt.Number(0)) {
			return x.inMilliseconds(u, "Sleep", "msec", milliseconds)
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
	return x.port(u, option, v, form{of: bt.NumberType})
}

// inMilliseconds returns nil unless the node's seconds are a whole number of milliseconds, or a key that holds some.
func (x *exporter) inMilliseconds(u *bt.Use, id, port string, in unit) *element {
	if q, ok := u.Option("seconds").Object().(quantity); ok {
		return tag(id).with(port, x.key(u, q.key))
	}
	seconds, constant := u.Option("seconds").Number()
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
	return x.literal(c, "value", v, form{})
}

func (x *exporter) set(u *bt.Use) *element {
	key, value := spell(u.Option("key")), u.Option("value")
	x.key(u, key)
	if _, braced := keyOf("", key); braced {
		x.refuse(u, "rename it", "%q cannot be the name of a key", key)
	}
	if value.IsNil() {
		return tag("UnsetBlackboard").with("key", key)
	}
	e, to := tag("SetBlackboard").with("output_key", key), treeKey{x.current.def.Name, key}
	if source, from := value.From(); from {
		return e.with("value", x.key(u, source))
	}
	if value.Equal(bt.String("")) && x.forms.of(to) == (form{}) {
		return e.with("value", "")
	}
	return e.with("value", x.stored(u, "value", value, to))
}

func (x *exporter) subtree(u *bt.Use) *element {
	name := spell(u.Option("tree"))
	e, inner := tag("SubTree").with("ID", name), x.tree(name, u.Children()[0])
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
		if !validPort(port) || port == "interruptible" || (form{}).omits(ports[port]) {
			x.refuse(u, "", "%s=%q cannot be a port", printable(port), ports[port])
		}
		inner.ports[port] = true
		e.with(port, ports[port])
	}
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
