package forget

import (
	"reflect"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// sort is what there is to do with a value. It may be several of these.
type sort uint16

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
	// The usual one is a slice of entities that are pointers.
	pointers
	// An entity that is nothing but integers, as most ids are, may have its size.
	oneByte
	twoBytes
	fourBytes
	eightBytes
	sixteenBytes
	width = oneByte | twoBytes | fourBytes | eightBytes | sixteenBytes
)

// sorts passes over all values but those of the types that the host has ever forgotten, and what may hold them.
type sorts struct {
	forms                 bt.Types
	types                 map[reflect.Type]bool
	strings, ids, numbers bool
	byType                map[reflect.Type]sort
	// recent is in front of byType. Each type has two places to choose from, so that two busy ones never share one.
	recent [64][2]struct {
		word lua.Word
		sort sort
	}
}

// add reports whether v is the first of its type.
func (s *sorts) add(v bt.Value) bool {
	if _, isNumber := v.Number(); isNumber {
		first := !s.numbers
		s.numbers = true
		return first
	}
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
	is := s.cached(word)
	if is == 0 {
		is = s.ofObject(x)
		recent := &s.recent[word*golden>>58]
		recent[1] = recent[0]
		recent[0].word, recent[0].sort = word, is
	}
	return is
}

// cached returns the sort of a type that has been met lately, or else 0.
func (s *sorts) cached(word lua.Word) sort {
	recent := &s.recent[word*golden>>58]
	if recent[0].word == word {
		return recent[0].sort
	}
	if recent[1].word == word {
		return recent[1].sort
	}
	return 0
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
		} else if size := t.Size(); size <= 16 && allIntegers(t) && size&(size-1) == 0 {
			is |= oneByte * sort(size)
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
		if is&entity == 0 && !isFieldsMap(t) && s.mayHold(withoutHeader(t), maxDepth) {
			is |= parcel
			if list := withoutHeader(t); list.Kind() == reflect.Slice && list.Elem().Kind() == reflect.Pointer {
				is |= pointers
			}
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

// isFieldsMap reports whether t is a typed map that has come from a field. Scripts write through that to the host's own.
func isFieldsMap(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Map && t.Elem().Elem().Kind() != reflect.Interface
}

// maxDepth is how far a parcel is searched. It also ends a type that contains itself.
const maxDepth = 8

// mayHold leaves out pointers: those lead to the host's own structures, not payloads.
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
		return s.mayHold(t.Key(), depth-1) || s.mayHold(t.Elem(), depth-1)
	default:
		return kind == reflect.String && s.strings || s.ids && (kind == reflect.Int64 || kind == reflect.Uint64 || kind == reflect.Int || kind == reflect.Uint)
	}
}
