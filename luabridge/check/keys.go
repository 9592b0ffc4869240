package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/check/internal/survey"
)

// keys is every read and write of the blackboard that can be seen, over all trees.
type keys struct {
	*survey.Survey
	aliases []alias
}

// alias is an entry of a subtree's keys.
type alias struct {
	inner string
	outer survey.Mention
}

func (k *keys) read(name string, pos bt.Pos) {
	k.Reads = append(k.Reads, survey.Mention{Name: name, Pos: pos})
}

func (k *keys) write(name string, pos bt.Pos) {
	k.Writes = append(k.Writes, survey.Mention{Name: name, Pos: pos})
}

// spelling is how one name is used.
type spelling struct {
	name    string
	written *bt.Pos
	reads   []bt.Pos
	// aliased says that it is a subtree's name for another key.
	aliased bool
}

// spellings gathers the mentions by name, in the order in which they are first met.
func (k *keys) spellings(o outside) (all []*spelling) {
	byName := map[string]*spelling{}
	of := func(name string) *spelling {
		if name = strings.TrimLeft(name, "@"); byName[name] == nil {
			byName[name] = &spelling{name: name}
			all = append(all, byName[name])
		}
		return byName[name]
	}
	outers := map[*spelling][]survey.Mention{}
	for _, a := range k.aliases {
		inner := of(a.inner)
		inner.aliased, outers[inner] = inner.aliased || a.inner != a.outer.Name, append(outers[inner], a.outer)
		k.Reads, k.Lists[a.outer.Name] = append(k.Reads, a.outer), true
	}
	for writes := slices.Concat(k.Writes, o.writes); len(writes) > 0; writes = writes[1:] {
		if s := of(writes[0].Name); s.written == nil {
			s.written, writes = &writes[0].Pos, append(writes, outers[s]...)
		}
	}
	seen := map[survey.Mention]bool{}
	for _, read := range k.Reads {
		if s := of(read.Name); !seen[read] {
			s.reads, seen[read] = append(s.reads, read.Pos), true
		}
	}
	return all
}

// warn reports each key that is written nowhere and looks like a slip for another. The game may write any key, so the
// other must be written, or be read more often.
func (k *keys) warn(o outside) {
	all := k.spellings(o)
	index := map[string][]*spelling{}
	for _, s := range all {
		for _, form := range shortenings(s.name) {
			index[form] = append(index[form], s)
		}
	}
	for _, s := range all {
		if s.written != nil || s.aliased || o.fields[s.name] {
			continue
		}
		var candidates []*spelling
		for _, form := range shortenings(s.name) {
			candidates = append(candidates, index[form]...)
		}
		// A list of targets from the game is no slip for the one target that a leaf picks from it.
		candidates = slices.DeleteFunc(candidates, func(other *spelling) bool { return k.Lists[s.name] && s.name == other.name+"s" })
		if hint := s.meant(candidates); hint != "" {
			for _, pos := range s.reads {
				k.Warn(pos, "unwritten-key", hint, "the key %v is read, but written nowhere", bt.String(s.name))
			}
		}
	}
}

func (s *spelling) meant(candidates []*spelling) (hint string) {
	for _, other := range candidates {
		switch {
		case !slip(s.name, other.name):
		case other.written != nil:
			return fmt.Sprintf("did you mean %v, which is written at %v?", bt.String(other.name), *other.written)
		case hint != "" || other.name == s.name+"s" || s.name == other.name+"s":
		case other.aliased:
			hint = fmt.Sprintf("did you mean %v, which is among a subtree's keys?", bt.String(other.name))
		case len(other.reads) > len(s.reads):
			hint = fmt.Sprintf("did you mean %v, which is read at %v?", bt.String(other.name), other.reads[0])
		}
	}
	return hint
}

func folded(name string) []rune { return []rune(strings.ToLower(strings.ReplaceAll(name, "_", ""))) }

// longestKey is longer than any key that people type.
const longestKey = 64

// shortenings returns a name, whole and with each letter left out. Names that are one slip apart have one in common.
func shortenings(name string) []string {
	letters := folded(name)
	if len(letters) == 0 || len(letters) > longestKey {
		return nil
	}
	forms := []string{string(letters)}
	for i := range letters {
		forms = append(forms, string(letters[:i])+string(letters[i+1:]))
	}
	return forms
}

// slip reports whether typed looks like a mistake for meant: in case or underscores, or by one letter that is added,
// missing, wrong or swapped. It is stricter than a suggestion, since keys that differ on purpose are often close too:
// home_x and home_y, post1 and post2, or wood and food.
func slip(typed, meant string) bool {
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
	typed, meant = humps.ReplaceAllString(typed, "${1}_$2"), humps.ReplaceAllString(meant, "${1}_$2")
	differing := string(a) + string(b)
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	switch {
	case differing == "":
		return true
	case strings.Count(typed, "_") != strings.Count(meant, "_"):
		return false
	case strings.ContainsFunc(differing, unicode.IsDigit) || strings.Trim(differing, "xyz") == "" && len(a) == len(b):
		return false
	case len(a) == 1 && len(b) == 1:
		return start > 0 && wordLength(meant, start) >= 4
	case len(a) > len(b):
		return len(a)+len(b) == 1 && wordLength(typed, start) >= 4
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
