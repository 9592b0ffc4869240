// Package editor holds what the readers of tree editors' formats share: reading a file, finding leaves and kinds by
// name, giving text its type, and naming trees.
package editor

import (
	"slices"
	"strings"
	"unicode"

	"github.com/btlua/btlua/bt"
)

// Vocabulary is what a library lets a file name.
type Vocabulary struct {
	Library      *bt.Library
	LibraryTrees map[string]*bt.Definition
	Leaves       map[string][]*bt.Leaf
	// Kinds are those that a file may use under their own names.
	Kinds []*bt.Kind
	// leafSpellings and kindSpellings list names by their folded form.
	leafSpellings, kindSpellings map[string][]string
	builtin                      map[string]bool
}

// NewVocabulary lists a library, which may be nil.
func NewVocabulary(library *bt.Library) *Vocabulary {
	if library == nil {
		library = bt.NewLibrary()
	}
	v := &Vocabulary{
		Library: library, LibraryTrees: map[string]*bt.Definition{}, Leaves: map[string][]*bt.Leaf{},
		leafSpellings: map[string][]string{}, kindSpellings: map[string][]string{}, builtin: map[string]bool{},
	}
	for _, def := range library.Definitions() {
		v.LibraryTrees[def.Name] = def
	}
	for _, leaf := range library.Leaves() {
		if v.Leaves[leaf.Name] == nil {
			v.leafSpellings[Fold(leaf.Name)] = append(v.leafSpellings[Fold(leaf.Name)], leaf.Name)
		}
		v.Leaves[leaf.Name] = append(v.Leaves[leaf.Name], leaf)
	}
	for _, k := range library.Kinds() {
		if v.Kind(k.Name) != nil {
			v.Kinds, v.kindSpellings[Fold(k.Name)] = append(v.Kinds, k), append(v.kindSpellings[Fold(k.Name)], k.Name)
		}
	}
	for _, k := range bt.Catalogue() {
		v.builtin[k.Name] = true
	}
	return v
}

// Behavior3Prefix begins the names of the kinds that only behavior3's own nodes stand for.
const Behavior3Prefix = "b3."

// Kind returns the kind that a file may use under exactly that name, or nil. It leaves out the kinds that a file cannot
// fill in, and those that would pass for a misspelt standard node while meaning something else.
func (v *Vocabulary) Kind(name string) *bt.Kind {
	unusable := []string{"sequence", "selector", "subtree", "switch", "case", "default", "utility", "option", "machine", "state", "transition"}
	if slices.Contains(unusable, name) || strings.HasPrefix(name, Behavior3Prefix) {
		return nil
	}
	return v.Library.Kind(name)
}

// Builtin reports whether a kind is in the catalogue, rather than a host's.
func (v *Vocabulary) Builtin(k *bt.Kind) bool { return v.builtin[k.Name] }

// Fold makes GoTo, go_to and "go to" the same.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || Forbidden(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Forbidden reports whether a character is a space or ASCII punctuation that names in XML cannot hold.
func Forbidden(r rune) bool {
	return r <= unicode.MaxASCII && r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// LeafName returns the name of the one leaf that is spelt like id. Failing that it returns id.
func (v *Vocabulary) LeafName(id string) string {
	if same := v.leafSpellings[Fold(id)]; len(same) == 1 {
		return same[0]
	}
	return id
}

// KindLike returns the one kind that is spelt like id, or nil. A built-in one must also take just the options that are
// given: else the node is a host's own, which happens to have a like name.
func (v *Vocabulary) KindLike(id string, given []string) *bt.Kind {
	same := v.kindSpellings[Fold(id)]
	if own := slices.DeleteFunc(slices.Clone(same), func(name string) bool { return v.builtin[name] }); len(own) == 1 {
		return v.Kind(own[0])
	} else if len(same) != 1 {
		return nil
	}
	kind := v.Kind(same[0])
	unknown := func(name string) bool { return name != Interruptible.Name && ParamNamed(kind.Options, name).Name == "" }
	missing := func(p bt.Param) bool { return p.Required && !slices.Contains(given, p.Name) }
	if slices.ContainsFunc(given, unknown) || slices.ContainsFunc(kind.Options, missing) {
		return nil
	}
	return kind
}

// Params returns the declared parameters of the leaf of that name, if there is just one.
func (v *Vocabulary) Params(leaf string) []bt.Param {
	if found := v.Leaves[leaf]; len(found) == 1 {
		return found[0].Params
	}
	return nil
}

// ParamNamed returns the first parameter of that name, or the zero one.
func ParamNamed(params []bt.Param, name string) bt.Param {
	if i := slices.IndexFunc(params, func(p bt.Param) bool { return p.Name == name }); i >= 0 {
		return params[i]
	}
	return bt.Param{}
}

// Interruptible may be given to any node.
var Interruptible = bt.Param{Name: "interruptible", Type: bt.BoolType}
