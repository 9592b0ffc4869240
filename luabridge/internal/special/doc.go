// Package special compiles a leaf's Lua function, for one use of it, to Go closures over unboxed values.
//
// Scripts are frozen, so p, globals and module constants are folded, keys become slots, helpers are compiled in at
// each call, and members of Go values go straight to their thunks. It is not a second Lua. The closures do only the
// plain cases themselves, and hand any other operand to the VM, through a function that performs that one operation at
// that one line ([sandbox.Chunk.Operation]); so results and errors are the VM's own. A function that has a construct
// for which there is no closure stays on the VM whole, since leaving midway would repeat side effects.
//
// Functions that make closures are marked go:noinline: a closure that is copied into a caller has nothing inlined into it.
package special
