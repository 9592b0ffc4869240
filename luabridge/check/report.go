package check

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/check/internal/survey"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// Severity says how certain and how serious a finding is.
type Severity string

// The severities.
const (
	// LoadError keeps the scripts or a scenario file from loading, and cannot be silenced.
	LoadError Severity = "load error"
	// Error ends an agent's tick when its line is reached.
	Error Severity = "error"
	// Warning is allowed, but is seldom what was meant.
	Warning Severity = "warning"
)

// Finding is one problem. It always has a code and a hint.
type Finding struct {
	*bt.Diagnostic
	Severity Severity `json:"severity"`
}

// Report is what [Scripts] found.
type Report struct {
	// Files lists the scripts and files of trees that were checked. XML of another kind, and lua_modules, are not among them.
	Files []string
	// Findings is in the order of the source.
	Findings []Finding
}

// Err returns the findings, warnings too, as a [bt.Diagnostics], or nil if there are none.
func (r Report) Err() error {
	var all bt.Diagnostics
	for _, f := range r.Findings {
		all = append(all, f.Diagnostic)
	}
	return all.Err()
}

func (c *checker) report(s *survey.Survey) (r Report) {
	for name, file := range c.files {
		if !script.IsVendored(name) && !script.IsForeign(name, file.Source) {
			r.Files = append(r.Files, name)
		}
	}
	slices.Sort(r.Files)
	severities := map[*bt.Diagnostic]Severity{}
	for severity, list := range map[Severity]bt.Diagnostics{LoadError: c.broken, Error: s.Errors, Warning: s.Warnings} {
		for _, d := range list {
			severities[d] = severity
		}
	}
	silenced := map[string]map[silence]bool{}
	for _, d := range bt.DiagnosticsOf(slices.Concat(c.broken, s.Errors, s.Warnings).Err()) {
		if file := c.files[d.File]; file != nil && silenced[d.File] == nil {
			silenced[d.File] = silences(file.Source)
		}
		quiet := silenced[d.File][silence{d.Code, d.Line}] || silenced[d.File][silence{d.Code, wholeFile}] || script.IsVendored(d.File)
		if severities[d] == LoadError || !quiet {
			r.Findings = append(r.Findings, Finding{completed(*d), severities[d]})
		}
	}
	return r
}

// completed gives a load error the code and the hint that it may lack.
func completed(d bt.Diagnostic) *bt.Diagnostic {
	if strings.HasPrefix(d.Message, "undefined global") || strings.HasSuffix(d.Message, "is not available to scripts") {
		d.Code = "undefined-global"
	}
	d.Code = cmp.Or(d.Code, "script-error")
	d.Hint = cmp.Or(d.Hint, map[string]string{
		"syntax":        "look for a missing comma, bracket, `then` or `end`, on this line and at the end of the one before it",
		"script-error":  "look for a misspelt name; and a file's top level runs as the scripts load, before there is any agent",
		"bad-parameter": "give it what the leaf's params declare",
		"unknown-tree":  "a tree is known by the name that it is given in bt.tree",
		"unreadable":    "see that it exists, and that you may read it",
	}[d.Code], "the node reference says what each node takes")
	return &d
}

// silence is a code, and the line on which it is not reported.
type silence struct {
	code string
	line int
}

const wholeFile = -1

var directive = regexp.MustCompile(`(?:<!)?--\s*btlua:\s*ignore(-file)?\s+(\w[\w-]*\w(?:\s*,\s*\w[\w-]*\w)*)`)

// silences reads a file's directives. One with a line to itself is for the next line that is not a comment.
func silences(source []byte) map[silence]bool {
	found, lines := map[silence]bool{}, definitions.Lines(source)
	var waiting []string
	for i, line := range lines {
		if match := directive.FindStringSubmatch(line); match != nil {
			for code := range strings.FieldsSeq(strings.ReplaceAll(match[2], ",", " ")) {
				if match[1] != "" {
					found[silence{code, wholeFile}] = true
				} else {
					waiting = append(waiting, code)
				}
			}
		}
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "--") && (!strings.HasPrefix(line, "<!--") || !strings.HasSuffix(line, "-->")) {
			for _, code := range waiting {
				found[silence{code, i + 1}] = true
			}
			waiting = nil
		}
	}
	return found
}
