// Package lua is the rules of Lua 5.1, written once: values, tables, operators, calls, errors and the budget.
//
// A value is a [bt.Value]. A [Machine] holds a stack of them and performs the operations. It does not run code:
// package vm and package compile each turn a function into [Code] that calls the machine in the right order.
//
// Tables and functions belong to no machine. Once frozen they are only ever read, so machines on different goroutines
// may share them. A machine itself is for one goroutine at a time.
package lua
