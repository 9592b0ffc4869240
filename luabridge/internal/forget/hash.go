package forget

import (
	"hash/maphash"
	"math"
	"reflect"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

const golden = 0x9e3779b97f4a7c15

var seed = maphash.MakeSeed()

func spread(key uint64) uint32 { return uint32((key ^ key>>32) * golden >> 32) }

func hashOfAddress(v bt.Value) uint32 { return spread(uint64(uintptr(lua.Address(v)))) }

func hashOfNumber(f float64) uint32 { return spread(math.Float64bits(f + 0)) } // which makes -0 into 0

// hashOf takes an entity, and its sort.
func hashOf(v bt.Value, is sort) uint32 {
	word, address := lua.Parts(v)
	switch is & (pointer | width) {
	case pointer:
		return hashOfAddress(v)
	case oneByte:
		return spread(uint64(*(*uint8)(address)))
	case twoBytes:
		return spread(uint64(*(*uint16)(address)))
	case fourBytes:
		return spread(uint64(*(*uint32)(address)))
	case eightBytes:
		return spread(*(*uint64)(address))
	case sixteenBytes:
		both := (*[2]uint64)(address)
		return spread(both[0]*golden + both[1])
	default:
	}
	if text, ok := v.Text(); ok {
		return spread(maphash.String(seed, text))
	}
	if x := v.Object(); x == nil {
		return spread(uint64(word))
	} else if reflect.ValueOf(x).Comparable() {
		return spread(maphash.Comparable(seed, x))
	}
	return 0
}

// allIntegers reports whether values of a type are equal just when their bytes are.
func allIntegers(t reflect.Type) bool {
	switch kind := t.Kind(); kind {
	case reflect.Array:
		return allIntegers(t.Elem())
	case reflect.Struct:
		size := uintptr(0)
		for f := range t.Fields() {
			if size += f.Type.Size(); f.Name == "_" || !allIntegers(f.Type) {
				return false
			}
		}
		return size == t.Size()
	default:
		return kind >= reflect.Bool && kind <= reflect.Uintptr
	}
}
