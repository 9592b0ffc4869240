package bt

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"fmt"
	"sync"
)

// DefaultAsyncLimit is how much async work a crowd runs at once, unless [Crowd.AsyncLimit] says otherwise.
const DefaultAsyncLimit = 256

// Async returns a leaf for slow work, such as path-finding or I/O. On the run's first tick, start copies what the work
// needs from the agent and returns the work, which runs on its own goroutine and must not touch the agent. The leaf is
// running until a later tick finds the work done, and then finish applies the result, on the tick's goroutine.
//
// Work past [Crowd.AsyncLimit] waits its turn. A halt cancels the context, and the result is dropped; work that was
// still waiting never starts. A panic in the work is an error of the leaf.
func Async[T any](
	name string, start func(Run) func(context.Context) (T, error), finish func(r Run, result T, err error) Status,
) *Leaf {
	type call struct {
		job
		result T
		err    error
	}
	enter := func(r Run) {
		work, crowd := start(r), r.agent.crowd
		ctx, cancel := context.WithCancel(context.Background())
		c := &call{}
		c.job = job{work: func() { c.result, c.err = work(ctx) }, cancel: cancel, done: make(chan struct{})}
		r.SetState(Object(c))
		crowd.jobs.add(&c.job, cmp.Or(max(crowd.AsyncLimit, 0), DefaultAsyncLimit))
	}
	tick := func(r Run) Status {
		c, _ := r.State().Object().(*call)
		if r.First() {
			return Running
		}
		select {
		case <-c.done:
			if c.crash != nil {
				r.Abort(c.crash)
			}
			return finish(r, c.result, c.err)
		default:
			return Running
		}
	}
	exit := func(r Run) {
		if c, ok := r.State().Object().(*call); ok {
			c.abandon(r.agent.crowd)
		}
	}
	return &Leaf{Name: name, Role: TaskRole, Behavior: Behavior{Enter: enter, Tick: tick, Exit: exit}, Pos: caller()}
}

var errGoexit = errors.New("the leaf ended its goroutine (runtime.Goexit)")

type job struct {
	work   func()
	cancel context.CancelFunc
	done   chan struct{}
	// crash is why the work did not return.
	crash error
	// place is the job's in the queue, if it has had to wait.
	place *list.Element
}

func (j *job) abandon(c *Crowd) {
	c.jobs.withdraw(j)
	j.cancel()
}

// jobQueue runs a crowd's async work, first come first served.
type jobQueue struct {
	mu      sync.Mutex
	running int
	waiting list.List
}

func (q *jobQueue) add(j *job, limit int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.running >= limit {
		j.place = q.waiting.PushBack(j)
		return
	}
	q.running++
	go q.run(j)
}

// withdraw does nothing to a job that has started.
func (q *jobQueue) withdraw(j *job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if j.place != nil {
		q.waiting.Remove(j.place)
	}
}

func (q *jobQueue) run(j *job) {
	defer func() {
		if panicked := recover(); panicked != nil {
			j.crash = fmt.Errorf("panic: %v", panicked)
		}
		q.startNext()
		close(j.done)
	}()
	j.crash = errGoexit
	j.work()
	j.crash = nil
}

func (q *jobQueue) startNext() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if first := q.waiting.Front(); first == nil {
		q.running--
	} else if j, ok := q.waiting.Remove(first).(*job); ok {
		go q.run(j)
	}
}

func (q *jobQueue) size() (running, waiting int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.running, q.waiting.Len()
}
