package sandbox_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

type host struct {
	random  rand.PCG
	serial  uint64
	printed []string
}

func (h *host) Random() uint64 { return h.random.Uint64() }

func (h *host) Print(_ string, _ int, text string) { h.printed = append(h.printed, text) }

func (h *host) Serial() uint64 {
	h.serial++
	return h.serial
}

// world is a VM with globals, among them pause().
type world struct {
	*sandbox.VM
	tb      testing.TB
	host    *host
	globals *lua.LTable
}

func newWorld(tb testing.TB) *world {
	w := &world{tb: tb, host: &host{}, globals: sandbox.NewGlobals()}
	w.VM = sandbox.New(w.host)
	w.define("pause", sandbox.Yield)
	return w
}

func (w *world) define(name string, fn lua.LGFunction) {
	w.globals.RawSetString(name, w.L.NewFunction(fn))
}

func (w *world) compile(source string) *lua.LFunction {
	w.tb.Helper()
	chunk, err := sandbox.Compile("test.lua", []byte(source))
	require.NoError(w.tb, err, source)
	return chunk.Function(w.globals)
}

// run returns the results of source as text, separated by spaces.
func (w *world) run(source string) (string, *sandbox.Error) {
	w.tb.Helper()
	w.Fuel = sandbox.DefaultBudget
	results, err := w.CallMulti(w.compile(source), nil)
	texts := make([]string, len(results))
	for i, v := range results {
		texts[i] = sandbox.ToString(w.L, v)
	}
	return strings.Join(texts, " "), err
}

func (w *world) text(source string) string {
	w.tb.Helper()
	text, err := w.run(source)
	require.Nil(w.tb, err, source)
	return text
}

func (w *world) failure(source string) *sandbox.Error {
	w.tb.Helper()
	_, err := w.run(source)
	require.NotNil(w.tb, err, source)
	return err
}

func (w *world) value(source string) lua.LValue {
	w.tb.Helper()
	v, err := w.Call(w.compile(source))
	require.Nil(w.tb, err, source)
	return v
}
