package btxml

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
)

// standard is one of BehaviorTree.CPP's own nodes, and the way to say it in ours.
type standard struct {
	least, most int
	// ports lists the ports, with "!" after those that are required. A subtree has "*", and takes any.
	ports string
	build func(*site) *bt.Node
}

var standardNodes = map[string]standard{
	"Sequence":           {1, bt.Many, "", withMemory("sequence")},
	"AsyncSequence":      {1, bt.Many, "", withMemory("sequence")},
	"ReactiveSequence":   {1, bt.Many, "", as("sequence")},
	"SequenceWithMemory": {1, bt.Many, "", as("checklist")},
	"Fallback":           {1, bt.Many, "", withMemory("selector")},
	"AsyncFallback":      {1, bt.Many, "", withMemory("selector")},
	"ReactiveFallback":   {1, bt.Many, "", as("selector")},
	"Parallel":           {1, bt.Many, "success_count failure_count", parallel("success_count", "failure_count")},
	"ParallelAll":        {1, bt.Many, "max_failures", parallelAll},
	"IfThenElse":         {2, 3, "", withMemory("if_else")},
	"WhileDoElse":        {2, 3, "", as("if_else")},
	"TryCatch":           {2, bt.Many, "catch_on_halt", tryCatch},
	"Switch2":            switchOf(2),
	"Switch3":            switchOf(3),
	"Switch4":            switchOf(4),
	"Switch5":            switchOf(5),
	"Switch6":            switchOf(maxCases),

	"Inverter":                {1, 1, "", as("inverter")},
	"ForceSuccess":            {1, 1, "", as("force_success")},
	"ForceFailure":            {1, 1, "", as("force_failure")},
	"KeepRunningUntilFailure": {1, 1, "", as("repeater")},
	"Repeat":                  {1, 1, "num_cycles!", counted("repeater", "num_cycles")},
	"RetryUntilSuccessful":    {1, 1, "num_attempts!", counted("retry", "num_attempts")},
	"Timeout":                 {1, 1, "msec!", timed("timeout", "msec")},
	"Delay":                   {1, 1, "delay_msec!", timed("delay", "delay_msec")},
	"RunOnce":                 {1, 1, "then_skip", runOnce},
	"LoopInt":                 loopOf(form{Of: bt.NumberType, Whole: true}),
	"LoopDouble":              loopOf(form{Of: bt.NumberType}),
	"LoopBool":                loopOf(form{Of: bt.BoolType}),
	"LoopString":              loopOf(form{Of: bt.StringType}),

	"AlwaysSuccess":   {0, 0, "", as("succeed")},
	"AlwaysFailure":   {0, 0, "", as("fail")},
	"Sleep":           {0, 0, "msec!", timed("wait", "msec")},
	"SetBlackboard":   {0, 0, "output_key! value", setBlackboard},
	"UnsetBlackboard": {0, 0, "key!", unsetBlackboard},
	"SubTree":         {0, 0, "*", subtree},
}

// maxCases is the number of cases in the widest switch.
const maxCases = 6

func (s *site) standard(std standard) *bt.Node {
	before := len(s.problems)
	s.checkChildren(std)
	if std.ports != "*" {
		s.checkPorts(strings.Fields(std.ports))
	}
	if len(s.problems) > before {
		return nil
	}
	n := std.build(s)
	if v := s.port("interruptible", form{Of: bt.BoolType}); n != nil && !v.IsNil() {
		n.Options["interruptible"] = v
	}
	return n
}

func (s *site) checkChildren(std standard) {
	count, want, hint := len(s.nodes), "", ""
	switch {
	case count >= std.least && count <= std.most:
		return
	case std.most == 0:
		want, hint = "no children", "a node without children ends in />"
	case std.most == 1:
		want, hint = "exactly 1 child", "put several steps in a <Sequence>"
	case std.most == bt.Many:
		want = fmt.Sprintf("%d or more children", std.least)
	case std.least == std.most:
		want, hint = fmt.Sprintf("exactly %d children", std.least), "one for each case, and then the default"
	default:
		want = fmt.Sprintf("%d or %d children", std.least, std.most)
	}
	s.refuse("child-count", hint, "%s takes %s, but has %d", s.id, want, count)
}

func (s *site) checkPorts(declared []string) {
	var names, meant []string
	for _, port := range declared {
		names = append(names, strings.TrimSuffix(port, "!"))
	}
	for _, a := range s.ports {
		if !slices.Contains(names, a.name) && a.name != "interruptible" {
			known := append(slices.Clone(names), "name")
			meant = append(meant, suggest.Nearest(a.name, known))
			s.refuse("unknown-option", suggest.Hint(a.name, known, "it takes "+strings.Join(known, ", ")), "%s has no port %q", s.id, a.name)
		}
	}
	for i, name := range names {
		if name != declared[i] && strings.TrimSpace(s.attr(name)) == "" && !slices.Contains(meant, name) {
			s.refuse("missing-option", "", "%s needs the port %q", s.id, name)
		}
	}
}

func (s *site) port(name string, f form) bt.Value {
	return s.value(attribute{name, s.upgraded(s.attr(name))}, f)
}

// flag reads a boolean that decides what the node becomes, and so cannot come from the blackboard.
func (s *site) flag(name string, otherwise bool) bool {
	v := s.port(name, form{Of: bt.BoolType})
	if yes, ok := v.Bool(); ok {
		return yes
	}
	if !v.IsNil() {
		s.misfit(attribute{name, s.attr(name)}, "true or false")
	}
	return otherwise
}

// with sets an option of n, unless the value is nil.
func with(n *bt.Node, option string, value any) *bt.Node {
	if v := bt.ValueOf(value); !v.IsNil() {
		n.Options[option] = v
	}
	return n
}

func as(kind string) func(*site) *bt.Node {
	return func(s *site) *bt.Node { return s.build(kind, s.nodes...) }
}

func withMemory(kind string) func(*site) *bt.Node {
	return func(s *site) *bt.Node { return s.inOrder(kind, s.nodes...) }
}

func (s *site) inOrder(kind string, children ...*bt.Node) *bt.Node {
	return with(s.build(kind, children...), "memory", true)
}

func parallel(successes, failures string) func(*site) *bt.Node {
	return func(s *site) *bt.Node {
		n := with(s.build("parallel", s.nodes...), "failures", s.threshold(failures))
		if strings.TrimSpace(s.attr(successes)) == "-1" {
			return n
		}
		return with(n, "successes", s.threshold(successes))
	}
}

func parallelAll(s *site) *bt.Node {
	return with(s.build("parallel_all", s.nodes...), "failures", s.threshold("max_failures"))
}

func (s *site) threshold(port string) bt.Value {
	n := len(s.nodes)
	return s.quantity(port, quantity{unit: childCount, children: n}, fmt.Sprintf("a whole number from 1 to %d, or from -%[1]d to -1", n))
}

func tryCatch(s *site) *bt.Node {
	if s.flag("catch_on_halt", false) {
		return s.refuse("xml-unsupported", "nothing is ticked during a halt: clean up in the Lua leaf's exit function",
			"catch_on_halt of TryCatch is not supported")
	}
	last := len(s.nodes) - 1
	return s.inOrder("selector", s.inOrder("sequence", s.nodes[:last:last]...), s.build("force_failure", s.nodes[last]))
}

func switchOf(cases int) standard {
	ports := "variable!"
	for i := range cases {
		ports += fmt.Sprintf(" case_%d", i+1)
	}
	return standard{cases + 1, cases + 1, ports, func(s *site) *bt.Node {
		n, variable := with(s.build("switch"), "loose", true), s.port("variable", form{})
		for i, child := range s.nodes[:cases] {
			value := s.port(fmt.Sprintf("case_%d", i+1), form{})
			if value.IsNil() {
				value = bt.String("")
			}
			n.Children = append(n.Children, with(s.build("case", child), "value", value))
		}
		n.Children = append(n.Children, s.build("default", s.nodes[cases]))
		if key, isKey := variable.From(); isKey {
			return with(n, "key", key)
		}
		// Not a sequence with memory: another switch may have used the key since the last tick.
		return s.build("sequence", s.through(variableKey, variable, with(n, "key", variableKey)).Children...)
	}}
}

func counted(kind, port string) func(*site) *bt.Node {
	return func(s *site) *bt.Node {
		times := s.quantity(port, quantity{unit: cycles}, "a whole number, or -1 for ever")
		switch f, constant := times.Number(); {
		case constant && math.IsInf(f, 1):
			return s.build(kind, s.nodes...)
		case !constant || f > 0:
			return with(s.build(kind, s.nodes...), "times", times)
		case kind == "retry": // no attempts: the child is checked and drawn, and never reached
			return s.build("sequence", s.build("fail"), s.nodes[0])
		}
		return s.build("selector", s.build("succeed"), s.nodes[0])
	}
}

func timed(kind, port string) func(*site) *bt.Node {
	q := quantity{unit: milliseconds}
	if kind == "timeout" {
		q.unit = timeLimit
	}
	return func(s *site) *bt.Node {
		return with(s.build(kind, s.nodes...), "seconds", s.quantity(port, q, "a number of milliseconds, 0 or more"))
	}
}

// Keys for what our nodes take only from a key: a loop's literal list, a switch's literal variable, and an item that a
// loop has no port for.
const (
	queueKey    = "_queue"
	variableKey = "_variable"
	itemKey     = "_item"
)

// through puts a literal under a key, just before n reads it there.
func (s *site) through(key string, v bt.Value, n *bt.Node) *bt.Node {
	return s.inOrder("sequence", with(with(s.build("set"), "key", key), "value", v), n)
}

func loopOf(items form) standard {
	items.List = true
	return standard{1, 1, "queue value if_empty", func(s *site) *bt.Node {
		if _, given := s.lookup("queue"); !given {
			return s.refuse("missing-option", "", `%s needs the port "queue"`, s.id)
		}
		n := with(with(s.build("for_each", s.nodes...), "item", itemKey), "item", s.port("value", form{Of: bt.KeyType}))
		queue := s.port("queue", items)
		if queue.IsNil() {
			queue = bt.List()
		}
		if key, isKey := queue.From(); isKey {
			with(n, "list", key)
		} else {
			n = s.through(queueKey, queue, with(n, "list", queueKey))
		}
		switch ifEmpty := strings.TrimSpace(s.attr("if_empty")); ifEmpty {
		case "", "SUCCESS":
		case "FAILURE":
			n = s.build("force_failure", n)
		default:
			s.refuse("xml-unsupported", "write SUCCESS or FAILURE", "if_empty=%q of %s is not supported", ifEmpty, s.id)
		}
		return n
	}}
}
