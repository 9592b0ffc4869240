package survey

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// This file finds names that lead nowhere. Reading one gives nil, which may be meant, so each is judged only once all
// the code has been seen.

// absence is a read of a name that a frozen table lacks.
type absence struct {
	Mention
	table *lua.Table
	// allowed says that the code is ready for nil, and reported that the read has had an error already.
	allowed, reported bool
}

// stray is the use of a member of something whose type is not known.
type stray struct {
	Mention
	// object is the most that any walk has known of it, and key the blackboard key that it came from, if any.
	object kind
	key    string
}

// entry returns t[key], for a key that is a constant.
func (w *walker) entry(e *syntax.Expr, t *lua.Table, key value) value {
	name, _ := key.text()
	v, sure := field(t, key.value())
	if !sure {
		if t == w.modules["bt"].Object() && w.closure != nil {
			w.Fail(w.at(e), "unknown-kind", w.hintAmong(t, name), "there is no bt.%s", name)
		}
		return value{}
	}
	if !v.IsNil() || name == "" || e.Y.Op != syntax.Constant || w.untaken {
		return w.constant(v)
	}
	if w.absent[e] == nil {
		w.absent[e] = &absence{Mention: Mention{name, w.at(e)}, table: t}
	}
	return value{kind: constant, from: e}
}

func (w *walker) isString(e *syntax.Expr, v value) bool {
	_, isText := v.text()
	return isText && e.Op == syntax.Constant || e.Op == syntax.Concat || v.kind == typed && v.name == "string"
}

func (w *walker) stringMethod(e *syntax.Expr, key value) value {
	if t := lua.TableOf(w.program.Env.Named("string")); t != nil && library.Strings.Get(key.value()).IsNil() {
		return w.entry(e, t, key)
	}
	return value{}
}

// allowNil is for a value that the code expects may be nil.
func (w *walker) allowNil(v value) {
	if a := w.absent[v.from]; a != nil {
		a.allowed = true
	}
}

// callNil deals with a call of something that is surely nil. A whole file's code may have run while it was not.
func (w *walker) callNil(e *syntax.Expr, callee value) {
	a := w.absent[callee.from]
	sure := a != nil && (w.closure != nil || w.libraries[a.table] != "") && !w.untaken
	switch v := e.X.Var; {
	case e.Y != nil || v == nil:
		if sure {
			a.reported = true
			holder := cmp.Or(w.libraries[a.table], describe(callee.from.X))
			w.Fail(w.at(e), "unknown-member", w.hintAmong(a.table, a.Name), "`%s` has no function %v", holder, bt.String(a.Name))
		}
	case sure && !slices.Contains(v.Owner.Params, v), w.closure != nil && slices.Contains(w.closure.Source.Captures, v):
		w.nilCalls = append(w.nilCalls, nilCall{v, callee.from, w.at(e)})
	}
}

// nilCall is a call of a variable that is nil, with the read that made it so if that is known.
type nilCall struct {
	variable *syntax.Var
	from     *syntax.Expr
	pos      bt.Pos
}

// reportNilCalls is given what the walks of the files have learnt of their variables.
func (s *Survey) reportNilCalls(vars map[*syntax.Var]value) {
	for _, call := range s.nilCalls {
		name, from := call.variable.Name, cmp.Or(call.from, vars[call.variable].from)
		if a := s.absent[from]; a != nil {
			a.reported = true
			s.Fail(call.pos, "unknown-member", s.hintAmong(a.table, a.Name), "`%s` is nil, since there is no `%s` (%v)", name, describe(from), a.Pos)
		} else {
			s.Warn(call.pos, "bad-call", "give it a function as the file loads", "`%s` is called, but is nil", name)
		}
	}
}

// nearest prefers a name that is one slip away to any other that is as near.
func nearest(name string, names []string) string {
	return cmp.Or(suggest.Slipped(name, names), suggest.Nearest(name, names))
}

func keysOf(t *lua.Table) (names []string) {
	for depth := 0; t != nil && depth < maxInheritance; t, depth = lua.TableOf(t.Inherited()), depth+1 {
		for key := range t.All() {
			if name, ok := key.Text(); ok {
				names = append(names, name)
			}
		}
	}
	return names
}

func (s *Survey) hintAmong(t *lua.Table, name string) string {
	switch full := s.libraries[t] + "." + name; {
	case full == "table.unpack":
		return "scripts have Lua 5.1's library: write `unpack`"
	case full == "table.pack":
		return "scripts have Lua 5.1's library: write { n = select(\"#\", ...), ... }"
	case s.libraries[t] != "":
		return suggest.Hint(name, keysOf(t), "scripts have Lua 5.1's library, without what reaches outside them")
	}
	return suggest.Hint(name, keysOf(t), "nothing can be added to it once the scripts have loaded")
}

func shouted(name string) bool { return name == strings.ToUpper(name) && name != strings.ToLower(name) }

// reportAbsences warns of what Lua's library lacks, and of misspelt constants. Named holds the names that code gives to
// the entries of any table, which are therefore no slips.
func (s *Survey) reportAbsences(named map[string]bool) {
	games, keys := map[*lua.Table]bool{}, map[*lua.Table][]string{}
	for _, global := range s.declared.Globals {
		games[lua.TableOf(global.Value)] = true
	}
	for e, a := range s.absent {
		if keys[a.table] == nil {
			keys[a.table] = keysOf(a.table)
		}
		names, near := keys[a.table], ""
		switch enum := shouted(a.Name) && slices.ContainsFunc(names, shouted); {
		case a.reported || a.allowed && (s.libraries[a.table] != "" || !enum):
		case s.libraries[a.table] != "":
			s.Warn(a.Pos, "unknown-member", s.hintAmong(a.table, a.Name), "scripts have no `%s.%s`", s.libraries[a.table], a.Name)
		case games[a.table] && !a.allowed:
			if near = nearest(a.Name, names); near == "" && enum {
				s.Warn(a.Pos, "unknown-constant", definitions.ExposeHint, "`%s` is nil: the game has no such constant", describe(e))
			}
		case named[a.Name]:
		case enum && !a.allowed:
			near = nearest(a.Name, names)
		default:
			near = suggest.Slipped(a.Name, names)
		}
		if near != "" {
			s.Warn(a.Pos, "unknown-constant", "did you mean `"+near+"`?", "`%s` is always nil", describe(e))
		}
	}
}

// noteMember records an indexing or a method call in a tick, whose name is spelt out.
func (w *walker) noteMember(e *syntax.Expr, object value) {
	name, named := e.Y.Value.Text()
	switch {
	case w.closure == nil || !named || len(w.members) == 0:
	case w.members[name]:
		if object.kind == held {
			w.entityKeys[object.name] = true
		}
	case w.strays[e].object == unknown:
		w.strays[e] = stray{Mention{name, w.at(e)}, object.kind, object.name}
	}
}

// reportStrays warns of members that nothing has: no type of the game's, and no table that the scripts make. The value
// may still be a Go map, so a field must be a slip for a member, unless it is of a key that is given the game's values.
func (s *Survey) reportStrays(named map[string]bool) {
	keys, members := map[string]bool{}, slices.Sorted(maps.Keys(s.members))
	for _, key := range slices.Concat(s.Reads, s.Writes) {
		keys[key.Name] = true
	}
	for e, use := range s.strays {
		name := use.Name
		if use.object != unknown && use.object != held && use.object != param || named[name] || keys[name] && use.object == unknown ||
			leaf.Reserved(name) || leaf.RunMember(name) || !library.Strings.Named(name).IsNil() {
			continue
		}
		near := suggest.Slipped(name, members)
		if !mistyped(name, near) && (use.object != held || !s.entityKeys[use.key]) {
			near = ""
		}
		sure := s.declared.Whole() && use.object == held && (e.Op == syntax.Call || s.handleKeys[use.key])
		if sure || e.Op == syntax.Call {
			near = nearest(name, members)
		}
		if near != "" {
			s.Warn(use.Pos, "unknown-member", "did you mean "+bt.String(near).String()+"?", strayMessage, bt.String(name))
		} else if sure {
			s.Warn(use.Pos, "unknown-member", definitions.ExposeHint, strayMessage, bt.String(name))
		}
	}
}

// mistyped tells a slip of the fingers from another word that is one letter away, as "title" is from "tile": it has
// the same letters, or lacks one from the middle.
func mistyped(typed, meant string) bool {
	typed, meant = strings.ToLower(typed), strings.ToLower(meant)
	switch {
	case meant == "":
		return false
	case len(typed) > len(meant) && !strings.Contains(typed, "_"):
		return string(slices.Compact([]byte(typed))) == string(slices.Compact([]byte(meant)))
	case len(typed) < len(meant):
		return typed[0] == meant[0] && typed[len(typed)-1] == meant[len(meant)-1] || strings.Contains(meant, "_")
	}
	return strings.Trim(typed, meant+"_") == "" || strings.Contains(typed, "_")
}

const strayMessage = "no type of the game's, and no table of the scripts', has a field or method %v"
