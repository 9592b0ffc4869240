package suggest

import (
	"regexp"
	"strings"
	"unicode"
)

func folded(name string) []rune { return []rune(strings.ToLower(strings.ReplaceAll(name, "_", ""))) }

// Shortenings returns a name, whole and with each letter left out. Names that are one slip apart have one in common.
func Shortenings(name string) []string {
	letters := folded(name)
	if len(letters) == 0 || len(letters) > longestWord {
		return nil
	}
	forms := []string{string(letters)}
	for i := range letters {
		forms = append(forms, string(letters[:i])+string(letters[i+1:]))
	}
	return forms
}

// Slip reports whether typed looks like a mistake for meant: in case or underscores, or by one letter that is added,
// missing, wrong or swapped. It is stricter than a suggestion, since names that differ on purpose are often close too:
// home_x and home_y, post1 and post2, or wood and food.
func Slip(typed, meant string) bool {
	a, b := folded(typed), folded(meant)
	if typed == meant {
		return false
	}
	start := 0
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b, start = a[1:], b[1:], start+1
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	differing := string(a) + string(b)
	if len(a) > 2 || len(b) > 2 || strings.ContainsFunc(differing, unicode.IsDigit) {
		return false
	}
	typed, meant = humps.ReplaceAllString(typed, "${1}_$2"), humps.ReplaceAllString(meant, "${1}_$2")
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	switch {
	case differing == "":
		return true
	case strings.Count(typed, "_") != strings.Count(meant, "_"):
		return false
	case strings.Trim(differing, "xyz") == "" && len(a) == len(b):
		return false
	case len(a) == 1 && len(b) == 1:
		return start > 0 && wordLength(meant, start) >= 4
	case len(a) > len(b):
		doubled := start > 1 && folded(typed)[start-1] == a[0]
		return len(a)+len(b) == 1 && (doubled || wordLength(typed, start) >= 4)
	default:
		return (swapped || len(a)+len(b) == 1) && wordLength(meant, start) >= 3
	}
}

// humps finds where the words of a camelCase name meet.
var humps = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// wordLength returns the length of the word, between underscores, that holds a name's i'th letter.
func wordLength(name string, i int) int {
	for word := range strings.SplitSeq(name, "_") {
		length := len([]rune(word))
		if i -= length; i < 0 {
			return length
		}
	}
	return 0
}

// Slipped returns the first of the candidates that typed is a [Slip] for, or "". A plural is no slip for its singular.
func Slipped(typed string, candidates []string) string {
	for _, meant := range candidates {
		if len(typed) <= longestWord && typed != meant+"s" && meant != typed+"s" && Slip(typed, meant) {
			return meant
		}
	}
	return ""
}
