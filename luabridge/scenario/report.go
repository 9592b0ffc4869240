package scenario

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

// Report is the outcome of a whole run.
type Report struct {
	Results []Result
	// Errors holds the problems of scripts that did not load.
	Errors bt.Diagnostics
}

// Failed counts the scenarios that failed.
func (r *Report) Failed() (failed int) {
	for _, result := range r.Results {
		if !result.Passed() {
			failed++
		}
	}
	return failed
}

// String returns "N passed, N failed".
func (r *Report) String() string {
	return fmt.Sprintf("%d passed, %d failed", len(r.Results)-r.Failed(), r.Failed())
}

// WriteJSON writes the report as one JSON object.
func (r *Report) WriteJSON(w io.Writer) error {
	type entry struct {
		Result
		Passed  bool    `json:"passed"`
		Elapsed float64 `json:"elapsed"`
	}
	entries := []entry{}
	for _, result := range r.Results {
		entries = append(entries, entry{result, result.Passed(), result.Elapsed.Seconds()})
	}
	return json.NewEncoder(w).Encode(struct {
		Passed    int            `json:"passed"`
		Failed    int            `json:"failed"`
		Scenarios []entry        `json:"scenarios"`
		Errors    bt.Diagnostics `json:"errors,omitempty"`
	}{len(entries) - r.Failed(), r.Failed(), entries, r.Errors})
}

type junitCounts struct {
	Tests    int       `xml:"tests,attr"`
	Failures int       `xml:"failures,attr"`
	Errors   int       `xml:"errors,attr"`
	Time     junitTime `xml:"time,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Time    junitTime     `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// junitTime is seconds, written with no exponent.
type junitTime float64

func (t junitTime) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.6f", float64(t)), nil }

func (c *junitCounts) count(test junitCase) {
	c.Tests, c.Time = c.Tests+1, c.Time+test.Time
	if test.Failure != nil {
		c.Failures++
	} else if test.Error != nil {
		c.Errors++
	}
}

func problemOf(first *bt.Diagnostic, whole error) *junitProblem {
	headline, _, _ := strings.Cut(first.Message, "\n")
	return &junitProblem{Message: view.Safe(headline), Type: first.Code, Text: whole.Error()}
}

// className is a file's path without its ending or any other dot, since Jenkins takes what is before one for a package.
func className(file string) string {
	return strings.ReplaceAll(filepath.ToSlash(strings.TrimSuffix(file, filepath.Ext(file))), ".", "_")
}

// WriteJUnit writes the report as JUnit XML, with a test suite for each file. A load error is a test case with an error.
func (r *Report) WriteJUnit(w io.Writer) error {
	var all struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []*junitSuite `xml:"testsuite"`
	}
	seen := map[[2]string]int{}
	add := func(test junitCase) {
		if len(all.Suites) == 0 || all.Suites[len(all.Suites)-1].Name != test.File {
			all.Suites = append(all.Suites, &junitSuite{Name: test.File})
		}
		// GitLab keeps only the first case of a class and name.
		test.Class = className(test.File)
		id := [2]string{test.Class, test.Name}
		for seen[[2]string{test.Class, test.Name}] > 0 {
			seen[id]++
			test.Name = fmt.Sprintf("%s (%d)", id[1], seen[id])
		}
		seen[[2]string{test.Class, test.Name}] = 1
		suite := all.Suites[len(all.Suites)-1]
		suite.Cases = append(suite.Cases, test)
		suite.count(test)
		all.count(test)
	}
	for _, d := range r.Errors {
		add(junitCase{Name: fmt.Sprint("loading ", d.Pos), File: d.File, Line: d.Line, Error: problemOf(d, d)})
	}
	for _, result := range r.Results {
		test := junitCase{
			Name: result.Name, File: result.File, Line: result.Line,
			Time: junitTime(result.Elapsed.Seconds()), Output: result.Output,
		}
		if !result.Passed() {
			test.Failure = problemOf(result.Problems[0], result.Err())
		}
		add(test)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
