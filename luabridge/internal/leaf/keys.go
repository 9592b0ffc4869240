package leaf

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// reserveKeys gives slots to the keys that a function on the VM plainly names, as bb.key or bb[p.name]. A key that it
// misses works all the same, from the agent's overflow.
func reserveKeys(fn *lua.LFunction, u *bt.Use) {
	_, syntax := sandbox.Syntax(fn)
	if syntax == nil {
		return
	}
	// memberOf returns the key of an expression that indexes the function's i'th parameter.
	memberOf := func(node ast.PositionHolder, i int) ast.Expr {
		if get, ok := node.(*ast.AttrGetExpr); ok && i < len(syntax.ParList.Names) {
			if object, ok := get.Object.(*ast.IdentExpr); ok && object.Value == syntax.ParList.Names[i] {
				return get.Key
			}
		}
		return nil
	}
	sandbox.Inspect(syntax.Stmts, func(node ast.PositionHolder) bool {
		key, name := memberOf(node, 1), ""
		if literal, ok := key.(*ast.StringExpr); ok {
			name = literal.Value
		} else if param, ok := memberOf(key, 2).(*ast.StringExpr); ok {
			name, _ = u.Option(param.Value).Text()
		}
		if name != "" && !proxy.Reserved(name) {
			u.Key(name)
		}
		return true
	})
}
