package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/btlua/btlua/bt"
)

// Safe returns text fit for one line of a terminal: control characters, line breaks, marks that reorder text and
// invalid bytes are written as escapes.
func Safe(text string) string {
	var b strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\uFFFD") {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

type look struct{ symbol, fill string }

func (s Status) look() look {
	switch s {
	case Success:
		return look{"✓", "#c9eed3"}
	case Failure:
		return look{"✗", "#f9d4d4"}
	case Running:
		return look{"▶", "#cfe1fd"}
	case Halted:
		return look{"■", "#fbe8bd"}
	case Error:
		return look{"!", "#f0c4ee"}
	}
	return look{"·", ""}
}

// Text draws the tree for a terminal, one node a line. With statuses, it marks the deciding node.
func (t *Tree) Text() string {
	var b strings.Builder
	b.WriteString(Safe(cmp.Or(t.Name, "tree")) + "\n")
	children, deciding := t.Children(), t.Deciding()
	var draw func(i int, indent string, last bool)
	draw = func(i int, indent string, last bool) {
		n, branch, below := t.Nodes[i], "├─ ", "│  "
		if last {
			branch, below = "└─ ", "   "
		}
		line := n.Label()
		if t.Tick > 0 {
			line = n.Status.look().symbol + " " + line
		}
		if n.Status != "" {
			line += ": " + t.outcome(n)
		}
		if i == deciding {
			line += "  ◀ decided"
		}
		b.WriteString(indent + branch + Safe(line) + "\n")
		for j, child := range children[i] {
			draw(child, indent+below, j == len(children[i])-1)
		}
	}
	if len(t.Nodes) > 0 {
		draw(0, "", true)
	}
	return b.String()
}

// outcome words a node's status, with its tick if that was not the last.
func (t *Tree) outcome(n Node) string {
	if n.Tick == t.Tick {
		return string(n.Status)
	}
	return fmt.Sprintf("%s at tick %d", n.Status, n.Tick)
}

// caption returns the lines in a node's box, escaped and joined.
func (t *Tree) caption(n Node, escape func(string) string, lineBreak string) string {
	text := escape(Safe(n.Title()))
	if n.Options != "" {
		text += lineBreak + escape(Safe(n.Options))
	}
	if n.Status != "" {
		text += lineBreak + escape(Safe(n.Status.look().symbol+" "+t.outcome(n)))
	}
	return text
}

// DOT draws the tree for Graphviz. Conditions are ellipses, other leaves rounded boxes, and transitions dashed.
func (t *Tree) DOT() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	var b strings.Builder
	fmt.Fprintf(&b, "digraph \"%s\" {\n  ordering=out;\n  node [shape=box, fontname=\"Helvetica\"];\n", escape(Safe(t.Name)))
	children := t.Children()
	arrows, joined := t.arrows()
	for i, n := range t.Nodes {
		fmt.Fprintf(&b, "  n%d [label=\"%s\"", i, t.caption(n, escape, `\n`))
		var styles []string
		if n.Kind == bt.ConditionRole.String() {
			b.WriteString(", shape=ellipse")
		} else if n.Transition != nil {
			styles = append(styles, "dashed")
		} else if len(children[i]) == 0 {
			styles = append(styles, "rounded")
		}
		if fill := n.Status.look().fill; fill != "" {
			styles = append(styles, "filled")
			fmt.Fprintf(&b, ", fillcolor=%q", fill)
		}
		if len(styles) > 0 {
			fmt.Fprintf(&b, ", style=%q", strings.Join(styles, ","))
		}
		if b.WriteString("];\n"); n.Parent >= 0 && !joined[i] {
			fmt.Fprintf(&b, "  n%d -> n%d;\n", n.Parent, i)
		}
	}
	for _, arrow := range arrows {
		// An arrow into a state has no say in the layout, so that a machine's states stay side by side.
		fmt.Fprintf(&b, "  n%d -> n%d [style=dashed, constraint=%t];\n", arrow[0], arrow[1], joined[arrow[1]])
	}
	return b.String() + "}\n"
}

// Mermaid draws the tree as a Mermaid flowchart. Conditions are stadiums, other leaves rounded boxes, and transitions
// hexagons on dotted arrows.
func (t *Tree) Mermaid() string {
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	children := t.Children()
	arrows, joined := t.arrows()
	for i, n := range t.Nodes {
		shape := `["%s"]`
		if n.Kind == bt.ConditionRole.String() {
			shape = `(["%s"])`
		} else if n.Transition != nil {
			shape = `{{"%s"}}`
		} else if len(children[i]) == 0 {
			shape = `("%s")`
		}
		if b.WriteString("  "); n.Parent >= 0 && !joined[i] {
			fmt.Fprintf(&b, "n%d --> ", n.Parent)
		}
		fmt.Fprintf(&b, "n%d"+shape+"\n", i, t.caption(n, mermaidText, "<br>"))
		if fill := n.Status.look().fill; fill != "" {
			fmt.Fprintf(&b, "  style n%d fill:%s,color:#000\n", i, fill)
		}
	}
	for _, arrow := range arrows {
		fmt.Fprintf(&b, "  n%d -.-> n%d\n", arrow[0], arrow[1])
	}
	return b.String()
}

// mermaidText writes as entities all that Mermaid could take for markup, a directive, an icon or a formula.
func mermaidText(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\"#$%&*:;<>\\_`", r) {
			fmt.Fprintf(&b, "#%d;", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
