package inspect

import (
	"errors"
	"strconv"
	"strings"

	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"

	"github.com/btlua/btlua/bt"
)

const maxLiteralDepth = 32

var errNoLiteral = errors.New(`that is not a Lua value such as 3, true, nil, "text" or { x = 5, y = 0 }; text needs quotes`)

// literal is a value as a user has typed it: a scalar, or a table with its keys and values in turn.
type literal struct {
	scalar  bt.Value
	isTable bool
	entries []literal
}

func parseLiteral(text string) (literal, error) {
	chunk, err := parse.Parse(strings.NewReader("return "+text), "value")
	if err != nil || len(chunk) != 1 {
		return literal{}, errNoLiteral
	}
	if statement, ok := chunk[0].(*ast.ReturnStmt); ok && len(statement.Exprs) == 1 {
		return literalOf(statement.Exprs[0], maxLiteralDepth)
	}
	return literal{}, errNoLiteral
}

func literalOf(e ast.Expr, depth int) (literal, error) {
	if depth == 0 {
		return literal{}, errors.New("the value is nested too deeply")
	}
	switch e := e.(type) {
	case *ast.NilExpr:
		return literal{}, nil
	case *ast.TrueExpr:
		return literal{scalar: bt.Bool(true)}, nil
	case *ast.FalseExpr:
		return literal{scalar: bt.Bool(false)}, nil
	case *ast.StringExpr:
		return literal{scalar: bt.String(e.Value)}, nil
	case *ast.NumberExpr:
		digits := e.Value
		if strings.HasPrefix(strings.ToLower(digits), "0x") {
			digits += "p0"
		}
		if n, err := strconv.ParseFloat(digits, 64); err == nil {
			return literal{scalar: bt.Number(n)}, nil
		}
	case *ast.UnaryMinusOpExpr:
		l, err := literalOf(e.Expr, depth-1)
		if n, ok := l.scalar.Number(); ok {
			return literal{scalar: bt.Number(-n)}, err
		}
	case *ast.TableExpr:
		return tableOf(e, depth)
	}
	return literal{}, errNoLiteral
}

func tableOf(e *ast.TableExpr, depth int) (literal, error) {
	table, length := literal{isTable: true}, 0
	for _, field := range e.Fields {
		value, err := literalOf(field.Value, depth-1)
		key := literal{scalar: bt.Int(int64(length + 1))}
		if field.Key == nil {
			length++
		} else if err == nil {
			key, err = literalOf(field.Key, depth-1)
		}
		if err != nil {
			return table, err
		}
		if key.scalar.IsNil() { // which it also is for a table
			return table, errors.New("a key must be a string, a number or a boolean")
		}
		if value.isTable || !value.scalar.IsNil() {
			table.entries = append(table.entries, key, value)
		}
	}
	return table, nil
}

// valueFor makes a table of the agent's scripts, or a Go map if it has none.
func (l literal) valueFor(agent *bt.Agent) (bt.Value, error) {
	if !l.isTable {
		return l.scalar, nil
	}
	parts := make([]bt.Value, len(l.entries))
	for i, entry := range l.entries {
		var err error
		if parts[i], err = entry.valueFor(agent); err != nil {
			return bt.Value{}, err
		}
	}
	heap := agent.Crowd().Heap
	if heap == nil {
		table := map[any]any{}
		for i := 0; i < len(parts); i += 2 {
			table[parts[i].Interface()] = parts[i+1].Interface()
		}
		return bt.ValueOf(table), nil
	}
	// The tables of the first version of saves are the ones that every heap can make.
	importer := heap.Import(1)
	table, err := importer.Make(agent, "table")
	if err == nil {
		err = importer.Fill(agent, table, "table", append([]bt.Value{{}}, parts...), nil)
	}
	if err == nil {
		err = importer.Finish(nil)
	}
	return table, err
}
