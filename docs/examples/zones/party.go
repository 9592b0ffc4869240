package main

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/btlua/btlua/bt"
)

// regions are the strips of the map from x = 0 on. Each is served by the zone of its name, while that lives.
var regions = []string{"west", "middle", "east"}

const regionWidth = 100

// party is a group that is saved, and changes zones, as one. Its first member leads.
type party struct {
	members []Entity
	agents  []*bt.Agent
	// These are the revisions of its checkpoint with which the zone took it, and that the zone wrote last.
	taken, revision uint64
}

func (w *world) region(p *party) string {
	return regions[min(max(int(w.at(p.members[0]).Pos.X()/regionWidth), 0), len(regions)-1)]
}

// save takes the party's news, which count from when the checkpoint is written.
func (w *world) save(p *party) (c checkpoint, err error) {
	var agents bytes.Buffer
	if err := w.rt.SaveAll(&agents, p.agents...); err != nil {
		return c, err
	}
	c.Agents = agents.Bytes()
	for _, e := range p.members {
		m := w.at(e)
		c.Members, c.News, m.news = append(c.Members, *m), append(c.News, m.news...), nil
	}
	return c, nil
}

// restore makes the entities first, so that the codec finds them.
func (w *world) restore(c checkpoint) (p *party, err error) {
	p = &party{}
	for _, m := range c.Members {
		p.members = append(p.members, w.create(m))
	}
	if p.agents, err = w.rt.RestoreAll(bytes.NewReader(c.Agents)); err != nil {
		w.remove(p)
		return nil, err
	}
	return p, nil
}

func (w *world) remove(p *party) {
	for _, agent := range p.agents {
		agent.Discard() // with no exits: its tasks go on from a checkpoint
	}
	for _, e := range p.members {
		w.destroy(e)
	}
}

// populate writes the first checkpoint of each caravan that has none: a merchant and two guards, with no owner.
func populate(ctx context.Context, s *store, scripts fs.FS, caravans int) error {
	w, err := newWorld("", scripts)
	if err != nil {
		return err
	}
	for i := range caravans {
		name, p := fmt.Sprint("caravan-", i+1), &party{}
		start := mgl32.Vec3{(float32(i) + 0.5) / float32(caravans) * regionWidth * float32(len(regions))}
		for _, role := range []string{"merchant", "guard-1", "guard-2"} {
			p.members = append(p.members, w.create(member{Name: name + "/" + role, Pos: start}))
		}
		for n, e := range p.members {
			tree, key, value := "guard", "merchant", any(p.members[0])
			if n == 0 {
				tree, key, value = "merchant", "guards", p.members[1:]
			}
			agent, err := w.rt.Spawn(tree, e, bt.WithLabel(w.at(e).Name), bt.WithSquad(name), bt.WithValue(key, value))
			if err != nil {
				return err
			}
			p.agents = append(p.agents, agent)
		}
		c, err := w.save(p)
		if err != nil {
			return err
		}
		c.Party = name
		if _, err := s.write(ctx, c); err != nil && !outdated(err) {
			return err
		}
	}
	return nil
}
