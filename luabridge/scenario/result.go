package scenario

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

// shownNodes is how many lines of a tree a failure draws.
const shownNodes = 200

// Result is how a run of a scenario went.
type Result struct {
	*Scenario
	// Problems says why it failed, and is empty if it passed.
	Problems bt.Diagnostics `json:"problems,omitempty"`
	Seed     uint64         `json:"seed"`
	// Tick is the last one, and Time the simulated seconds by then.
	Tick int64   `json:"tick"`
	Time float64 `json:"time"`
	// Agents holds up to three of a failed scenario's agents: first the one that had the error, or was last looked at.
	Agents []Agent `json:"agents,omitempty"`
	// Output is what it printed, up to about a megabyte.
	Output  string        `json:"output,omitempty"`
	Elapsed time.Duration `json:"-"`
}

// Agent is an agent as a failure left it.
type Agent struct {
	Label string `json:"label"`
	// Tree has each node's last status.
	Tree *view.Tree `json:"tree"`
}

// Passed reports whether the scenario passed.
func (r Result) Passed() bool { return len(r.Problems) == 0 }

// State says when the scenario ended, and draws its agents' trees. The text is safe for a terminal.
func (r Result) State() string {
	var b strings.Builder
	fmt.Fprintf(&b, "at tick %d (%.6g s), with seed %d\n", r.Tick, r.Time, r.Seed)
	for _, agent := range r.Agents {
		fmt.Fprintf(&b, "agent %s:\n", view.Safe(agent.Label))
		lines := slices.Collect(strings.Lines(agent.Tree.Text()))
		if more := len(lines) - shownNodes; more > 0 {
			lines = append(lines[:shownNodes], fmt.Sprintf("and %d more nodes\n", more))
		}
		for _, line := range lines {
			b.WriteString("  " + line)
		}
	}
	return b.String()
}

// Err returns nil if the scenario passed, and otherwise its problems followed by [Result.State].
func (r Result) Err() error {
	if r.Passed() {
		return nil
	}
	return fmt.Errorf("%w\n%s", r.Problems, strings.TrimSuffix(r.State(), "\n"))
}
