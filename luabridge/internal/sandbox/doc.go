// Package sandbox runs Lua 5.1 on gopher-lua correctly, deterministically and
// within a budget. It has three parts:
//
//   - [Compile] rewrites the syntax tree around the constructs that gopher-lua
//     miscompiles, compiles it, and links the result: the instructions that
//     gopher-lua would get wrong or could not bound are marked as trapped.
//   - A [VM] is the context of its Lua states, which gopher-lua consults before
//     every instruction. There it counts the budget and performs the trapped
//     instructions: table access, concatenation, comparison and iteration.
//   - [NewGlobals] is a whitelist library whose functions charge for their work.
//
// Tables and functions belong to no VM. Once frozen they are only ever read,
// so VMs on different goroutines may share them. A VM itself is for one
// goroutine at a time.
//
// Go code reads and writes tables through [RawGet], [Put], [Next] and [Len]:
// gopher-lua's own methods are right for string keys, but miss integer keys
// that lie beyond a table's sequence.
package sandbox
