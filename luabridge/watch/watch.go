// Package watch reloads scripts as they are saved. A game calls [Reload] once, right after [luabridge.Load]; a tool
// that wants to do something else on every save calls [Folder].
//
// Only the files that a load reads count: those that end in .lua, .xml, .btproj or .b3, and that neither begin with a
// dot nor lie in a folder that does. So editors' temporary, lock and backup files set nothing off. Links are followed.
// On a mount that sends no notifications, a save is noticed within three seconds.
package watch

import (
	"context"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// Reload calls [luabridge.Runtime.Stage] whenever scripts are saved under dir, the folder that rt was loaded from, until
// ctx ends. It returns at once. Each outcome goes to [luabridge.OnReload] and the [luabridge.Logger], and after a
// broken save the old scripts run on.
func Reload(ctx context.Context, rt *luabridge.Runtime, dir string) error {
	return Folder(ctx, dir, func(changed []string) {
		if slices.ContainsFunc(changed, func(name string) bool { return !script.IsScenario(name) }) {
			_ = rt.Stage() // the runtime reports the error
		}
	})
}

// Folder calls saved after each burst of saves under dir has settled, until ctx ends. It gets the files that were
// written, added or removed, in order and named as in an [io/fs.FS]. The calls come one at a time, on another goroutine,
// and a save during one leads to the next.
//
// Folder returns as soon as it is watching, or with a *[bt.Diagnostic] if it cannot. Later dir may be deleted or
// replaced, or if it is a link, pointed elsewhere.
func Folder(ctx context.Context, dir string, saved func(changed []string)) error {
	w, err := newWatcher(dir)
	if err != nil {
		return &bt.Diagnostic{Pos: bt.Pos{File: dir}, Code: "unwatchable", Message: "cannot watch the folder: " + err.Error(), Cause: err}
	}
	go w.run(ctx, saved)
	return nil
}
