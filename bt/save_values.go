package bt

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
)

// The tag that begins each value in a save. Version 1 ends with savedItems.
const (
	savedNil = iota
	savedFalse
	savedTrue
	savedNumber
	savedSigned
	savedUnsigned
	savedString
	savedObject
	savedConstant
	savedGoValue
	savedActor
	savedItems
	savedWhole
	savedAgent
	savedBlackboard
)

// objectWriter is what a save remembers of the objects and the Go values that it has met, each under its number.
type objectWriter struct {
	objects  numbering
	goValues map[any]int
	encoded  int
	// queue holds the objects whose parts are yet to be written, and parts holds those, end to end.
	queue          []queuedObject
	parts, scratch []Value
	// depth counts the values that are being written, one inside another.
	depth int
}

// typicalObjects is about how many an agent with a paused task has.
const typicalObjects = 4

type queuedObject struct {
	parts int
	site  Site
}

func (w *saveWriter) fail(v Value, cause error, hint string) {
	if w.err != nil {
		return
	}
	where := w.site.String()
	if len(w.byAgent.keys) > 0 && w.holder != nil {
		where += " of " + w.holder.Label()
	}
	w.err = &Diagnostic{
		Code: "cannot-save", Agent: w.holder, Cause: cause, Hint: hint, Message: fmt.Sprintf("cannot save %v in %s: %v", v, where, cause),
	}
}

func (w *saveWriter) value(v Value) {
	if f, ok := v.Number(); ok {
		if f < 1<<32 && !math.Signbit(f) && f == math.Trunc(f) {
			w.Int(savedWhole)
			w.Number(uint64(f))
		} else {
			w.Int(savedNumber)
			w.Float(f)
		}
		return
	}
	if text, ok := v.Text(); ok {
		w.Int(savedString)
		w.Text(text)
		return
	}
	switch x := v.Interface().(type) {
	case nil:
		w.Int(savedNil)
	case bool:
		if x {
			w.Int(savedTrue)
		} else {
			w.Int(savedFalse)
		}
	case int64:
		w.Int(savedSigned)
		w.Number(uint64(x))
	case uint64:
		w.Int(savedUnsigned)
		w.Number(x)
	case itemList:
		w.Int(savedItems)
		w.Int(len(x))
		w.nested(v, x...)
	case *Agent:
		w.Int(savedAgent)
		w.reference(x)
	case Blackboard:
		if w.Int(savedBlackboard); w.reference(x.agent) {
			w.Int(w.table(x.agent.tree).addOwner(x.owner))
		}
	default:
		w.object(v)
	}
}

func (w *saveWriter) nested(outer Value, inner ...Value) {
	if w.depth++; w.depth > maxValueDepth {
		w.fail(outer, errTooDeep, "")
	}
	for i := 0; i < len(inner) && w.err == nil; i++ {
		w.value(inner[i])
	}
	w.depth--
}

func (w *saveWriter) placeOf(a *Agent) int {
	if len(w.agents) > 0 && w.agents[0] == a {
		return 1
	}
	return w.byAgent.find(a)
}

// reference writes an agent's place in the save and reports true, or else writes its actor, to find it again by.
func (w *saveWriter) reference(a *Agent) bool {
	place := w.placeOf(a)
	if w.Int(place); place == 0 {
		var actor Value
		if a != nil && !a.closed {
			actor = a.Handle()
		}
		w.nested(actor, actor)
	}
	return place != 0
}

// actorsPlace returns the place of an agent whose actor is v, or 0.
func (w *saveWriter) actorsPlace(v Value) int {
	x := v.Object()
	if a, t := w.holder, reflect.TypeOf(x); a != nil && t == reflect.TypeOf(a.actor) {
		if v.Identical(Object(a.actor)) || hashable(x) && x == a.actor {
			return w.placeOf(a)
		}
	} else if !slices.Contains(w.actorTypes, t) {
		return 0
	}
	if !hashable(x) {
		return 0
	}
	return w.byActor.find(x)
}

func (w *saveWriter) object(v Value) {
	if place := w.actorsPlace(v); place != 0 {
		w.Int(savedActor)
		w.Int(place - 1)
		return
	}
	if heap := w.crowd.Heap; heap != nil {
		if name, ok := heap.Name(v); ok {
			w.Int(savedConstant)
			w.Text(name)
			return
		}
		identity, err := heap.Identify(v)
		if err != nil {
			w.fail(v, err, "")
			return
		}
		if identity != nil {
			w.scriptObject(v, identity)
			return
		}
	}
	w.goValue(v.Object())
}

// scriptObject leaves the parts for later, so that sharing, cycles and depth all cost nothing.
func (w *saveWriter) scriptObject(v Value, identity any) {
	w.Int(savedObject)
	if number := w.objects.find(identity); number != 0 {
		w.Int(number - 1)
		return
	}
	if len(w.objects.keys) == 0 {
		w.objects.reserve(typicalObjects * len(w.agents))
	}
	number := w.objects.add(identity) - 1
	tag, parts, err := w.crowd.Heap.Export(w.holder, v, w.scratch[:0])
	if err != nil {
		w.fail(v, err, "")
	}
	w.Int(number)
	w.Text(tag)
	w.queue, w.parts, w.scratch = append(w.queue, queuedObject{len(parts), w.site}), append(w.parts, parts...), parts
}

// objectParts follows each agent and each squad, with the parts of the objects that it was the first to hold.
func (w *saveWriter) objectParts() {
	next := 0
	for i := 0; i < len(w.queue) && w.err == nil; i++ {
		o := w.queue[i]
		w.Int(o.parts)
		w.site = o.site
		for range o.parts {
			w.value(w.parts[next])
			next++
		}
	}
	w.queue, w.parts = w.queue[:0], w.parts[:0]
}

// goValue writes a pointer, a map or a slice only once, so that those who share it still do.
func (w *saveWriter) goValue(x any) {
	type view struct {
		first  any
		typ    reflect.Type
		length int
	}
	var identity any
	switch r := reflect.ValueOf(x); r.Kind() {
	case reflect.Pointer:
		identity = x
	case reflect.Map, reflect.Slice:
		identity = view{r.UnsafePointer(), r.Type(), r.Len()}
	default:
	}
	w.Int(savedGoValue)
	if number, met := w.goValues[identity]; met {
		w.Int(number)
		return
	}
	if identity != nil {
		if w.goValues == nil {
			w.goValues = map[any]int{}
		}
		w.goValues[identity] = w.encoded
	}
	w.Int(w.encoded)
	w.encoded++
	w.encode(x)
}

const codecHint = "give the runtime or the crowd a Codec"

func (w *saveWriter) encode(x any) {
	if w.crowd.Codec == nil {
		w.fail(ValueOf(x), errors.New("it is a Go value, and there is no codec"), codecHint)
		return
	}
	data, err := w.crowd.Codec.Encode(x)
	if err != nil {
		w.fail(ValueOf(x), err, "")
	}
	w.Bytes(data)
}
