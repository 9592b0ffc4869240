package main

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkHistory ticks two villages in turn, and reports the median of how much longer the one with a history takes.
func BenchmarkHistory(b *testing.B) {
	for _, name := range []string{"btlua", "btlua-crowd"} {
		b.Run(name, func(b *testing.B) {
			w, e := village(), engineNamed(b, name)
			games := [2]*game{populated(b, e, w, w.usual.agents), populated(b, e, w, w.usual.agents)}
			games[1].world.(*crowd).agents[0].Crowd().KeepHistory()
			var ratios []float64
			for b.Loop() {
				var took [2]time.Duration
				for i, g := range games {
					began := time.Now()
					require.NoError(b, g.advance())
					took[i] = time.Since(began)
				}
				ratios = append(ratios, float64(took[1])/float64(took[0]))
			}
			slices.Sort(ratios)
			b.ReportMetric(100*(ratios[len(ratios)/2]-1), "%more")
		})
	}
}
