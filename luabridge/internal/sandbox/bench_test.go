package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// fields is a minimal proxy, served as an Object or through a metatable.
type fields struct{ x, y, hp float64 }

func (*fields) String() string       { return "fields" }
func (*fields) Type() lua.LValueType { return lua.LTUserData }

func (f *fields) at(key lua.LValue) *float64 {
	switch key.(lua.LString) {
	case "x":
		return &f.x
	case "y":
		return &f.y
	}
	return &f.hp
}

func (f *fields) Index(_ *lua.LState, key lua.LValue) lua.LValue { return lua.LNumber(*f.at(key)) }
func (f *fields) SetIndex(_ *lua.LState, key, v lua.LValue)      { *f.at(key) = float64(v.(lua.LNumber)) }

func bareProxy(L *lua.LState, f *fields) lua.LValue {
	mt := L.SetFuncs(L.NewTable(), map[string]lua.LGFunction{
		"__index":    func(L *lua.LState) int { L.Push(f.Index(L, L.Get(2))); return 1 },
		"__newindex": func(L *lua.LState) int { f.SetIndex(L, L.Get(2), L.Get(3)); return 0 },
	})
	return &lua.LUserData{Metatable: mt}
}

var workloads = []struct{ name, body string }{
	{"empty", ``},
	{"leaf", `local dx, dy = p.x - actor.x, p.y - actor.y
		if dx * dx + dy * dy <= p.range * p.range then actor.hp = math.min(100, actor.hp + 40) return true end`},
	{"arithmetic", `local x = 0 for i = 1, 100 do x = x * 0.5 + i if x > 50 then x = x - 1 end end`},
	{"calls", `local function f(n) if n < 2 then return n end return f(n - 1) + f(n - 2) end f(10)`},
	{"fields", `local t = { x = 0, y = 1 } for _ = 1, 100 do t.x = t.x + t.y end`},
	{"tables", `local t, n = {}, 0 for i = 1, 50 do t[i] = { x = i, y = i } end
		for _, v in ipairs(t) do n = n + v.x end for k in pairs(p) do n = n + #k end
		table.sort(t, function(a, b) return a.x % 7 < b.x % 7 end) while #t > 0 do table.remove(t) end`},
	{"strings", `for i = 1, 20 do local s = ("%s_%d"):format("key", i) .. ":" .. i
		s:upper():sub(2, 5):find("_", 1, true) s:match "(%d+):" end`},
}

// BenchmarkAgainstBare runs each workload in the sandbox and on bare gopher-lua.
func BenchmarkAgainstBare(b *testing.B) {
	for _, c := range workloads {
		source := "local p = { x = 3, y = 4, range = 9 } return function(actor) " + c.body + " end"
		b.Run(c.name+"/sandbox", func(b *testing.B) {
			w := newWorld(b)
			fn, actor := w.value(source), &fields{}
			sandbox.Freeze(fn)
			for b.Loop() {
				w.Fuel = sandbox.DefaultBudget
				if _, err := w.Call(fn, actor); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(c.name+"/bare", func(b *testing.B) {
			L := lua.NewState()
			require.NoError(b, L.DoString(source))
			fn, actor := L.Get(-1), bareProxy(L, &fields{})
			for b.Loop() {
				if err := L.CallByParam(lua.P{Fn: fn, NRet: 1, Protect: true}, actor); err != nil {
					b.Fatal(err)
				}
				L.Pop(1)
			}
		})
	}
}

func BenchmarkFailure(b *testing.B) {
	w := newWorld(b)
	fn := w.value(`return function(bb) return bb.target.x end`)
	for b.Loop() {
		w.Fuel = sandbox.DefaultBudget
		if _, err := w.Call(fn); err == nil {
			b.Fatal("it succeeded")
		}
	}
}

func BenchmarkStartPauseClose(b *testing.B) {
	w := newWorld(b)
	fn := w.value(`return function() pause() end`)
	for b.Loop() {
		w.Fuel = sandbox.DefaultBudget
		thread := w.Start(fn)
		if _, done, _ := thread.Resume(lua.LNil); done {
			b.Fatal("it ended")
		}
		thread.Close()
	}
}
