package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
)

// field is the length of the pasture's side.
const field = 200

// Vec2 is a point. Scripts read it as a copy, and may pass { x = 1, y = 2 } for one.
type Vec2 struct {
	X float64 `lua:"x"`
	Y float64 `lua:"y"`
}

// Animal is an actor. Its kind is the name of its tree.
type Animal struct {
	ID   int
	Kind string
	Pos  Vec2 `lua:"pos"`

	world *World
}

// DistanceTo returns how far away a point is.
func (a *Animal) DistanceTo(p Vec2) float64 { return math.Hypot(p.X-a.Pos.X, p.Y-a.Pos.Y) }

// MoveTowards takes a step towards a point, or a negative one away from it, within the field.
func (a *Animal) MoveTowards(p Vec2, step float64) {
	if distance := a.DistanceTo(p); distance > 0 {
		part := min(step/distance, 1)
		a.Pos.X = max(0, min(field, a.Pos.X+(p.X-a.Pos.X)*part))
		a.Pos.Y = max(0, min(field, a.Pos.Y+(p.Y-a.Pos.Y)*part))
	}
}

// Nearest returns the nearest other animal of a kind, or nil.
func (a *Animal) Nearest(kind string) (nearest *Animal) {
	for _, other := range a.world.animals {
		if other.Kind == kind && other != a && (nearest == nil || a.DistanceTo(other.Pos) < a.DistanceTo(nearest.Pos)) {
			nearest = other
		}
	}
	return nearest
}

// World holds the animals, by id. It is also the [bt.Codec] for the pointers to them that scripts keep.
type World struct{ animals []*Animal }

func (w *World) add(kind string, pos Vec2) {
	w.animals = append(w.animals, &Animal{ID: len(w.animals), Kind: kind, Pos: pos, world: w})
}

func (w *World) stock(kind string, count int) {
	for range count {
		w.add(kind, Vec2{rand.Float64() * field, rand.Float64() * field})
	}
}

// Encode writes an animal as its id.
func (w *World) Encode(value any) ([]byte, error) {
	a, ok := value.(*Animal)
	if !ok {
		return nil, fmt.Errorf("a %T is no animal", value)
	}
	return []byte(strconv.Itoa(a.ID)), nil
}

// Decode finds the animal again.
func (w *World) Decode(data []byte) (any, error) {
	id, err := strconv.Atoi(string(data))
	if err != nil || id < 0 || id >= len(w.animals) {
		return nil, fmt.Errorf("there is no animal %q", data)
	}
	return w.animals[id], nil
}
