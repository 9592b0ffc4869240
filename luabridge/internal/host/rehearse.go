package host

import (
	"maps"

	"github.com/btlua/btlua/bt"
)

// Clear readies the runtime for a scenario: it keeps the scripts, and starts again with a new crowd and no compiled
// trees. So a scenario pays only for the trees that it asks [Runtime.Compile] for.
func (rt *Runtime) Clear() {
	rt.newCrowd()
	rt.Runner.Forget()
	rt.Runner.Memory.Count(rt.Crowd)
	rt.current.Store(rt.Current().uncompiled())
	rt.Crowd.SetScripts(rt.Current().scripts)
}

// Include publishes more files with the scripts, now and after each reload: those of scenarios, which no load reads.
func (rt *Runtime) Include(files map[string][]byte) {
	v := rt.Current()
	scripts := bt.Scripts{Digest: v.scripts.Digest, Files: maps.Clone(v.scripts.Files)}
	maps.Copy(scripts.Files, files)
	rt.included, v.scripts = files, &scripts
}

func (v *Version) uncompiled() *Version {
	bare := *v
	bare.Trees = map[string]*bt.Tree{}
	return &bare
}

// Compile returns the current version's tree for a definition, which it compiles on first use.
func (rt *Runtime) Compile(def *bt.Definition) (*bt.Tree, error) {
	v := rt.Current()
	if v.Trees[def.Name] == nil {
		tree, err := v.Program.Library.Compile(def)
		if err != nil {
			return nil, err
		}
		v.Trees[def.Name] = tree
	}
	return v.Trees[def.Name], nil
}

// Recompile compiles the compiled trees again and moves the agents to them, after a change of globals or stubs.
func (rt *Runtime) Recompile() error {
	if rt.Crowd.Busy() {
		return bt.ErrInTick
	}
	base := rt.Current()
	next := &staged{Version: base.uncompiled()}
	for name, old := range base.Trees {
		revision, err := base.Program.Library.Revise(old, old.Definition())
		if err != nil {
			return err
		}
		next.Trees[name], next.revisions = revision.New, append(next.revisions, revision)
	}
	return rt.apply(next).Err
}

// Checkpoint returns a function that undoes the reloads made since. Agents do not go back: it is for when they have
// all been closed.
func (rt *Runtime) Checkpoint() (rewind func()) {
	version := rt.Current()
	restore := version.constants.Snapshot()
	return func() {
		restore()
		rt.current.Store(version)
	}
}
