package browsertest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestChromium(t *testing.T) {
	b := chromium(t)
	for _, c := range []struct {
		name string
		test func(tab)
	}{
		{"main path", mainPath},
		{"links", links},
		{"source of each tick", sourceOfEachTick},
		{"trace", aTrace},
		{"failed assert", failedAssert},
		{"each tick's own values", eachTicksOwnValues},
		{"breakpoints", breakpoints},
		{"edits while paused", editsWhilePaused},
		{"squads", squads},
		{"scores", scores},
		{"machine", machine},
		{"whole words", wholeWords},
		{"large tree", largeTree},
		{"keyboard", keyboard},
		{"narrow window", narrowWindow},
		{"bad agent", badAgent},
		{"kept view", keptView},
		{"orders", orders},
		{"handles as keys", handlesAsKeys},
		{"gone", gone},
		{"proxy", behindAProxy},
	} {
		b.run(t, c.name, c.test)
	}
}

func TestFirefox(t *testing.T) {
	b := firefox(t)
	b.run(t, "main path", mainPath)
	b.run(t, "links", links)
	b.run(t, "bad agent", badAgent)
}

// project is a folder of scripts.
type project struct {
	tab
	dir string
}

// newProject takes each file's name, and then its text.
func newProject(p tab, files ...string) project {
	d := project{p, p.TempDir()}
	for i := 0; i < len(files); i += 2 {
		d.save(files[i], files[i+1])
	}
	return d
}

func (d project) save(name, text string) {
	require.NoError(d, os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o666))
}

func btlua(arguments ...string) *exec.Cmd {
	command := exec.Command(os.Args[0], arguments...)
	command.Env = append(os.Environ(), asCommand+"=1")
	return command
}

// serve starts the command, and returns its address.
func serve(p tab, path string) string {
	return start(p.T, btlua("serve", path), `http://127\.0\.0\.1:\d+/`)
}

func (p tab) atTick(words string) {
	p.Helper()
	p.until(`q("#tick").checkVisibility() && q("#tick").innerText === "` + words + `"`)
}

func (p tab) onAgent(label string) {
	p.Helper()
	p.until(`q("#agent-label").innerText === "` + label + `"`)
}

func (p tab) chooseAgent(label string) {
	p.Helper()
	p.click(`.agent[title="`+label+`"]`, "")
	p.onAgent(label)
}

func (p tab) chooseNode(title string) {
	p.Helper()
	p.click(".node .box", title)
	p.sees("#node-title", title)
}
