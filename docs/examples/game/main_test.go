package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// play is a running game, and what it prints.
type play struct {
	t       *testing.T
	printed chan string
	stop    context.CancelFunc
}

func start(t *testing.T, s settings) *play {
	ctx, stop := context.WithCancel(t.Context())
	p := &play{t, make(chan string, 1000), stop}
	go func() {
		if err := run(ctx, s, p); err != nil {
			p.printed <- err.Error()
		}
		close(p.printed)
	}()
	return p
}

func (p *play) Write(text []byte) (int, error) {
	p.printed <- strings.TrimSpace(string(text))
	return len(text), nil
}

// await skips to the first line that has those words.
func (p *play) await(words string) (line string) {
	p.t.Helper()
	for open, late := true, time.After(30*time.Second); !strings.Contains(line, words); {
		require.True(p.t, open, "the game ended without printing %q", words)
		select {
		case line, open = <-p.printed:
			p.t.Log(line)
		case <-late:
			require.FailNow(p.t, "the game did not print "+words)
		}
	}
	return line
}

// quit returns the last status line.
func (p *play) quit() (status string) {
	p.stop()
	var last string
	for last = range p.printed {
		if strings.Contains(last, "animals") {
			status = last
		}
	}
	require.Contains(p.t, last, "saved")
	return status
}

func scratch(t *testing.T) settings {
	s := settings{scripts: t.TempDir(), save: filepath.Join(t.TempDir(), "pasture.save")}
	require.NoError(t, os.CopyFS(s.scripts, os.DirFS("ai")))
	return s
}

func TestEditStopAndRestart(t *testing.T) {
	s := scratch(t)
	path := filepath.Join(s.scripts, "pasture.lua")
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	edit := func(old, with string) {
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(source), old, with, 1)), 0o644))
	}

	p := start(t, s)
	assert.Contains(t, p.await("1.0 s: 312 animals"), "flee") // so the save will hold pointers to wolves
	edit("bt.cooldown", "bt.cooldwn")
	assert.Contains(t, p.await("reload refused"), "pasture.lua:")
	edit("other.pos) < p.within", "other.place) < p.within")
	p.await("as version 2")
	assert.Contains(t, p.await("times:"), "place")
	edit(`"graze"`, `"nibble"`)
	p.await("as version 3")
	p.await("nibble")
	before := p.quit()

	p = start(t, s)
	assert.Equal(t, before, p.await("animals"))
	p.await("animals")
	p.stop()
	for line := range p.printed {
		assert.NotContains(t, line, "times:", "a script failed after the restore")
	}
}

func TestInspector(t *testing.T) {
	s := scratch(t)
	s.port = "0"
	p := start(t, s)
	defer p.quit()
	address := strings.TrimPrefix(p.await("inspector at http://127.0.0.1:"), "inspector at ")
	require.NoError(t, os.WriteFile(filepath.Join(s.scripts, "pasture.lua"), []byte("return )"), 0o644))
	p.await("reload refused")
	response, err := http.Get(address + "?api=state")
	require.NoError(t, err)
	defer response.Body.Close()
	state, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(state), "Reload refused: pasture.lua:1")
}

func TestDamagedSaveIsLeftAlone(t *testing.T) {
	s := scratch(t)
	require.NoError(t, os.WriteFile(s.save, []byte(`[{"Kind":`), 0o644))
	require.ErrorContains(t, run(t.Context(), s, io.Discard), "delete it to start afresh")
	data, err := os.ReadFile(s.save)
	require.NoError(t, err)
	assert.Equal(t, `[{"Kind":`, string(data))
}
