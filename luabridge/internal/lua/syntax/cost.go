package syntax

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"
)

// A stretch of code is paid for as it begins: a function's body, a turn of a loop, or a long part of either that may
// be skipped. Each node weighs 1, and some weigh more.
const (
	weightPerUnit = 8
	// armWeight is the weight from which a part that may be skipped pays for itself. A lighter one counts for half.
	armWeight = 12

	callWeight    = weightPerUnit
	powerWeight   = 2
	tableWeight   = 3 * weightPerUnit
	closureWeight = 3 * weightPerUnit
	joinWeight    = 2 * weightPerUnit
	entryWeight   = weightPerUnit / 2 // of a table or a closure
)

// stretch resolves code that pays for itself, and returns its cost.
func (r *resolver) stretch(resolve func()) int {
	outer := r.weight
	r.weight = 0
	resolve()
	cost := 1 + r.weight/weightPerUnit
	r.weight = outer
	return cost
}

// arm takes what has been resolved since the weight was before out of the stretch, if it is long, and returns its cost.
func (r *resolver) arm(before int) int {
	weight := r.weight - before
	if weight < armWeight {
		r.weight = before + weight/2
		return 0
	}
	r.weight = before + weight%weightPerUnit/2
	return weight / weightPerUnit
}

// fork is a place in a block from which the rest may be skipped.
type fork struct {
	index, weight int
	at            ast.Stmt
}

func (r *resolver) chargeArms(block []*Stmt, forks []fork) []*Stmt {
	var reversed []*Stmt
	for _, f := range slices.Backward(forks) {
		if cost := r.arm(f.weight); cost > 0 {
			slices.Reverse(block[f.index:])
			reversed = append(append(reversed, block[f.index:]...), &Stmt{Kind: Charge, Cost: cost, Source: f.at})
			block = block[:f.index]
		}
	}
	slices.Reverse(reversed)
	return append(block, reversed...)
}
