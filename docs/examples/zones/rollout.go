package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/btlua/btlua/luabridge"
)

// A request on voteSubject and a zone's name holds a digest. The reply is the zone's objection, or empty.
const voteSubject = "zones.vote."

// publish has every zone switch to those scripts, or none. One write decides, so it may be killed at any point.
func publish(ctx context.Context, s *store, scripts fs.FS) (digest string, err error) {
	var revision uint64
	if entry, err := s.releases.Get(ctx, current); err == nil {
		revision = entry.Revision()
	} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
		return "", err
	}
	w, err := newWorld("", scripts)
	if err != nil {
		return "", err
	}
	if err := rehearse(ctx, s, w); err != nil {
		return "", err
	}
	digest = w.rt.Digest()
	if err := s.upload(ctx, digest, w.rt.Crowd().Scripts().Files); err != nil {
		return "", err
	}
	if err := everyZone(ctx, s, func(ctx context.Context, zone string) (bool, error) {
		reply, err := s.js.Conn().RequestWithContext(ctx, voteSubject+zone, []byte(digest))
		if err == nil && len(reply.Data) > 0 {
			return false, fmt.Errorf("%s refuses the scripts: %s", zone, reply.Data)
		}
		return err == nil, nil
	}); err != nil {
		return "", err
	}

	if _, err := swap(ctx, s.releases, current, digest, revision); outdated(err) {
		return "", errors.New("other scripts were published meanwhile")
	} else if err != nil {
		return "", fmt.Errorf("the scripts may or may not have been published; try again: %w", err)
	}

	if err := everyZone(ctx, s, func(ctx context.Context, zone string) (bool, error) {
		l, _ := get[lease](ctx, s.leases, zone) // after an error, it is asked again
		return l.Digest == digest, nil
	}); err != nil {
		return digest, fmt.Errorf("the scripts are published, but not known to run everywhere: %w", err)
	}
	return digest, nil
}

// rehearse restores every party under the new scripts. No zone could vouch for one that is between two zones.
func rehearse(ctx context.Context, s *store, w *world) error {
	parties, err := s.keys(ctx, s.parties.CachedInfo().Config.Name)
	if err != nil {
		return err
	}
	for _, name := range parties {
		last, err := s.parties.GetLastMsgForSubject(ctx, partySubject+name)
		if err != nil {
			return err
		}
		var c checkpoint
		if err := json.Unmarshal(last.Data, &c); err != nil {
			return fmt.Errorf("the checkpoint of %s is damaged: %w", name, err)
		}
		p, err := w.restore(c)
		if err != nil {
			return fmt.Errorf("the scripts cannot restore the party %s: %w", name, err)
		}
		w.remove(p)
	}
	return nil
}

// everyZone asks each zone until it says yes or its lease has gone, zones that join meanwhile included.
func everyZone(ctx context.Context, s *store, ask func(context.Context, string) (bool, error)) error {
	for agreed := map[string]bool{}; ; {
		live, err := s.live(ctx)
		if err != nil {
			return err
		}
		waiting := slices.DeleteFunc(live, func(zone string) bool { return agreed[zone] })
		if len(waiting) == 0 {
			return nil
		}
		for _, zone := range waiting {
			brief, cancel := context.WithTimeout(ctx, s.ttl)
			agreed[zone], err = ask(brief, zone)
			if cancel(); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("no answer from %v: %w", waiting, ctx.Err())
		case <-time.After(frameTime):
		}
	}
}

// vote runs on a goroutine of NATS's, while the game goes on.
func (z *zone) vote(request *nats.Msg) {
	var objection []byte
	if _, err := z.prepare(context.Background(), string(request.Data)); err != nil {
		objection = []byte(err.Error())
	}
	_ = request.Respond(objection) // the publisher asks again
}

func (z *zone) prepare(ctx context.Context, digest string) (*luabridge.Prepared, error) {
	z.mu.Lock()
	prepared := z.prepared
	z.mu.Unlock()
	if prepared != nil && prepared.Digest() == digest {
		return prepared, nil
	}
	scripts, err := z.store.download(ctx, digest)
	if err != nil {
		return nil, err
	}
	if prepared, err = z.world.rt.Prepare(scripts); err != nil {
		return nil, err
	}
	z.mu.Lock()
	defer z.mu.Unlock()
	z.prepared = prepared
	return prepared, nil
}

// follow switches to the current scripts, whether or not the zone was there to vote. Until it has, it gets no lease.
func (z *zone) follow(ctx context.Context) error {
	entry, err := z.store.releases.Get(ctx, current)
	if err != nil || entry.Revision() <= z.release {
		return err
	}
	var digest string
	if err := json.Unmarshal(entry.Value(), &digest); err != nil {
		return err
	}
	if digest != z.world.rt.Digest() {
		prepared, err := z.prepare(ctx, digest)
		if err != nil {
			return err
		}
		z.mu.Lock()
		defer z.mu.Unlock()
		z.prepared = nil
		if err := prepared.Commit(); err != nil {
			return err
		}
	}
	z.release = entry.Revision()
	return nil
}
