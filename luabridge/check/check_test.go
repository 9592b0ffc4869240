package check_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/check"
)

var wanted = regexp.MustCompile(`--! (load|error|warning) (\S+) (.*?)(?: -->)?\s*$`)

// expect compares a report with the comments in the files that say what is wanted.
func expect(t *testing.T, files fstest.MapFS, report check.Report) {
	t.Helper()
	left := slices.Clone(report.Findings)
	for name, file := range files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			want := wanted.FindStringSubmatch(line)
			if want == nil {
				continue
			}
			at := slices.IndexFunc(left, func(f check.Finding) bool {
				return f.Pos == bt.Pos{File: name, Line: i + 1} && strings.HasPrefix(string(f.Severity), want[1]) &&
					f.Code == want[2] && strings.Contains(f.Message+" "+f.Hint, want[3])
			})
			if assert.GreaterOrEqual(t, at, 0, "%s:%d: not found: %s", name, i+1, want[0]) {
				assert.NotEmpty(t, left[at].Hint)
				left = slices.Delete(left, at, at+1)
			}
		}
	}
	for _, f := range left {
		t.Errorf("unwanted %s %s: %v", f.Severity, f.Code, f.Diagnostic)
	}
}

func cases(t testing.TB) map[string]*txtar.Archive {
	names, err := filepath.Glob("testdata/cases/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	archives := map[string]*txtar.Archive{}
	for _, name := range names {
		archives[filepath.Base(name)], err = txtar.ParseFile(name)
		require.NoError(t, err)
	}
	return archives
}

func TestCases(t *testing.T) {
	for name, archive := range cases(t) {
		for style, save := range map[string]func(string) string{
			"plain":        func(s string) string { return s },
			"BOM and CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		} {
			t.Run(name+"/"+style, func(t *testing.T) {
				files := fstest.MapFS{}
				for _, file := range archive.Files {
					files[file.Name] = &fstest.MapFile{Data: []byte(save(string(file.Data)))}
				}
				expect(t, files, check.Scripts(files, check.Host{}))
			})
		}
	}
}

func TestNoFalseAlarms(t *testing.T) {
	for _, folder := range []string{"../../scripts", "../scenario/testdata/conformance", "../testdata/ai", "../bench/testdata/village/ai"} {
		report := check.Scripts(os.DirFS(folder), check.Host{})
		assert.NotEmpty(t, report.Files, folder)
		assert.NoError(t, report.Err(), folder)
	}
}

func TestWhatCannotBeChecked(t *testing.T) {
	runaway := fstest.MapFS{"a.lua": {Data: []byte(`local bt = require "bt" while true do bt.idle {} end`)}}
	for name, c := range map[string]struct {
		fsys fs.FS
		game check.Host
	}{
		"no file system": {nil, check.Host{}},
		"no folder":      {os.DirFS("testdata/none"), check.Host{}},
		"a runaway":      {runaway, check.Host{}},
		"a bad method":   {fstest.MapFS{}, check.Host{Options: []luabridge.Option{luabridge.Expose[Orc](luabridge.Methods{"x": 1})}}},
		"a bad actor":    {fstest.MapFS{}, check.Host{Actors: []any{nil}}},
	} {
		report := check.Scripts(c.fsys, c.game)
		require.Len(t, report.Findings, 1, name)
		assert.Equal(t, check.LoadError, report.Findings[0].Severity, name)
	}
}

func TestHelpersThatCallEachOtherEnd(t *testing.T) {
	var source strings.Builder
	source.WriteString("local bt, M = require 'bt', {}\n")
	for i := range 300 {
		fmt.Fprintf(&source, "function M.f%d(a, b, c) M.f%d(b, 'x', a) M.f%[2]d(c, a, 'k%[1]d') M.f0(a, c, b) end\n", i, (i+1)%300)
	}
	source.WriteString("bt.action('a', function(actor, bb, p) M.f0(actor, bb, p) M.x = 1 return true end)")
	report := check.Scripts(fstest.MapFS{"a.lua": {Data: []byte(source.String())}}, check.Host{})
	require.Len(t, report.Findings, 1)
	assert.Equal(t, "frozen-write", report.Findings[0].Code)
}

func FuzzScripts(f *testing.F) {
	for _, archive := range cases(f) {
		for _, file := range archive.Files {
			f.Add(file.Data)
		}
	}
	definitions, err := check.Definitions(game())
	require.NoError(f, err)
	f.Add(definitions["game.d.lua"])
	f.Fuzz(func(t *testing.T, source []byte) {
		user := []byte(`require "bt".action("user", function(actor) return actor.pos.x, world:nearest().hp end)`)
		for _, f := range check.Scripts(fstest.MapFS{"a.lua": {Data: source}, "user.lua": {Data: user}}, check.Host{}).Findings {
			assert.NotEmpty(t, f.Code)
			assert.NotEmpty(t, f.Hint)
		}
	})
}

// BenchmarkScripts checks projects made of copies of the boss, the largest example: five files, one of them scenarios.
func BenchmarkScripts(b *testing.B) {
	names, err := filepath.Glob("../../scripts/boss/*.lua")
	require.NoError(b, err)
	for _, count := range []int{500, 5000} {
		files := fstest.MapFS{}
		for i := range count {
			copyNumber, name := i/len(names), names[i%len(names)]
			source, err := os.ReadFile(name)
			require.NoError(b, err)
			rename := strings.NewReplacer(`"boss"`, fmt.Sprintf(`"boss%d"`, copyNumber), `"rite"`, fmt.Sprintf(`"rite%d"`, copyNumber),
				"boss.Giant", fmt.Sprintf("boss%d.Giant", copyNumber))
			files[fmt.Sprintf("boss%d/%s", copyNumber, filepath.Base(name))] = &fstest.MapFile{Data: []byte(rename.Replace(string(source)))}
		}
		b.Run(fmt.Sprint(count, " files"), func(b *testing.B) {
			folder := b.TempDir()
			require.NoError(b, os.CopyFS(folder, files))
			for b.Loop() {
				report, err := check.Paths(check.Host{}, folder)
				require.NoError(b, err)
				require.NoError(b, report.Err())
				require.Len(b, report.Files, count)
			}
		})
	}
}
