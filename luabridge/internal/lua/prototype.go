package lua

import (
	"slices"

	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// prototypes finds, among the tables that are being frozen, those that a constructor would make their own __index:
//
//	function Account:new(o) self.__index = self return setmetatable(o, self) end
type prototypes struct {
	tables []*Table
	// classes have such a method, so that those which inherit from them do too. The named are spelt out in a function.
	classes, named map[*Table]bool
}

// note looks at a function that holder has. Either may be nil.
func (p *prototypes) note(holder *Table, fn *Function) {
	if fn == nil || fn.Source == nil {
		return
	}
	for _, x := range fn.Source.Prototypes {
		if p.classes == nil {
			p.classes, p.named = map[*Table]bool{}, map[*Table]bool{}
		}
		if i := slices.Index(fn.Source.Captures, x.Var); i >= 0 {
			p.named[TableOf(Unbox(fn.Captured[i]))] = true
		} else if x.Op == syntax.Global {
			p.named[TableOf(fn.Env.Get(x.Value))] = true
		} else if x.Var.Declared == nil {
			p.classes[holder] = true
		}
	}
}

func (p *prototypes) mark() {
	for i := 0; i < len(p.tables) && p.classes != nil; i++ {
		t := p.tables[i]
		is := p.named[t]
		for class := range t.environments() {
			is = is || p.classes[class]
		}
		if is && t.Field(&events.index).IsNil() {
			g := *t.guard()
			g.prototype, t.more.guard = true, &g
		}
	}
}
