package proxy

import (
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
)

// A method that gives a list, a map or a string has most likely just made it, so its caller pays for the size. Else an
// endless loop around a search for neighbours would run for minutes, and could keep gigabytes.
const (
	resultBytesPerUnit = 32
	mapEntryBytes      = 64
	// freeResult is the size, in bytes, that the call itself pays for.
	freeResult = 512
	// resultShare is the part of a budget that one result costs at the most, so that a list of any length can be had.
	resultShare = 16
)

// Result is the memory behind what a method returned.
type Result struct {
	data  unsafe.Pointer
	bytes int
}

func isSized(t reflect.Type) bool {
	kind := t.Kind()
	return kind == reflect.Slice || kind == reflect.Map || kind == reflect.String || kind == reflect.Interface || t.Size() > freeResult
}

// ResultOf measures a method's result, and reports whether it is large enough to charge for.
func ResultOf(v bt.Value) (r Result, large bool) {
	if text, ok := v.Text(); ok {
		r = Result{unsafe.Pointer(unsafe.StringData(text)), len(text)}
	} else if x := reflect.ValueOf(v.Object()); x.Kind() == reflect.Slice {
		r = Result{x.UnsafePointer(), x.Len() * int(x.Type().Elem().Size())}
	} else if x.Kind() == reflect.Map {
		r = Result{x.UnsafePointer(), x.Len() * mapEntryBytes}
	} else if x.Kind() == reflect.Struct || x.Kind() == reflect.Array {
		r = Result{Split(v.Object()).Data, int(x.Type().Size())}
	}
	return r, r.bytes > freeResult
}

// ChargeForResult charges once in an agent's tick for each piece of memory, so a method that hands out the host's own
// list stays cheap.
func (m *Machine) ChargeForResult(r Result) {
	if m.paid[r.data] {
		return
	}
	if m.paid == nil {
		m.paid = map[unsafe.Pointer]bool{}
	}
	m.paid[r.data] = true
	m.VM.Charge(int(min(int64(r.bytes/resultBytesPerUnit), m.budget/resultShare)))
}
