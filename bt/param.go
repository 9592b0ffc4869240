package bt

import (
	"math"
	"slices"
)

// Param declares a leaf's parameter or a kind's option.
type Param struct {
	Name     string
	Type     Type
	Required bool
	Default  Value
	Doc      string
}

// Type is what a [Param] accepts.
type Type uint8

// The types of parameters.
const (
	AnyType     Type = iota
	NumberType       // any number but NaN
	SecondsType      // a number that is not negative
	CountType        // a whole number from 1, or infinity
	StringType
	KeyType // the name of a blackboard key
	BoolType
	TableType
)

// String returns the type's name in the reference.
func (t Type) String() string {
	return [...]string{"any", "number", "seconds", "count", "string", "key", "boolean", "table"}[t]
}

// TypeOf returns the type that a parameter takes from its default.
func TypeOf(v Value) Type {
	for _, t := range []Type{NumberType, StringType, BoolType} {
		if t.accepts(v) {
			return t
		}
	}
	return AnyType
}

func (t Type) numeric() bool { return t == NumberType || t == SecondsType || t == CountType }

func (t Type) accepts(v Value) bool {
	f, number := v.Number()
	s, text := v.Text()
	switch t {
	case NumberType:
		return number && !math.IsNaN(f)
	case SecondsType:
		return number && f >= 0
	case CountType:
		return number && f >= 1 && f == math.Trunc(f)
	case StringType:
		return text
	case KeyType:
		return s != ""
	case BoolType:
		_, ok := v.Bool()
		return ok
	case TableType:
		_, ok := v.Table()
		return ok
	default:
		return true
	}
}

func (t Type) wanted() string {
	return [...]string{
		"a value", "a number", "a number of seconds, 0 or more", "a whole number, 1 or more", "a string",
		"the name of a blackboard key", "true or false", "a table",
	}[t]
}

func paramIndex(params []Param, name string) int {
	return slices.IndexFunc(params, func(p Param) bool { return p.Name == name })
}

// From returns the key that v stands for, and whether it stands for one, as a [From] does.
func (v Value) From() (string, bool) {
	switch x := v.Object().(type) {
	case From:
		return string(x), true
	case converted:
		return x.Key(), true
	}
	return "", false
}
