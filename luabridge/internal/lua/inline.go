package lua

// A call takes longer than most of Lua's operations, and Go inlines only functions of a few lines. It does inline a
// function literal of ten times that size, if it is called once. So a hot operation is written once, as a function whose
// whole body is the call of a literal, and is compiled into each of its callers.
//
// A long literal is called directly. Go would count a shorter one as a part of the function, so that is passed to
// Inline or Do, neither of which Go inlines within itself. Only speed depends on any of this; -gcflags=-m shows it.

// Inline returns what body does.
func Inline[T any](body func() T) T { return body() }

// Do is [Inline] for a body that has no result.
func Do(body func()) { body() }
