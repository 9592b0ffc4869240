package btxml

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
)

// vocabulary is what a library lets a file name.
type vocabulary struct {
	library      *bt.Library
	libraryTrees map[string]*bt.Definition
	leaves       map[string][]*bt.Leaf
	// kinds are those that a file may use under their own names.
	kinds []*bt.Kind
	// leafSpellings and kindSpellings list names by their folded form.
	leafSpellings, kindSpellings map[string][]string
}

func newVocabulary(library *bt.Library) *vocabulary {
	if library == nil {
		library = bt.NewLibrary()
	}
	v := &vocabulary{
		library: library, libraryTrees: map[string]*bt.Definition{}, leaves: map[string][]*bt.Leaf{},
		leafSpellings: map[string][]string{}, kindSpellings: map[string][]string{},
	}
	for _, def := range library.Definitions() {
		v.libraryTrees[def.Name] = def
	}
	for _, leaf := range library.Leaves() {
		if v.leaves[leaf.Name] == nil {
			v.leafSpellings[fold(leaf.Name)] = append(v.leafSpellings[fold(leaf.Name)], leaf.Name)
		}
		v.leaves[leaf.Name] = append(v.leaves[leaf.Name], leaf)
	}
	for _, k := range library.Kinds() {
		if usableByName(k.Name) {
			v.kinds, v.kindSpellings[fold(k.Name)] = append(v.kinds, k), append(v.kindSpellings[fold(k.Name)], k.Name)
		}
	}
	return v
}

// usableByName leaves out the kinds that XML cannot fill in, and those that would pass for a misspelt standard node
// while meaning something else.
func usableByName(kind string) bool {
	return !slices.Contains([]string{"sequence", "selector", "subtree", "switch", "case", "default", "utility", "option"}, kind)
}

// fold makes GoTo and go_to the same.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// spelling returns the one name that folds as id does, unless id is a name itself. Failing that it returns id.
func spelling(id string, names map[string][]string) string {
	if same := names[fold(id)]; len(same) == 1 {
		return same[0]
	}
	return id
}

// kind returns the kind that a file may use under exactly that name, or nil.
func (v *vocabulary) kind(name string) *bt.Kind {
	if !usableByName(name) {
		return nil
	}
	return v.library.Kind(name)
}

// params returns the declared parameters of the leaf of that name, if there is just one.
func (v *vocabulary) params(leaf string) []bt.Param {
	if found := v.leaves[leaf]; len(found) == 1 {
		return found[0].Params
	}
	return nil
}

func paramNamed(params []bt.Param, name string) bt.Param {
	if i := slices.IndexFunc(params, func(p bt.Param) bool { return p.Name == name }); i >= 0 {
		return params[i]
	}
	return bt.Param{}
}

// commonParams are the words that any use of a leaf may give. The first may be given to any node.
func commonParams() []bt.Param {
	return []bt.Param{{Name: "interruptible", Type: bt.BoolType}, {Name: "timeout", Type: bt.SecondsType}}
}
