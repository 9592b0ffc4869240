package main

import "github.com/btlua/btlua/luabridge"

type sleeper struct {
	Naps int `lua:"naps"`
}

func (*sleeper) step(int) (string, float64)  { return "", 0 }
func (s *sleeper) addTo(sum float64) float64 { return sum + float64(s.Naps) }

// waiting has a workload for each way in which an agent can wait.
func waiting() (ws []workload) {
	for _, tree := range []string{"timer", "event", "task"} {
		ws = append(ws, workload{
			name: "waiting", tree: tree, usual: size{10_000, 1000}, idle: true,
			cast:   each(func(int) *sleeper { return new(sleeper) }),
			values: func(int) map[string]any { return nil },
			expose: []luabridge.Option{luabridge.Expose[sleeper](nil)},
		})
	}
	return ws
}
