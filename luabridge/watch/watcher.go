package watch

import (
	"context"
	"errors"
	"os"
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
	pollEvery    = 100 * time.Millisecond
)

// watcher takes notifications as a reason to look, and snapshots as the truth about what has changed.
type watcher struct {
	dir    string
	notify *fsnotify.Watcher
	// told is the snapshot of the last call back, and latest the last one taken.
	told, latest *snapshot
	// blind is set while some folder cannot be watched, so that every poll must look.
	blind bool

	// The burst in progress, if began is not zero.
	began   time.Time
	written map[string]bool
	settled *time.Timer
}

func newWatcher(dir string) (*watcher, error) {
	first, err := scan(dir)
	if err != nil {
		return nil, err
	}
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &watcher{dir: dir, notify: notify, told: first, latest: &snapshot{}, written: map[string]bool{}}
	if _, err := w.follow(first); err != nil {
		return nil, errors.Join(err, notify.Close())
	}
	return w, nil
}

func (w *watcher) run(ctx context.Context, saved func([]string)) {
	defer w.notify.Close()
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	w.began, w.settled = time.Now(), time.NewTimer(settle) // for what happened between the first scan and its watches
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-w.notify.Events:
			w.note(event)
		case <-w.notify.Errors: // notifications were lost
			w.lookSoon()
		case <-poll.C:
			if w.blind || w.latest.outdated() {
				w.lookSoon()
			}
		case <-w.settled.C:
			if changed := w.look(); len(changed) > 0 && ctx.Err() == nil {
				saved(changed)
			}
		}
	}
}

func (w *watcher) note(event fsnotify.Event) {
	path := filepath.Clean(event.Name)
	switch {
	case w.latest.folders[path] != nil:
		w.prolong()
	case script.Hidden(filepath.Base(path)):
	case isScript(path):
		if name, err := filepath.Rel(w.latest.root, path); err == nil && event.Has(fsnotify.Write|fsnotify.Create) {
			w.written[filepath.ToSlash(name)] = true
		}
		w.prolong()
	case event.Has(fsnotify.Create):
		if info := stat(path); info != nil && info.IsDir() {
			w.prolong()
		}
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
	now, _ := scan(w.dir) // a root that is gone has no scripts
	grown, err := w.follow(now)
	w.blind = err != nil
	// A new folder may still be filling, and what it got before it was watched came with no notification.
	if (grown || now.lostSince(w.told) && time.Since(w.began) < grace) && w.prolong() {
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

// follow moves the watches to a snapshot's folders, and reports whether any is new.
func (w *watcher) follow(now *snapshot) (grown bool, err error) {
	watched := map[string]bool{}
	for _, path := range w.notify.WatchList() {
		if os.SameFile(w.latest.folders[path], now.folders[path]) {
			watched[path] = true
		} else {
			_ = w.notify.Remove(path) // the watch may have gone with its folder
		}
	}
	for path := range now.folders {
		if watched[path] {
			continue
		}
		if failed := w.notify.Add(path); failed != nil {
			err = failed
		} else {
			grown = true
		}
	}
	w.latest = now
	return grown, err
}
