package forget

import (
	"reflect"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// sort is what there is to do with a value. It may be several of these.
type sort uint8

const (
	known sort = 1 << iota
	// An entity is of a type that the host has forgotten values of, and a pointer is one that is known by its address.
	entity
	pointer
	// A holder is a script's table, closure or task, and a board some agent's bb.
	holder
	board
	// A parcel is a Go value that may have entities inside it.
	parcel
)

// sorts passes over all values but those of the types that the host has ever forgotten, and what may hold them.
type sorts struct {
	forms        bt.Types
	types        map[reflect.Type]bool
	strings, ids bool
	byType       map[reflect.Type]sort
	recent       [16]struct {
		word lua.Word
		sort sort
	}
}

// add reports whether v is the first of its type.
func (s *sorts) add(v bt.Value) bool {
	if s.of(v)&entity != 0 {
		return false
	}
	if _, isText := v.Text(); isText {
		s.strings = true
	} else if v.Object() == nil {
		s.ids = true
	} else if s.types == nil {
		s.types = map[reflect.Type]bool{reflect.TypeOf(v.Object()): true}
	} else {
		s.types[reflect.TypeOf(v.Object())] = true
	}
	clear(s.recent[:])
	clear(s.byType)
	return true
}

func (s *sorts) of(v bt.Value) sort {
	if _, isNumber := v.Number(); isNumber {
		return known
	}
	x := v.Object()
	if x == nil {
		return s.ofScalar(v)
	}
	word, _ := lua.Parts(v)
	recent := &s.recent[word>>5%lua.Word(len(s.recent))]
	if recent.word != word {
		recent.word, recent.sort = word, s.ofObject(x)
	}
	return recent.sort
}

func (s *sorts) ofScalar(v bt.Value) sort {
	if _, isText := v.Text(); isText && s.strings {
		return entity
	}
	if s.ids {
		if _, _, isID := lua.ID(v); isID {
			return entity
		}
	}
	return known
}

func (s *sorts) ofObject(x any) sort {
	t := reflect.TypeOf(x)
	if is := s.byType[t]; is != 0 {
		return is
	}
	is := known
	if s.types[t] {
		if is |= entity; t.Kind() == reflect.Pointer {
			is |= pointer
		}
	}
	switch x.(type) {
	case lua.Holder:
		is |= holder
	case bt.Blackboard:
		is |= board
	case lua.Wrapper:
		is |= parcel
	default:
		if is&entity == 0 && s.mayHold(withoutHeader(t), maxDepth) {
			is |= parcel
		}
	}
	if s.byType == nil {
		s.byType = map[reflect.Type]sort{}
	}
	s.byType[t] = is
	return is
}

// withoutHeader sees through the pointer that a slice or a map has when it has come from a field.
func withoutHeader(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer && (t.Elem().Kind() == reflect.Slice || t.Elem().Kind() == reflect.Map) {
		return t.Elem()
	}
	return t
}

// maxDepth is how far a parcel is searched. It also ends a type that contains itself.
const maxDepth = 8

// mayHold leaves out pointers, and maps of anything but interfaces: those are the host's own structures, not payloads.
func (s *sorts) mayHold(t reflect.Type, depth int) bool {
	switch kind := t.Kind(); {
	case s.types[t] || kind == reflect.Interface:
		return true
	case depth == 0:
		return false
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if f.IsExported() && s.mayHold(f.Type, depth-1) {
				return true
			}
		}
		return false
	case kind == reflect.Slice || kind == reflect.Array:
		return s.mayHold(t.Elem(), depth-1)
	case kind == reflect.Map:
		return t.Elem().Kind() == reflect.Interface
	default:
		return kind == reflect.String && s.strings || s.ids && (kind == reflect.Int64 || kind == reflect.Uint64 || kind == reflect.Int || kind == reflect.Uint)
	}
}
