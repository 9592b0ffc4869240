package constant

import (
	"strings"

	"github.com/btlua/btlua/luabridge/internal/lua"
)

// Patch pairs the constants of a new version with those of the running one.
// The nil Patch pairs nothing.
type Patch struct {
	index              *Index
	lasting, succeeded map[any]lua.Value
	// dropped holds the old functions that have no successor.
	dropped map[any]bool
}

// Pair prepares the patch from old to next. It changes nothing.
//
// Of several old constants that have become one, only one can keep its identity: the one that is least in doubt, or
// else the one that is unchanged.
func Pair(old, next *Index) *Patch {
	type claim struct {
		by, doubt int
		contested bool
	}
	m, claims := newMatcher(old.entries, next), make([]claim, len(next.entries))
	for id, e := range old.entries {
		a := m.find(id)
		if e.kind == isFile || a.id == 0 {
			continue
		}
		if a.doubt *= 2; next.entries[a.id].print != e.print {
			a.doubt++
		}
		if c := &claims[a.id]; c.by == 0 || a.doubt < c.doubt {
			*c = claim{by: id, doubt: a.doubt}
		} else if a.doubt == c.doubt {
			c.contested = true
		}
	}
	p := &Patch{next, make(map[any]lua.Value, len(claims)), make(map[any]lua.Value, len(claims)), map[any]bool{}}
	for id, c := range claims {
		if before, after := old.values[c.by], next.values[id]; c.by != 0 && !c.contested {
			p.lasting[after.Object()], p.succeeded[before.Object()] = before, after
		}
	}
	for _, v := range old.values {
		if fn := lua.FunctionOf(v); fn != nil && p.succeeded[fn].IsNil() {
			p.dropped[fn] = true
		}
	}
	return p
}

// Dropped reports whether a function of the old version has none in the new one.
func (p *Patch) Dropped(fn *lua.Function) bool { return p != nil && p.dropped[fn] }

// Covers reports whether the patch pairs every constant of the old version that has a name.
func (p *Patch) Covers(old *Index) bool {
	if p == nil {
		return true
	}
	for id, e := range old.entries {
		if e.kind != isFile && len(e.names) > 0 && p.succeeded[old.values[id].Object()].IsNil() {
			return false
		}
	}
	return true
}

// Unmatched returns the name of the old constant that v is, or is a copy of, if the new version has none for it.
// A copy of what is only written in a node or a tree, such as a default, equals nothing that a script can ask for.
func (p *Patch) Unmatched(old *Index, v lua.Value) (string, bool) {
	original := v
	if t := lua.TableOf(v); t != nil {
		original = t.Original().Value()
	}
	all, id := old.entries, old.idOf(original)
	if len(all[id].names) == 0 || !p.succeeded[original.Object()].IsNil() {
		return "", false
	}
	for at := id; at != 0 && !original.Identical(v); at = all[at].names[0].holder {
		if strings.HasPrefix(all[at].names[0].label, partLabel) {
			return "", false
		}
	}
	return all.describe(id), true
}

// Lasting returns the identity that a new constant will have after the swap, and any other value as it is.
func (p *Patch) Lasting(v lua.Value) lua.Value {
	if p == nil {
		return v
	}
	return lookUp(p.lasting, v)
}

// Contents returns the value to read, before the swap, for what v will hold after it.
func (p *Patch) Contents(v lua.Value) lua.Value {
	if p == nil {
		return v
	}
	return lookUp(p.succeeded, v)
}

func lookUp(pairs map[any]lua.Value, v lua.Value) lua.Value {
	switch x := v.Object().(type) {
	case *lua.Table, *lua.Function:
		if other, ok := pairs[x]; ok {
			return other
		}
	}
	return v
}

// Link makes the new version and its index refer to the lasting identities. It writes only to the new version.
func (p *Patch) Link() {
	x := p.index
	clear(x.ids)
	for i := range x.roots {
		x.roots[i].Value = p.Lasting(x.roots[i].Value)
	}
	for id, value := range x.values {
		lasting := p.Lasting(value)
		switch v := value.Object().(type) {
		case nil:
			continue
		case *lua.Table:
			v.Map(p.Lasting)
			v.Succeed(lua.TableOf(lasting))
		case *lua.Function:
			v.Env, v.Home = lua.TableOf(p.Lasting(v.Env.Value())), lua.FunctionOf(lasting)
			v.Map(p.Lasting)
			for _, captured := range v.Captured {
				if box, ok := captured.Object().(*lua.Box); ok {
					box.Map(p.Lasting)
				}
			}
		}
		x.values[id], x.ids[lasting.Object()] = lasting, id
	}
}

// Swap gives the old constants their new contents. No script may be running.
func (p *Patch) Swap() {
	for after, before := range p.lasting {
		switch before := before.Object().(type) {
		case *lua.Table:
			*before = *after.(*lua.Table)
		case *lua.Function:
			*before = *after.(*lua.Function)
		}
	}
}
