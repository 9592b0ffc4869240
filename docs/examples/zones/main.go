// Zones is a cluster of zone servers on NATS JetStream. README.md says how it works.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"sync"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const usage = `usage: zones [flags]              start three zones, and without -nats a NATS server
       zones -nats URL zone NAME   start one zone
       zones -nats URL publish DIR switch every zone to the scripts in DIR, or none
`

//go:embed ai/*.lua
var embedded embed.FS

var (
	natsURL  = flag.String("nats", "", "the URLs of a NATS cluster with JetStream, with commas between")
	replicas = flag.Int("replicas", 1, "for a new world: how many NATS servers keep it")
	ttl      = flag.Duration("lease", 3*time.Second, "for a new world: how long a zone may be silent")
	caravans = flag.Int("caravans", 4, "how many parties the world has")
	zoneName = regexp.MustCompile(`^[\w-]+$`)
)

func main() {
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage); flag.PrintDefaults() }
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, flag.Args())
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "zones:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) > 0 && (len(args) != 2 || *natsURL == "" || args[0] != "zone" && args[0] != "publish") {
		flag.Usage()
		return fmt.Errorf("cannot run %q: a command needs -nats before it, and one argument", args)
	}
	if *ttl < time.Second {
		return errors.New("a lease must last at least a second")
	}
	if *natsURL == "" {
		dir, err := os.MkdirTemp("", "zones")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		ns, err := startNATS(&server.Options{StoreDir: dir})
		if err != nil {
			return err
		}
		defer ns.Shutdown()
		*natsURL = ns.ClientURL()
		slog.Info("started NATS", "url", *natsURL)
	}
	nc, err := nats.Connect(*natsURL, nats.MaxReconnects(-1))
	if err != nil {
		return err
	}
	defer nc.Close()
	s, err := openStore(ctx, nc, *replicas, *ttl)
	switch {
	case err != nil:
		return err
	case len(args) == 0:
		return startZones(ctx, s)
	case args[0] == "zone":
		return serveZone(ctx, s, args[1])
	}
	ctx, cancel := context.WithTimeout(ctx, 10*s.ttl)
	defer cancel()
	digest, err := publish(ctx, s, os.DirFS(args[1]))
	if err == nil {
		fmt.Println(digest)
	}
	return err
}

// startNATS runs a server in this process, on a free port of loopback.
func startNATS(options *server.Options) (*server.Server, error) {
	options.Host, options.Port, options.JetStream, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, true, true
	ns, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	if ns.Start(); !ns.ReadyForConnections(time.Minute) {
		ns.Shutdown()
		return nil, errors.New("the NATS server did not start")
	}
	return ns, nil
}

// startZones makes the world if it is new, runs a process for each region, and prints the news until ctx ends.
func startZones(ctx context.Context, s *store) error {
	scripts, err := fs.Sub(embedded, "ai")
	if err != nil {
		return err
	}
	digest, err := get[string](ctx, s.releases, current)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		_, err = publish(ctx, s, scripts)
	} else if err == nil {
		scripts, err = s.download(ctx, digest)
	}
	if err == nil {
		err = populate(ctx, s, scripts, *caravans)
	}
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var zones sync.WaitGroup
	defer zones.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	news, err := s.watch(ctx, jetstream.DeliverNewPolicy)
	if err != nil {
		return err
	}
	for _, name := range regions {
		zone := exec.CommandContext(ctx, self, "-nats", *natsURL, "zone", name)
		zone.Stderr, zone.WaitDelay = os.Stderr, s.ttl
		zone.Cancel = func() error { return zone.Process.Signal(os.Interrupt) }
		zones.Go(func() {
			if err := zone.Run(); ctx.Err() == nil {
				slog.Warn("a zone has ended", "zone", name, "error", err)
			}
		})
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case c := <-news:
			for _, line := range c.News {
				fmt.Println(line)
			}
		}
	}
}

func serveZone(ctx context.Context, s *store, name string) error {
	if !zoneName.MatchString(name) {
		return fmt.Errorf("a zone's name has only letters, digits, - and _, unlike %q", name)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	z, err := newZone(ctx, s, name, "http://"+listener.Addr().String(), slog.With("zone", name))
	if err != nil {
		return err
	}
	go http.Serve(listener, z.handler()) //nolint:errcheck // it ends with the listener
	z.log.Info("started", "pid", os.Getpid(), "url", z.url)
	return z.run(ctx)
}
