package main

import (
	"context"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rig has zones in this process, on a real NATS server. The test calls their frames and beats and ends their leases,
// so it can stop one at any point.
type rig struct {
	*testing.T
	*ledger
	url     string
	store   *store
	parties int
	zones   map[string]*zone
}

// The party of a world with only one starts in the middle.
const caravan = "caravan-1"

func newRig(t *testing.T, parties int, zones ...string) *rig {
	t.Parallel()
	ns, err := startNATS(&server.Options{StoreDir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(ns.Shutdown)
	r := &rig{T: t, url: ns.ClientURL(), store: connect(t, ns.ClientURL(), 1, time.Hour), parties: parties, zones: map[string]*zone{}}
	r.ledger = newLedger(t, r.store)
	r.publish(edited(t))
	require.NoError(t, populate(t.Context(), r.store, edited(t), parties))
	for _, name := range zones {
		r.beat(r.join(name))
	}
	return r
}

func (r *rig) join(name string) *zone {
	z, err := newZone(r.Context(), connect(r.T, r.url, 1, 0), name, "", slog.New(slog.NewTextHandler(r.Output(), nil)))
	require.NoError(r, err)
	require.NoError(r, z.store.js.Conn().Flush())
	r.zones[name] = z
	return z
}

// kill leaves the zone's lease as it is.
func (r *rig) kill(z *zone) {
	z.store.js.Conn().Close()
	delete(r.zones, z.name)
}

// expire does what time would: first the zone's own count runs out, and then NATS's.
func (r *rig) expire(z *zone) {
	z.until = time.Now()
	stream, err := r.store.js.Stream(context.Background(), "KV_zones-leases")
	require.NoError(r, err)
	require.NoError(r, stream.Purge(context.Background(), jetstream.WithPurgeSubject("$KV.zones-leases."+z.name)))
}

// catchUp waits until the ledger has every checkpoint, and returns the latest.
func (r *rig) catchUp() (latest map[string]checkpoint) {
	stream, err := r.store.js.Stream(r.Context(), "zones-parties")
	require.NoError(r, err)
	require.Eventually(r, func() (done bool) {
		r.read(func() { done, latest = r.revision >= stream.CachedInfo().State.LastSeq, maps.Clone(r.latest) })
		return done
	}, patience, time.Millisecond)
	return latest
}

func (r *rig) beat(zones ...*zone) {
	for _, z := range zones {
		z.latest = r.catchUp()
		z.beat(r.Context())
		r.running()
	}
}

// running returns the zone that would tick each party, and fails if two would.
func (r *rig) running() map[string]string {
	owners := map[string]string{}
	for _, z := range r.zones {
		require.Len(r, slices.Collect(z.world.rt.Agents()), 3*len(z.parties))
		require.Zero(r, z.world.rt.Stats().Errors)
		for party := range z.parties {
			if time.Now().Before(z.until) {
				require.NotContains(r, owners, party, "%s has it too", z.name)
				owners[party] = z.name
			}
		}
	}
	return owners
}

func frames(z *zone, n int) {
	for range n {
		z.frame()
	}
}

// walkOut ticks the party into the next region, and returns the zone there.
func (r *rig) walkOut(z *zone) *zone {
	for i := 0; z.world.region(z.parties[caravan]) == z.name; i++ {
		require.Less(r, i, 1000)
		z.frame()
	}
	return r.zones[z.world.region(z.parties[caravan])]
}

// goesOn runs every zone for a while, and checks that every agent gets further, and every merchant says that word.
func (r *rig) goesOn(word string) {
	r.catchUp()
	check := r.progress(r.parties, word)
	for range 12 {
		for _, name := range slices.Sorted(maps.Keys(r.zones)) {
			frames(r.zones[name], 20)
			r.beat(r.zones[name])
		}
	}
	r.catchUp()
	check(r)
}

func (r *rig) publish(scripts fs.FS) string {
	digest, err := r.tryPublish(r.store, scripts)
	require.NoError(r, err)
	return digest
}

// tryPublish has the zones beat while it waits.
func (r *rig) tryPublish(s *store, scripts fs.FS) (digest string, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		digest, err = publish(r.Context(), s, scripts)
	}()
	for {
		select {
		case <-done:
			return digest, err
		case <-time.After(frameTime):
			r.beat(slices.Collect(maps.Values(r.zones))...)
		}
	}
}

// force makes those the current scripts, with no checks and no waiting.
func (r *rig) force(scripts fs.FS) string {
	w, err := newWorld("", scripts)
	require.NoError(r, err)
	digest := w.rt.Digest()
	require.NoError(r, r.store.upload(r.Context(), digest, w.rt.Crowd().Scripts().Files))
	_, err = r.store.releases.PutString(r.Context(), current, strconv.Quote(digest))
	require.NoError(r, err)
	return digest
}

func (r *rig) allRun(digest string) {
	for _, z := range r.zones {
		r.beat(z)
		assert.Equal(r, digest, z.world.rt.Digest(), z.name)
	}
}

// A tap gets the next write, to do as it likes with. The others go straight through.
type tap chan func(write func() error) error

func newTap(around func(write func() error) error) tap {
	t := make(tap, 1)
	t <- around
	return t
}

func through[T any](t tap, write func() (T, error)) (result T, err error) {
	select {
	case around := <-t:
		err = around(func() error { result, err = write(); return err })
		return result, err
	default:
		return write()
	}
}

type tappedBucket struct {
	jetstream.KeyValue
	tap
}

func tapBucket(bucket *jetstream.KeyValue, around func(write func() error) error) {
	*bucket = tappedBucket{*bucket, newTap(around)}
}

func (t tappedBucket) Update(ctx context.Context, key string, value []byte, last uint64) (uint64, error) {
	return through(t.tap, func() (uint64, error) { return t.KeyValue.Update(ctx, key, value, last) })
}

type tappedStream struct {
	jetstream.JetStream
	tap
}

func tapCheckpoint(z *zone, around func(write func() error) error) {
	z.store.js = tappedStream{z.store.js, newTap(around)}
}

func (t tappedStream) Publish(ctx context.Context, to string, data []byte, o ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	return through(t.tap, func() (*jetstream.PubAck, error) { return t.JetStream.Publish(ctx, to, data, o...) })
}

// timeout is a write whose caller never learns whether it has landed.
func timeout(lands bool) func(func() error) error {
	return func(write func() error) error {
		if lands {
			_ = write()
		}
		return nats.ErrTimeout
	}
}

func eitherWay(t *testing.T, test func(t *testing.T, lands bool)) {
	t.Run("before the write", func(t *testing.T) { test(t, false) })
	t.Run("after the write", func(t *testing.T) { test(t, true) })
}
