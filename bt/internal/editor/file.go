package editor

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/btlua/btlua/bt"
)

// MaxFileSize limits a file of trees, in bytes.
const MaxFileSize = 8 << 20

// Read returns a file, or if it is too large one byte more than [MaxFileSize]. A problem is blamed on from.
func Read(fsys fs.FS, name string, from bt.Pos) ([]byte, *bt.Diagnostic) {
	data, err := readHead(fsys, name)
	if err != nil {
		d := Problem(from, "unreadable", "", "cannot read %q: %v", name, cmp.Or(errors.Unwrap(err), err))
		d.Cause = err
		return nil, d
	}
	return data, nil
}

func readHead(fsys fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(fsys, name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxFileSize+1))
}

// Decode follows a byte-order mark, if there is one. What does not decode is replaced.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

// Problem words a diagnostic.
func Problem(pos bt.Pos, code, hint, format string, args ...any) *bt.Diagnostic {
	return &bt.Diagnostic{Pos: pos, Code: code, Message: fmt.Sprintf(format, args...), Hint: hint}
}

// Printable keeps a piece of a file from acting on a terminal.
func Printable(s string) string {
	quoted := fmt.Sprintf("%q", s)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

// TreeName returns the name of a tree in the library, given how many files have a tree of its ID. Editors give every
// main tree the same one.
func TreeName(file, id string, files int) string {
	if files > 1 {
		return file + ":" + id
	}
	return id
}

// TreeID undoes [TreeName].
func TreeID(def *bt.Definition) string { return strings.TrimPrefix(def.Name, def.Pos.File+":") }

// Refused stands for a node that cannot run. It fails, and holds the children so that their problems are found too.
func Refused(pos bt.Pos, children []*bt.Node) *bt.Node {
	return &bt.Node{Kind: "sequence", Pos: pos, Children: append([]*bt.Node{{Kind: "fail", Pos: pos}}, children...)}
}
