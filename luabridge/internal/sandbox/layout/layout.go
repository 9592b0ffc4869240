// Package layout gives typed access to the few private structures of
// gopher-lua that the sandbox cannot do without: the parts of a table, the
// call stack, the registers and the open upvalues.
//
// It holds all of the module's knowledge of that memory layout. Each mirror is
// compared with the original, field by field, when the program starts, so a
// gopher-lua that differs is refused outright rather than misread.
package layout

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// Table mirrors lua.LTable. Keys lists the hash keys in order of insertion,
// deleted ones included, and K2i finds a key's place in it.
type Table struct {
	Metatable lua.LValue
	Array     []lua.LValue
	Dict      map[lua.LValue]lua.LValue
	Strdict   map[string]lua.LValue
	Keys      []lua.LValue
	K2i       map[lua.LValue]int
}

// State mirrors lua.LState.
type State struct {
	G            *lua.Global
	Parent       *lua.LState
	Env          *lua.LTable
	Panic        func(*lua.LState)
	Dead         bool
	Options      lua.Options
	Stop         int32
	Reg          *Registry
	Stack        stackInterface
	Alloc        unsafe.Pointer
	CurrentFrame *Frame
	Wrapped      bool
	Uvcache      *Upvalue // the open upvalues, by rising index
	HasErrorFunc bool     // while set, raising an error closes no upvalues
	MainLoop     func(*lua.LState, *Frame)
	Ctx          context.Context
	CtxCancelFn  context.CancelFunc
}

// stackInterface is the two words of an interface that holds a *Stack.
type stackInterface struct {
	_ unsafe.Pointer
	*Stack
}

// Stack mirrors the fixed call stack, which a state has unless it was made
// with MinimizeStackMemory.
type Stack struct {
	Array []Frame
	Sp    int
}

// Frame mirrors one call in progress. Pc is past the current instruction.
type Frame struct {
	Idx        int
	Fn         *lua.LFunction
	Parent     *Frame
	Pc         int
	Base       int
	LocalBase  int
	ReturnBase int
	NArgs      int
	NRet       int
	TailCall   int
}

// Registry mirrors the registers of a state. Array moves when it grows.
type Registry struct {
	Array   []lua.LValue
	Top     int
	GrowBy  int
	MaxSize int
	Alloc   unsafe.Pointer
	Handler [2]unsafe.Pointer
}

// Upvalue mirrors lua.Upvalue. Index has no meaning to gopher-lua once the
// upvalue is closed.
type Upvalue struct {
	Next   *Upvalue
	Reg    *Registry
	Index  int
	Value  lua.LValue
	Closed bool
}

// OfTable returns the inside of t.
func OfTable(t *lua.LTable) *Table { return (*Table)(unsafe.Pointer(t)) }

// OfState returns the inside of L.
func OfState(L *lua.LState) *State { return (*State)(unsafe.Pointer(L)) }

// OfUpvalue returns the inside of u.
func OfUpvalue(u *lua.Upvalue) *Upvalue { return (*Upvalue)(unsafe.Pointer(u)) }

func init() {
	if err := verify(); err != nil {
		panic(fmt.Sprintf("btlua needs github.com/yuin/gopher-lua v1.1.2: %v", err))
	}
}

func verify() error {
	L := lua.NewState(lua.Options{SkipOpenLibs: true, CallStackSize: 1, RegistrySize: 128})
	state := reflect.ValueOf(L).Elem()
	if err := compare(reflect.TypeFor[State](), state.Type()); err != nil {
		return err
	}
	for _, pair := range [][2]reflect.Type{
		{reflect.TypeFor[Table](), reflect.TypeFor[lua.LTable]()},
		{reflect.TypeFor[Upvalue](), reflect.TypeFor[lua.Upvalue]()},
		{reflect.TypeFor[Registry](), state.FieldByName("reg").Type().Elem()},
		{reflect.TypeFor[Frame](), state.FieldByName("currentFrame").Type().Elem()},
		{reflect.TypeFor[Stack](), state.FieldByName("stack").Elem().Type().Elem()},
	} {
		if err := compare(pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func compare(mirror, original reflect.Type) error {
	if mirror.NumField() != original.NumField() {
		return fmt.Errorf("%v has %d fields, not %d", original, original.NumField(), mirror.NumField())
	}
	for i := range mirror.NumField() {
		m, o := mirror.Field(i), original.Field(i)
		if !strings.EqualFold(m.Name, o.Name) || m.Offset != o.Offset || m.Type.Size() != o.Type.Size() {
			return fmt.Errorf("the field %v.%s has changed", original, o.Name)
		}
	}
	return nil
}
