package scenario

import (
	"bytes"
	"context"
	"fmt"
	"io"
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

// NewPlayer loads scenarios as [Load] does, for the page to play. The page shows what they print.
func NewPlayer(fsys fs.FS, files []string, config Config, options inspect.Options) (*Player, error) {
	list := &playlist{}
	options.Source = fsys // for the lines of a save that is refused
	list.player = inspect.NewPlayer(list, options)
	config = list.around(config)
	list.load = func() (*Suite, error) { return Load(fsys, files, config) }
	if err := list.reload(); err != nil {
		return nil, err
	}
	if len(list.latest.scenarios) == 0 {
		return nil, ErrNone
	}
	return &Player{list.player, list}, nil
}

// Saved reloads the scripts under the scenario that is playing, or shows why it cannot. An edit of the scenario's own
// file is used when it next starts, which the page says. Any goroutine may call it, such as that of [watch.Folder].
func (p *Player) Saved(changed []string) {
	p.Reload(func() (string, error) { return "Reloaded " + strings.Join(changed, ", "), p.list.reload() })
}

// playlist is the scenarios as they were last saved without errors.
type playlist struct {
	player *inspect.Player
	load   func() (*Suite, error)
	latest *Suite
	// current is nil between runs.
	current *performance
}

// performance is a run in progress.
type performance struct {
	suite    *Suite
	scenario *Scenario
	gate     inspect.Gate
	byLabel  map[string]*bt.Agent
}

// around adds the player's hooks to the host's.
func (l *playlist) around(host Config) Config {
	config := host
	config.BeforeTick = func(crowd *bt.Crowd, dt time.Duration) error {
		if err := l.current.gate(crowd, dt); err != nil || host.BeforeTick == nil {
			return err
		}
		return host.BeforeTick(crowd, dt)
	}
	config.Observe = func(s *Scenario, agent *bt.Agent) func() {
		var stop func()
		if l.current.byLabel[agent.Label()] = agent; host.Observe != nil {
			stop = host.Observe(s, agent)
		}
		return func() {
			if l.player.End(agent.Crowd()); stop != nil {
				stop()
			}
		}
	}
	if config.Output = l; host.Output != nil {
		config.Output = io.MultiWriter(l, host.Output)
	}
	return config
}

// Write takes one print.
func (l *playlist) Write(text []byte) (int, error) {
	l.player.Print(strings.TrimSuffix(string(text), "\n"))
	return len(text), nil
}

func (l *playlist) reload() error {
	suite, err := l.load()
	if err != nil {
		return err
	}
	if l.latest = suite; l.current == nil {
		return nil
	}
	if err := l.current.suite.playing.reloadWith(nil); err != nil {
		return fmt.Errorf("%w: %s", inspect.ErrRestart, bt.DiagnosticsOf(err)[0].Message)
	}
	file := l.current.scenario.File
	if now := suite.known[file]; now == nil || !bytes.Equal(now.Source, l.current.suite.known[file].Source) {
		return fmt.Errorf("%w: %s has changed", inspect.ErrRestart, file)
	}
	return nil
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
	scenario := l.latest.scenarios[i]
	run := &performance{l.latest, scenario, gate, map[string]*bt.Agent{}}
	l.current = run
	defer func() { l.current = nil }()
	result := run.suite.Run(ctx, scenario)
	for _, d := range result.Problems {
		if d.Agent == nil && len(result.Agents) > 0 {
			d.Agent = run.byLabel[result.Agents[0].Label]
		}
	}
	return result.Problems.Err()
}
