package watch

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/btlua/btlua/luabridge/internal/script"
)

const (
	// settle is the quiet that ends a burst.
	settle = 40 * time.Millisecond
	// grace is how long a script may be empty or missing before that is taken as meant.
	grace = 300 * time.Millisecond
	// longestBurst keeps a file that is written without pause from holding up the others.
	longestBurst = time.Second
	// Some mounts send no notifications, so the watcher also looks unprompted. It rests for a multiple of the time that
	// looking takes, within these bounds.
	restFactor                = 100
	shortestRest, longestRest = 500 * time.Millisecond, 3 * time.Second
)

// watcher takes notifications as a reason to look, and snapshots as the truth about what has changed.
type watcher struct {
	dir    string
	notify *fsnotify.Watcher
	// told is the snapshot of the last call back, and latest the last one taken.
	told, latest *snapshot
	poll         *time.Timer

	// The burst in progress, if began is not zero.
	began   time.Time
	written map[string]bool
	settled *time.Timer
}

func newWatcher(dir string) (*watcher, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, errors.New("it is not a folder")
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &watcher{dir: dir, notify: notify, told: scan(dir), latest: &snapshot{}, written: map[string]bool{}}
	w.follow(w.told)
	return w, nil
}

func (w *watcher) run(ctx context.Context, saved func([]string)) {
	defer w.notify.Close()
	w.poll = time.NewTimer(shortestRest)
	w.began, w.settled = time.Now(), time.NewTimer(settle) // for what happened between the first scan and its watches
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-w.notify.Events:
			w.note(event)
		case <-w.notify.Errors: // notifications were lost
			w.lookSoon()
		case <-w.poll.C:
			w.lookSoon()
		case <-w.settled.C:
			if changed := w.look(); len(changed) > 0 && ctx.Err() == nil {
				saved(changed)
			}
		}
	}
}

func (w *watcher) note(event fsnotify.Event) {
	at := filepath.Clean(event.Name)
	matters := w.latest.folders[at].info != nil
	for _, parent := range w.latest.folders[filepath.Dir(at)].names {
		if name := path.Join(parent, filepath.Base(at)); script.IsListed(name) {
			matters, w.written[name] = true, w.written[name] || event.Has(fsnotify.Write|fsnotify.Create)
		}
	}
	if !matters && event.Has(fsnotify.Create) { // a hidden link counts, as that is how a mounted volume is updated
		info := stat(at)
		matters = info != nil && info.IsDir()
	}
	if matters {
		w.prolong()
	}
}

// lookSoon begins a burst, unless one is in progress.
func (w *watcher) lookSoon() {
	if w.began.IsZero() {
		w.began = time.Now()
		w.settled.Reset(settle)
	}
}

// prolong begins a burst or puts off its end, and reports whether it could.
func (w *watcher) prolong() bool {
	w.lookSoon()
	if time.Since(w.began) >= longestBurst {
		return false
	}
	w.settled.Reset(settle)
	return true
}

// look ends the burst and returns what it changed, unless more seems to be coming.
func (w *watcher) look() []string {
	started, before := time.Now(), w.latest
	now := scan(w.dir) // a root that is gone has no scripts
	w.poll.Reset(min(max(restFactor*time.Since(started), shortestRest), longestRest))
	grown := w.follow(now)
	// A new folder may still be filling, and a save that came with no notification may not be over.
	unannounced := len(now.changedSince(before, nil)) > 0 && len(w.written) == 0
	if (grown || unannounced || now.lostSince(w.told) && time.Since(w.began) < grace) && w.prolong() {
		return nil
	}
	changed := now.changedSince(w.told, w.written)
	w.told, w.began = now, time.Time{}
	clear(w.written)
	if grown {
		w.lookSoon()
	}
	return changed
}

// follow moves the watches to a snapshot's folders, and reports whether any is new. A folder that cannot be watched is
// left to the polls.
func (w *watcher) follow(now *snapshot) (grown bool) {
	kept := func(path string) bool { return os.SameFile(w.latest.folders[path].info, now.folders[path].info) }
	watched := map[string]bool{}
	for _, path := range w.notify.WatchList() {
		if watched[path] = kept(path); !watched[path] {
			_ = w.notify.Remove(path) // the watch may have gone with its folder
		}
	}
	for path := range now.folders {
		if !watched[path] {
			_ = w.notify.Add(path)
			grown = grown || !kept(path)
		}
	}
	w.latest = now
	return grown
}
