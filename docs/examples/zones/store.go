package main

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// store is all that the zones share. Any read of it may be out of date, so every write names the revision that it
// replaces, and NATS refuses it if there is a later one.
type store struct {
	js       jetstream.JetStream
	leases   jetstream.KeyValue    // a lease by zone, which expires unless it is renewed
	parties  jetstream.Stream      // checkpoints, with a subject for each party
	releases jetstream.KeyValue    // under the key current, the digest of the scripts to run
	scripts  jetstream.ObjectStore // a zip file by digest
	ttl      time.Duration         // of a lease
}

const (
	current      = "current"
	partySubject = "zones.party."
	// history is how many checkpoints of a party are kept, and so how far a reader of the news may fall behind.
	history = 1000
)

// lease is what a live zone says of itself.
type lease struct {
	URL    string // of its metrics and its inspector
	Digest string // of the scripts that it runs
}

// checkpoint is a party: who owns it, its state and what it has done. The three change in one write.
type checkpoint struct {
	Party   string
	Owner   string // a zone; empty for a new party
	Release uint64 // the revision of current under which it was saved
	Members []member
	Agents  []byte   // from SaveAll
	News    []string // what the party did since the checkpoint before

	revision uint64 // its place in the stream
}

// openStore makes what does not exist yet, with that many replicas and that life of a lease.
func openStore(ctx context.Context, nc *nats.Conn, replicas int, ttl time.Duration) (*store, error) {
	js, err := jetstream.New(nc)
	if err != nil {
		return nil, err
	}
	s := &store{js: js}
	for bucket, config := range map[*jetstream.KeyValue]jetstream.KeyValueConfig{
		&s.leases:   {Bucket: "zones-leases", Replicas: replicas, TTL: ttl},
		&s.releases: {Bucket: "zones-releases", Replicas: replicas},
	} {
		if *bucket, err = js.KeyValue(ctx, config.Bucket); errors.Is(err, jetstream.ErrBucketNotFound) {
			*bucket, err = js.CreateKeyValue(ctx, config)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot open the bucket %s: %w", config.Bucket, err)
		}
	}
	config := jetstream.ObjectStoreConfig{Bucket: "zones-scripts", Replicas: replicas}
	if s.scripts, err = js.ObjectStore(ctx, config.Bucket); errors.Is(err, jetstream.ErrBucketNotFound) {
		s.scripts, err = js.CreateObjectStore(ctx, config)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the bucket %s: %w", config.Bucket, err)
	}
	if s.parties, err = js.Stream(ctx, "zones-parties"); errors.Is(err, jetstream.ErrStreamNotFound) {
		s.parties, err = js.CreateStream(ctx, jetstream.StreamConfig{
			Name: "zones-parties", Subjects: []string{partySubject + "*"}, Replicas: replicas, MaxMsgsPerSubject: history,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the stream zones-parties: %w", err)
	}
	status, err := s.leases.Status(ctx)
	if err != nil {
		return nil, err
	}
	s.ttl = status.TTL()
	return s, nil
}

// live returns the zones that have a lease.
func (s *store) live(ctx context.Context) ([]string, error) {
	return s.keys(ctx, "KV_"+s.leases.Bucket())
}

// keys returns the last word of each subject in a stream. It asks the stream's leader, where a Get asks any replica.
func (s *store) keys(ctx context.Context, name string) (keys []string, err error) {
	stream, err := s.js.Stream(ctx, name)
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(">"))
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		keys = append(keys, subject[strings.LastIndex(subject, ".")+1:])
	}
	return keys, nil
}

// get reads a key as JSON.
func get[T any](ctx context.Context, kv jetstream.KeyValue, key string) (value T, err error) {
	entry, err := kv.Get(ctx, key)
	if err == nil {
		err = json.Unmarshal(entry.Value(), &value)
	}
	return value, err
}

// swap writes a key as JSON, if it is still at that revision, or for 0 absent. It returns the new revision.
// After a timeout, the write may or may not have happened.
func swap(ctx context.Context, kv jetstream.KeyValue, key string, value any, revision uint64) (uint64, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return 0, err
	}
	return kv.Update(ctx, key, data, revision)
}

// write is swap for a checkpoint, which replaces that of c.revision.
func (s *store) write(ctx context.Context, c checkpoint) (uint64, error) {
	data, err := json.Marshal(c)
	if err != nil {
		return 0, err
	}
	ack, err := s.js.Publish(ctx, partySubject+c.Party, data, jetstream.WithExpectLastSequencePerSubject(c.revision))
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// outdated reports whether NATS refused a write for its revision. A single server and a cluster say so differently.
func outdated(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence ||
		refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

// watch sends checkpoints in order, each once, until ctx ends.
func (s *store) watch(ctx context.Context, from jetstream.DeliverPolicy) (<-chan checkpoint, error) {
	consumer, err := s.parties.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
		DeliverPolicy: from, FilterSubjects: []string{partySubject + "*"},
	})
	if err != nil {
		return nil, err
	}
	checkpoints := make(chan checkpoint)
	consuming, err := consumer.Consume(func(msg jetstream.Msg) {
		var c checkpoint
		meta, err := msg.Metadata()
		if err = errors.Join(err, json.Unmarshal(msg.Data(), &c)); err != nil {
			slog.Error("not a checkpoint", "subject", msg.Subject(), "error", err)
			return
		}
		c.revision = meta.Sequence.Stream
		select {
		case checkpoints <- c:
		case <-ctx.Done():
		}
	}, jetstream.PullHeartbeat(time.Second)) // to notice soon that its NATS server has died
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, consuming.Stop)
	return checkpoints, nil
}

func (s *store) upload(ctx context.Context, digest string, files map[string][]byte) error {
	if _, err := s.scripts.GetInfo(ctx, digest); !errors.Is(err, jetstream.ErrObjectNotFound) {
		return err
	}
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := w.Create(name)
		if err == nil {
			_, err = file.Write(files[name])
		}
		if err != nil {
			return err
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	_, err := s.scripts.PutBytes(ctx, digest, archive.Bytes())
	return err
}

func (s *store) download(ctx context.Context, digest string) (fs.FS, error) {
	archive, err := s.scripts.GetBytes(ctx, digest)
	if err != nil {
		return nil, fmt.Errorf("cannot get the scripts %s: %w", digest, err)
	}
	return zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
}
