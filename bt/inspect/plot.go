package inspect

import (
	"math"

	"github.com/btlua/btlua/bt"
)

const (
	maxDots = 256
	// trailLength is how many of the chosen actor's earlier places are drawn.
	trailLength = 600
)

// scene is the plot at one moment.
type scene struct {
	Dots   []dot        `json:"dots"`
	Trail  [][2]float64 `json:"trail"`
	Bounds []float64    `json:"bounds"`
}

type dot struct {
	ID    uint64  `json:"id"`
	Label string  `json:"label"`
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
}

// place is where an actor is, if that is known.
type place struct {
	x, y  float64
	known bool
}

// placeOf finds x and y on an actor, or on its pos or position.
func placeOf(types bt.Types, actor bt.Value) place {
	member := types.Member
	for _, v := range []bt.Value{actor, member(actor, "pos"), member(actor, "position")} {
		x, hasX := member(v, "x").Number()
		y, hasY := member(v, "y").Number()
		if hasX && hasY && math.Abs(x)+math.Abs(y) < math.MaxFloat64 {
			return place{x, y, true}
		}
	}
	return place{}
}

// widen makes bounds, which may be nil, hold the place too.
func (p place) widen(b []float64) []float64 {
	switch {
	case !p.known:
	case b == nil:
		return []float64{p.x, p.y, p.x, p.y}
	default:
		b[0], b[1], b[2], b[3] = min(b[0], p.x), min(b[1], p.y), max(b[2], p.x), max(b[3], p.y)
	}
	return b
}
