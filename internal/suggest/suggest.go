// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestWord bounds the quadratic comparison; no name that people type is longer.
const longestWord = 64

// Nearest returns the candidate closest to word, ignoring case, or "" if none is near.
// Ties go to the first in alphabetical order, so the order of candidates does not matter.
func Nearest(word string, candidates []string) string {
	if len(word) > longestWord {
		return ""
	}
	folded := strings.ToLower(word)
	best, least := "", len(word)/3+1
	for _, candidate := range candidates {
		if candidate == word || max(len(candidate)-len(word), len(word)-len(candidate)) > least {
			continue
		}
		d := distance(folded, strings.ToLower(candidate))
		if d >= max(len(word), len(candidate)) {
			continue
		}
		if d < least || d == least && (best == "" || candidate < best) {
			best, least = candidate, d
		}
	}
	return best
}

// distance counts one swap of neighbouring letters, the commonest typo, as a single edit.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && len(a) == len(b) {
		i := 0
		for a[i] == b[i] {
			i++
		}
		if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
			return 1
		}
	}
	return d
}

// Hint words [Nearest] as a question, or returns otherwise if nothing is near.
func Hint(word string, candidates []string, otherwise string) string {
	if near := Nearest(word, candidates); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return otherwise
}
