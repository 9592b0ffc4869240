package host

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/btlua/btlua/bt"
)

// A new error is logged when the crowd's tick ends, or for agents that are ticked one by one, within logDelay.
// One that keeps coming is logged again, with its count, once in each logPeriod.
const (
	logDelay  = time.Second
	logPeriod = time.Minute
)

// Tally is luabridge.Tally, which documents it and must have the same fields.
type Tally struct {
	First *bt.Diagnostic
	Count int
}

type tally struct {
	Tally
	logged   int
	loggedAt time.Time
}

type place struct {
	bt.Pos
	node string
}

// errorLog turns an error that a whole crowd has into one entry.
type errorLog struct {
	logger *slog.Logger

	mu      sync.Mutex
	byPlace map[place]*tally
	order   []*tally
	timer   *time.Timer
}

func (l *errorLog) count(d *bt.Diagnostic) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.byPlace[place{d.Pos, d.Node}]
	if t == nil {
		if l.byPlace == nil {
			l.byPlace = map[place]*tally{}
		}
		t = &tally{Tally: Tally{First: d}}
		l.byPlace[place{d.Pos, d.Node}], l.order = t, append(l.order, t)
	}
	if t.Count++; l.timer == nil && l.logger.Enabled(context.Background(), slog.LevelError) {
		l.timer = time.AfterFunc(logDelay, func() { l.flush(false) })
	}
}

// flush logs what is due, or with all, every count that has not been logged.
func (l *errorLog) flush(all bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
	for _, t := range l.order {
		if d := t.First; t.Count > t.logged && (all || time.Since(t.loggedAt) >= logPeriod) {
			l.logger.Error(d.Message, "at", fmt.Sprint(d.Pos), "node", d.Node, "hint", d.Hint, "count", t.Count, "first_agent", d.Agent.ID())
			t.logged, t.loggedAt = t.Count, time.Now()
		}
	}
}

func (l *errorLog) reset() {
	l.flush(true)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.byPlace, l.order = nil, nil
}

func (l *errorLog) tallies() []Tally {
	l.mu.Lock()
	defer l.mu.Unlock()
	tallies := make([]Tally, len(l.order))
	for i, t := range l.order {
		tallies[i] = t.Tally
	}
	return tallies
}
