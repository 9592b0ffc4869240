package bt

import (
	"errors"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/wire"
)

// objectReader is what a restore remembers of the objects, the constants and the Go values that it has met.
type objectReader struct {
	importer  Importer
	objects   []Value
	goValues  []Value
	constants map[string]Value
	// unfilled holds the tags of the last objects, whose parts are yet to be read.
	unfilled []string
	parts    []Value
	gone     []int
	// held lists the objects and the constants that were not read as parts, which is while filling is false.
	held    []Value
	filling bool
	// depth counts the values that are being read, one inside another.
	depth int
}

// value reads a value, which is nil if its entity is gone.
func (r *saveReader) value() Value { return withoutGone(r.part()) }

func withoutGone(v Value) Value {
	if items, ok := v.Object().(itemList); ok {
		return Object(slices.DeleteFunc(items, isGone))
	}
	if isGone(v) {
		return Value{}
	}
	return v
}

// item is value, with a goneItem for an entity that is gone.
func (r *saveReader) item() Value {
	v := r.part()
	if isGone(v) {
		return v
	}
	return withoutGone(v)
}

// part is item, with goneItems in a list too.
func (r *saveReader) part() Value {
	tag := r.Number()
	if r.Version == 1 && tag > savedItems {
		r.Fail(wire.ErrDamaged)
	}
	switch tag {
	case savedNil:
		return Value{}
	case savedFalse, savedTrue:
		return Bool(tag == savedTrue)
	case savedNumber:
		return Number(r.Float())
	case savedWhole:
		return Number(float64(r.Number()))
	case savedSigned:
		return Int(int64(r.Number()))
	case savedUnsigned:
		return Uint(r.Number())
	case savedString:
		return String(r.Text())
	case savedItems:
		return r.items()
	case savedActor:
		return r.actor()
	case savedAgent, savedBlackboard:
		return r.reference(tag == savedBlackboard)
	case savedGoValue:
		return r.goValue()
	case savedObject:
		return r.hold(r.scriptObject())
	case savedConstant:
		return r.hold(r.constant())
	}
	r.Fail(wire.ErrDamaged)
	return Value{}
}

func (r *saveReader) hold(v Value) Value {
	if !r.filling {
		r.held = append(r.held, v)
	}
	return v
}

func (r *saveReader) nested() Value {
	if r.depth++; r.depth > maxValueDepth {
		r.Fail(wire.ErrDamaged)
	}
	v := r.item()
	r.depth--
	return v
}

func (r *saveReader) items() Value {
	items := itemList{}
	for count := r.Count(); len(items) < count && r.Err == nil; {
		items = append(items, r.nested())
	}
	return Object(items)
}

func orGone(v Value) Value {
	if v.IsNil() {
		return Object(goneItem{})
	}
	return v
}

func (r *saveReader) actor() Value {
	place := 0
	if r.Version > 1 {
		place = r.Index(len(r.images))
	}
	if place >= len(r.images) {
		r.Fail(wire.ErrDamaged)
		return Value{}
	}
	return orGone(r.crowd.Types.Handle(r.images[place].agent.actor))
}

func (r *saveReader) reference(blackboard bool) Value {
	var b Blackboard
	if place := r.Index(len(r.images) + 1); place == 0 {
		b.agent = r.crowd.AgentOf(r.nested().Interface())
	} else if b.agent = r.images[place-1].agent; blackboard {
		b.owner, _ = r.images[place-1].tree.owner(r)
	}
	switch {
	case b.agent == nil:
		return Object(goneItem{})
	case blackboard:
		return Object(b)
	}
	return Object(b.agent)
}

func (r *saveReader) goValue() Value {
	if r.Version > 1 {
		if number := r.Index(len(r.goValues) + 1); number < len(r.goValues) {
			return r.goValues[number]
		}
	}
	r.goValues = append(r.goValues, orGone(r.crowd.Types.Handle(r.decode())))
	return r.goValues[len(r.goValues)-1]
}

func (r *saveReader) decode() any {
	data := r.Name()
	if r.crowd.Codec == nil {
		r.Fail(&Diagnostic{Message: "it holds a Go value, and there is no codec", Hint: codecHint})
	}
	if r.Err != nil {
		return nil
	}
	x, err := r.crowd.Codec.Decode([]byte(data))
	r.check(err)
	return x
}

func (r *saveReader) check(err error) {
	if err != nil {
		r.Fail(err)
	}
}

// importing reports whether the save can still be read, now that it turns out to need the heap.
func (r *saveReader) importing() bool {
	if r.crowd.Heap == nil {
		r.Fail(errors.New("it holds scripts' tables, and this crowd runs no scripts"))
	} else if r.importer == nil && r.Err == nil {
		r.importer, r.constants = r.crowd.Heap.Import(r.Version), map[string]Value{}
	}
	return r.Err == nil
}

func (r *saveReader) constant() Value {
	name := r.Name()
	v, met := r.constants[name]
	if !met && r.importing() {
		var err error
		v, err = r.importer.Constant(strings.Clone(name))
		r.constants[name] = v
		r.check(err)
	}
	return v
}

func (r *saveReader) scriptObject() Value {
	if number := r.Index(len(r.objects) + 1); number < len(r.objects) {
		return r.objects[number]
	}
	tag := "table"
	if r.Version > 1 {
		tag = r.Text()
	} else if r.holder == nil {
		tag = "frozen table"
	}
	if !r.importing() {
		return Value{}
	}
	v, err := r.importer.Make(r.holder, tag)
	r.objects, r.unfilled = append(r.objects, v), append(r.unfilled, tag)
	r.check(err)
	return v
}

// objectParts fills the objects that an agent or a squad was the first to hold.
func (r *saveReader) objectParts() {
	first := len(r.objects) - len(r.unfilled)
	r.filling = true
	for i := 0; i < len(r.unfilled) && r.Err == nil; i++ {
		r.parts, r.gone = r.parts[:0], r.gone[:0]
		if r.Version > 1 {
			for count := r.Count(); len(r.parts) < count && r.Err == nil; {
				r.addPart()
			}
		} else {
			for r.addPart(); r.Err == nil && !r.Skip(savedNil); r.addPart() {
				r.addPart()
			}
		}
		if r.Err == nil {
			r.check(r.importer.Fill(r.holder, r.objects[first+i], r.unfilled[i], r.parts, r.gone))
		}
	}
	r.unfilled, r.filling = r.unfilled[:0], false
}

func (r *saveReader) addPart() {
	v := r.item()
	if isGone(v) {
		v, r.gone = Value{}, append(r.gone, len(r.parts))
	}
	r.parts = append(r.parts, v)
}
