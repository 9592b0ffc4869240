package behavior3

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
)

// document is a saved project, an exported project or an exported tree. Each may hold the next.
type document struct {
	pos             bt.Pos
	id, title, root string
	// nodes is nil unless this is a tree, and trees unless it is a project.
	nodes    map[string]*node
	trees    []*document
	selected string
	custom   []*node
}

type node struct {
	pos        bt.Pos
	Name       string         `json:"name"`
	Category   string         `json:"category"`
	Title      string         `json:"title"`
	Properties map[string]any `json:"properties"`
	Children   []string       `json:"children"`
	Child      string         `json:"child"`
}

// parser keeps the line of each tree and node. After its first problem it does nothing.
type parser struct {
	*json.Decoder
	text []byte
	// pos is that of the byte at counted.
	pos     bt.Pos
	counted int64
	problem *bt.Diagnostic
}

// parse returns a file as a project.
func parse(file string, data []byte) (*document, *bt.Diagnostic) {
	text := editor.Decode(data)
	p := &parser{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, pos: bt.Pos{File: file, Line: 1}}
	p.UseNumber()
	if !utf8.Valid(text) {
		return nil, editor.Problem(bt.Pos{File: file}, "b3-syntax", "save the file as UTF-8", "the file is not valid UTF-8")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &struct{}{})); ok {
		return nil, editor.Problem(p.at(syntax.Offset), "b3-syntax", "save it again from the editor; it may have been cut short",
			"this is not well-formed JSON: %s", editor.Printable(syntax.Error()))
	}
	d := &document{}
	p.document(d, "the file")
	switch {
	case p.problem != nil:
		return nil, p.problem
	case d.trees == nil && d.nodes == nil:
		return nil, editor.Problem(d.pos, "b3-format", "", `this is no project or tree of the behavior3 editor: it has neither "trees" nor "nodes"`)
	case d.trees == nil:
		d.trees = []*document{d}
	}
	return d, nil
}

// at takes offsets in rising order.
func (p *parser) at(offset int64) bt.Pos {
	p.pos.Line += bytes.Count(p.text[p.counted:offset], []byte("\n"))
	p.counted = offset
	return p.pos
}

func (p *parser) misshapen(format string, args ...any) {
	p.problem = editor.Problem(p.at(p.InputOffset()), "b3-format", "save it again from the editor", format, args...)
}

// each reads an object or a list, or null in place of one, and calls read to take each value.
func (p *parser) each(what string, opening json.Delim, read func(key string)) {
	switch token, _ := p.Token(); token { // the syntax has been checked
	case nil:
	case opening:
		for p.problem == nil && p.More() {
			var key string
			if opening == '{' {
				token, _ = p.Token()
				key, _ = token.(string)
			}
			read(key)
		}
		_, _ = p.Token()
	default:
		p.misshapen("%s must be in %v", what, map[json.Delim]string{'{': "{ }", '[': "[ ]"}[opening])
	}
}

func (p *parser) value(what string, into any) {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](p.Decode(into)); ok {
		p.misshapen("%s cannot be a JSON %s", strings.TrimSuffix(editor.Printable(what)+"."+wrong.Field, "."), wrong.Value)
	}
}

func (p *parser) document(d *document, what string) {
	p.each(what, '{', func(key string) {
		if d.pos.Line == 0 {
			d.pos = p.at(p.InputOffset())
		}
		switch key {
		case "data":
			p.document(d, `"data"`)
		case "trees":
			d.trees = []*document{}
			p.each(`"trees"`, '[', func(string) {
				d.trees = append(d.trees, &document{pos: bt.Pos{File: p.pos.File}})
				p.document(d.trees[len(d.trees)-1], "a tree")
			})
		case "nodes":
			d.nodes = map[string]*node{}
			p.each(`"nodes"`, '{', func(id string) {
				d.nodes[id] = &node{pos: p.at(p.InputOffset())}
				p.value("nodes."+id, d.nodes[id])
			})
		case "custom_nodes":
			p.value(key, &d.custom)
		case "id", "title", "root", "selectedTree":
			p.value(key, map[string]*string{"id": &d.id, "title": &d.title, "root": &d.root, "selectedTree": &d.selected}[key])
		default:
			p.value(key, &json.RawMessage{})
		}
	})
	d.pos.File = p.pos.File
}
