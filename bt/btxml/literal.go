package btxml

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
)

type form = editor.Form

var (
	vectorType = regexp.MustCompile(`^vector<([^,<>]+)`)
	wholeType  = regexp.MustCompile(`^(unsigned|(unsigned )?(u?int(8|16|32|64)?(_t)?|short|long( long)?)|size_t|chrono::\w+seconds)$`)
)

// formOfModel reads a C++ type.
func formOfModel(port *element) form {
	var f form
	name := strings.ReplaceAll(port.attr("type"), "std::", "")
	if item := vectorType.FindStringSubmatch(name); item != nil {
		name, f.List = item[1], true
	}
	switch name = strings.TrimSpace(name); {
	case name == "bool":
		f.Of = bt.BoolType
	case name == "string":
		f.Of = bt.StringType
	case name == "double" || name == "float":
		f.Of = bt.NumberType
	case wholeType.MatchString(name):
		f.Of, f.Whole = bt.NumberType, true
	}
	return f
}

// modelType returns the C++ type that stands for f in a node model, or "".
func modelType(f form) string {
	if f.List {
		return ""
	}
	return map[bt.Type]string{bt.NumberType: "double", bt.BoolType: "bool", bt.StringType: "std::string"}[f.Of]
}

// spell returns the text of a scalar or a list, which [readsAs] must vouch for.
func spell(v bt.Value) string {
	if table, ok := v.Table(); ok {
		items := make([]string, table.Len())
		for i := range items {
			items[i] = spellScalar(table.Get(bt.Int(int64(i + 1))))
		}
		return strings.Join(items, ";")
	}
	return spellScalar(v)
}

func spellScalar(v bt.Value) string {
	switch x := v.Interface().(type) {
	case string:
		return x
	case float64:
		if math.Abs(x) < 1e15 {
			return strconv.FormatFloat(x, 'f', -1, 64)
		}
		return strconv.FormatFloat(x, 'e', -1, 64)
	}
	return v.String()
}

// readsAs reports whether a port of this form with that text has the value v.
func readsAs(f form, text string, v bt.Value) bool {
	read, ok := f.Parse(text)
	if _, isKey := keyOf("", text); !ok || isKey || f.Omits(text) {
		return false
	}
	want, isTable := v.Table()
	got, isList := read.Table()
	if !isTable || !isList {
		return read.Equal(v)
	}
	for key, item := range want.All() {
		if !got.Get(key).Equal(item) {
			return false
		}
	}
	return got.Len() == want.Len()
}

// keyOf returns the key that a port's text points to, and whether it is in braces at all.
func keyOf(port, text string) (string, bool) {
	text = strings.TrimSpace(text)
	if len(text) < 2 || text[0] != '{' || text[len(text)-1] != '}' {
		return "", false
	}
	if key := strings.TrimSpace(text[1 : len(text)-1]); key != "=" {
		return key, true
	}
	return port, true
}

// ownName, as the whole text of a port, is short for {=}. In a SubTree and as SetBlackboard's value it is only text.
const ownName = "="

// portKey is [keyOf] for the port of a leaf or a control node.
func portKey(a attribute) (string, bool) {
	if a.text == ownName {
		return a.name, true
	}
	return keyOf(a.name, a.text)
}
