package bt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Pos is a place in a source file. Line is 0 where only the file is known.
type Pos struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// String returns "file:line".
func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Diagnostic is every problem that this module reports, in loading or in a tick. Reach it with [errors.As].
type Diagnostic struct {
	Pos
	// Code names the kind of problem, and does not change between releases. It may be empty.
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Node is the path of the node at fault, and Agent the agent whose tick it ended.
	Node  string `json:"node,omitempty"`
	Agent *Agent `json:"-"`
	// Traceback lists the script's calls, innermost first.
	Traceback []string `json:"traceback,omitempty"`
	// History is what the agent ran before, if its crowd keeps that; see [Crowd.KeepHistory].
	History []Change `json:"-"`
	// Cause is the Go error behind the problem, if there is one.
	Cause error `json:"-"`
}

// Error returns the position and the message on one line, and the rest on indented ones.
func (d *Diagnostic) Error() string {
	var b strings.Builder
	if d.File != "" {
		fmt.Fprintf(&b, "%v: ", d.Pos)
	}
	b.WriteString(d.Message)
	if d.Node != "" {
		b.WriteString("\n  node: " + d.Node)
	}
	if len(d.Traceback) > 1 {
		b.WriteString("\n  traceback:\n    " + strings.Join(d.Traceback, "\n    "))
	}
	if d.Hint != "" {
		b.WriteString("\n  hint: " + d.Hint)
	}
	return b.String()
}

// Unwrap returns the cause.
func (d *Diagnostic) Unwrap() error { return d.Cause }

// Diagnostics is several problems reported together. [errors.As] finds the list, or its first *Diagnostic.
type Diagnostics []*Diagnostic

// DiagnosticsOf lists the problems in err. An error of another type becomes the cause of one.
func DiagnosticsOf(err error) Diagnostics {
	if err == nil {
		return nil
	}
	if list, ok := errors.AsType[Diagnostics](err); ok {
		return list
	}
	if one, ok := errors.AsType[*Diagnostic](err); ok {
		return Diagnostics{one}
	}
	return Diagnostics{{Message: err.Error(), Cause: err}}
}

// shownDiagnostics keeps the message readable when a whole crowd fails at once.
const shownDiagnostics = 100

// Error returns the problems one below the other; past the first hundred, it only counts them.
func (ds Diagnostics) Error() string {
	lines := each(ds[:min(len(ds), shownDiagnostics)], (*Diagnostic).Error)
	if more := len(ds) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the problems.
func (ds Diagnostics) Unwrap() []error {
	return each(ds, func(d *Diagnostic) error { return d })
}

// Err returns the problems in source order and without repeats, or nil if there are none.
func (ds Diagnostics) Err() error {
	type place struct {
		Pos
		message string
	}
	seen := map[place]bool{}
	unique := slices.DeleteFunc(slices.Clone(ds), func(d *Diagnostic) bool {
		repeat := seen[place{d.Pos, d.Message}]
		seen[place{d.Pos, d.Message}] = true
		return repeat
	})
	slices.SortStableFunc(unique, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return unique.orNil()
}

func (ds Diagnostics) orNil() error {
	if len(ds) == 0 {
		return nil
	}
	return ds
}

// Errors from calling the API at the wrong time, for [errors.Is].
var (
	ErrInTick = errors.New("not allowed from inside a tick")
	ErrClosed = errors.New("the agent is closed")
)
