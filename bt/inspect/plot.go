package inspect

import (
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/btlua/btlua/bt"
)

const (
	maxDots = 256
	// trailLength is how many of the chosen actor's earlier places are drawn.
	trailLength = 600
)

// plot remembers where a scenario's actors were after each tick.
type plot struct {
	mu     sync.Mutex
	rounds [][]dot
	// bounds is the least x and y so far, and the greatest.
	bounds []float64
}

type dot struct {
	ID    uint64  `json:"id"`
	Label string  `json:"label"`
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	tick  int64
}

// scene is the plot at one tick.
type scene struct {
	Dots   []dot        `json:"dots"`
	Trail  [][2]float64 `json:"trail"`
	Bounds []float64    `json:"bounds"`
}

func (p *plot) reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rounds, p.bounds = nil, nil
}

// add belongs to the goroutine that ticks.
func (p *plot) add(rows []row, keep int) {
	var dots []dot
	for _, r := range rows[:min(len(rows), maxDots)] {
		if x, y, ok := position(bt.ValueOf(r.agent.Actor())); ok {
			dots = append(dots, dot{r.ID, r.Label, x, y, r.agent.Ticks()})
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rounds = append(p.rounds[max(len(p.rounds)-keep, 0):], dots)
	for _, d := range dots {
		if p.bounds == nil {
			p.bounds = []float64{d.X, d.Y, d.X, d.Y}
		}
		b := p.bounds
		b[0], b[1], b[2], b[3] = min(b[0], d.X), min(b[1], d.Y), max(b[2], d.X), max(b[3], d.Y)
	}
}

// at returns the scene after an agent's tick, the latest if that agent has no place, or nil if none has.
func (p *plot) at(id uint64, tick int64) *scene {
	p.mu.Lock()
	rounds, s := p.rounds, &scene{Bounds: slices.Clone(p.bounds)}
	p.mu.Unlock()
	if s.Bounds == nil {
		return nil
	}
	s.Dots = rounds[len(rounds)-1]
	for _, dots := range slices.Backward(rounds) {
		i := slices.IndexFunc(dots, func(d dot) bool { return d.ID == id && d.tick <= tick })
		if i >= 0 && len(s.Trail) < trailLength {
			if s.Trail == nil {
				s.Dots = dots
			}
			s.Trail = append(s.Trail, [2]float64{dots[i].X, dots[i].Y})
		}
	}
	return s
}

// position finds x and y on an actor, or on its pos or position.
func position(actor bt.Value) (x, y float64, ok bool) {
	for _, v := range []bt.Value{actor, member(actor, "pos"), member(actor, "position")} {
		x, hasX := member(v, "x").Number()
		y, hasY := member(v, "y").Number()
		if hasX && hasY && math.Abs(x)+math.Abs(y) < math.MaxFloat64 {
			return x, y, true
		}
	}
	return 0, 0, false
}

// member returns a table's entry or a struct's tagged field, or nil.
func member(v bt.Value, name string) bt.Value {
	if table, ok := v.Table(); ok {
		return table.Get(bt.String(name))
	}
	r := reflect.Indirect(reflect.ValueOf(v.Object()))
	if r.Kind() != reflect.Struct {
		return bt.Value{}
	}
	for _, f := range bt.Fields(r.Type()) {
		if field, err := r.FieldByIndexErr(f.Index); f.Key == name && err == nil {
			return bt.ValueOf(field.Interface())
		}
	}
	return bt.Value{}
}
