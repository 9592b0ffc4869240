package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

const (
	// A run shows its progress once it has taken progressDelay, and then once in each progressPeriod.
	progressDelay  = 500 * time.Millisecond
	progressPeriod = 100 * time.Millisecond
)

// progress is a line that says how far a long run is. It shows only on a terminal.
type progress struct {
	on  stream
	due time.Time
	// bar is nil while the line is not shown.
	bar                *progressbar.ProgressBar
	done, total, ticks int
	name               string
}

func newProgress(on stream) *progress { return &progress{on: on, due: time.Now().Add(progressDelay)} }

// begin says that a scenario starts.
func (p *progress) begin(done, total int, name string) {
	p.done, p.total, p.name, p.ticks = done, total, name, 0
	p.draw()
}

// hook returns what counts ticks, or nil if there is no line to show them on.
func (p *progress) hook() func(*bt.Crowd, time.Duration) error {
	if !p.on.terminal {
		return nil
	}
	return func(*bt.Crowd, time.Duration) error {
		p.ticks++
		p.draw()
		return nil
	}
}

func (p *progress) draw() {
	if !p.on.terminal || time.Now().Before(p.due) {
		return
	}
	if p.due = time.Now().Add(progressPeriod); p.bar == nil {
		p.bar = progressbar.NewOptions(p.total, progressbar.OptionSetWriter(p.on), progressbar.OptionSetWidth(10),
			progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetRenderBlankState(true))
	}
	_ = p.bar.Set(p.done) // a line that cannot be drawn is no loss
	p.bar.Describe(fmt.Sprintf("%.30s, tick %d", view.Safe(p.name), p.ticks))
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}

// around returns w, clearing the line before anything is written.
func (p *progress) around(w io.Writer) io.Writer { return clearing{w, p} }

type clearing struct {
	io.Writer
	progress *progress
}

func (c clearing) Write(text []byte) (int, error) {
	c.progress.clear()
	return c.Writer.Write(text)
}
