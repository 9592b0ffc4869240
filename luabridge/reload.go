package luabridge

import (
	"io/fs"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/host"
)

// Reload reads the scripts again and moves every agent to them, keeping the state of each node that is still there.
// It is all or nothing: after an error the old scripts run on untouched. From inside a tick it returns [bt.ErrInTick].
func (rt *Runtime) Reload() error { return rt.host.Reload() }

// Stage is Reload for any other goroutine. It loads and validates the scripts there, while the game goes on, and the
// swap is made at the start of the next tick. That can still refuse a version which drops a tree that agents use:
// [OnReload] gets the outcome either way.
func (rt *Runtime) Stage() error { return rt.host.Stage() }

// Report says what a reload did.
type Report struct {
	// Version counts from 1. It and Digest are of the scripts that now run, so a refusal leaves both as they were.
	Version int
	Digest  string
	// Err is nil if the reload was applied, and otherwise a [bt.Diagnostics] with everything that is wrong.
	Err error
	// Changed lists the files that were edited, added or removed.
	Changed []string
	// Kept, Added and Removed count the nodes of all trees.
	Kept, Added, Removed int
	// Halted counts the runs of leaves that were ended, over all agents.
	Halted int
	// FailedExits lists the errors in the exits of those runs. They do not hold up the reload.
	FailedExits bt.Diagnostics
	// Unmatched names the constants that agents hold, and that are gone from the scripts or cannot be identified for
	// certain in the new ones. The agents keep them as they were.
	Unmatched []string
	// Abandoned names each task whose pause could not be found in the new code. Those fail in their next tick.
	Abandoned bt.Diagnostics
	// Outdated lists the positions of the stored closures that could not be found in the new code, and so keep the old.
	Outdated []bt.Pos
}

// Digest returns a hash of the names and the contents of the scripts in use. It is equal on every machine, whatever the
// files' line endings. Any goroutine may call it.
func (rt *Runtime) Digest() string { return rt.host.Current().Digest() }

// Prepared is a version of the scripts that is valid, and not yet in use. To abandon it, drop it.
type Prepared struct{ host *host.Prepared }

// Prepare loads and validates the scripts in fsys, as [Load] does, without changing those that run.
// Any goroutine may call it, while the game goes on.
func (rt *Runtime) Prepare(fsys fs.FS) (*Prepared, error) {
	p, err := rt.host.Prepare(fsys)
	if err != nil {
		return nil, err
	}
	return &Prepared{p}, nil
}

// Digest returns what [Runtime.Digest] will after the commit.
func (p *Prepared) Digest() string { return p.host.Digest() }

// Commit swaps the version in, as [Runtime.Reload] does, and later reloads read its file system. It belongs to the game
// loop's goroutine; from another, call it through [bt.Crowd.Post]. It refuses a version that lacks a tree which agents
// use. If other scripts have been swapped in since Prepare, it loads the files again, and they must not have changed.
func (p *Prepared) Commit() error { return p.host.Commit() }
