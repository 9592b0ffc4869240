package suggest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/btlua/btlua/internal/suggest"
)

func TestNearest(t *testing.T) {
	names := []string{"sequence", "selector", "hp", "x", "wait", "await"}
	for word, want := range map[string]string{
		"sequnce": "sequence", "Selector": "selector", "ph": "hp", "hpp": "hp", "wiat": "wait",
		"y": "", "parallel": "", "": "",
	} {
		assert.Equal(t, want, suggest.Nearest(word, names), word)
	}
}
