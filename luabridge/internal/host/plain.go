package host

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/btlua/btlua/bt"
)

// Plain data is booleans, numbers and strings in structs, arrays, slices, maps and interfaces, with the host's handles
// among them. Its text is its type's name, and then a line of path=text for each part, by the names of its fields, so
// that the type may gain or lose some. Beside a scalar or a length, a text is one of these.
const (
	nothing = "nil"
	// handleMark comes before the quoted bytes of the host's codec, and typeMark before the type in an interface.
	handleMark, typeMark = "@", ":"
)

// maxPlainDepth also ends a value that contains itself.
const maxPlainDepth = 32

var errTooDeep = fmt.Errorf("it is nested more than %d deep, or contains itself", maxPlainDepth)

type plainWriter struct {
	codec
	out   []byte
	depth int
	err   error
}

func (w *plainWriter) line(path string) []byte {
	return append(append(append(w.out, '\n'), path...), '=')
}

// structure is what plain data needs to know of a struct type, which reflection is slow to tell.
type structure struct {
	// steps has each field's step in a path, and private says that some are not exported.
	steps   []string
	private bool
}

// structures memoises structOf, which is a pure function of the type.
var structures sync.Map

func structOf(t reflect.Type) *structure {
	cached, _ := structures.Load(t)
	s, ok := cached.(*structure)
	if !ok {
		s = &structure{}
		for f := range t.Fields() {
			s.steps, s.private = append(s.steps, "."+f.Name), s.private || !f.IsExported()
		}
		structures.Store(t, s)
	}
	return s
}

// opaque reports whether only the host's codec can save a value of that type.
func opaque(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		return structOf(t).private
	case reflect.Pointer, reflect.Chan, reflect.Func, reflect.UnsafePointer, reflect.Complex64, reflect.Complex128:
		return true
	default:
		return false
	}
}

// typed writes a value that the host's codec has refused, after the name of its type.
func (w *plainWriter) typed(path string, v reflect.Value, refusal error) {
	t := v.Type()
	if !opaque(t) && w.typeNamed(t.String()) != t {
		w.err = fmt.Errorf("%v is not exposed, and %w", t, refusal)
		return
	}
	w.out = append(w.out, t.String()...)
	w.contents(path, v, refusal)
}

// part offers the host's codec whatever may be a handle.
func (w *plainWriter) part(path string, v reflect.Value) {
	if w.err != nil {
		return
	}
	dynamic := v.Kind() == reflect.Interface
	if dynamic {
		v = v.Elem()
	}
	kind, refusal := v.Kind(), errNoCodec
	if !v.IsValid() || (kind == reflect.Pointer || kind == reflect.Func || kind == reflect.Chan) && v.IsNil() {
		w.out = append(w.line(path), nothing...)
		return
	}
	if !dynamic && w.forms.Optional(v.Type()) {
		w.part(path, v.Elem())
		return
	}
	if w.host != nil && (kind == reflect.Struct || w.forms[v.Type()].ID || opaque(v.Type()) || dynamic && v.Type().PkgPath() != "") {
		var data []byte
		if data, refusal = w.ask(v.Interface()); refusal == nil {
			w.out = strconv.AppendQuote(append(w.line(path), handleMark...), string(data))
			return
		}
	} else if w.host != nil {
		refusal = errors.New("it is no handle")
	}
	if w.depth++; w.depth > maxPlainDepth {
		w.err = errTooDeep
	} else if dynamic {
		w.out = append(w.line(path), typeMark...)
		w.typed(path+typeMark, v, refusal)
	} else {
		w.contents(path, v, refusal)
	}
	w.depth--
}

func (w *plainWriter) contents(path string, v reflect.Value, refusal error) {
	switch kind := v.Kind(); {
	case v.CanInt():
		w.out = strconv.AppendInt(w.line(path), v.Int(), 10)
	case v.CanUint():
		w.out = strconv.AppendUint(w.line(path), v.Uint(), 10)
	case v.CanFloat():
		w.out = strconv.AppendFloat(w.line(path), v.Float(), 'g', -1, v.Type().Bits())
	case kind == reflect.Bool:
		w.out = strconv.AppendBool(w.line(path), v.Bool())
	case kind == reflect.String:
		w.out = strconv.AppendQuote(w.line(path), v.String())
	case opaque(v.Type()):
		w.err = fmt.Errorf("%v is not plain data, and %w", v.Type(), refusal)
		if !errors.Is(refusal, errNoCodec) {
			w.err = fmt.Errorf("the codec refuses a %v: %w", v.Type(), refusal)
		}
	case v.Type().Size() == 0 || kind == reflect.Map && v.IsNil():
		w.out = append(w.line(path), nothing...)
	case kind == reflect.Map:
		w.entries(path, v)
	default:
		if kind == reflect.Slice {
			w.out = strconv.AppendInt(w.line(path), int64(v.Len()), 10)
		}
		eachPart(path, v, w.part)
	}
}

// entries writes a map in the order of its keys' texts, so that equal maps give equal saves.
func (w *plainWriter) entries(path string, v reflect.Value) {
	type entry struct {
		text       string
		key, value reflect.Value
	}
	var entries []entry
	start := len(w.out)
	for key, value := range v.Seq2() {
		w.part("", key)
		entries, w.out = append(entries, entry{string(w.out[start:]), key, value}), w.out[:start]
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.text, b.text) })
	w.out = strconv.AppendInt(w.line(path), int64(len(entries)), 10)
	for i, e := range entries {
		w.part(itemPath(path, i)+".key", e.key)
		w.part(itemPath(path, i)+".value", e.value)
	}
}

func itemPath(path string, i int) string { return path + "." + strconv.Itoa(i) }

// eachPart calls visit with the fields of a struct, or the items of a list, and their paths.
func eachPart(path string, v reflect.Value, visit func(string, reflect.Value)) {
	if v.Kind() == reflect.Struct {
		for i, step := range structOf(v.Type()).steps {
			visit(path+step, v.Field(i))
		}
		return
	}
	for i := range v.Len() {
		visit(itemPath(path, i), v.Index(i))
	}
}

type plainReader struct {
	codec
	// Of all the lines, lines holds those that are left. Once a part is asked for out of turn, texts has them by their paths.
	all, lines string
	texts      map[string]string
	// items is how many more items slices and maps may have, since each takes a line.
	items, depth int
	err          error
}

func (c codec) decodePlain(text string) (any, error) {
	name, lines, _ := strings.Cut(text, "\n")
	r := plainReader{codec: c, all: lines, lines: lines, items: strings.Count(lines, "\n") + 1}
	v := r.typed("", name)
	if r.err != nil {
		return nil, fmt.Errorf("it holds a %s that cannot be made again: %w", name, r.err)
	}
	return v.Interface(), nil
}

// text finds the line of a path. Unless the type has changed, that is the next, or the next is of one of its parts.
func (r *plainReader) text(path string) (string, bool) {
	if rest, isNext := strings.CutPrefix(r.lines, path); isNext && r.texts == nil {
		if text, isOwn := strings.CutPrefix(rest, "="); isOwn {
			text, r.lines, _ = strings.Cut(text, "\n")
			return text, true
		} else if strings.HasPrefix(rest, ".") {
			return "", false
		}
	}
	if r.texts == nil {
		r.texts = map[string]string{}
		for line := range strings.SplitSeq(r.all, "\n") {
			path, text, _ := strings.Cut(line, "=")
			r.texts[path] = text
		}
	}
	text, saved := r.texts[path]
	return text, saved
}

func (r *plainReader) check(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *plainReader) typed(path, name string) (v reflect.Value) {
	if t := r.typeNamed(name); t == nil {
		r.check(fmt.Errorf("the type %q is not exposed", name))
	} else {
		v = reflect.New(t).Elem()
		r.part(path, v)
	}
	return v
}

// part reports whether v was a handle whose entity is gone.
func (r *plainReader) part(path string, v reflect.Value) (gone bool) {
	text, saved := r.text(path)
	if r.depth++; r.depth > 2*maxPlainDepth+2 {
		r.check(errTooDeep)
	}
	switch kind := v.Kind(); {
	case r.err != nil || text == nothing || !v.CanSet():
	case saved && r.forms.Optional(v.Type()) && (!strings.HasPrefix(text, handleMark) || r.forms[v.Type().Elem()].ID):
		if target := reflect.New(v.Type().Elem()); !r.part(path, target.Elem()) {
			v.Set(target)
		}
	case strings.HasPrefix(text, handleMark):
		gone = r.handle(text[len(handleMark):], v)
	case strings.HasPrefix(text, typeMark):
		r.assign(v, r.typed(path+typeMark, text[len(typeMark):]))
	case kind == reflect.Struct || kind == reflect.Array:
		eachPart(path, v, func(path string, part reflect.Value) { r.part(path, part) })
	case !saved:
	case kind == reflect.Slice || kind == reflect.Map:
		r.collection(path, text, v)
	default:
		r.check(parseScalar(text, v))
	}
	r.depth--
	return gone
}

func (r *plainReader) handle(quoted string, v reflect.Value) (gone bool) {
	data, err := strconv.Unquote(quoted)
	var x any
	if err == nil {
		x, err = r.recall([]byte(data))
	}
	if r.check(err); bt.ValueOf(x).IsNil() {
		return true
	}
	r.assign(v, reflect.ValueOf(x))
	return false
}

func (r *plainReader) assign(to, v reflect.Value) {
	if r.err == nil && !v.Type().AssignableTo(to.Type()) {
		r.err = fmt.Errorf("a %v does not fit a %v", v.Type(), to.Type())
	}
	if r.err == nil {
		to.Set(v)
	}
}

// collection leaves out the items and the entries of entities that are gone.
func (r *plainReader) collection(path, length string, v reflect.Value) {
	count, _ := strconv.Atoi(length)
	if count < 0 || count > r.items {
		r.check(errors.New("a list is cut short"))
		return
	}
	r.items -= count
	if v.Kind() == reflect.Slice {
		list, kept := reflect.MakeSlice(v.Type(), count, count), 0
		for i := range count {
			if !r.part(itemPath(path, i), list.Index(kept)) {
				kept++
			}
		}
		v.Set(list.Slice(0, kept))
		return
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), count))
	for i := range count {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if !r.part(itemPath(path, i)+".key", key) && !r.part(itemPath(path, i)+".value", value) && key.Comparable() {
			v.SetMapIndex(key, value)
		}
	}
}

func parseScalar(text string, v reflect.Value) error {
	switch {
	case v.CanInt():
		i, err := strconv.ParseInt(text, 10, v.Type().Bits())
		v.SetInt(i)
		return err
	case v.CanUint():
		u, err := strconv.ParseUint(text, 10, v.Type().Bits())
		v.SetUint(u)
		return err
	case v.CanFloat():
		f, err := strconv.ParseFloat(text, v.Type().Bits())
		v.SetFloat(f)
		return err
	case v.Kind() == reflect.Bool:
		b, err := strconv.ParseBool(text)
		v.SetBool(b)
		return err
	case v.Kind() == reflect.String:
		s, err := strconv.Unquote(text)
		v.SetString(s)
		return err
	}
	return fmt.Errorf("%s does not fit a %v", text, v.Type())
}
