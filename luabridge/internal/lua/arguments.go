package lua

import (
	"fmt"
	"math"
	"strings"

	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Refuse raises the error for an argument of a library function.
func (c Call) Refuse(n int, problem, hint string) {
	name := c.Function().Name
	if written := c.CallSite(); written != nil && written.Func == nil && n > 1 {
		n-- // the receiver is not counted
	}
	Raisef(hint, "bad argument #%d to '%s' (%s)", n, name[strings.IndexByte(name, '.')+1:], problem)
}

// Expected raises the error for an argument of the wrong type.
func (c Call) Expected(n int, want string) {
	got, hint := "no value", ""
	if n <= c.Count {
		got = Type(c.Arg(n))
	}
	if want == "table" && got == "userdata" {
		hint = "a Go list, map or struct is not a table; bt.copy makes one of it"
	}
	c.Refuse(n, fmt.Sprintf("%s expected, got %s", want, got), hint)
}

// Any returns an argument that must be given, though it may be nil.
func (c Call) Any(n int) Value {
	return Inline(func() Value {
		if n > c.Count {
			c.Refuse(n, "value expected", "")
		}
		return c.Arg(n)
	})
}

// Number returns an argument that is a number, or a string that spells one.
func (c Call) Number(n int) float64 {
	f, ok := c.Arg(n).Number()
	if !ok {
		if f, ok = c.ToNumber(Scalar(c.Arg(n))); !ok {
			c.Expected(n, "number")
		}
	}
	return f
}

// Whole truncates an argument, and clamps it so that sums cannot overflow.
func (c Call) Whole(n int) int64 {
	f := c.Number(n)
	if math.Abs(f) < 1<<53 {
		return int64(f)
	} else if math.IsNaN(f) {
		return 0
	}
	return int64(math.Copysign(1<<53, f))
}

// Int is Whole for a position or a count.
func (c Call) Int(n int) int {
	if f, ok := c.Arg(n).Number(); ok && -1<<28 < f && f < 1<<28 {
		return int(f)
	}
	return int(max(-math.MaxInt/4, min(c.Whole(n), math.MaxInt/4)))
}

// IntOr is Int for an argument that may be left out.
func (c Call) IntOr(n, otherwise int) int {
	return Inline(func() int {
		if c.Arg(n).IsNil() {
			return otherwise
		}
		return c.Int(n)
	})
}

// String returns an argument that is a string or a number.
func (c Call) String(n int) string {
	return Inline(func() string {
		if s, ok := c.Arg(n).Text(); ok {
			return s
		}
		return c.spell(n)
	})
}

func (c Call) spell(n int) string {
	s, ok := AsText(Scalar(c.Arg(n)))
	if !ok {
		c.Expected(n, "string")
	}
	c.Charge(CostFormat)
	return s
}

// Table returns the first argument, a table.
func (c Call) Table() *Table {
	t, ok := AsTable(c.Arg(1))
	if !ok {
		c.Expected(1, "table")
	}
	return t
}

// Writable returns the first argument, a table that is about to be changed.
func (c Call) Writable() *Table {
	t := c.Table()
	if t.guarded() {
		t.Open(c.Subject)
	}
	return t
}

// Subject describes the first argument as the script wrote it, or returns "".
func (c Call) Subject() string {
	if written := c.CallSite(); written != nil && written.Func != nil && len(written.Args) > 0 {
		return syntax.Describe(written.Args[0])
	}
	return ""
}
