package bt_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

// entry is a kind as the reference shows it.
type entry struct {
	*bt.Kind
	Lua, Go string
	Options []bt.Param
}

// scriptOptions holds what scripts write as options, though the catalogue has it as children or as code.
var scriptOptions = map[string][]bt.Param{
	"switch": {
		{Name: "cases", Type: bt.TableType, Doc: "A node for each name, as { name = node }. In Go, each is a child `bt.Case(value, node)`."},
		{Name: "default", Doc: "The node for any other value. In Go, a last child `bt.Default(node)`."},
	},
	"machine": {
		{Name: "states", Type: bt.TableType, Doc: "A node for each state, as { name = node }. In Go, each is a part `bt.State(name, node)`."},
		{Name: "transitions", Type: bt.TableType, Doc: "A list of [transitions](#state-machines). In Go, each is a part `bt.Transition{…}`."},
	},
	"option": {{Name: "score", Required: true, Doc: "A function of `(actor, bb)` that returns a number."}},
}

var childNames = map[string]string{
	"guard": "condition, body", "service": "service, body", "if_else": "condition, then_child, else_child",
	"utility": "option, …", "switch": "cases = { name = node, … }",
	"machine": "states = { name = node, … }, transitions = { … }",
}

func luaSpelling(k *bt.Kind, options []bt.Param) string {
	var parts []string
	for _, p := range options {
		if p.Required {
			parts = append(parts, p.Name+" = …")
		}
	}
	switch {
	case childNames[k.Name] != "":
		parts = append(parts, childNames[k.Name])
	case k.MaxChildren == 1:
		parts = append(parts, "child")
	case k.MaxChildren > 1:
		parts = append(parts, "child, …")
	case len(parts) == 0:
		return "bt." + k.Name
	}
	return fmt.Sprintf("bt.%s { %s }", k.Name, strings.Join(parts, ", "))
}

// goSpelling returns the call of the constructor that is named after the kind, or else of New.
func goSpelling(constructors []ast.Decl, k *bt.Kind) string {
	for _, decl := range constructors {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.IsExported() &&
			strings.EqualFold(strings.TrimSuffix(f.Name.Name, "On"), strings.ReplaceAll(k.Name, "_", "")) {
			var params []string
			for _, field := range f.Type.Params.List {
				for _, name := range field.Names {
					params = append(params, name.Name)
				}
				if strings.HasPrefix(types.ExprString(field.Type), "...") {
					params[len(params)-1] += "..."
				}
			}
			return fmt.Sprintf("bt.%s(%s)", f.Name.Name, strings.Join(params, ", "))
		}
	}
	if k.MaxChildren == 1 {
		return fmt.Sprintf("bt.New(%q, child)", k.Name)
	}
	return fmt.Sprintf("bt.New(%q, children...)", k.Name)
}

func typeName(p bt.Param) string {
	if name := map[string]string{"score": "function", "default": "node"}[p.Name]; name != "" {
		return name
	}
	return p.Type.String()
}

func TestTheNodeReferenceIsCurrent(t *testing.T) {
	files, err := filepath.Glob("kind_*.go")
	require.NoError(t, err)
	var constructors []ast.Decl
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		require.NoError(t, err)
		constructors = append(constructors, file.Decls...)
	}
	type section struct {
		Title   string
		Entries []entry
	}
	sections := []section{{Title: "Composites"}, {Title: "Decorators"}, {Title: "Leaves and subtrees"}}
	for _, k := range slices.DeleteFunc(bt.Catalogue(), (*bt.Kind).Part) {
		s := &sections[2]
		if k.MaxChildren > 2 || k.Name == "option" {
			s = &sections[0]
		} else if k.MaxChildren > 0 {
			s = &sections[1]
		}
		options := slices.Concat(k.Options, scriptOptions[k.Name])
		s.Entries = append(s.Entries, entry{k, luaSpelling(k, options), goSpelling(constructors, k), options})
	}

	page, err := template.New("nodes.md.tmpl").Funcs(template.FuncMap{"type": typeName}).ParseFiles("testdata/nodes.md.tmpl")
	require.NoError(t, err)
	var fresh strings.Builder
	require.NoError(t, page.Execute(&fresh, map[string]any{
		"Sections": sections, "Transition": bt.NewLibrary().Kind("transition").Options, "MaxNesting": bt.MaxNesting,
	}))
	lines := strings.NewReplacer("\r\n", "\n") // as Git may check text out on Windows
	want := lines.Replace(fresh.String())
	assert.Equal(t, want, lines.Replace(string(golden(t, "../docs/nodes.md", []byte(want)))),
		"run: go test ./bt -run TestTheNodeReferenceIsCurrent -update")
}
