package bt

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"
)

// ConditionOf is [Condition] with parameters, as for [ActionOf].
func ConditionOf[P any](name string, test func(Run, *P) bool) *Leaf {
	leaf := typedLeaf(name, func(p *P) func(Run) Status {
		return func(r Run) Status { return StatusOf(test(r, p)) }
	})
	leaf.Role = ConditionRole
	return leaf
}

// ActionOf is [Action] with parameters. P is a struct whose tagged fields declare them: `lua:"radius"` is required, and
// `lua:"radius,optional"` is zero if left out. A field of type [Key] takes the name of a blackboard key, or a [From];
// left out, an optional one is the key of its own name. Any other field takes what [Value.Decode] accepts, or a
// [From], which is read on every tick. Agents share the struct, so tick must neither change it nor keep it.
func ActionOf[P any](name string, tick func(Run, *P) Status) *Leaf {
	return typedLeaf(name, func(p *P) func(Run) Status {
		return func(r Run) Status { return tick(r, p) }
	})
}

func typedLeaf[P any](name string, with func(*P) func(Run) Status) *Leaf {
	var fields []Field
	if t := reflect.TypeFor[P](); t.Kind() == reflect.Struct {
		fields = Fields(t)
	}
	return &Leaf{Name: name, Params: each(fields, declare), Pos: caller(), Bind: func(u *Use) Behavior {
		params := new(P)
		ports := fill(u, fields, reflect.ValueOf(params).Elem())
		if len(ports) == 0 {
			return Behavior{Tick: with(params)}
		}
		type call struct {
			params P
			tick   func(Run) Status
		}
		calls := &sync.Pool{New: func() any {
			c := &call{}
			c.tick = with(&c.params)
			return c
		}}
		return Behavior{Tick: func(r Run) Status {
			c, _ := calls.Get().(*call)
			defer calls.Put(c)
			c.params = *params
			for _, p := range ports {
				if v := r.Get(p.key); !v.IsNil() || !p.optional() {
					if err := r.agent.crowd.Types.Decode(v, reflect.ValueOf(&c.params).Elem().FieldByIndex(p.Index)); err != nil {
						r.Abort(fmt.Errorf("parameter %q of %s: %w", p.Key, name, err))
					}
				}
			}
			return c.tick(r)
		}}
	}}
}

func (f Field) optional() bool { return slices.Contains(f.Flags, "optional") }

func declare(f Field) Param {
	p := Param{Name: f.Key, Required: !f.optional()}
	switch f.Type {
	case reflect.TypeFor[Key]():
		p.Type = KeyType
		if !p.Required {
			p.Default = String(f.Key)
		}
	case reflect.TypeFor[time.Duration]():
		p.Type = SecondsType
	default:
		kind := f.Type.Kind()
		named := f.Type.PkgPath() != "" && kind != reflect.Bool && kind != reflect.Float32 && kind != reflect.Float64
		if kind != reflect.Int64 && kind != reflect.Uint64 && !named { // those may take ids, or an enum's names
			p.Type = TypeOf(reflected(reflect.Zero(f.Type)))
		}
	}
	return p
}

type fieldPort struct {
	Field
	key Key
}

// fill stores the use's constant parameters in the struct, and returns those that come from the blackboard.
func fill(u *Use, fields []Field, params reflect.Value) (ports []fieldPort) {
	for _, f := range fields {
		dst, err := params.FieldByIndexErr(f.Index)
		if err != nil {
			u.Refuse(fmt.Errorf("parameter %q of %s is in an embedded pointer: embed the struct itself", f.Key, u.Name()))
			continue
		}
		value := u.Option(f.Key)
		key, isPort := value.From()
		switch {
		case value.IsNil():
		case f.Type == reflect.TypeFor[Key]():
			if !isPort {
				key, _ = value.Text()
			}
			dst.Set(reflect.ValueOf(u.Key(key)))
		case isPort:
			ports = append(ports, fieldPort{f, u.Key(key)})
		default:
			types := u.lineage.types
			if _, number := value.Number(); number && types[f.Type].Names != nil {
				types = nil // as Node.With gives an enum
			}
			if err := types.Decode(value, dst); err != nil {
				u.Refuse(fmt.Errorf("parameter %q of %s: %w", f.Key, u.Name(), err))
			}
		}
	}
	return ports
}
