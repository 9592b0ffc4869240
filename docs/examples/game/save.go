package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
)

// record is one animal in the save file. The game saves its own state, and btlua the agent's.
type record struct {
	Kind  string
	Pos   Vec2
	Agent []byte
}

func (g *game) save(path string) error {
	var records []record
	for agent := range g.rt.Agents() {
		state, err := agent.Save()
		if err != nil {
			return err
		}
		animal := agent.Actor().(*Animal)
		records = append(records, record{animal.Kind, animal.Pos, state})
	}
	data, err := json.Marshal(records)
	if err != nil {
		return err
	}
	// The rename keeps a crash from leaving half a file.
	if err := os.WriteFile(path+".new", data, 0o644); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// restore brings back a saved world, or makes a new one if there is no save.
func (g *game) restore(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return g.populate()
	} else if err != nil {
		return err
	}
	var records []record
	if err := json.Unmarshal(data, &records); err != nil {
		return err
	}
	for _, r := range records { // all the animals first, since an agent may point to any of them
		g.world.add(r.Kind, r.Pos)
	}
	for id, r := range records {
		if _, err := g.rt.Restore(r.Agent, g.world.animals[id]); err != nil {
			return err
		}
	}
	return nil
}

func (g *game) populate() error {
	g.world.stock("sheep", 300)
	g.world.stock("wolf", 12)
	for _, animal := range g.world.animals {
		if _, err := g.rt.Spawn(animal.Kind, animal); err != nil {
			return err
		}
	}
	return nil
}
