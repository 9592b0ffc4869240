// Package bt is a behavior-tree engine. It knows nothing of Lua; package luabridge adds Lua leaves to it.
//
// A tree is data, compiled once, and all that changes lives in the agent:
//
//   - A [Node] describes a node. [Sequence], [Selector] and the like build them, and [Condition] and [Action] make a
//     [Leaf] from a function, which gets a [Run].
//   - [Compile], or a [Library] for trees that refer to each other, checks a description and makes a [Tree], which
//     never changes and is shared. A host adds a [Kind] to a library for a composite or decorator of its own.
//   - A [Crowd] spawns and ticks agents. An [Agent] is a small block of node state, with a [Blackboard] of values,
//     a clock and a random generator. Time is only what the host passes to Tick.
//   - [Crowd.Apply] moves live agents to a new version of their tree, [Agent.Save] and [Agent.Restore] move them
//     between processes, and [Agent.Observe] tells what they do.
//
// An error is not a failure: it ends that agent's tick, halts what was running, and is returned as a [Diagnostic].
//
// Some names are here for a scripting layer such as luabridge, or for a debugger, and a game has no need of them:
// [Heap], [Importer], [Types], [Touch], [Site], [Revision], [Scripts] and [Listener], with the methods that use them.
package bt
