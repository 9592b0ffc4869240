package bt

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Scripts is one version of the files that a crowd's trees were loaded from. Traces and the inspector keep it, to show
// the source that ran at each tick. It must not change once a crowd has it.
type Scripts struct {
	// Digest is a hash of the scripts, equal on every machine. It may be empty.
	Digest string
	// Files holds each file's text, under the name that positions give.
	Files map[string][]byte
}

// Reload is the outcome of an attempt to replace a crowd's scripts.
type Reload struct {
	// Scripts is the version that was tried, and Changed lists the files in which it differs.
	Scripts *Scripts
	Changed []string
	// Err is why it was refused, or nil.
	Err error
}

// Listener is told what happens to a crowd as a whole. Either function may be nil.
type Listener struct {
	// Error is called as [Crowd.OnError] is.
	Error func(*Diagnostic)
	// Reload may be called on any goroutine.
	Reload func(Reload)
}

// bulletin is what a crowd tells its tools.
type bulletin struct {
	scripts atomic.Pointer[Scripts]

	mu        sync.Mutex
	listeners []*Listener
}

// Parallel reports whether the crowd is one of [NewParallelCrowd], even with a single worker. An observer of such a
// crowd must not look into objects that other agents may be changing.
func (c *Crowd) Parallel() bool { return c.parallel }

// Scripts returns the version that agents run, or nil if no loader has set one. Any goroutine may call it.
func (c *Crowd) Scripts() *Scripts { return c.bulletin.scripts.Load() }

// SetScripts is for loaders, such as package luabridge. In a reload, call it from the swap of [Crowd.Apply].
func (c *Crowd) SetScripts(s *Scripts) { c.bulletin.scripts.Store(s) }

// Announce tells the listeners how a reload went. It is for loaders, such as package luabridge. Any goroutine may call
// it.
func (c *Crowd) Announce(r Reload) {
	for _, l := range c.bulletin.listening() {
		if l.Reload != nil {
			l.Reload(r)
		}
	}
}

// Listen adds a listener, until stop is called. Any goroutine may call either.
func (c *Crowd) Listen(l Listener) (stop func()) {
	b := &c.bulletin
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listeners = append(slices.Clip(b.listeners), &l)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.listeners = slices.DeleteFunc(slices.Clone(b.listeners), func(other *Listener) bool { return other == &l })
	}
}

func (b *bulletin) listening() []*Listener {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.listeners
}

// raised tells the listeners of an agent's error.
func (b *bulletin) raised(d *Diagnostic) {
	for _, l := range b.listening() {
		if l.Error != nil {
			l.Error(d)
		}
	}
}
