package inspect

import (
	"net/url"
)

// state is all that the page shows but the list of agents.
type state struct {
	Title    string `json:"title"`
	Live     bool   `json:"live"`
	Writable bool   `json:"writable"`
	Stalled  bool   `json:"stalled"`
	standing
	Notice notice `json:"notice"`
	// Log is left out if the page has the one with that serial.
	LogSerial int           `json:"logSerial"`
	Log       []logLine     `json:"log"`
	Failures  []failingLine `json:"failures"`
	Agent     *moment       `json:"agent"`
	// Source is the key of the scripts that run now.
	Source int `json:"source"`

	Player *transport `json:"player"`
	// Clock is the moment in view by a scenario's journal, and Scene the actors' places then.
	Clock int    `json:"clock"`
	Scene *scene `json:"scene"`
}

func (in *Inspector) state(query url.Values) (*state, error) {
	s := &state{Title: in.options.Title, Live: in.feed != nil, Writable: in.writable()}
	if in.player != nil {
		s.Player = new(in.player.transport())
	}
	c := cursorOf(query)
	f := in.failures.complete(in.agents.film(c), c.agent)
	if f != nil {
		if at := number(query, "at", -1); at >= 0 {
			index := min(max(at-f.dropped(), 0), f.len()-1)
			c.tick, _ = f.number(index)
			c.nth = f.nths()[index]
		}
		var err error
		if s.Agent, err = in.moment(f, c, query); err != nil {
			return nil, err
		}
	}
	switch {
	case in.live != nil:
		s.Stalled, s.standing, s.Source = in.live.stalled(), in.feed.standing(c.agent), in.sources.key(in.live.crowd.Scripts())
	case in.player != nil:
		s.standing, s.Source = in.feed.standing(c.agent), in.sources.key(in.player.scripts())
		s.Clock = in.player.journal.clockOf(f, c)
		s.Scene = in.player.journal.scene(c.agent, s.Clock)
	}
	s.Failures = in.failures.list(&in.sources)
	s.Notice, s.LogSerial, s.Log = in.log.read(number(query, "log", -1))
	return s, nil
}
