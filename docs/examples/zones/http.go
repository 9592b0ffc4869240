package main

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/btlua/btlua/bt/inspect"
)

// handler serves the metrics at /metrics, and the inspector at /.
func (z *zone) handler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(z.collect))
	mux := http.NewServeMux()
	mux.Handle("/metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.Handle("/", inspect.LocalOnly(inspect.Live(z.world.rt.Crowd(), inspect.Options{Title: z.name})))
	return mux
}

func (z *zone) collect(metrics chan<- prometheus.Metric) {
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	send := func(kind prometheus.ValueType, name, help string, value int64, labels prometheus.Labels) {
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), kind, float64(value))
	}
	stats := z.world.rt.Stats()
	send(gauge, "btlua_agents", "Agents in the zone.", int64(stats.Agents), nil)
	send(gauge, "btlua_agents_resting", "Agents that only wait.", int64(stats.Resting), nil)
	send(gauge, "btlua_memory_kept_bytes", "Memory that scripts keep.", stats.MemoryKept, nil)
	send(gauge, "btlua_scripts_info", "The scripts in use.", 1, prometheus.Labels{"digest": z.world.rt.Digest()})
	send(counter, "btlua_ticks_total", "Agents' ticks.", stats.Ticked, nil)
	send(counter, "btlua_put_off_total", "Ticks that a frame had no time for.", stats.PutOff, nil)
	send(counter, "btlua_errors_total", "Agents' errors.", stats.Errors, nil)
	send(counter, "btlua_budget_spent_total", "Work that scripts have done.", stats.BudgetSpent, nil)
	send(counter, "btlua_reloads_total", "Switches to other scripts.", stats.Reloads, nil)

	z.mu.Lock()
	defer z.mu.Unlock()
	if time.Now().Before(z.until) {
		for name, p := range z.parties {
			send(gauge, "zone_party_taken", "The revision at which the zone took each party that it runs.",
				int64(p.taken), prometheus.Labels{"party": name})
		}
	}
}
