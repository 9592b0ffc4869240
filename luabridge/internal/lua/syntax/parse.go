package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unique"

	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"

	"github.com/btlua/btlua/bt"
)

// The limits on a file.
const (
	MaxSource    = 512 << 10 // bytes
	MaxNesting   = 200       // blocks and expressions inside one another
	MaxFunctions = 4000
	maxLocals    = 200 // in one function
	maxCaptures  = 255 // by one function
)

// Chunk is a parsed file. It is immutable, and safe for concurrent use.
type Chunk struct {
	Name string
	// Stmts is the file as written, and Main the function that it stands for.
	Stmts []ast.Stmt
	Main  *Func
	// Funcs lists the file's functions in the order of their beginnings, Main first.
	Funcs []*Func
	// Lenient says that an undefined global is nil, as other people's libraries expect.
	Lenient bool

	texts []unique.Handle[string]
}

// text returns a string constant. Equal ones share their bytes, in all files, which makes them quick to compare.
func (c *Chunk) text(s string) bt.Value {
	c.texts = append(c.texts, unique.Make(s))
	return bt.String(c.texts[len(c.texts)-1].Value())
}

// Parse reads source, which may start with a BOM or a shebang. A failure is a *bt.Diagnostic.
func Parse(name string, source []byte) (*Chunk, error) {
	c := &Chunk{Name: name}
	if err := c.parse(source); err != nil {
		err.File = name
		return nil, err
	}
	return c, nil
}

func (c *Chunk) parse(source []byte) (err *bt.Diagnostic) {
	if source, err = plainText(source); err != nil {
		return err
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *bt.Diagnostic:
			err = r
		default:
			err = refusal(1, fmt.Sprint("cannot compile: ", r), "")
		}
	}()
	stmts, parseErr := parse.Parse(bytes.NewReader(source), c.Name)
	if parseErr != nil {
		return syntaxError(parseErr, source)
	}
	main := &ast.FunctionExpr{ParList: &ast.ParList{HasVargs: true}, Stmts: stmts}
	main.SetLine(1)
	c.Stmts, c.Main = stmts, (&resolver{chunk: c}).function(main, "")
	return nil
}

func refusal(line int, message, hint string) *bt.Diagnostic {
	return &bt.Diagnostic{Pos: bt.Pos{Line: line}, Code: "syntax", Message: message, Hint: hint}
}

// plainText removes what editors put before the code, keeping line numbers.
func plainText(source []byte) ([]byte, *bt.Diagnostic) {
	refuse := func(message, hint string) ([]byte, *bt.Diagnostic) {
		return nil, refusal(1, message, hint)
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

func syntaxError(err error, source []byte) *bt.Diagnostic {
	bad, ok := errors.AsType[*parse.Error](err)
	if !ok {
		return refusal(1, err.Error(), "")
	}
	e := refusal(bad.Pos.Line, strings.ToLower(bad.Message), "")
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
		e.Message += " near `" + Shorten(token, MaxName) + "`"
		e.Hint = foreignSyntax(token)
	}
	if bad.Pos.Line == parse.EOF {
		e.Line = 1 + bytes.Count(bytes.TrimRight(source, Whitespace), []byte("\n"))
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
