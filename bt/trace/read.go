package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/internal/suggest"
)

// Trace is a recording. It never changes, and is safe for concurrent use.
type Trace struct {
	Agents []*History
	// Cut says that the file ends in the middle of a line, which is left out.
	Cut bool

	// version is that of the file, or 0 for a trace that was not read from one.
	version int
}

func (t *Trace) formatVersion() int { return cmp.Or(t.version, Version) }

// Open reads a trace file. Frames are decoded when they are needed, so one that is damaged is reported only then.
func Open(path string) (*Trace, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, &bt.Diagnostic{Code: "bad-trace", Message: err.Error(), Cause: err}
	}
	return parse(path, data)
}

// Read is [Open] for a stream. The name stands for it in errors.
func Read(name string, r io.Reader) (*Trace, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, badTrace(bt.Pos{File: name}, err)
	}
	return parse(name, data)
}

func badTrace(at bt.Pos, err error) error {
	return &bt.Diagnostic{Pos: at, Code: "bad-trace", Message: "the trace is damaged: " + view.Safe(err.Error()), Cause: err}
}

type parser struct {
	Trace
	at      bt.Pos
	trees   map[int]version
	agents  map[int]*History
	texts   map[int][]byte
	scripts map[int]*bt.Scripts
	// squads holds each squad as the lines so far have left it, and joined the name of each member's.
	squads map[string]*Squad
	joined map[int]string
}

func parse(name string, data []byte) (*Trace, error) {
	p := &parser{
		at: bt.Pos{File: name, Line: 1}, trees: map[int]version{}, agents: map[int]*History{},
		texts: map[int][]byte{}, scripts: map[int]*bt.Scripts{}, squads: map[string]*Squad{}, joined: map[int]string{},
	}
	header, rest, _ := bytes.Cut(bytes.TrimRight(bytes.TrimPrefix(data, []byte("\uFEFF")), " \t\r\n\x00"), []byte("\n"))
	if err := p.header(header); err != nil {
		return nil, err
	}
	for len(rest) > 0 {
		var line []byte
		line, rest, _ = bytes.Cut(rest, []byte("\n"))
		p.at.Line++
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		if p.Cut = len(rest) == 0 && !json.Valid(line); p.Cut {
			break
		}
		if err := p.line(line); err != nil {
			return nil, badTrace(p.at, err)
		}
	}
	return &p.Trace, nil
}

func (p *parser) header(line []byte) error {
	var header struct {
		Format  string
		Version int
	}
	if err := json.Unmarshal(line, &header); err != nil || header.Format != formatName || header.Version < 1 {
		return &bt.Diagnostic{
			Pos: p.at, Code: "bad-trace", Message: "this is not a trace",
			Hint: fmt.Sprintf("a trace is UTF-8 text whose first line is %s", encoded(record{Format: formatName, Version: Version})),
		}
	}
	if header.Version > Version {
		return &bt.Diagnostic{
			Pos: p.at, Code: "newer-trace", Hint: "open it with a newer btlua",
			Message: fmt.Sprintf("the trace has version %d, and the newest that this btlua reads is %d", header.Version, Version),
		}
	}
	p.version = header.Version
	return nil
}

func (p *parser) line(line []byte) error {
	if agent, tree, e, ok := peek(line); ok {
		return p.frame(agent, tree, e)
	}
	var r record
	if err := json.Unmarshal(line, &r); err != nil {
		return err
	}
	switch {
	case r.Snapshot != nil:
		p.trees[r.Tree] = version{r.Snapshot, p.scripts[r.Scripts]}
		return checkTree(r.Snapshot)
	case r.Label != nil:
		p.agents[r.Agent] = &History{ID: r.Agent, Label: *r.Label, start: r.Blackboard, file: p.at.File}
		p.Agents = append(p.Agents, p.agents[r.Agent])
	case r.Text != nil:
		p.texts[r.File] = []byte(*r.Text)
	case r.Files != nil:
		return p.source(r)
	case r.Squad != nil:
		p.squads[r.Squad.Name] = r.Squad
	case r.Joins != nil:
		p.joined[r.Agent] = *r.Joins
	case r.Leaves:
		delete(p.joined, r.Agent)
	case r.Frame != nil: // another tool has laid it out in its own way
		return p.frame(r.Agent, r.Tree, entry{tick: r.Tick, ticked: r.Status != "", raw: encoded(r)})
	default:
		return errors.New("the line is no tree, agent or frame")
	}
	return nil
}

func (p *parser) source(r record) error {
	scripts := &bt.Scripts{Digest: r.Digest, Files: map[string][]byte{}}
	for name, file := range r.Files {
		if scripts.Files[name] = p.texts[file]; p.texts[file] == nil {
			return fmt.Errorf("no line above has the text of file %d", file)
		}
	}
	p.scripts[r.Scripts] = scripts
	return nil
}

// peek reads the start of a frame that is laid out as this package writes it.
func peek(line []byte) (agent, tree int, e entry, ok bool) {
	var numbers [3]int64
	rest := line
	for i, name := range []string{`{"agent":`, `"tree":`, `"tick":`} {
		field, after, _ := bytes.Cut(rest, []byte(","))
		digits, found := bytes.CutPrefix(field, []byte(name))
		n, err := strconv.ParseInt(string(digits), 10, 64)
		if !found || err != nil {
			return 0, 0, e, false
		}
		numbers[i], rest = n, after
	}
	_, rest, _ = bytes.Cut(rest, []byte(","))
	e = entry{tick: numbers[2], ticked: bytes.HasPrefix(rest, []byte(`"status":`)), raw: line}
	return int(numbers[0]), int(numbers[1]), e, true
}

func (p *parser) frame(agent, tree int, e entry) error {
	h := p.agents[agent]
	if e.version, e.line = p.trees[tree], p.at.Line; h == nil || e.tree == nil {
		return fmt.Errorf("the frame is of agent %d and tree %d, and no line above has introduced both", agent, tree)
	}
	if name, isMember := p.joined[agent]; isMember {
		e.squad = p.squads[name]
	}
	h.entries = append(h.entries, e)
	return nil
}

func checkTree(t *view.Tree) error {
	if len(t.Nodes) == 0 || t.Nodes[0].Parent != -1 {
		return errors.New("the tree has no root")
	}
	depths := make([]int, len(t.Nodes))
	for i := 1; i < len(t.Nodes); i++ {
		parent := t.Nodes[i].Parent
		if parent < 0 || parent >= i || depths[parent] >= bt.MaxDepth {
			return fmt.Errorf("node %d of the tree cannot have the parent %d", i, parent)
		}
		depths[i] = depths[parent] + 1
	}
	return nil
}

// Agent finds an agent by its label, its number in the trace, or a part of its label that no other has.
// So an empty name finds the only agent.
func (t *Trace) Agent(name string) (*History, error) {
	var found []*History
	for _, matches := range []func(*History) bool{
		func(h *History) bool { return h.Label == name },
		func(h *History) bool { return strconv.Itoa(h.ID) == name },
		func(h *History) bool { return strings.HasSuffix(h.Label, name) },
		func(h *History) bool { return strings.Contains(h.Label, name) },
	} {
		if found = slices.DeleteFunc(slices.Clone(t.Agents), func(h *History) bool { return !matches(h) }); len(found) > 0 {
			break
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(t.Agents) == 0:
		return nil, &bt.Diagnostic{Code: "unknown-agent", Message: "the trace has no agents"}
	case len(found) > 1:
		return nil, &bt.Diagnostic{Code: "ambiguous-agent", Message: fmt.Sprintf("%d agents could be meant", len(found)), Hint: choices(found)}
	}
	var labels []string
	for _, h := range t.Agents {
		labels = append(labels, h.Label)
	}
	return nil, &bt.Diagnostic{
		Code: "unknown-agent", Message: fmt.Sprintf("the trace has no agent %q", name), Hint: suggest.Hint(name, labels, choices(t.Agents)),
	}
}

func choices(agents []*History) string {
	const shown = 10
	var names []string
	for _, h := range agents[:min(len(agents), shown)] {
		names = append(names, fmt.Sprintf("%d %q", h.ID, h.Label))
	}
	if len(agents) > shown {
		names = append(names, "…")
	}
	return "choose one by number or label: " + strings.Join(names, ", ")
}
