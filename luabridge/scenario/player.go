package scenario

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/inspect"
)

// Player is the inspector's page for a folder's scenarios. Serve it over HTTP, and call its Run.
type Player struct {
	*inspect.Player
	list *playlist
}

// NewPlayer loads scenarios as [Load] does, for the page to play.
func NewPlayer(fsys fs.FS, files []string, config Config, options inspect.Options) (*Player, error) {
	list := &playlist{}
	hostTick := config.BeforeTick
	config.BeforeTick = func(crowd *bt.Crowd, dt time.Duration) error {
		if err := list.gate(crowd, dt); err != nil || hostTick == nil {
			return err
		}
		return hostTick(crowd, dt)
	}
	list.load = func() (*Suite, error) { return Load(fsys, files, config) }
	if err := list.reload(); err != nil {
		return nil, err
	}
	if len(list.latest.scenarios) == 0 {
		return nil, ErrNone
	}
	options.Source = fsys
	return &Player{inspect.NewPlayer(list, options), list}, nil
}

// Saved reloads the scripts under the scenario that is playing, or shows why it cannot. A scenario's own new code
// is used when it next starts. Any goroutine may call it, such as that of [watch.Folder].
func (p *Player) Saved(changed []string) {
	p.Reload(func() (string, error) { return "Reloaded " + strings.Join(changed, ", "), p.list.reload() })
}

// playlist is the scenarios as they were last saved without errors.
type playlist struct {
	load func() (*Suite, error)
	// current is the suite that the scenario in progress came from.
	latest, current *Suite
	gate            inspect.Gate
}

func (l *playlist) reload() error {
	suite, err := l.load()
	if err != nil {
		return err
	}
	if l.latest = suite; l.current == nil {
		return nil
	}
	return l.current.playing.reloadWith(nil)
}

// Names implements inspect.Scenarios. A name that has been used already is numbered.
func (l *playlist) Names() (names []string, err error) {
	count := map[string]int{}
	for _, s := range l.latest.scenarios {
		name := s.Name
		if count[name]++; count[name] > 1 {
			name = fmt.Sprintf("%s (%s, %d)", name, s.File, count[name])
		}
		names = append(names, name)
	}
	return names, nil
}

// Run implements inspect.Scenarios.
func (l *playlist) Run(ctx context.Context, name string, gate inspect.Gate) error {
	names, _ := l.Names()
	i := slices.Index(names, name)
	if i < 0 {
		return fmt.Errorf("there is no scenario %q", name)
	}
	l.current, l.gate = l.latest, gate
	defer func() { l.current = nil }()
	return l.current.Run(ctx, l.current.scenarios[i]).Problems.Err()
}
