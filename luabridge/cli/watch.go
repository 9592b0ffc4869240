package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/fatih/color"

	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/luabridge/scenario"
	"github.com/btlua/btlua/luabridge/watch"
)

// watch runs the scenarios now and after every save, until it is interrupted. A save ends a run that is in progress.
func (env *environment) watch(o runOptions) error {
	saves := make(chan []string)
	watched := map[string]bool{}
	for _, path := range o.paths {
		root, err := scenario.Root(path)
		if err == nil && !watched[root] {
			watched[root] = true
			err = watch.Folder(env.ctx, root, func(changed []string) {
				select {
				case saves <- changed:
				case <-env.ctx.Done():
				}
			})
		}
		if err != nil {
			return exit(exitUsage, err)
		}
	}
	notes := env.printer(env.stderr)
	for {
		ctx, supersede := context.WithCancel(env.ctx)
		var changed []string
		go func() {
			defer supersede()
			select {
			case changed = <-saves:
			case <-ctx.Done():
			}
		}()
		err := env.run(ctx, o)
		if ctx.Err() == nil {
			if e, ok := errors.AsType[*exitError](err); ok {
				notes.problems("", e.problems)
			}
			notes.printf("%s\n", notes.paint("watching for saves; Ctrl-C ends", color.Faint))
		}
		if <-ctx.Done(); env.ctx.Err() != nil {
			return nil
		}
		notes.printf("\n%s\n", notes.paint("saved: "+view.Safe(strings.Join(changed, ", ")), color.Bold))
	}
}
