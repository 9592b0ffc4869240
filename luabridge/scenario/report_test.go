package scenario_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/scenario"
)

func TestJUnitTellsCasesApart(t *testing.T) {
	var report scenario.Report
	for _, c := range [][2]string{
		{"v1.2/a_scenario.lua", "runs"}, {"v1.2/a_scenario.lua", "runs (2)"}, {"v1.2/a_scenario.lua", "runs"}, {"b_scenario.lua", "runs"},
	} {
		report.Results = append(report.Results, scenario.Result{Scenario: &scenario.Scenario{Name: c[1], Pos: bt.Pos{File: c[0]}}})
	}
	var out strings.Builder
	require.NoError(t, report.WriteJUnit(&out))
	assert.Equal(t, []string{
		`name="runs" classname="v1_2/a_scenario"`, `name="runs (2)" classname="v1_2/a_scenario"`,
		`name="runs (3)" classname="v1_2/a_scenario"`, `name="runs" classname="b_scenario"`,
	}, regexp.MustCompile(`name="[^"]*" classname="[^"]*"`).FindAllString(out.String(), -1))
}
