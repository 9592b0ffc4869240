package check

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/check/internal/survey"
)

// checkAliases reports each entry of a subtree's keys that is the wrong way round: the subtree's nodes name the outer
// key, and neither they nor any leaf's code name the inner one.
func checkAliases(tree *bt.Tree, s *survey.Survey, inCode map[string]bool) {
	for _, u := range tree.Nodes() {
		keys, ok := u.Option("keys").Table()
		if !ok || u.Kind() != "subtree" {
			continue
		}
		named := map[string]bool{}
		gatherNames(u, named)
		for key, entry := range keys.All() {
			inner, _ := key.Text()
			if outer, _ := entry.Text(); named[outer] && !named[inner] && !inCode[inner] {
				s.Warn(u.Node().Pos, "reversed-keys", "the subtree's own name comes first: keys = { "+outer+" = "+key.String()+" }",
					"%s never uses the key %v, but does use %v", u.Title(), key, entry)
			}
		}
	}
}

// gatherNames adds every text that could name a key in the options of the nodes below u.
func gatherNames(u *bt.Use, named map[string]bool) {
	add := func(v bt.Value) {
		if key, isFrom := v.From(); isFrom {
			named[key] = true
		} else if text, isText := v.Text(); isText {
			named[text] = true
		}
	}
	for _, child := range u.Children() {
		for _, name := range child.Options() {
			add(child.Option(name))
			if table, ok := child.Option(name).Table(); ok && child.Leaf() == nil {
				for _, entry := range table.All() {
					add(entry)
				}
			}
		}
		gatherNames(child, named)
	}
}
