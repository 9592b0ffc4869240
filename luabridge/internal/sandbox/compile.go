package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// Chunk is a compiled file. It is immutable, and safe for concurrent use.
type Chunk struct {
	Name string
	// Stmts is the syntax tree as written. It must not be modified.
	Stmts []ast.Stmt

	proto      *lua.FunctionProto
	tailCalls  map[*ast.FuncCallExpr]bool
	operations sync.Map // operationKey to *lua.FunctionProto
}

// Compile compiles source, which may start with a BOM or a shebang. A failure
// is an *Error.
func Compile(name string, source []byte) (*Chunk, error) {
	c := &Chunk{Name: name, tailCalls: map[*ast.FuncCallExpr]bool{}}
	if err := c.compile(source); err != nil {
		err.File = name
		return nil, err
	}
	return c, nil
}

func (c *Chunk) compile(source []byte) (err *Error) {
	if source, err = plainText(source); err != nil {
		return err
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			err = r
		default:
			err = &Error{Line: 1, Message: fmt.Sprint("cannot compile: ", r)}
		}
	}()
	stmts, parseErr := parse.Parse(bytes.NewReader(source), c.Name)
	if parseErr != nil {
		return syntaxError(parseErr, source)
	}
	c.Stmts = stmts
	main := &ast.FunctionExpr{ParList: &ast.ParList{HasVargs: true}, Stmts: stmts}
	main.SetLine(1)
	r := &repairer{chunk: c}
	c.proto = r.build(r.function(main, "the main chunk"))
	return nil
}

// plainText removes what editors put before the code, keeping line numbers.
func plainText(source []byte) ([]byte, *Error) {
	refuse := func(message, hint string) ([]byte, *Error) {
		return nil, &Error{Line: 1, Message: message, Hint: hint}
	}
	has := func(prefix string) bool { return bytes.HasPrefix(source, []byte(prefix)) }
	switch {
	case len(source) > MaxSource:
		return refuse(fmt.Sprintf("the file has %d bytes; the limit is %d", len(source), MaxSource), "split it into modules")
	case has("\xff\xfe"), has("\xfe\xff"), len(source) >= 4 && (source[0]|source[2] == 0) != (source[1]|source[3] == 0):
		return refuse("the file is encoded as UTF-16", "save it as UTF-8")
	case has("\x1bLua"), has("\x1bLJ"):
		return refuse("the file is precompiled Lua", "use its source")
	}
	source = bytes.TrimPrefix(source, []byte("\xef\xbb\xbf"))
	if has("#") {
		if end := bytes.IndexAny(source, "\r\n"); end >= 0 {
			return source[end:], nil
		}
		return nil, nil
	}
	return source, nil
}

const gotoHint = "use `if`, `break` or a function with `return`; for a field of that name write t[\"goto\"]"

func syntaxError(err error, source []byte) *Error {
	bad, ok := errors.AsType[*parse.Error](err)
	if !ok {
		return &Error{Line: 1, Message: err.Error()}
	}
	e := &Error{Line: bad.Pos.Line, Message: strings.ToLower(bad.Message)}
	if e.Message == "parse error" {
		e.Message = "syntax error"
	}
	switch token := bad.Token; {
	case bytes.IndexByte(source, 0) >= 0:
		e.Message, e.Hint = "the file holds binary data", "scripts are UTF-8 text"
	case e.Message == "invalid multiline comment":
		e.Hint = "close it with `]]`; for a one-line comment that starts with `[=`, put a space after `--`"
	case e.Line == parse.EOF:
		e.Message += " at the end of the file"
		e.Hint = "look for a missing `end`, bracket or quote"
	case token == "goto" || token == "::":
		e.Message, e.Hint = "`goto` and labels are not supported", gotoHint
	case e.Message == "unterminated string":
		e.Line-- // the lexer has passed the line's end
	case e.Message == "invalid token" && token >= "\x80":
		e.Message, e.Hint = "a non-ASCII character outside a string or comment", "look for a curly quote or a non-breaking space"
	default:
		e.Message += " near `" + shorten(token, maxName) + "`"
		e.Hint = foreignSyntax(token)
	}
	if bad.Pos.Line == parse.EOF {
		e.Line = 1 + bytes.Count(bytes.TrimRight(source, whitespace), []byte("\n"))
	}
	return e
}

// foreignSyntax returns a hint for an unexpected token that is likely a habit from another language, or "".
func foreignSyntax(token string) string {
	switch token {
	case "!":
		return "Lua writes `~=` and `not`"
	case "&", "|":
		return "Lua writes `and` and `or`"
	case "+", "-", "*":
		return "Lua has no `+=` or `++`: write `x = x + 1`"
	case "/":
		return "Lua has no `/=` or `//`, and a comment starts with `--`"
	case "=":
		return "to compare, write `==`; otherwise look for a missing comma or name before it"
	}
	return ""
}

// Function returns the chunk as a function whose globals are env.
func (c *Chunk) Function(env *lua.LTable) *lua.LFunction {
	return &lua.LFunction{Proto: c.proto, Env: env}
}

// Syntax returns the source of a function made by a Chunk, or nil and nil. The
// parameters of a method include "self".
func Syntax(fn *lua.LFunction) (*Chunk, *ast.FunctionExpr) {
	if info := infoOf(fn); info != nil {
		return info.chunk, info.syntax
	}
	return nil, nil
}

// Upvalue returns the value of the variable that fn captures under that name.
func Upvalue(fn *lua.LFunction, name string) (lua.LValue, bool) {
	if !fn.IsG {
		if i := slices.Index(fn.Proto.DbgUpvalues, name); i >= 0 {
			return fn.Upvalues[i].Value(), true
		}
	}
	return lua.LNil, false
}
