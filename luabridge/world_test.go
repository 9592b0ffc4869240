package luabridge_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/btlua/btlua/luabridge"
)

// The types of a game that has one of everything.

type Point struct {
	X float64 `lua:"x"`
	Y float64 `lua:"y"`
}

func (p Point) Length() float64   { return math.Hypot(p.X, p.Y) }
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }
func (p *Point) Flip()            { p.X, p.Y = p.Y, p.X }

type (
	Mood  string
	Level uint8
	Trail []Point
)

type Speaker interface{ Speak() string }

type Body struct {
	HP float64 `lua:"hp"`
}

func (b *Body) Hurt(by float64) { b.HP -= by }
func (b Body) Alive() bool      { return b.HP > 0 }

type Pack struct {
	Gold int `lua:"gold"`
}

func (p *Pack) Earn(n int) int { p.Gold += n; return p.Gold }

type Kit struct {
	Owner *Unit `lua:"owner"`
	Marks []int `lua:"marks"`
	At    Point `lua:"at"`
}

type Unit struct {
	ID int64 `lua:"id,readonly"`
	Body
	*Pack
	Name    string           `lua:"name"`
	Serial  uint64           `lua:"serial"`
	Count   int              `lua:"count"`
	Speed   float32          `lua:"speed"`
	Level   Level            `lua:"level"`
	Mood    Mood             `lua:"mood"`
	Awake   bool             `lua:"awake"`
	Rest    time.Duration    `lua:"rest"`
	Pos     Point            `lua:"pos"`
	Home    Point            `lua:"home,readonly"`
	Kit     Kit              `lua:"kit"`
	Target  *Unit            `lua:"target"`
	Friends []*Unit          `lua:"friends"`
	Trail   Trail            `lua:"trail"`
	Grid    [][]int          `lua:"grid"`
	Slots   [3]int           `lua:"slots"`
	Stock   map[string]int   `lua:"stock"`
	Threat  map[*Unit]int    `lua:"threat"`
	Tags    []string         `lua:"tags,readonly"`
	Notes   any              `lua:"notes,readonly"`
	Voice   Speaker          `lua:"voice"`
	Extra   any              `lua:"extra"`
	Choir   []Speaker        `lua:"choir"`
	Double  func(int) int    `lua:"double"`
	ByID    map[uint64]*Unit `lua:"by_id"`
	Secret  int
}

func (u *Unit) Speak() string { return "I am " + u.Name }

var errNoPath = errors.New("there is no path")

const (
	bigID   = 1<<62 + 1
	hugeID  = math.MaxUint64 - 1
	otherID = bigID + 1
)

func newUnit() *Unit {
	friend := &Unit{ID: otherID, Name: "bob", Body: Body{7}}
	return &Unit{
		ID: bigID, Serial: hugeID, Body: Body{10}, Pack: &Pack{5}, Name: "ann", Speed: 1.5, Mood: "calm", Rest: 1500 * time.Millisecond,
		Pos: Point{3, 4}, Kit: Kit{Owner: friend, Marks: []int{1}}, Target: friend, Friends: []*Unit{friend, nil}, Trail: Trail{{1, 2}, {3, 4}},
		Grid: [][]int{{1}, {2}}, Stock: map[string]int{"wood": 2, "axe": 1}, Threat: map[*Unit]int{friend: 3}, Tags: []string{"a"},
		Notes: map[string]int{"a": 1}, Voice: friend, Choir: []Speaker{friend}, Double: func(n int) int { return 2 * n },
		ByID: map[uint64]*Unit{hugeID: friend},
	}
}

func exposeUnits() []luabridge.Option {
	return []luabridge.Option{
		luabridge.Expose[Point](luabridge.Methods{"length": Point.Length, "add": Point.Add, "flip": (*Point).Flip}),
		luabridge.Expose[Body](luabridge.Methods{"hurt": (*Body).Hurt, "alive": Body.Alive}),
		luabridge.Expose[Pack](luabridge.Methods{"earn": (*Pack).Earn}),
		luabridge.Expose[Speaker](luabridge.Methods{"speak": Speaker.Speak}),
		luabridge.Expose[Trail](luabridge.Methods{"last": func(t Trail) Point { return t[len(t)-1] }}),
		luabridge.Expose[Unit](luabridge.Methods{
			"move":   func(u *Unit, to Point) { u.Pos = to },
			"follow": func(u *Unit, path []Point) int { u.Trail = path; return len(path) },
			"is":     func(u *Unit, id int64) bool { return u.ID == id },
			"has":    func(u *Unit, serial uint64) bool { return u.Serial == serial },
			"nap":    func(u *Unit, d time.Duration) time.Duration { u.Rest += d; return u.Rest },
			"join":   func(_ *Unit, glue string, words ...string) string { return strings.Join(words, glue) },
			"xy":     func(u *Unit) (float64, float64) { return u.Pos.X, u.Pos.Y },
			"nobody": func(*Unit) *Unit { return nil },
			"nearby": func(u *Unit) []*Unit { return u.Friends[:1] },
			"forget": func(u *Unit) { u.Friends = u.Friends[:0] },
			"hear":   func(_ *Unit, s Speaker) string { return s.Speak() },
			"kind":   func(_ *Unit, x any) string { return fmt.Sprintf("%T", x) },
			"weigh":  func(_ *Unit, weights map[string]float32) int { return len(weights) },
			"sum":    func(_ *Unit, rows [][]float64) int { return len(rows) },
			"heal":   func(_ *Unit, b *Body) { b.HP++ },
			"crash":  func(*Unit) { panic("the engine is on fire") },
			"check":  func(*Unit) error { return errNoPath },
			"route": func(_ *Unit, found bool) (Trail, error) {
				if !found {
					return nil, errNoPath
				}
				return Trail{{5, 6}}, nil
			},
		}),
	}
}
