package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience is how long a test waits for what must happen. Only a failure takes that long.
const patience = time.Minute

// eventually runs check until it passes.
func eventually(t *testing.T, what string, check func(c require.TestingT)) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) { check(c) }, patience, 20*time.Millisecond, what)
}

func connect(t *testing.T, url string, replicas int, ttl time.Duration) (s *store) {
	t.Helper()
	nc, err := nats.Connect(url, nats.MaxReconnects(-1))
	require.NoError(t, err)
	t.Cleanup(nc.Close)
	eventually(t, "JetStream is up", func(c require.TestingT) {
		s, err = openStore(t.Context(), nc, replicas, ttl)
		require.NoError(c, err)
	})
	return s
}

// edited returns the example's scripts, with each old text replaced by the new one after it.
func edited(t *testing.T, oldAndNew ...string) fs.FS {
	t.Helper()
	data, err := os.ReadFile("ai/caravan.lua")
	require.NoError(t, err)
	text := string(data)
	for i := 0; i < len(oldAndNew); i += 2 {
		require.Contains(t, text, oldAndNew[i])
		text = strings.Replace(text, oldAndNew[i], oldAndNew[i+1], 1)
	}
	return fstest.MapFS{"caravan.lua": {Data: []byte(text)}}
}

const firstLine = `local bt = require "bt"`

// reworded moves every line, and changes what the merchant's running task announces.
func reworded(t *testing.T, verb string) fs.FS {
	return edited(t, firstLine, "-- A new line.\n"+firstLine, "sells", verb)
}

// brokenIn loads everywhere but in one zone, as if that ran another build.
func brokenIn(t *testing.T, zone string) fs.FS {
	return edited(t, firstLine, fmt.Sprintf("%s\nassert(ZONE ~= %q, 'not here')", firstLine, zone))
}

// ledger reads every checkpoint that NATS accepts, and fails the test if an agent is missing from one, or has skipped or
// repeated anything: each numbers its news in a local variable of its task, and each piece of news earns it gold.
type ledger struct {
	t  *testing.T
	mu sync.Mutex

	revision uint64
	latest   map[string]checkpoint
	owners   map[string][]string // by party, in order
	news     map[string][]string // by member
}

func newLedger(t *testing.T, s *store) *ledger {
	l := &ledger{t: t, latest: map[string]checkpoint{}, owners: map[string][]string{}, news: map[string][]string{}}
	ctx, cancel := context.WithCancel(context.Background())
	checkpoints, err := s.watch(ctx, jetstream.DeliverAllPolicy)
	require.NoError(t, err)
	var reader sync.WaitGroup
	t.Cleanup(func() { cancel(); reader.Wait() })
	reader.Go(func() {
		for {
			select {
			case c := <-checkpoints:
				l.add(c)
			case <-ctx.Done():
				return
			}
		}
	})
	return l
}

func (l *ledger) add(c checkpoint) {
	l.mu.Lock()
	defer l.mu.Unlock()
	party := c.Party
	l.revision, l.latest[party] = c.revision, c
	if owners := l.owners[party]; len(owners) == 0 || owners[len(owners)-1] != c.Owner {
		l.owners[party] = append(owners, c.Owner)
	}
	for _, line := range c.News {
		name, text, _ := strings.Cut(line, " ")
		l.news[name] = append(l.news[name], text)
		assert.Regexp(l.t, fmt.Sprintf("^#%d:", len(l.news[name])), text, "%s has skipped or repeated something", name)
	}
	gold, want := map[string]int{}, map[string]int{}
	for _, m := range c.Members {
		gold[m.Name] += m.Gold
	}
	for role, wage := range map[string]int{"/merchant": 10, "/guard-1": 1, "/guard-2": 1} {
		want[party+role] = wage * len(l.news[party+role])
	}
	assert.Equal(l.t, want, gold)
}

func (l *ledger) read(look func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	look()
}

// progress returns a check that every agent of that many parties has had more news since now, and that each merchant's
// last has that word in it.
func (l *ledger) progress(parties int, word string) func(require.TestingT) {
	before := map[string]int{}
	l.read(func() {
		for name, news := range l.news {
			before[name] = len(news)
		}
	})
	return func(c require.TestingT) {
		l.mu.Lock()
		defer l.mu.Unlock()
		assert.Len(c, l.news, 3*parties)
		for name, news := range l.news {
			assert.Greater(c, len(news), before[name], name)
			if strings.HasSuffix(name, "merchant") {
				assert.Contains(c, news[len(news)-1], word)
			}
		}
	}
}
