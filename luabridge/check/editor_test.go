package check_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/check"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
	"github.com/btlua/btlua/scripts"
)

var update = flag.Bool("update", false, "rewrite the definitions in scripts")

func TestTheExamplesDefinitionsAreCurrent(t *testing.T) {
	files, err := check.Definitions(check.Host{})
	require.NoError(t, err)
	for name, want := range files {
		name = filepath.Join("../../scripts", name)
		if *update {
			require.NoError(t, os.WriteFile(name, want, 0o666))
		}
		assert.Equal(t, string(want), string(read(t, name).Data), "run go test ./luabridge/check -update")
	}
}

// diagnose returns what lua-language-server says of a folder, down to its hints.
func diagnose(t *testing.T, folder string) map[bt.Pos]string {
	server, err := exec.LookPath("lua-language-server")
	if err != nil {
		t.Skip("lua-language-server is not on PATH")
	}
	scratch := t.TempDir()
	results := filepath.Join(scratch, "check.json")
	output, _ := exec.Command(server, "--check", folder, "--checklevel=Hint", "--check_format=json", "--check_out_path="+results,
		"--logpath="+scratch, "--metapath="+scratch).CombinedOutput() // it exits with 1 if it finds anything
	require.Contains(t, string(output), "Diagnosis complete")
	if strings.Contains(string(output), "no problems found") {
		return nil
	}
	var byFile map[string][]struct {
		Message string
		Range   struct{ Start struct{ Line int } }
	}
	require.NoError(t, json.Unmarshal(read(t, results).Data, &byFile))
	found := map[bt.Pos]string{}
	for file, diagnostics := range byFile {
		for _, d := range diagnostics {
			found[bt.Pos{File: path.Base(file), Line: d.Range.Start.Line + 1}] += d.Message
		}
	}
	return found
}

func project(t *testing.T, host check.Host, files map[string][]byte) string {
	root := t.TempDir()
	files[".luarc.json"] = scripts.Starter()[".luarc.json"]
	for name, source := range files {
		require.NoError(t, os.WriteFile(filepath.Join(root, name), source, 0o666))
	}
	require.NoError(t, check.WriteDefinitions(root, host))
	return root
}

// wholeLibrary returns a script that names each function that scripts have.
func wholeLibrary() []byte {
	source := `print(require("bit").band(1, 2), table.getn({}), math.mod(3, 2))`
	for name, v := range library.Globals().All() {
		source += fmt.Sprintf("\nprint(%s)", name.Interface())
		if module := lua.TableOf(v); module != nil && !lua.IsString(name, "_G") {
			for member := range module.All() {
				source += fmt.Sprintf("\nprint(%s.%s)", name.Interface(), member.Interface())
			}
		}
	}
	return []byte(source)
}

func TestTheEditorAccepts(t *testing.T) {
	definitions, err := check.Definitions(check.Host{})
	require.NoError(t, err)
	opened := project(t, check.Host{}, map[string][]byte{
		"bt.lua": definitions[".btlua/bt.lua"], "scenario.lua": definitions[".btlua/scenario.lua"], "sandbox.lua": definitions[".btlua/sandbox.lua"],
	})
	require.NoError(t, os.RemoveAll(filepath.Join(opened, ".btlua")))
	for name, folder := range map[string]string{
		"the examples":     "../../scripts",
		"a new project":    project(t, check.Host{}, scripts.Starter()),
		"a game's scripts": project(t, game(), map[string][]byte{"guard.lua": read(t, "testdata/game/guard.lua").Data}),
		"bare kinds": project(t, check.Host{}, map[string][]byte{"a.lua": []byte(`local bt = require "bt"
return bt.selector { bt.fail, bt.machine { initial = "a", states = { a = bt.idle } }, bt.succeed { name = "done" } }
`)}),
		"the definitions themselves": opened,
		"all of the library":         project(t, check.Host{}, map[string][]byte{"a.lua": wholeLibrary()}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Empty(t, diagnose(t, folder))
		})
	}
}

func TestTheEditorRejects(t *testing.T) {
	mistakes := [][2]string{
		{`bt.sequence { memroy = true, bt.idle }`, "no such option"},
		{`bt.wait { seconds = 1, jiter = 2 }`, "no such option"},
		{`bt.await { event = "hit", intp = "key" }`, "no such option"},
		{`bt.random_selector { weihgts = { 1 }, bt.idle }`, "no such option"},
		{`bt.idle { nime = "rest" }`, "no such option"},
		{`bt.tree { name = "t", blackbaord = {}, bt.idle }`, "no such option"},
		{`bt.action("a", { tick = print, exti = function() end })`, "no such option"},
		{`require "scenario"("s", { sead = 1 }, function() end)`, "no such option"},
		{`bt.twice { gpa = 1, bt.idle }`, "no such option"},
		{`bt.leaf "shoot" { target = "enemy", rnage = 2 }`, "no such option"},
		{`bt.machine { initial = "a", states = { a = bt.idle }, transitions = { { to = "a", wen = bt.idle } } }`, "no such option"},
		{`bt.wait {}`, "seconds"},
		{`bt.wait { seconds = "long" }`, "number"},
		{`bt.sequence { print }`, "bt.Node"},
		{`bt.sequnce {}`, "sequnce"},
		{`bt.action("a", function(actor) return actor:mvoe_to() end)`, "mvoe_to"},
		{`bt.action("a", function() return world.sise end)`, "sise"},
		{`bt.action("a", function() return os.time() end)`, "os"},
	}
	for _, lacking := range strings.Fields(`setfenv getfenv load loadstring loadfile dofile module package collectgarbage newproxy arg
		rawlen warn coroutine debug io string.dump`) {
		mistakes = append(mistakes, [2]string{lacking, "Undefined"})
	}
	for _, later := range []string{"table.unpack", "table.pack", "table.foreach", "math.tointeger"} {
		mistakes = append(mistakes, [2]string{later, "Deprecated"})
	}
	source := `local bt = require "bt"`
	for _, mistake := range mistakes {
		source += "\nprint(" + mistake[0] + ")"
	}
	found := diagnose(t, project(t, game(), map[string][]byte{"a.lua": []byte(source)}))
	for i, mistake := range mistakes {
		assert.Contains(t, found[bt.Pos{File: "a.lua", Line: i + 2}], mistake[1], mistake[0])
	}
}
