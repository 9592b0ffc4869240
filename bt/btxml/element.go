package btxml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
)

// element is an XML element, without namespaces.
type element struct {
	tag      string
	attrs    []attribute
	children []*element
	// text is what the element holds beside its children, trimmed. Reading keeps only the first piece.
	text string
	pos  bt.Pos
}

type attribute struct{ name, text string }

func (e *element) lookup(name string) (string, bool) {
	for _, a := range e.attrs {
		if a.name == name {
			return a.text, true
		}
	}
	return "", false
}

func (e *element) attr(name string) string {
	text, _ := e.lookup(name)
	return text
}

// maxNesting leaves room for <root> and <BehaviorTree> above the deepest tree.
const maxNesting = bt.MaxDepth + 2

// parse returns the document's root. With a problem it returns as much as came before, which may be nil.
func parse(file string, data []byte) (*element, *bt.Diagnostic) {
	text := editor.Decode(data)
	root, malformed := parseText(file, text)
	if malformed != nil && malformed.Code == "xml-syntax" && (root == nil || holdsTrees(root)) {
		if mended, still := parseText(file, mend(text)); still == nil {
			return mended, nil
		}
	}
	return root, malformed
}

var (
	commentOrTag = regexp.MustCompile(`(?s)<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:]]>|$)|<[\w:.-]+(?:\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'))+`)
	markup       = regexp.MustCompile(`<|&(?:#?\w+;)?`)
)

// mend makes XML of two liberties that BehaviorTree.CPP allows and its users take: "--" within a comment, and a bare
// "&" or "<" in an attribute. Lines keep their numbers.
func mend(text []byte) []byte {
	return commentOrTag.ReplaceAllFunc(text, func(match []byte) []byte {
		switch {
		case bytes.HasPrefix(match, []byte("<!--")):
			return bytes.Repeat([]byte("\n"), bytes.Count(match, []byte("\n")))
		case match[1] == '!':
			return match
		}
		return append([]byte("<"), markup.ReplaceAllFunc(match[1:], func(found []byte) []byte {
			if len(found) > 1 {
				return found
			}
			return fmt.Appendf(nil, "&#%d;", found[0])
		})...)
	})
}

func parseText(file string, text []byte) (*element, *bt.Diagnostic) {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = declaredEncoding
	p := parser{open: []*element{{}}}
	for {
		line, _ := decoder.InputPos()
		pos := bt.Pos{File: file, Line: line}
		token, err := decoder.RawToken()
		if err != nil {
			return p.root, p.end(err, pos)
		}
		if problem := p.take(token, pos); problem != nil {
			return p.root, problem
		}
	}
}

func declaredEncoding(label string, input io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return input, nil // the declaration was legible, so the text is already decoded
	}
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return nil, errors.New("the encoding is unknown")
	}
	return encoding.NewDecoder().Reader(input), nil
}

type parser struct {
	root *element
	// open holds the document, and then the elements that are not yet closed.
	open []*element
}

func (p *parser) take(token xml.Token, pos bt.Pos) *bt.Diagnostic {
	inner := p.open[len(p.open)-1]
	switch t := token.(type) {
	case xml.StartElement:
		return p.start(t, pos)
	case xml.EndElement:
		if len(p.open) == 1 {
			return editor.Problem(pos, "xml-syntax", "", "</%s> closes nothing", t.Name.Local)
		}
		if t.Name.Local != inner.tag {
			return editor.Problem(pos, "xml-syntax", "a node without children ends in />",
				"</%s> comes before the <%s> of line %d is closed", t.Name.Local, inner.tag, inner.pos.Line)
		}
		p.open = p.open[:len(p.open)-1]
	case xml.CharData:
		if inner.text == "" {
			inner.text = string(bytes.TrimSpace(t))
		}
	}
	return nil
}

func (p *parser) start(t xml.StartElement, pos bt.Pos) *bt.Diagnostic {
	e := &element{tag: t.Name.Local, pos: pos}
	switch {
	case p.root == nil:
		p.root = e
	case len(p.open) == 1:
		return editor.Problem(pos, "xml-syntax", "put all trees in one <root>", "<%s> stands after the end of <%s>", e.tag, p.root.tag)
	case len(p.open) > maxNesting:
		return editor.Problem(pos, "too-large", "", "the tree is more than %d nodes deep", bt.MaxDepth)
	}
	parent := p.open[len(p.open)-1]
	parent.children, p.open = append(parent.children, e), append(p.open, e)
	seen := map[string]bool{}
	for _, a := range t.Attr {
		name := a.Name.Local
		if a.Name.Space != "" || name == "xmlns" {
			continue
		}
		if seen[name] {
			return editor.Problem(pos, "xml-syntax", "", "<%s> has the attribute %s twice", e.tag, name)
		}
		seen[name], e.attrs = true, append(e.attrs, attribute{name, a.Value})
	}
	return nil
}

func (p *parser) end(err error, pos bt.Pos) *bt.Diagnostic {
	message := strings.TrimPrefix(err.Error(), "xml: ")
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		message, pos.Line = syntax.Msg, syntax.Line
	}
	switch inner := p.open[len(p.open)-1]; {
	case err != io.EOF:
		return editor.Problem(pos, "xml-syntax", syntaxHint(message), "this is not well-formed XML: %s", editor.Printable(message))
	case p.root == nil:
		return editor.Problem(pos, "xml-syntax", "", "the file holds no XML element")
	case len(p.open) > 1:
		return editor.Problem(inner.pos, "xml-syntax", "the file may have been cut short", "<%s> is never closed", inner.tag)
	}
	return nil
}

func syntaxHint(message string) string {
	switch {
	case strings.Contains(message, "unescaped <"):
		return "look for a missing quote, or write &lt; for <"
	case strings.Contains(message, "entity"):
		return "write &amp; for &; entities from a DOCTYPE are not expanded"
	case strings.Contains(message, "UTF-8"), strings.Contains(message, "U+0000"), strings.Contains(message, "encoding"):
		return "save the file as UTF-8"
	}
	return ""
}

// document returns the text of a file that has these elements in its root.
func document(attrs []attribute, children []*element) []byte {
	out := bytes.NewBufferString(xml.Header)
	(&element{tag: "root", attrs: append([]attribute{{"BTCPP_format", "4"}}, attrs...), children: children}).write(out, "")
	return out.Bytes()
}

func (e *element) write(out *bytes.Buffer, indent string) {
	escape := func(s string) { _ = xml.EscapeText(out, []byte(s)) } // a Buffer never fails
	out.WriteString(indent + "<" + e.tag)
	for _, a := range e.attrs {
		out.WriteString(" " + a.name + `="`)
		escape(a.text)
		out.WriteByte('"')
	}
	switch {
	case len(e.children) > 0:
		out.WriteString(">\n")
		for _, child := range e.children {
			child.write(out, indent+"  ")
		}
		out.WriteString(indent + "</" + e.tag + ">\n")
	case e.text != "":
		out.WriteByte('>')
		escape(e.text)
		out.WriteString("</" + e.tag + ">\n")
	default:
		out.WriteString("/>\n")
	}
}

// same reports whether two elements say the same, in whatever order their attributes are.
func (e *element) same(other *element) bool {
	differs := func(a attribute) bool { return !slices.Contains(other.attrs, a) }
	return e == other || e.tag == other.tag && len(e.attrs) == len(other.attrs) && !slices.ContainsFunc(e.attrs, differs) &&
		slices.EqualFunc(e.children, other.children, (*element).same)
}
