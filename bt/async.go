package bt

import (
	"context"
	"fmt"
)

// Async returns a leaf for slow work, such as path-finding or I/O. On the run's first tick, start copies what the work
// needs from the agent and returns the work, which runs on its own goroutine and must not touch the agent. The leaf is
// running until a later tick finds the work done, and then finish applies the result, on the tick's goroutine.
//
// A halt cancels the context, and the result is dropped. A panic in the work is an error of the leaf.
func Async[T any](
	name string, start func(Run) func(context.Context) (T, error), finish func(r Run, result T, err error) Status,
) *Leaf {
	type job struct {
		cancel   context.CancelFunc
		done     chan struct{}
		result   T
		err      error
		panicked any
	}
	enter := func(r Run) {
		work := start(r)
		ctx, cancel := context.WithCancel(context.Background())
		j := &job{cancel: cancel, done: make(chan struct{})}
		r.SetState(Object(j))
		go func() {
			defer close(j.done)
			defer func() { j.panicked = recover() }()
			j.result, j.err = work(ctx)
		}()
	}
	tick := func(r Run) Status {
		j, _ := r.State().Object().(*job)
		if r.First() {
			return Running
		}
		select {
		case <-j.done:
			if j.panicked != nil {
				r.Abort(fmt.Errorf("panic: %v", j.panicked))
			}
			return finish(r, j.result, j.err)
		default:
			return Running
		}
	}
	exit := func(r Run) {
		if j, ok := r.State().Object().(*job); ok {
			j.cancel()
		}
	}
	return &Leaf{Name: name, Role: TaskRole, Behavior: Behavior{Enter: enter, Tick: tick, Exit: exit}, Pos: caller()}
}
