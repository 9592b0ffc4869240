package btxml

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
	"github.com/btlua/btlua/internal/suggest"
)

// translator turns the elements of one tree into nodes.
type translator struct {
	*loader
	file *file
	tree *bt.Definition
}

// site is one element on its way to being a node.
type site struct {
	translator
	*element
	// id names the node; role is the tag of the form <Action ID="…">, if that was used.
	id, role string
	// ports are the attributes that are the node's own business.
	ports []attribute
	nodes []*bt.Node
	// passOver is the status on which the parent goes on to its next child, if it has one.
	passOver bt.Status
}

func identify(e *element) (id, role string) {
	if slices.Contains([]string{"Action", "Condition", "Control", "Decorator"}, e.tag) {
		return e.attr("ID"), e.tag
	}
	return e.tag, ""
}

func (t translator) node(e *element, passOver bt.Status) *bt.Node {
	s := &site{translator: t, element: e, passOver: passOver}
	s.id, s.role = identify(e)
	childrenPassOver := s.childrenPassOver()
	for _, child := range e.children {
		s.nodes = append(s.nodes, t.node(child, childrenPassOver))
	}
	before := len(t.problems)
	s.readAttributes()
	n := s.translate()
	switch refused := len(t.problems) > before; {
	case refused && t.sketching:
		n, t.problems = s.asWritten(), t.problems[:before]
	case refused:
		n = editor.Refused(s.pos, s.nodes)
	}
	n.Name = e.attr("name")
	return n
}

func (s *site) refuse(code, hint, format string, args ...any) *bt.Node {
	s.fail(s.pos, code, hint, format, args...)
	return nil
}

func (s *site) readAttributes() {
	if s.text != "" {
		s.refuse("xml-format", `give it as a port: name="text"`, "%s holds the text %v", s.title(), bt.String(s.text))
	}
	for _, a := range s.attrs {
		switch {
		case a.name == "name", a.name == "ID" && (s.role != "" || s.id == "SubTree" || s.id == "SubTreePlus"):
		case strings.HasPrefix(a.name, "_"):
			s.checkReserved(a)
		default:
			s.ports = append(s.ports, attribute{a.name, s.upgraded(a.text)})
		}
	}
}

func (s *site) title() string { return editor.Printable(s.id) }

func (s *site) translate() *bt.Node {
	leafOnly := s.role == "Action" || s.role == "Condition"
	mayBeLeaf := leafOnly || s.role == "" && len(s.nodes) == 0
	std, isStandard := s.standardNode()
	switch kind := s.Kind(s.id); {
	case s.id == "":
		return s.refuse("xml-format", `write <`+s.tag+` ID="…">`, "<%s> has no ID", s.tag)
	case isStandard && mayBeLeaf && s.Leaves[s.id] != nil:
		return s.refuse("ambiguous-leaf", "rename the leaf at "+s.Leaves[s.id][0].Pos.String(), "%s is both a standard node and a leaf", s.id)
	case isStandard:
		return s.standard(std)
	case mayBeLeaf && s.Leaves[s.id] != nil:
		return s.leaf(s.id)
	case kind != nil && (!leafOnly || kind.MaxChildren == 0):
		return s.ofKind(kind)
	case insteadOf(s.id) != "" && !s.hostsOwn():
		return s.refuse("xml-unsupported", insteadOf(s.id), "%s is not supported", s.id)
	case mayBeLeaf:
		return s.leaf(s.LeafName(s.id))
	}
	var given []string
	for _, a := range s.ports {
		given = append(given, a.name)
	}
	if kind := s.KindLike(s.id, given); kind != nil {
		return s.ofKind(kind)
	}
	if name := s.LeafName(s.id); s.Leaves[name] != nil && len(s.nodes) > 0 {
		return s.leaf(name)
	}
	names := slices.Collect(maps.Keys(standardNodes))
	for _, k := range s.Kinds {
		names = append(names, k.Name)
	}
	hint := suggest.Hint(s.id, names, "the Go host must add it, as a bt.Kind")
	if like := suggest.Nearest(s.id, names); editor.Fold(s.id) == "selector" {
		hint = "write Fallback, or ReactiveFallback for one without memory"
	} else if s.Kind(like) != nil && editor.Fold(like) == editor.Fold(s.id) {
		hint = "the Go host must add it, as a bt.Kind; the built-in " + like + " has other ports"
	}
	return s.refuse("unknown-kind", hint, "there is no control node or decorator named %q", s.id)
}

// build describes a node at this element's line.
func (s *site) build(kind string, children ...*bt.Node) *bt.Node {
	return &bt.Node{Kind: kind, Children: children, Options: map[string]bt.Value{}, Pos: s.pos}
}

// asWritten describes a node that cannot run, for drawing.
func (s *site) asWritten() *bt.Node {
	n := s.build(cmp.Or(s.id, s.tag), s.nodes...)
	for _, a := range s.attrs {
		if key, ok := keyOf(a.name, s.upgraded(a.text)); ok && key != "" {
			n.Options[a.name] = bt.ValueOf(bt.From(key))
		} else if a.name != "name" && a.name != "ID" && a.text != "" && !editorsNote(a.name) {
			n.Options[a.name], _ = form{}.Parse(a.text)
		}
	}
	switch {
	case s.id == "SubTree" || s.id == "SubTreePlus":
		name, _ := s.resolve(s.file, s.attr("ID"))
		n.Kind, n.Options["tree"] = "subtree", bt.String(name)
	case len(s.nodes) == 0:
		n.Kind, n.Ref = "leaf", n.Kind
	}
	return n
}

func (s *site) leaf(name string) *bt.Node {
	if len(s.nodes) > 0 {
		return s.refuse("child-count", "a node without children ends in />", "the leaf %s takes no children", s.title())
	}
	n, params := s.build("leaf"), append(slices.Clip(s.Params(name)), editor.Interruptible)
	n.Ref, n.TimeoutIsParam = name, s.model(s.file, modelKey{id: s.id}).byName[timeLimitParam.Name] != nil
	if !n.TimeoutIsParam {
		params = append(params, timeLimitParam)
	}
	return s.fill(n, params)
}

// timeLimitParam is a leaf's "timeout", unless the leaf or its model declares a port of that name.
var timeLimitParam = bt.Param{Name: "timeout", Type: bt.SecondsType}

func (s *site) ofKind(kind *bt.Kind) *bt.Node {
	return s.fill(s.build(kind.Name, s.nodes...), append(slices.Clip(kind.Options), editor.Interruptible))
}

// fill gives n the ports as options. Those that it does not take are left for the validator to refuse.
func (s *site) fill(n *bt.Node, params []bt.Param) *bt.Node {
	model := s.model(s.file, modelKey{id: s.id})
	for _, a := range s.ports {
		port := model.port(a.name)
		f := cmp.Or(editor.FormOf(editor.ParamNamed(params, a.name)), formOfModel(port))
		_, isKey := portKey(a)
		if port.tag == "output_port" && !isKey && a.text != "" && s.file.version3 { // there the braces may be left out
			a.text, isKey = "{"+a.text+"}", true
		}
		if port.tag == "output_port" && !isKey && f.Of != bt.KeyType {
			if a.text != "" {
				s.refuse("bad-parameter", `write `+a.name+`="{`+editor.Printable(a.text)+`}"`,
					"port %q of %s is an output, so it must be a key in braces", a.name, s.title())
			}
		} else if v := s.value(a, f); !v.IsNil() {
			n.Options[a.name] = v
		}
	}
	return n
}

// value reads a port. It is nil if the port is left unfilled, or has been refused.
func (s *site) value(a attribute, f form) bt.Value {
	switch key, isKey := portKey(a); {
	case isKey && key == "":
		s.refuse("bad-parameter", "write the key's name between the braces", "port %q of %s names no key", a.name, s.title())
	case isKey && f.Of == bt.KeyType:
		return bt.String(key)
	case isKey:
		return bt.ValueOf(bt.From(key))
	case !f.Omits(a.text):
		if v, ok := f.Parse(a.text); ok {
			return v
		}
		s.misfit(a, f.Wanted())
	}
	return bt.Value{}
}

func (s *site) misfit(a attribute, wanted string) {
	hint := ""
	if _, isNumber := editor.ParseNumber(strings.Replace(a.text, ",", ".", 1)); isNumber && strings.Contains(a.text, ",") {
		hint = "write a number with a decimal point and no commas"
	} else if portName.MatchString(a.text) {
		hint = `to read the blackboard, write ` + a.name + `="{` + a.text + `}"`
	}
	s.refuse("bad-parameter", hint, "port %q of %s must be %s, not %v", a.name, s.title(), wanted, bt.String(a.text))
}
