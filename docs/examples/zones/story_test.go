//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// With this variable set, the test binary is the command.
const asCommand = "ZONES_TEST_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		go func(parent int) { // so that a test that fails or is killed leaves no process behind
			for os.Getppid() == parent {
				time.Sleep(frameTime)
			}
			os.Exit(1)
		}(os.Getppid())
		main()
		return
	}
	os.Exit(m.Run())
}

// TestStory runs the real command, with real processes, signals and leases. The ledger checks every checkpoint meanwhile.
func TestStory(t *testing.T) {
	t.Parallel()
	parties := *caravans
	s := newStory(t)
	cluster := s.start()
	s.url = s.find(`started NATS url=(\S+)`)
	s.find(`started zone=(west)`)
	s.store = connect(t, s.url, 1, 0)
	l := newLedger(t, s.store)
	defer s.watchForDoubles()()

	eventually(t, "every party crosses a border", func(c require.TestingT) {
		l.read(func() {
			assert.Len(c, l.owners, parties)
			for _, owners := range l.owners {
				assert.GreaterOrEqual(c, len(owners), 4, "nobody, whoever was first, its own zone and the next")
			}
		})
	})
	first, err := get[string](t.Context(), s.store.releases, current)
	require.NoError(t, err)
	west := s.find(`started zone=west pid=\d+ url=(\S+)`)
	eventually(t, "a zone serves the inspector", func(c require.TestingT) { assert.Contains(c, fetch(west), "<title>") })

	t.Log("broken versions change nothing")
	eventually(t, "all zones run", s.run(first, regions...))
	assert.Contains(t, s.publish(edited(t, firstLine, "local bt = = 1"), false), "caravan.lua:")
	assert.Contains(t, s.publish(brokenIn(t, "east"), false), "east refuses")
	eventually(t, "the old scripts run on", s.run(first, regions...))

	t.Log("a zone is killed, and a version is published while it still has its lease")
	require.NoError(t, syscall.Kill(s.stall("middle", l), syscall.SIGKILL))
	second := s.publish(reworded(t, "haggles"), true)[:len(first)]
	require.NotEqual(t, first, second)
	eventually(t, "the others take its parties, under the new scripts", l.progress(parties, "haggles"))
	eventually(t, "two zones run them all", s.run(second, "west", "east"))

	t.Log("it comes back, and then stalls for longer than its lease and through another rollout")
	s.start("-nats", s.url, "zone", "middle")
	eventually(t, "it joins on the new scripts", s.run(second, regions...))
	pid := s.stall("middle", l)
	third := s.publish(reworded(t, "barters"), true)[:len(first)]
	eventually(t, "the others take its parties", l.progress(parties, "barters"))
	require.NoError(t, syscall.Kill(pid, syscall.SIGCONT))
	eventually(t, "it catches up", s.run(third, regions...))
	eventually(t, "every agent goes on", l.progress(parties, "barters"))

	require.NoError(t, cluster.Process.Signal(os.Interrupt))
	require.NoError(t, cluster.Wait())
	assert.Contains(t, s.output(), "caravan-1/merchant #1: ", "the command prints the news")
	assert.NotContains(t, s.output(), "DATA RACE")
}

func TestAWorldOnYourOwnNATSOutlivesTheCommand(t *testing.T) {
	t.Parallel()
	s := newStory(t)
	ns, err := startNATS(&server.Options{StoreDir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(ns.Shutdown)
	s.url = ns.ClientURL()
	l := newLedger(t, connect(t, s.url, 1, 2*time.Second))
	for _, verb := range []string{"haggles", "barters"} {
		s.publish(reworded(t, verb), true)
		goesOn, cluster := l.progress(2, verb), s.start("-nats", s.url, "-caravans", "2")
		eventually(t, "every agent goes on, under the published scripts", goesOn)
		require.NoError(t, cluster.Process.Signal(os.Interrupt))
		require.NoError(t, cluster.Wait())
	}
}

type story struct {
	t     *testing.T
	url   string
	store *store

	mu  sync.Mutex
	log bytes.Buffer // of all the processes
}

func newStory(t *testing.T) *story {
	s := &story{t: t}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.output())
		}
	})
	return s
}

func (s *story) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(p)
}

func (s *story) output() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// find waits for the pattern in the log, and returns the group of its last match.
func (s *story) find(pattern string) (group string) {
	eventually(s.t, pattern, func(c require.TestingT) {
		matches := regexp.MustCompile(pattern+`\s`).FindAllStringSubmatch(s.output(), -1)
		require.NotEmpty(c, matches)
		group = matches[len(matches)-1][1]
	})
	return group
}

func (s *story) command(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), asCommand+"=1", "TMPDIR="+s.t.TempDir())
	return cmd
}

func (s *story) start(args ...string) *exec.Cmd {
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s, s, patience
	require.NoError(s.t, cmd.Start())
	s.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return cmd
}

func (s *story) publish(scripts fs.FS, succeeds bool) string {
	dir := s.t.TempDir()
	require.NoError(s.t, os.CopyFS(dir, scripts))
	output, err := s.command("-nats", s.url, "publish", dir).CombinedOutput()
	require.Equal(s.t, succeeds, err == nil, "%s", output)
	return string(output)
}

// stall stops a zone's process while it owns a party.
func (s *story) stall(zone string, l *ledger) (pid int) {
	pid, err := strconv.Atoi(s.find(`started zone=` + zone + ` pid=(\d+)`))
	require.NoError(s.t, err)
	owns := func() (found bool) {
		l.read(func() {
			for _, c := range l.latest {
				found = found || c.Owner == zone
			}
		})
		return found
	}
	eventually(s.t, zone+" owns a party", func(c require.TestingT) {
		require.True(c, owns())
		require.NoError(c, syscall.Kill(pid, syscall.SIGSTOP))
		if time.Sleep(2 * frameTime); !assert.True(c, owns(), "it had just handed the party over") {
			require.NoError(c, syscall.Kill(pid, syscall.SIGCONT))
		}
	})
	return pid
}

// run returns a check that just those zones are live, and by their metrics run that digest and all the agents.
func (s *story) run(digest string, zones ...string) func(require.TestingT) {
	return func(c require.TestingT) {
		live, err := s.store.live(s.t.Context())
		require.NoError(c, err)
		require.ElementsMatch(c, zones, live)
		agents := 0
		for _, zone := range zones {
			l, err := get[lease](s.t.Context(), s.store.leases, zone)
			require.NoError(c, err)
			metrics := fetch(l.URL + "/metrics")
			require.Contains(c, metrics, fmt.Sprintf("btlua_scripts_info{digest=%q} 1\n", digest))
			assert.Contains(c, metrics, "btlua_errors_total 0\n")
			n, _ := strconv.Atoi(regexp.MustCompile(`(?m)^btlua_agents (\d+)`).FindStringSubmatch(metrics)[1])
			agents += n
		}
		assert.Equal(c, 3**caravans, agents)
	}
}

// watchForDoubles asks each process in turn which parties it runs. If one has run a party without a break from its last
// answer to this one, then no other may have named that party in between.
func (s *story) watchForDoubles() (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var watcher sync.WaitGroup
	last, lastToRun, checks := map[string]map[string]string{}, map[string]string{}, 0
	watcher.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(frameTime) {
			for _, match := range regexp.MustCompile(`pid=(\d+) url=(\S+)\n`).FindAllStringSubmatch(s.output(), -1) {
				url := match[2]
				if pid, _ := strconv.Atoi(match[1]); syscall.Kill(pid, 0) != nil {
					continue // its port may be another program's by now
				}
				parties := partiesAt(url)
				for party, taken := range parties {
					if last[url][party] == taken {
						checks++
						assert.Equal(s.t, url, lastToRun[party], "two zones ran %s at once", party)
					}
					lastToRun[party] = url
				}
				last[url] = parties
			}
		}
	})
	return func() {
		cancel()
		watcher.Wait()
		assert.Positive(s.t, checks)
	}
}

func partiesAt(url string) map[string]string {
	taken := map[string]string{}
	for _, match := range regexp.MustCompile(`zone_party_taken\{party="(.*)"\} (.*)`).FindAllStringSubmatch(fetch(url+"/metrics"), -1) {
		taken[match[1]] = match[2]
	}
	return taken
}

// fetch returns nothing for a process that is dead or stopped.
func fetch(url string) string {
	response, err := (&http.Client{Timeout: time.Second}).Get(url)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}
