package trace

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

const formatName = "btlua-trace"

// record is any line of a file. Which fields are set says what it is.
type record struct {
	Format  string `json:"format,omitempty"`
	Version int    `json:"version,omitempty"`

	Agent      int     `json:"agent,omitempty"`
	Label      *string `json:"label,omitempty"`
	Blackboard []Entry `json:"blackboard,omitempty"`
	Joins      *string `json:"joins,omitempty"`
	Leaves     bool    `json:"leaves,omitempty"`
	Squad      *Squad  `json:"squad,omitempty"`

	File int     `json:"file,omitempty"`
	Text *string `json:"text,omitempty"`

	Tree     int            `json:"tree,omitempty"`
	Scripts  int            `json:"scripts,omitempty"`
	Digest   string         `json:"digest,omitempty"`
	Files    map[string]int `json:"files,omitzero"`
	Snapshot *view.Tree     `json:"snapshot,omitempty"`
	*Frame
}

// version is a tree with the scripts that it was loaded from, which may be nil.
type version struct {
	tree    *view.Tree
	scripts *bt.Scripts
}

// encoder collects the lines of a file. It writes what frames share once, ahead of the first that needs it.
type encoder struct {
	bytes.Buffer
	trees   map[version]int
	scripts map[*bt.Scripts]int
	texts   map[string]int
	// squads holds each squad as it was last written, and joined the name of each member's.
	squads map[string]*Squad
	joined map[int]string
}

func newEncoder(formatVersion int) *encoder {
	e := &encoder{
		trees: map[version]int{}, scripts: map[*bt.Scripts]int{}, texts: map[string]int{},
		squads: map[string]*Squad{}, joined: map[int]string{},
	}
	e.line(record{Format: formatName, Version: formatVersion})
	return e
}

func (e *encoder) line(v any) {
	out := json.NewEncoder(e)
	out.SetEscapeHTML(false)
	_ = out.Encode(v) // records hold nothing that JSON cannot, and a buffer takes it all
}

func (e *encoder) agent(h *History) {
	e.line(record{Agent: h.ID, Label: &h.Label, Blackboard: h.start})
}

func (e *encoder) frame(agent int, f entry) {
	if e.trees[f.version] == 0 {
		e.trees[f.version] = len(e.trees) + 1
		e.line(record{Tree: e.trees[f.version], Scripts: e.source(f.scripts), Snapshot: f.tree})
	}
	e.squad(agent, f.squad)
	e.line(record{Agent: agent, Tree: e.trees[f.version], Frame: f.frame})
}

// source returns the number of a version of the scripts, or 0 for nil.
func (e *encoder) source(scripts *bt.Scripts) int {
	if scripts == nil || e.scripts[scripts] != 0 {
		return e.scripts[scripts]
	}
	files := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(scripts.Files)) {
		text := string(scripts.Files[name])
		if e.texts[text] == 0 {
			e.texts[text] = len(e.texts) + 1
			e.line(record{File: e.texts[text], Text: &text})
		}
		files[name] = e.texts[text]
	}
	e.scripts[scripts] = len(e.scripts) + 1
	e.line(record{Scripts: e.scripts[scripts], Digest: scripts.Digest, Files: files})
	return e.scripts[scripts]
}

func (e *encoder) squad(agent int, s *Squad) {
	name, isMember := e.joined[agent]
	if s == nil {
		if delete(e.joined, agent); isMember {
			e.line(record{Agent: agent, Leaves: true})
		}
		return
	}
	if !s.equal(e.squads[s.Name]) {
		e.squads[s.Name] = s
		e.line(record{Squad: s})
	}
	if !isMember || name != s.Name {
		e.joined[agent] = s.Name
		e.line(record{Agent: agent, Joins: &s.Name})
	}
}

// encoded returns v as it stands in a file.
func encoded(v any) []byte {
	var e encoder
	e.line(v)
	return bytes.TrimSpace(e.Bytes())
}

// WriteTo writes the trace as a file, one agent after another.
func (t *Trace) WriteTo(w io.Writer) (int64, error) {
	lines := newEncoder(t.formatVersion())
	for _, h := range t.Agents {
		lines.agent(h)
		for i, e := range h.entries {
			m, err := h.At(i)
			if err != nil {
				return 0, err
			}
			e.frame = m.Frame
			lines.frame(h.ID, e)
		}
	}
	return lines.WriteTo(w)
}
