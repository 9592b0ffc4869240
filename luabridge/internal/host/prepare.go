package host

import (
	"errors"
	"io/fs"

	"github.com/btlua/btlua/bt"
)

// Prepared is a version of the scripts that has been loaded, and waits for the host's word.
type Prepared struct {
	rt     *Runtime
	fsys   fs.FS
	digest string
	// next was made to follow base. Both are dropped at the first commit.
	base *Version
	next *staged
}

// Prepare loads a version on the calling goroutine.
func (rt *Runtime) Prepare(fsys fs.FS) (*Prepared, error) {
	if fsys == nil {
		return nil, errNoFiles()
	}
	rt.loading.Lock()
	defer rt.loading.Unlock()
	if waiting := rt.exchange(nil); waiting != nil { // it must not be swapped in under this load
		defer rt.Crowd.Post(rt.swapIn)
		defer rt.exchange(waiting)
	}
	base := rt.Current()
	next, err := rt.load(fsys, base)
	if err != nil {
		return nil, err
	}
	return &Prepared{rt, fsys, next.Digest(), base, next}, nil
}

// Digest returns the hash of the version's files.
func (p *Prepared) Digest() string { return p.digest }

// Commit swaps the version in, on the goroutine that ticks.
func (p *Prepared) Commit() error {
	if p.rt.Crowd.Busy() {
		return bt.ErrInTick
	}
	return p.rt.announce(p.commit())
}

func (p *Prepared) commit() outcome {
	rt := p.rt
	rt.loading.Lock()
	defer rt.loading.Unlock()
	rt.swapping.Lock()
	defer rt.swapping.Unlock()
	if running := rt.Current(); running != p.base {
		next, err := rt.load(p.fsys, running)
		if err == nil && next.Digest() != p.digest {
			err = errors.New("other scripts have been swapped in since this version was prepared, and its files have changed too")
		}
		if err != nil {
			return next.outcome(running, bt.DiagnosticsOf(err))
		}
		p.base, p.next = running, next
	}
	report := rt.apply(p.next)
	if report.Err == nil {
		rt.FS, rt.staged, p.base, p.next = p.fsys, nil, nil, nil
	}
	return report
}
