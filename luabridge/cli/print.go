package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/fatih/color"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

const (
	shownProblems = 100
	// shownSource is how many characters of a line of source are shown.
	shownSource = 160
)

// printer writes to a stream, in colour if that is a terminal which wants it.
type printer struct {
	io.Writer
	colour bool
}

func (env *environment) printer(s stream) printer {
	return printer{s.Writer, s.terminal && env.getenv("NO_COLOR") == "" && env.getenv("TERM") != "dumb"}
}

func (p printer) paint(text string, style ...color.Attribute) string {
	if !p.colour {
		return text
	}
	c := color.New(style...)
	c.EnableColor()
	return c.Sprint(text)
}

// printf is for text that is safe already. A stream that cannot be written to has no place for its error.
func (p printer) printf(format string, args ...any) { _, _ = fmt.Fprintf(p, format, args...) }

// safe is view.Safe for text that may have several lines, and tabs.
func safe(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j, cell := range cells {
			cells[j] = view.Safe(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	return strings.Join(lines, "\n")
}

// safeWriter passes on what scripts print.
type safeWriter struct{ io.Writer }

func (w safeWriter) Write(text []byte) (int, error) {
	_, err := io.WriteString(w.Writer, safe(string(text)))
	return len(text), err
}

// indented prints text with each of its lines indented.
func (p printer) indented(indent, text string) {
	for line := range strings.Lines(text) {
		p.printf("%s%s\n", indent, strings.TrimSuffix(line, "\n"))
	}
}

// problems prints each problem with its line of source. Files must be named from the current folder.
func (p printer) problems(indent string, problems bt.Diagnostics) {
	for _, d := range problems[:min(len(problems), shownProblems)] {
		p.problem(indent, d)
	}
	if more := len(problems) - shownProblems; more > 0 {
		p.printf("%sand %d more\n", indent, more)
	}
}

func (p printer) problem(indent string, d *bt.Diagnostic) {
	where := "btlua"
	if d.File != "" {
		where = view.Safe(fmt.Sprint(d.Pos))
	}
	headline, rest, _ := strings.Cut(safe(d.Message), "\n")
	p.printf("%s%s %s\n", indent, p.paint(where+":", color.Bold), p.paint(headline, color.FgRed))
	if source := sourceLine(d.Pos); source != "" {
		p.printf("%s  %s %s\n", indent, p.paint(fmt.Sprintf("%d |", d.Line), color.Faint), source)
	}
	p.indented(indent, rest)
	if d.Node != "" {
		p.printf("%s  node: %s\n", indent, view.Safe(d.Node))
	}
	if len(d.Traceback) > 1 {
		p.printf("%s  traceback:\n", indent)
		p.indented(indent+"    ", safe(strings.Join(d.Traceback, "\n")))
	}
	if d.Hint != "" {
		p.printf("%s  %s %s\n", indent, p.paint("hint:", color.FgCyan), view.Safe(d.Hint))
	}
}

// sourceLine returns the line at pos, safe for a terminal, or "" if it cannot be had.
func sourceLine(pos bt.Pos) string {
	if pos.Line == 0 {
		return ""
	}
	source, _ := os.ReadFile(pos.File)
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(string(source), "\ufeff")) {
		if number++; number == pos.Line {
			return safe(fmt.Sprintf("%.*s", shownSource, strings.TrimSpace(line)))
		}
	}
	return ""
}
