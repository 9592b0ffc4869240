package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/btlua/btlua/luabridge"
)

const (
	frameTime     = time.Second / 20
	beatsPerLease = 8
)

// zone is one server. One goroutine runs its frames, and another its beats, which do all the waiting for NATS.
type zone struct {
	name, url string
	store     *store
	log       *slog.Logger

	// These belong to the beats.
	leased  uint64                // the revision of the lease, or 0
	release uint64                // the revision of current that the zone runs
	latest  map[string]checkpoint // each party's last checkpoint that the zone has heard of

	mu       sync.Mutex // guards the rest, and is never held while waiting for NATS
	world    *world
	parties  map[string]*party
	until    time.Time           // the lease holds at least so long
	prepared *luabridge.Prepared // the last version that the zone voted for
}

// newZone loads the current scripts. The zone has no lease until its first beat.
func newZone(ctx context.Context, s *store, name, url string, log *slog.Logger) (*zone, error) {
	digest, err := get[string](ctx, s.releases, current)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which scripts to run; have any been published? %w", err)
	}
	scripts, err := s.download(ctx, digest)
	if err != nil {
		return nil, err
	}
	z := &zone{name: name, url: url, store: s, log: log, latest: map[string]checkpoint{}, parties: map[string]*party{}}
	if z.world, err = newWorld(name, scripts, luabridge.Logger(log)); err != nil {
		return nil, err
	}
	_, err = s.js.Conn().Subscribe(voteSubject+name, z.vote)
	return z, err
}

// run serves until ctx ends, and then takes a last checkpoint.
func (z *zone) run(ctx context.Context) error {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	checkpoints, err := z.store.watch(lasting, jetstream.DeliverLastPerSubjectPolicy)
	if err != nil {
		return err
	}
	go func() {
		for frames := time.Tick(frameTime); ctx.Err() == nil; <-frames {
			z.frame()
		}
	}()
	for beats := time.Tick(z.store.ttl / beatsPerLease); ; {
		select {
		case c := <-checkpoints:
			z.latest[c.Party] = c
		case <-beats:
			z.beat(lasting)
		case <-ctx.Done():
			z.beat(lasting)
			return nil
		}
	}
}

// frame ticks the agents, unless another zone may have taken them by now.
func (z *zone) frame() {
	z.mu.Lock()
	defer z.mu.Unlock()
	if time.Now().Before(z.until) {
		_ = z.world.rt.TickFor(frameTime, frameTime/2) // the logger gets agents' errors
	}
}

// beat is a round of the zone's duties to the cluster. There is one answer to whatever goes wrong: drop the parties
// concerned. Their checkpoints are safe, and a later beat, here or elsewhere, takes them again.
func (z *zone) beat(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, z.store.ttl)
	defer cancel()
	var live []string
	err := z.follow(ctx)
	if err == nil {
		err = z.renew(ctx)
	}
	if err == nil {
		live, err = z.store.live(ctx) // read after z.latest, so an owner that is missing has let go since it wrote that
	}
	z.mu.Lock()
	if err != nil {
		z.log.Warn("standing down", "parties", len(z.parties), "error", err)
		for name := range z.parties {
			z.drop(name)
		}
	}
	held := maps.Clone(z.parties)
	z.mu.Unlock()
	if err != nil {
		return
	}

	var writes sync.WaitGroup
	for name, p := range held {
		writes.Go(func() { z.report(name, z.checkpoint(ctx, name, p, live)) })
	}
	for name, c := range z.latest {
		if held[name] == nil {
			writes.Go(func() { z.report(name, z.take(ctx, c, live)) })
		}
	}
	writes.Wait()
}

func (z *zone) report(party string, err error) {
	if err != nil {
		z.log.Error(err.Error(), "party", party)
	}
}

// renew takes or extends the lease. The zone counts its life from before it asks, so it stops before NATS lets go.
func (z *zone) renew(ctx context.Context) error {
	asked := time.Now()
	revision, err := swap(ctx, z.store.leases, z.name, lease{URL: z.url, Digest: z.world.rt.Digest()}, z.leased)
	if outdated(err) {
		z.leased = 0
		return errors.New("the zone's lease has expired, or an earlier one has yet to")
	} else if err != nil {
		return fmt.Errorf("cannot renew the lease: %w", err)
	}
	z.mu.Lock()
	defer z.mu.Unlock()
	z.leased, z.until = revision, asked.Add(z.store.ttl)
	return nil
}

// take runs a party from its checkpoint, if that names this zone as its owner, or one that has no lease.
func (z *zone) take(ctx context.Context, c checkpoint, live []string) error {
	if c.Owner != z.name && slices.Contains(live, c.Owner) || c.Release > z.release {
		return nil
	}
	from := c.Owner
	c.Owner, c.News = z.name, nil
	revision, err := z.store.write(ctx, c)
	if outdated(err) {
		return nil // another zone was quicker
	} else if err != nil {
		return fmt.Errorf("cannot take the party: %w", err)
	}
	z.mu.Lock()
	defer z.mu.Unlock()
	p, err := z.world.restore(c)
	if err != nil {
		return fmt.Errorf("the party waits for scripts that can restore it: %w", err)
	}
	p.taken, p.revision, z.parties[c.Party] = revision, revision, p
	if from != z.name {
		z.log.Info("took over", "party", c.Party, "from", from)
	}
	return nil
}

// checkpoint saves a party. If that has walked into another live zone, the same write hands it over.
func (z *zone) checkpoint(ctx context.Context, name string, p *party, live []string) error {
	z.mu.Lock()
	c, err := z.world.save(p)
	c.Party, c.Owner, c.Release, c.revision = name, z.name, z.release, p.revision
	if next := z.world.region(p); err == nil && next != z.name && slices.Contains(live, next) {
		c.Owner = next
		z.drop(name) // before the write, or both zones would tick it for a moment
	}
	z.mu.Unlock()
	if err != nil {
		return fmt.Errorf("the party runs on, with no checkpoint: %w", err)
	}
	if p.revision, err = z.store.write(ctx, c); err != nil {
		z.mu.Lock()
		defer z.mu.Unlock()
		z.drop(name)
		return fmt.Errorf("the party goes back to its last checkpoint: %w", err)
	}
	return nil
}

// drop takes a party out of the world, if it is there. The caller holds z.mu.
func (z *zone) drop(name string) {
	if p := z.parties[name]; p != nil {
		z.world.remove(p)
		delete(z.parties, name)
	}
}
