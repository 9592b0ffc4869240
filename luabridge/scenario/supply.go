package scenario

import (
	"bytes"
	"maps"
	"regexp"
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// supplier tells a Go leaf, which scenarios will stub, from a mistake. It reads the folder when it is first asked.
type supplier struct {
	names []string
	read  func(name string) (*script.File, error)
	// mentioned holds the strings in scenario files, in files that call stub, and in definitions for the editor.
	mentioned map[string]bool
	// computed says that some call of stub does not spell its name out.
	computed bool
	// missing holds the names that it has vouched for.
	missing map[string]bool
}

// maySupply reports whether some scenario could supply a leaf that is not among those that there are.
func (s *supplier) maySupply(name string, leaves map[string][]*bt.Leaf) bool {
	if s.mentioned == nil {
		s.scan()
	}
	if !s.missing[name] && (s.mentioned[name] || s.computed && suggest.Nearest(name, slices.Collect(maps.Keys(leaves))) == "") {
		s.missing[name] = true
	}
	return s.missing[name]
}

var quoted = regexp.MustCompile(`"([^"\n]+)"`)

func (s *supplier) scan() {
	s.mentioned, s.missing = map[string]bool{}, map[string]bool{}
	for _, name := range s.names {
		file, err := s.read(name)
		switch {
		case err != nil && script.IsScenario(name): // it may hold anything, and reports its own error when it is run
			s.computed = true
		case err != nil || file.Chunk == nil:
		case script.IsDefinitions(file.Source):
			for _, match := range quoted.FindAllSubmatch(file.Source, -1) {
				s.mentioned[string(match[1])] = true
			}
		case script.IsScenario(name) || bytes.Contains(file.Source, []byte("stub")):
			s.scanCode(file.Chunk, script.IsScenario(name))
		}
	}
}

func (s *supplier) scanCode(chunk *syntax.Chunk, supplies bool) {
	strings := map[string]bool{}
	syntax.Inspect(chunk.Stmts, func(node ast.PositionHolder) bool {
		switch node := node.(type) {
		case *ast.StringExpr:
			strings[node.Value] = true
		case *ast.FuncCallExpr:
			if node.Method == "stub" && len(node.Args) > 0 {
				_, spelt := node.Args[0].(*ast.StringExpr)
				supplies, s.computed = true, s.computed || !spelt
			}
			return node.Func == nil || syntax.Describe(node.Func) != "bt.leaf" // a use supplies nothing
		}
		return true
	})
	if supplies {
		maps.Copy(s.mentioned, strings)
	}
}
