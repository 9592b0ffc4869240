package scenario

import (
	"io/fs"
	"testing"
)

// Test runs every scenario in fsys as a subtest of t, named after its file and itself. What scripts print goes to the
// subtest's log. It fails t if the scripts do not load, or have no scenario.
func Test(t *testing.T, fsys fs.FS, config Config) {
	t.Helper()
	suite, err := Load(fsys, nil, config)
	if err != nil {
		t.Fatalf("the scripts do not load:\n%v", err)
	}
	if len(suite.scenarios) == 0 {
		t.Fatal("there is no scenario: they are in files whose names end in _scenario.lua")
	}
	for _, scenario := range suite.scenarios {
		t.Run(scenario.file.name+"/"+scenario.Name, func(t *testing.T) {
			t.Helper()
			result := suite.Run(t.Context(), scenario)
			if result.Output != "" {
				t.Log(result.Output)
			}
			if err := result.Err(); err != nil {
				t.Errorf("the scenario at %v failed:\n%v", scenario.Pos, err)
			}
		})
	}
}
