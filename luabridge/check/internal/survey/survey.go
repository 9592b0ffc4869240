// Package survey reads the code of loaded scripts without running it, for what is sure to go wrong in a tick and for
// what leaves do with the blackboard and their parameters.
//
// Scripts are frozen, so a function's globals and upvalues are known values. That is what lets a survey follow a leaf
// into the helpers that it calls, with what it knows of their arguments.
package survey

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// Survey is what the code of a program says.
type Survey struct {
	Errors, Warnings bt.Diagnostics
	// Reads and Writes are the blackboard keys that the code itself names.
	Reads, Writes []Mention
	// Sent holds the events that the code itself names in bt.emit and bt.send.
	Sent []Mention
	// Lists holds the keys whose values may be used as lists.
	Lists  map[string]bool
	Leaves map[*bt.Leaf]*Leaf

	program  *script.Program
	declared *definitions.Declarations
	// handles names the host's globals by value, for scripts that keep one in a local, and libraries Lua's own tables.
	handles   map[unsafe.Pointer]string
	libraries map[*lua.Table]string
	// members holds the names of all members of the game's types. handleKeys holds the keys that are given such a type,
	// and entityKeys those whose values are asked for one of those members.
	members, handleKeys, entityKeys map[string]bool
	// modules holds what each file returned, and the bt module.
	modules map[string]lua.Value

	// undefined holds the reads of globals that have no value, and assigned the globals that any code sets.
	undefined []Mention
	assigned  map[string]bool
	// These hold indexings by what they were found to be.
	methods  map[*syntax.Expr]Mention
	absent   map[*syntax.Expr]*absence
	strays   map[*syntax.Expr]stray
	nilCalls []nilCall
	// captured holds the tables in the files' own variables, as far as leaves have shown them.
	captured map[*syntax.Var]value

	followed map[call]value
	// heard holds the events that each followed call reads, and hearing those of the call that is being followed.
	heard    map[call][]Mention
	hearing  []Mention
	variants map[*lua.Function]int
	plain    map[*lua.Table]bool
	depth    int
	// inTask says that the function being followed is the body of a task.
	inTask bool
}

// Mention is a name, and a place that uses it.
type Mention struct {
	Name string
	Pos  bt.Pos
}

// Leaf is what the functions of one leaf do.
type Leaf struct {
	// Results is what its tick may return.
	Results Results
	// Params holds, for each parameter, the first place where the leaf does each thing with it.
	Params map[string]map[Access]bt.Pos
	// Events are those that its code names in bt.events or run:await.
	Events []Mention
}

// Access is something that a leaf does with a parameter.
type Access uint8

// The accesses, for a parameter x.
const (
	Read      Access = iota // p.x
	Assign                  // p.x = 1
	Change                  // p.x.y = 1
	ReadKey                 // bb[p.x]
	WriteKey                // bb[p.x] = 1
	ActorName               // actor[p.x], where the actor's type is the host's
	ReadEvent               // bt.events(p.x)
	SendEvent               // bt.emit(p.x)
)

// Outside is what is known of a program from code that no leaf calls.
type Outside struct {
	// Globals names those that the game will give, though the program was loaded without them.
	Globals []string
	// Named holds every name that any code may give to an entry of a table.
	Named map[string]bool
}

// Of surveys a program.
func Of(program *script.Program, declared *definitions.Declarations, outside Outside) *Survey {
	s := &Survey{
		Lists: map[string]bool{}, Leaves: map[*bt.Leaf]*Leaf{}, program: program, declared: declared,
		handles: map[unsafe.Pointer]string{}, libraries: map[*lua.Table]string{}, modules: map[string]lua.Value{},
		members: declared.Members(), handleKeys: map[string]bool{}, entityKeys: map[string]bool{}, assigned: map[string]bool{},
		methods: map[*syntax.Expr]Mention{}, absent: map[*syntax.Expr]*absence{}, strays: map[*syntax.Expr]stray{},
		captured: map[*syntax.Var]value{}, followed: map[call]value{}, heard: map[call][]Mention{},
		variants: map[*lua.Function]int{}, plain: map[*lua.Table]bool{},
	}
	for _, root := range program.Roots() {
		if root.Name != "" && !root.Variable {
			s.modules[root.Name] = root.Value
		}
	}
	for name := range declared.Globals {
		if v := program.Globals[name]; lua.Type(v) == "userdata" || lua.Type(v) == "function" {
			s.handles[lua.Address(v)] = name
		}
	}
	for _, name := range []string{"string", "table", "math", "bit"} {
		if t := lua.TableOf(program.Env.Named(name)); t != nil {
			s.libraries[t] = name
		}
	}
	s.leaves()
	vars := map[*syntax.Var]value{}
	for _, name := range slices.Sorted(maps.Keys(program.Files)) {
		if file := program.Files[name]; file.Chunk != nil && !script.IsDefinitions(file.Source) && !script.IsVendored(name) {
			(&walker{Survey: s, chunk: file.Chunk, vars: vars}).function(file.Chunk.Main, nil)
		}
	}
	s.reportUndefined(outside.Globals)
	s.reportNilCalls(vars)
	if !program.Incomplete() { // or else a table may lack what its file did not get to
		s.reportAbsences(outside.Named)
	}
	s.reportStrays(outside.Named)
	return s
}

func (s *Survey) leaves() {
	actor, bb := value{kind: typed, name: definitions.Actor}, value{kind: board}
	args := []value{actor, bb, {kind: params}, {kind: run}}
	known, scores := map[*lua.Function]bool{}, map[*bt.Leaf]bool{}
	for _, n := range s.program.Nodes {
		scores[n.Leaf] = n.Kind == "option"
	}
	for _, l := range slices.SortedFunc(maps.Keys(s.program.Code), byPosition) {
		code, facts := s.program.Code[l], &Leaf{Params: map[string]map[Access]bt.Pos{}}
		s.inTask, s.hearing = l.Role == bt.TaskRole, nil
		s.Leaves[l], facts.Results = facts, s.follow(code.Tick, args, facts).results()
		s.inTask = false
		if !scores[l] {
			s.checkResults(l, facts.Results)
		}
		for _, fn := range []*lua.Function{code.Tick, code.Enter, code.Exit} {
			if known[fn] = true; fn != nil {
				s.follow(fn, args, facts)
				s.checkArguments(fn)
			}
		}
		facts.Events = s.hearing
	}
	for _, hook := range s.hooks(known) {
		s.follow(hook, []value{actor, bb, {}, {kind: frozen}}, nil)
	}
}

func byPosition(a, b *bt.Leaf) int {
	return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Name, b.Name))
}

// hooks returns the trees' on_action functions and handlers: those that descriptions hold for no other reason.
func (s *Survey) hooks(known map[*lua.Function]bool) (hooks []*lua.Function) {
	for _, n := range s.program.Nodes {
		for _, option := range n.Options {
			if fn, ok := option.Object().(*lua.Function); ok {
				known[fn] = true
			}
		}
	}
	for _, root := range s.program.Roots() {
		if fn, ok := root.Value.Object().(*lua.Function); ok && root.Variable && !known[fn] {
			hooks = append(hooks, fn)
		}
	}
	return hooks
}

// reportUndefined words each as the error in a tick does.
func (s *Survey) reportUndefined(promised []string) {
	errors := map[string]*lua.Error{}
	for _, read := range s.undefined {
		name := read.Name
		if s.assigned[name] || slices.Contains(promised, name) {
			continue
		}
		if _, tried := errors[name]; !tried {
			errors[name] = s.program.Env.Missing(name)
		}
		if err := errors[name]; err != nil {
			s.Errors = append(s.Errors, &bt.Diagnostic{
				Pos: read.Pos, Code: "undefined-global",
				Message: err.Message, Hint: suggest.Hint(name, promised, err.Hint),
			})
		}
	}
}

// Fail reports an error.
func (s *Survey) Fail(pos bt.Pos, code, hint, format string, args ...any) {
	s.Errors = append(s.Errors, &bt.Diagnostic{Pos: pos, Code: code, Message: fmt.Sprintf(format, args...), Hint: hint})
}

// Warn reports a warning.
func (s *Survey) Warn(pos bt.Pos, code, hint, format string, args ...any) {
	s.Warnings = append(s.Warnings, &bt.Diagnostic{Pos: pos, Code: code, Message: fmt.Sprintf(format, args...), Hint: hint})
}
