package bt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/suggest"
)

// checker validates one Node, without its children, and resolves what it names.
type checker struct {
	library  *Library
	node     *Node
	problems *Diagnostics

	kind *Kind
	leaf *Leaf
	// options is the node's options with defaults filled in.
	options map[string]Value
	subtree *Definition
}

// Check validates nodes that may belong to no tree, each without its children. Its error is a [Diagnostics].
func (l *Library) Check(nodes ...*Node) error {
	var problems Diagnostics
	for _, n := range nodes {
		l.check(n, &problems)
	}
	return problems.Err()
}

func (l *Library) check(n *Node, problems *Diagnostics) *checker {
	c := &checker{library: l, node: n, problems: problems, options: map[string]Value{}}
	for name, value := range n.Options {
		if !value.IsNil() {
			c.options[name] = value
		}
	}
	if n.Kind == leafKind {
		c.checkLeaf()
		return c
	}
	if c.kind = l.byName[n.Kind]; c.kind == nil {
		names := each(l.kinds, func(k *Kind) string { return k.Name })
		c.fail("unknown-kind", suggest.Hint(n.Kind, names, ""), "there is no kind of node named %q", n.Kind)
		return c
	}
	if c.kind.variant != nil {
		c.kind = cmp.Or(c.kind.variant(n), c.kind)
	}
	before := len(*problems)
	c.checkChildren()
	c.checkOptions("option", c.kind.Options, []Param{interruptible})
	if c.kind.traits.Asks && len(n.Children) > 0 && len(*problems) == before {
		c.checkQuestion()
	}
	if c.kind.check != nil && len(*problems) == before {
		c.kind.check(c)
	}
	if c.kind.Check != nil {
		c.checkRanges()
	}
	return c
}

func (c *checker) checkRanges() {
	for _, p := range c.kind.Options {
		if f, ok := c.options[p.Name].Number(); ok {
			if want := c.kind.Check(p.Name, f); want != "" {
				c.fail("bad-option", "", "option %q of %s must be %s, not %v", p.Name, c.subject(), want, c.options[p.Name])
			}
		}
	}
}

var interruptible = Param{Name: "interruptible", Type: BoolType}

func (c *checker) fail(code, hint, format string, args ...any) {
	c.report(&Diagnostic{Code: code, Message: fmt.Sprintf(format, args...), Hint: hint})
}

func (c *checker) report(d *Diagnostic) {
	d.Pos = c.node.Pos
	*c.problems = append(*c.problems, d)
}

func (c *checker) subject() string {
	if c.leaf != nil {
		return c.leaf.Name
	}
	return c.node.Kind
}

func (c *checker) checkLeaf() {
	leaf, problem := c.library.leaf(c.node)
	if problem != nil {
		c.report(problem)
		return
	}
	c.leaf, c.kind = leaf, c.library.roles[min(leaf.Role, TaskRole)]
	if len(c.node.Children) > 0 {
		c.fail("child-count", "give its parameters by name", "the leaf %s takes no children", leaf.Name)
	}
	if leaf.Tick == nil && leaf.Bind == nil {
		c.fail("bad-leaf", "", "the leaf %s has no Tick", leaf.Name)
	}
	common := []Param{interruptible, {Name: "timeout", Type: SecondsType}, {Name: "details", Default: leaf.Details}}
	if leaf.Uninterruptible {
		common[0].Default = Bool(false)
	}
	declared := leaf.Params
	if timeoutIsParam(c.node, leaf) {
		common = slices.Delete(common, 1, 2)
		if declared != nil && paramIndex(declared, "timeout") < 0 {
			declared = append(slices.Clip(declared), Param{Name: "timeout"})
		}
	} else if leaf.Timeout != 0 {
		common[1].Default = ValueOf(leaf.Timeout)
	}
	c.checkOptions("parameter", declared, common)
}

func timeoutIsParam(n *Node, leaf *Leaf) bool {
	return n.TimeoutIsParam || paramIndex(leaf.Params, "timeout") >= 0
}

func (c *checker) checkChildren() {
	k, count := c.kind, len(c.node.Children)
	for i, child := range c.node.Children {
		if child == nil {
			c.fail("nil-child", "look for a misspelt name, or one that is defined further down", "child %d of %s is nil", i+1, k.Name)
		} else if part := c.library.byName[child.Kind]; part != nil && part.parent != "" && part.parent != k.Name {
			c.fail("misplaced-node", "", "%s may only be a child of %s, not of %s", part.Name, part.parent, k.Name)
		}
	}
	want, hint := "", ""
	switch {
	case count >= k.MinChildren && count <= k.MaxChildren:
		return
	case k.MaxChildren == 0:
		want, hint = "no children", "give its options by name"
	case k.MinChildren == k.MaxChildren:
		want = "exactly " + children(k.MinChildren)
	case count < k.MinChildren:
		want = "at least " + children(k.MinChildren)
	default:
		want = "at most " + children(k.MaxChildren)
	}
	if count > k.MaxChildren && hint == "" {
		hint = "put several steps in a sequence"
	}
	c.fail("child-count", hint, "%s takes %s, but has %d", k.Name, want, count)
}

func children(n int) string {
	if n == 1 {
		return "1 child"
	}
	return fmt.Sprint(n, " children")
}

func (c *checker) checkOptions(noun string, declared, common []Param) {
	all := slices.Concat(declared, common)
	names := each(all, func(p Param) string { return p.Name })
	var meant []string
	for _, name := range slices.Sorted(maps.Keys(c.options)) {
		if slices.Contains(names, name) || c.leaf != nil && declared == nil {
			continue
		}
		known := append(slices.Clone(names), "name")
		meant = append(meant, suggest.Nearest(name, known))
		c.fail("unknown-"+noun, suggest.Hint(name, known, "it takes "+strings.Join(known, ", ")),
			"%s has no %s %q", c.subject(), noun, name)
	}
	for i, p := range all {
		if _, given := c.options[p.Name]; !given && !p.Default.IsNil() {
			c.options[p.Name] = p.Default
		}
		value, given := c.options[p.Name]
		key, from := value.From()
		switch {
		case !given:
			if p.Required && !slices.Contains(meant, p.Name) {
				c.fail("missing-"+noun, "give it "+p.Type.wanted(), "%s needs the %s %q", c.subject(), noun, p.Name)
			}
		case from && key != "" && (p.Type.numeric() || i < len(declared) && (c.leaf != nil || p.Type == AnyType)):
		case from || !p.Type.accepts(value):
			c.fail("bad-"+noun, "", "%s %q of %s must be %s, not %v", noun, p.Name, c.subject(), p.Type.wanted(), value)
		}
	}
}

// checkQuestion refuses a first child that is sure to run. Whatever else turns out to is an error in its tick.
func (c *checker) checkQuestion() {
	if first := c.library.byName[c.node.Children[0].Kind]; first != nil && first.sleeps {
		c.fail("misplaced-node", answerHint, "the first child of %s may not run, but it is %s", c.subject(), first.Name)
	}
}

// checkResult refuses an option that is given, and names no result.
func (c *checker) checkResult(option string) {
	if v := c.options[option]; !v.IsNil() && resultOf(v) == 0 {
		c.fail("bad-option", "", `option %q of %s must be "success" or "failure", not %v`, option, c.subject(), v)
	}
}

// resultOf returns the result that v names, or 0.
func resultOf(v Value) Status {
	word, _ := v.Text()
	for _, s := range []Status{Success, Failure} {
		if word == s.String() {
			return s
		}
	}
	return 0
}
