package main

import (
	"fmt"
	"io/fs"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/btlua/btlua/luabridge"
)

// Entity is a place in the world's pool of components. It means nothing in another zone, and is used again.
type Entity uint32

// member is an entity's components.
type member struct {
	Name string // the same in every zone; empty in a free place
	Pos  mgl32.Vec3
	Gold int
	news []string // since the last checkpoint
}

// world is a zone's entities and agents. It knows nothing of the cluster.
type world struct {
	rt    *luabridge.Runtime
	pool  []member
	free  []Entity
	named map[string]Entity
}

func newWorld(zone string, scripts fs.FS, options ...luabridge.Option) (w *world, err error) {
	w = &world{named: map[string]Entity{}}
	w.rt, err = luabridge.Load(scripts, append(w.options(zone), options...)...)
	return w, err
}

// options says what scripts see.
func (w *world) options(zone string) []luabridge.Option {
	return []luabridge.Option{
		luabridge.Expose[mgl32.Vec3](nil, luabridge.Vector()),
		luabridge.Expose[Entity](luabridge.Methods{"announce": w.announce, "neighbours": w.neighbours},
			luabridge.Property("name", func(e Entity) string { return w.at(e).Name }, nil),
			luabridge.Property("pos", func(e Entity) mgl32.Vec3 { return w.at(e).Pos }, func(e Entity, v mgl32.Vec3) { w.at(e).Pos = v }),
			luabridge.Property("gold", func(e Entity) int { return w.at(e).Gold }, func(e Entity, n int) { w.at(e).Gold = n })),
		luabridge.Global("ZONE", zone),
		luabridge.Codec(w),
	}
}

func (w *world) at(e Entity) *member { return &w.pool[e] }

// announce stands for anything that the world outside must see exactly once.
func (w *world) announce(e Entity, text string) {
	m := w.at(e)
	m.news = append(m.news, m.Name+" "+text)
}

func (w *world) neighbours(e Entity, radius float32) (near []Entity) {
	for i, m := range w.pool {
		if Entity(i) != e && m.Name != "" && m.Pos.Sub(w.at(e).Pos).Len() <= radius {
			near = append(near, Entity(i))
		}
	}
	return near
}

func (w *world) create(m member) Entity {
	e := Entity(len(w.pool))
	if last := len(w.free) - 1; last >= 0 {
		e, w.free = w.free[last], w.free[:last]
	} else {
		w.pool = append(w.pool, member{})
	}
	w.pool[e], w.named[m.Name] = m, e
	return e
}

func (w *world) destroy(e Entity) {
	w.rt.Forget(e) // or whoever remembers it would find the next entity in its place
	delete(w.named, w.at(e).Name)
	w.pool[e], w.free = member{}, append(w.free, e)
}

// Encode saves an entity as its name. What it refuses, such as a vector, is saved as plain data.
func (w *world) Encode(value any) ([]byte, error) {
	if e, ok := value.(Entity); ok {
		return []byte(w.at(e).Name), nil
	}
	return nil, fmt.Errorf("a %T is not an entity", value)
}

// Decode gives nil for an entity that is not in this zone.
func (w *world) Decode(name []byte) (any, error) {
	if e, ok := w.named[string(name)]; ok {
		return e, nil
	}
	return nil, nil
}
