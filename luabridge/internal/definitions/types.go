package definitions

import (
	"math"
	"slices"
	"strings"
)

// A type is kept as it is written, such as `Guard[]?` or `fun(self: Guard, to: Vec2): boolean`.

// integers gives the range of each type of whole numbers. A game's definitions call Go's by their own names.
var integers = map[string][2]float64{
	"integer": {math.MinInt64, math.MaxInt64}, "int8": {math.MinInt8, math.MaxInt8}, "int16": {math.MinInt16, math.MaxInt16},
	"int32": {math.MinInt32, math.MaxInt32}, "uint8": {0, math.MaxUint8}, "uint16": {0, math.MaxUint16},
	"uint32": {0, math.MaxUint32}, "uint64": {0, math.MaxUint64}, "uint": {0, math.MaxUint64},
}

// outside calls visit with each character of text that is in no brackets and no quotes, until that returns true.
func outside(text string, visit func(i int) bool) {
	depth, quote := 0, byte(0)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case strings.IndexByte("([{<", c) >= 0:
			depth++
		case strings.IndexByte(")]}>", c) >= 0 && depth > 0:
			depth--
		case depth == 0 && visit(i):
			return
		}
	}
}

// split cuts text at each separator that is in no brackets.
func split(text string, separator byte) (parts []string) {
	start := 0
	outside(text, func(i int) bool {
		if text[i] == separator {
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+1
		}
		return false
	})
	return append(parts, strings.TrimSpace(text[start:]))
}

// cutWord cuts a name or a type from the text after it. A type goes on through brackets, and after ":", "," and "|".
func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	word = text
	outside(text, func(i int) bool {
		if text[i] != ' ' && text[i] != '\t' {
			return false
		}
		before, after := strings.TrimSpace(text[:i]), strings.TrimSpace(text[i:])
		if after[0] == '|' || strings.ContainsAny(before[len(before)-1:], ":,|") {
			return false
		}
		word, rest = before, after
		return true
	})
	return word, rest
}

func isFunction(luaType string) bool { return strings.HasPrefix(luaType, "fun(") }

func orNil(luaType string) string {
	if isFunction(luaType) {
		luaType = "(" + luaType + ")"
	}
	return strings.TrimSuffix(luaType, "?") + "?"
}

// maxAlternatives ends the expansion of aliases that lead back to themselves.
const maxAlternatives = 10_000

// alternatives lists the parts of a union, with aliases expanded and `?` as "nil". The list must not be changed.
func (d *Declarations) alternatives(luaType string) []string {
	all, known := d.expanded[luaType]
	if !known {
		all = d.expand(luaType)
		d.expanded[luaType] = all
	}
	return all
}

func (d *Declarations) expand(luaType string) (all []string) {
	for pending, steps := []string{luaType}, 0; len(pending) > 0; steps++ {
		t := pending[0]
		pending = pending[1:]
		_, whole := integers[t]
		switch {
		case steps > maxAlternatives:
			return []string{"any"}
		case isFunction(t) || whole:
			all = append(all, t)
		case strings.Contains(t, "|") && len(split(t, '|')) > 1:
			pending = append(pending, split(t, '|')...)
		case strings.HasSuffix(t, "?"):
			pending = append(pending, t[:len(t)-1], "nil")
		case strings.HasPrefix(t, "(") && strings.HasSuffix(t, ")"):
			pending = append(pending, t[1:len(t)-1])
		case d.aliases[t] != "":
			pending = append(pending, d.aliases[t])
		default:
			all = append(all, t)
		}
	}
	return all
}

// plain returns the one type that a value of this type has if it is not nil, or the type itself if there are several.
func (d *Declarations) plain(luaType string) string {
	if d.classes[luaType] != nil {
		return luaType
	}
	switch all := d.alternatives(luaType); {
	case len(all) == 1, len(all) == 2 && all[1] == "nil":
		return all[0]
	case len(all) == 2 && all[0] == "nil":
		return all[1]
	}
	return luaType
}

// Optional reports whether a type names nil among its values.
func (d *Declarations) Optional(luaType string) bool {
	return slices.Contains(d.alternatives(luaType), "nil")
}

// Names returns the names of an enum, which is a union of strings, or nil for any other type.
func (d *Declarations) Names(luaType string) (names []string) {
	for _, t := range d.alternatives(luaType) {
		if name, ok := literal(t); ok {
			names = append(names, name)
		} else if t != "nil" {
			return nil
		}
	}
	return names
}

func literal(luaType string) (string, bool) {
	if len(luaType) < 2 || !strings.ContainsAny(luaType[:1], `"'`) || luaType[0] != luaType[len(luaType)-1] {
		return "", false
	}
	text := strings.Trim(luaType[1:len(luaType)-1], `"`) // older annotations write '"name"'
	return unescape.Replace(text), true
}

var unescape = strings.NewReplacer(`\\`, `\`, `\"`, `"`)

// container returns the types of the keys and of the items of a list or a map, or "".
func container(luaType string) (key, item string) {
	luaType = strings.TrimSuffix(strings.TrimSuffix(luaType, "?"), "|nil")
	if isFunction(luaType) || strings.Contains(luaType, "|") && len(split(luaType, '|')) > 1 {
		return "", ""
	}
	if item, ok := strings.CutSuffix(luaType, "[]"); ok {
		return "integer", item
	}
	if inner, ok := strings.CutPrefix(luaType, "table<"); ok && strings.HasSuffix(inner, ">") {
		if parts := split(inner[:len(inner)-1], ','); len(parts) == 2 {
			return parts[0], parts[1]
		}
	}
	return "", ""
}

// Item returns the type of the items of a list or the values of a map, or "".
func Item(luaType string) string {
	_, item := container(luaType)
	return item
}

// Signature is the type of a function.
type Signature struct {
	// Known is false for any other type. Method says that the function takes self, which is not among its Params.
	Known, Method bool
	// Params holds the types. If the function is variadic, the last is that of any number of arguments.
	Params   []string
	Variadic bool
	// Result is the type of the first result, or "".
	Result string
}

// SignatureOf reads a function's type.
func SignatureOf(luaType string) (s Signature) {
	if !isFunction(luaType) {
		return s
	}
	halves := split(luaType, ':')
	params, closed := strings.CutSuffix(halves[0][len("fun("):], ")")
	if s.Known = closed; len(halves) == 2 {
		s.Result = split(halves[1], ',')[0]
	}
	for i, param := range split(params, ',') {
		name, paramType, _ := strings.Cut(param, ":")
		name, paramType = strings.TrimSpace(name), strings.TrimSpace(paramType)
		switch s.Variadic = strings.HasPrefix(name, "..."); {
		case name == "":
		case name == "self" && i == 0:
			s.Method = true
		case strings.HasSuffix(name, "?"):
			s.Params = append(s.Params, orNil(paramType))
		default:
			s.Params = append(s.Params, paramType)
		}
	}
	return s
}

// Callback is [SignatureOf] for the type of a parameter, which may be optional.
func (d *Declarations) Callback(luaType string) Signature { return SignatureOf(d.plain(luaType)) }

// Param returns the type of the i'th argument, from 0, or "".
func (s Signature) Param(i int) string {
	if s.Variadic {
		i = min(i, len(s.Params)-1)
	}
	if i >= len(s.Params) {
		return ""
	}
	return s.Params[i]
}
