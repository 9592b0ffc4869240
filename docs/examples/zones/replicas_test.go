package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestZonesOutliveAServerOfANATSCluster(t *testing.T) {
	t.Parallel()
	servers, url := startNATSCluster(t)
	s := connect(t, url, len(servers), 2*time.Second)
	l := newLedger(t, s)
	_, err := publish(t.Context(), s, edited(t))
	require.NoError(t, err)
	require.NoError(t, populate(t.Context(), s, edited(t), 3))

	ctx, cancel := context.WithCancel(t.Context())
	var zones sync.WaitGroup
	defer zones.Wait()
	defer cancel()
	for _, name := range regions {
		own := connect(t, url, 0, 0)
		var z *zone
		eventually(t, "the zone's replica has the scripts", func(c require.TestingT) {
			z, err = newZone(ctx, own, name, "", slog.New(slog.NewTextHandler(t.Output(), nil)))
			require.NoError(c, err)
		})
		zones.Go(func() { assert.NoError(t, z.run(ctx)) })
	}
	eventually(t, "every agent runs", l.progress(3, "sells"))

	stream, err := s.js.Stream(ctx, "zones-parties")
	require.NoError(t, err)
	servers[stream.CachedInfo().Cluster.Leader].Shutdown()
	eventually(t, "a version is published", func(c require.TestingT) {
		brief, cancel := context.WithTimeout(ctx, 2*s.ttl)
		defer cancel()
		_, err := publish(brief, s, reworded(t, "haggles"))
		assert.NoError(c, err)
	})
	eventually(t, "every agent goes on", l.progress(3, "haggles"))
}

func startNATSCluster(t *testing.T) (byName map[string]*server.Server, url string) {
	var ports []net.Listener
	var routes, urls []string
	for range 3 {
		port, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		ports, routes = append(ports, port), append(routes, "nats://"+port.Addr().String())
	}
	byName = map[string]*server.Server{}
	for i, port := range ports {
		require.NoError(t, port.Close())
		ns, err := startNATS(&server.Options{
			ServerName: fmt.Sprint("nats-", i), StoreDir: t.TempDir(), Routes: server.RoutesFromStr(strings.Join(routes, ",")),
			Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: port.Addr().(*net.TCPAddr).Port},
		})
		require.NoError(t, err)
		t.Cleanup(func() { ns.Shutdown(); ns.WaitForShutdown() })
		byName[ns.Name()], urls = ns, append(urls, ns.ClientURL())
	}
	eventually(t, "the servers have met", func(c require.TestingT) {
		peers := 0
		for _, ns := range byName {
			peers += len(ns.JetStreamClusterPeers()) // only the leader has any
		}
		assert.Equal(c, len(byName), peers)
	})
	return byName, strings.Join(urls, ",")
}
