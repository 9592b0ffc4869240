package script

import (
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/constant"
	v1 "github.com/btlua/btlua/luabridge/internal/constant/v1"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// holding is a Lua value that a description refers to.
type holding struct {
	constant.Root
	owner owner
}

// owner is the node, leaf or tree that is being described. One of them is set.
type owner struct {
	node *bt.Node
	leaf *bt.Leaf
	tree *bt.Definition
}

// hold converts a value for a description, and sees to it that it is frozen with the scripts. So that a reload or a
// save can find it again, it is named by the part that it plays.
func (d *describer) hold(v lua.Value, part string) bt.Value {
	if !d.loaded && (lua.Type(v) == "table" || lua.Type(v) == "function") {
		d.Charge(holdCost)
		name := part
		switch d.source.(type) {
		case *ast.IdentExpr, *ast.AttrGetExpr:
			name = syntax.Describe(d.source)
		}
		d.held = append(d.held, holding{constant.Root{
			Root: v1.Root{Name: d.pos.File + ":" + name, Value: v, Variable: true}, File: d.pos.File, Part: part, Leaf: d.owner.leaf != nil,
		}, d.owner})
	}
	return d.Keep(v)
}

// Roots returns all that the scripts hold: the modules, the globals, and last what descriptions refer to.
func (p *Program) Roots() []constant.Root {
	var roots []constant.Root
	add := func(name string, v lua.Value) {
		roots = append(roots, constant.Root{Root: v1.Root{Name: name, Value: v}})
	}
	for name, module := range p.modules.All() {
		add(name.Interface().(string), module)
	}
	add("_G", p.Env.Value())
	add("", p.modules.Value())
	for _, h := range p.held {
		roots = append(roots, h.Root)
	}
	return roots
}

// Constants indexes the scripts' constants. It is called once, after a load that has succeeded.
func (p *Program) Constants() *constant.Index {
	paths := p.paths()
	for i, h := range p.held {
		if p.held[i].Owner = paths[h.owner]; h.owner.node != nil {
			p.held[i].Beside = h.owner.node.Options
		}
	}
	sources := map[string][]byte{}
	for name, file := range p.Files {
		if file != nil && file.Chunk != nil {
			sources[name] = file.Source
		}
	}
	notes := p.notes
	p.notes = nil
	return constant.Build(p.Roots(), sources, notes)
}

// paths says where each description is first used: in which tree, and under which of the nodes that have a name.
func (p *Program) paths() map[owner]string {
	type use struct {
		node *bt.Node
		path string
	}
	const longest = 256
	paths := map[owner]string{}
	for _, def := range p.Library.Definitions() {
		paths[owner{tree: def}] = def.Name
		if def.Root == nil {
			continue
		}
		for queue := []use{{def.Root.Node(), def.Name}}; len(queue) > 0; queue = queue[1:] {
			n, path := queue[0].node, queue[0].path
			if n == nil || paths[owner{node: n}] != "" {
				continue
			}
			if n.Name != "" {
				path = path[max(len(path)-longest, 0):] + "/" + n.Name
			}
			if paths[owner{node: n}] = path; n.Leaf != nil && paths[owner{leaf: n.Leaf}] == "" {
				paths[owner{leaf: n.Leaf}] = path
			}
			for _, child := range n.Children {
				queue = append(queue, use{child, path})
			}
		}
	}
	return paths
}
