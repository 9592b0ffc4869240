package bt

import "github.com/btlua/btlua/internal/trait"

// Inverter swaps its child's success and failure.
func Inverter(child Element) *Node { return New("inverter", child) }

// ForceSuccess succeeds when its child finishes.
func ForceSuccess(child Element) *Node { return New("force_success", child) }

// ForceFailure fails when its child finishes.
func ForceFailure(child Element) *Node { return New("force_failure", child) }

// Succeed always succeeds.
func Succeed() *Node { return New("succeed") }

// Fail always fails.
func Fail() *Node { return New("fail") }

// Idle runs for ever.
func Idle() *Node { return New("idle") }

func inverterKind() *Kind {
	k := mappingKind("inverter", Failure, Success, "Swaps its child's success and failure.")
	k.tune = func(u *Use) { u.inner = u.children[0].isPlainCondition() }
	return k
}

func forceSuccessKind() *Kind {
	k := mappingKind("force_success", Success, Success, "Succeeds when its child finishes.")
	k.traits.Overrules, k.traits.Again = true, trait.AsChildren
	return k
}

func forceFailureKind() *Kind {
	k := mappingKind("force_failure", Failure, Failure, "Fails when its child finishes.")
	k.traits.Overrules = true
	return k
}

// wrapperKind is for a node that only gives its child a place in its parent.
func wrapperKind(name, doc string) *Kind { return mappingKind(name, Success, Failure, doc) }

// mappingKind is for a decorator that turns each of its child's results into another. It is kept out of line, so that
// the compiler inlines the calls in its tick.
//
//go:noinline
func mappingKind(name string, onSuccess, onFailure Status, doc string) *Kind {
	results := [Running + 1]Status{Success: onSuccess, Failure: onFailure, Running: Running}
	loops := onSuccess == Running || onFailure == Running
	return decorator(Kind{
		Name: name, Doc: doc, rest: restWithChild, instant: !loops,
		run: func(a *Agent, n *Use) Status { return a.finish(n, results[a.visit(n.children[0])&3]) },
		traits: trait.Traits{Outlook: func(f trait.Flow) trait.Outlook {
			child := f.Children[0]
			gives := func(s Status) bool { return child.Succeeds && onSuccess == s || child.Fails && onFailure == s }
			return trait.Outlook{Succeeds: gives(Success), Fails: gives(Failure), Runs: child.Runs || loops, Lingers: loops}
		}},
	})
}

func succeedKind() *Kind { return constantKind("succeed", Success, "Succeeds.") }
func failKind() *Kind    { return constantKind("fail", Failure, "Fails.") }
func idleKind() *Kind    { return constantKind("idle", Running, "Runs for ever.") }

//go:noinline
func constantKind(name string, s Status, doc string) *Kind {
	runs := s == Running
	return &Kind{
		Name: name, Doc: doc, rest: restForEver, instant: !runs, sleeps: runs,
		run:    func(a *Agent, n *Use) Status { return a.finish(n, s) },
		traits: trait.Traits{Outlook: trait.Always(trait.Outlook{Succeeds: s == Success, Fails: s == Failure, Runs: runs, Lingers: runs})},
	}
}
