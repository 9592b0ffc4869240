package trace

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

// Diff compares a run with a golden trace. It returns nil if they agree, and otherwise a [bt.Diagnostic] with the code
// "trace-differs" that shows the first tick that differs. Agents are paired in order and nodes by path, so neither
// positions in files nor nodes that never ran make a difference, and nor do the last digits of fractions.
func Diff(golden, run *Trace) error {
	if len(golden.Agents) != len(run.Agents) {
		return differs(fmt.Sprintf("the golden trace has %d agents, and this run %d", len(golden.Agents), len(run.Agents)))
	}
	var first *difference
	for i, want := range golden.Agents {
		got, depth := run.Agents[i], everything
		if golden.formatVersion() == 1 { // which has the writes of a restore in the tick after it
			want, got, depth = want.ticksAlone(), got.ticksAlone(), nodesValues
		}
		d, err := compare(want, got, depth)
		if err != nil {
			return err
		}
		if d != nil && (first == nil || d.frame.Time < first.frame.Time) {
			first = d
		}
	}
	if first == nil {
		return nil
	}
	return first.report()
}

// depth is how much of a frame is compared.
type depth int

const (
	nodesResults depth = iota
	nodesValues
	everything
)

func (h *History) ticksAlone() *History {
	ticks := *h
	ticks.entries = slices.DeleteFunc(slices.Clone(h.entries), func(e entry) bool { return !e.ticked })
	return &ticks
}

func differs(message string) *bt.Diagnostic {
	return &bt.Diagnostic{Code: "trace-differs", Message: message}
}

// difference is the first line in which two histories' frames differ.
type difference struct {
	histories [2]*History
	index     int
	frame     *Frame
	lines     [2]string
}

// compare returns nil if the histories agree to that depth.
func compare(want, got *History, to depth) (*difference, error) {
	d := &difference{histories: [2]*History{want, got}}
	for ; d.index < max(want.Len(), got.Len()); d.index++ {
		var sides [2][]string
		for side, h := range d.histories {
			if sides[side] = []string{"ends before this"}; d.index < h.Len() {
				m, err := h.At(d.index)
				if err != nil {
					return nil, err
				}
				d.frame, sides[side] = m.Frame, m.comparable(to)
			}
		}
		// Each side's last line is unlike any other, so neither side is a prefix of the other.
		for i, line := range sides[0] {
			if !alike(line, sides[1][i]) {
				d.lines = [2]string{line, sides[1][i]}
				return d, nil
			}
		}
	}
	return nil, nil
}

var numeral = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]\d+)?`)

// tolerance is how far numbers may differ, relative to their size or to 1. Processors round the last digit in their
// own ways, and a run adds those differences up.
const tolerance = 1e-9

// alike reports whether two lines are the same but for such rounding. Two whole numbers must be equal.
func alike(a, b string) bool {
	if a == b {
		return true
	}
	near := func(a, b string) bool {
		x, _ := strconv.ParseFloat(a, 64)
		y, _ := strconv.ParseFloat(b, 64)
		return a == b || (strings.ContainsAny(a+b, ".e") || x == 0) && math.Abs(x-y) <= tolerance*max(math.Abs(x), 1)
	}
	return slices.Equal(numeral.Split(a, -1), numeral.Split(b, -1)) &&
		slices.EqualFunc(numeral.FindAllString(a, -1), numeral.FindAllString(b, -1), near)
}

var lineNumber = regexp.MustCompile(`(\.\w+):\d+`)

// comparable words a frame without indices or positions. Inner nodes come before the outer ones whose results they cause.
func (m *Moment) comparable(to depth) []string {
	lines := []string{fmt.Sprintf("%s, at %.9g s", m.when(), m.Time)}
	if m.index == 0 && to > nodesResults {
		for _, e := range m.history.start {
			lines = append(lines, fmt.Sprintf("starts with bb.%s = %s", e.Key, e.Value))
		}
	}
	var visits []string
	for _, s := range m.Steps {
		who := "the host"
		if s.Node != Host {
			who = m.Tree.Path(s.Node)
		}
		switch {
		case s.Do == DoVisit:
			lines, visits = append(lines, who+" is ticked"), append(visits, who+": "+s.Value)
		case s.Do == DoHalt:
			lines = append(lines, fmt.Sprintf("%s is halted (%s)", who, s.Name))
		case s.Do == DoError:
			lines = append(lines, who+" raises: "+lineNumber.ReplaceAllString(s.Error.Message, "$1"))
		case to == nodesResults, s.Do == DoChange, to == nodesValues && s.Do == DoWrite && s.Node == Host:
		case s.Do == DoRead:
			lines = append(lines, fmt.Sprintf("%s reads %s = %s", who, s.Name, s.Value))
		case s.Do == DoWrite:
			lines = append(lines, fmt.Sprintf("%s writes bb.%s = %s", who, s.Key, s.Value))
		case s.Do == DoScore:
			lines = append(lines, who+" scores "+s.Value)
		default:
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", s.Do, s.Name, s.Value)))
		}
	}
	slices.Reverse(visits)
	return append(append(lines, visits...), "nothing more")
}

func (d *difference) report() error {
	lines := []string{fmt.Sprintf("%s differs from the golden trace, first at %s", d.histories[1].Label, strings.TrimPrefix(d.frame.when(), "after "))}
	names := [2]string{"golden:   ", "this run: "}
	var answers [2]string
	for side, h := range d.histories {
		lines = append(lines, "  "+names[side]+d.lines[side])
		if d.index < h.Len() {
			if m, err := h.At(d.index); err == nil {
				answers[side], _ = m.Why() // the difference stands even if a damaged frame hides its reasons
			}
		}
	}
	for side, answer := range answers {
		if answer != "" && answers[0] != answers[1] {
			lines = append(lines, strings.TrimSpace(names[side]))
			for line := range strings.Lines(answer) {
				lines = append(lines, "  "+strings.TrimSuffix(line, "\n"))
			}
		}
	}
	if later, err := compare(d.histories[0], d.histories[1], nodesResults); err == nil && later == nil {
		lines = append(lines, "only values differ: every node gives the same results")
	} else if err == nil && later.index > d.index {
		lines = append(lines, "the nodes' results first differ at "+later.frame.when())
	}
	for i, line := range lines {
		lines[i] = view.Safe(line)
	}
	return differs(strings.Join(lines, "\n"))
}
