package inspect

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLiterals(t *testing.T) {
	_, agents := village(t, 1)
	for text, want := range map[string]string{
		"nil": "nil", " true ": "true", ".5": "0.5", "-1e3": "-1000", "0x10": "16", "010": "10", "'hi'": `"hi"`, `"a\n門"`: `"a\n門"`,
		"[[a]]": `"a"`, "{x = 5, y = 0}": "{x = 5, y = 0}", "{ 'a', { false }; ['b c'] = 1, d = nil }": `{"a", {false}, ["b c"] = 1}`,
	} {
		l, err := parseLiteral(text)
		require.NoError(t, err, text)
		value, err := l.valueFor(agents[0])
		require.NoError(t, err)
		assert.Equal(t, want, value.String())
	}
	for _, text := range []string{"", "hi", "1 + 1", "1, 2", "f()", "-'a'", "{x = y}", "{[nil] = 1}", "{[{}] = 1}", "{", "1e", strings.Repeat("{", 99) + strings.Repeat("}", 99)} {
		_, err := parseLiteral(text)
		assert.Error(t, err, text)
	}
}

func FuzzLiteral(f *testing.F) {
	f.Add("{ 'a', { -0x1 }; ['b c'] = [[1]], d = nil }")
	_, agents := village(f, 1)
	f.Fuzz(func(t *testing.T, text string) {
		if l, err := parseLiteral(text); err == nil {
			value, err := l.valueFor(agents[0])
			require.NoError(t, err)
			require.NotEmpty(t, value.String())
		}
	})
}
