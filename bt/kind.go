package bt

import (
	"math"

	"github.com/btlua/btlua/internal/trait"
)

// Many is the MaxChildren of a kind that has no limit.
const Many = math.MaxInt

// Kind is a kind of node. The one catalogue of them feeds the validator, the Lua constructors, editor definitions and
// the reference. A host adds a composite or decorator of its own by giving a [Library] a Kind with a Tick.
type Kind struct {
	Name, Doc                string
	Options                  []Param
	MinChildren, MaxChildren int

	// Cells declares the state that each agent has for a node of this kind. Reloads and saves carry it by position.
	Cells []Cell
	// HoldsChildren lets children of a host's kinds keep their cells after they finish, until this node halts them,
	// finishes or is halted.
	HoldsChildren bool
	// Tick decides the node's status. Once it is not Running, children that still run are halted.
	Tick func(Control) Status
	// Halt, if set, is called when the running node is halted, after its children.
	Halt func(Control)
	// Check, if set, is asked at load about each number option that a node gives as a constant, and may refuse it by
	// saying what it must be, such as "above 0".
	Check func(option string, value float64) (mustBe string)

	// The rest is for built-in kinds, which are declared in the files kind_*.go. Any of these functions but run may be nil.

	// name names a node that has no label. Saves know the node by that, so it must not change between releases.
	name func(*Node) string
	// variant returns the kind that takes this one's place for a node with those options, or nil.
	variant func(*Node) *Kind
	// check refuses what the types of the options and the number of children do not.
	check func(*checker)
	// bind prepares a use before its children are bound, and tune after.
	bind func(*compiler, *Use)
	tune func(*Use)
	run  ticker
	// halted is called when the running node is halted, after its children.
	halted func(*Agent, *Use)
	// rest returns the time before which ticking the running node would do nothing but return Running, provided that no
	// event comes. A kind that calls a leaf or reads the blackboard in every tick has none.
	rest func(*Agent, *Use) Time

	// placed kinds keep the child that they are on in their first cell; marked ones have a cell for each child.
	placed, marked bool
	// ordered kinds tick their children through tickFrom.
	ordered bool
	// instant kinds never run unless a child does. Those that sleep are sure to run, and can rest with no child running.
	instant, sleeps bool
	// iterates says that the node's state is an itemList, and its cell the index of the current item.
	iterates bool
	// rivals says that a leaf which commits displaces the node's running child.
	rivals bool
	// socket says that the node's children are grafted on as they are needed; see graft.go.
	socket bool
	// parent is the only kind that this one may stand under. A part is not written on its own, but in its parent's options.
	parent string
	part   bool

	traits trait.Traits
}

type ticker = func(*Agent, *Use) Status

// Cell is one integer of a node's state. It starts at 0, and returns to 0 when the node finishes or is halted.
type Cell struct {
	// Kept cells last until the agent is reset, or a fresh node above starts.
	Kept bool
	// Child cells hold the index of a child, and follow that child when a reload moves it.
	Child bool
}

// Part reports whether scripts write nodes of this kind only as part of their parent, as the cases of a switch are.
func (k *Kind) Part() bool { return k.part }

// Catalogue returns the built-in kinds, in the order of the reference.
func Catalogue() []*Kind {
	return []*Kind{
		sequenceKind(), selectorKind(), randomSequenceKind(), randomSelectorKind(), utilityKind(), optionKind(),
		switchKind(), caseKind(), defaultKind(), machineKind(), stateKind(), transitionKind(),
		parallelKind(), raceKind(), parallelAllKind(), checklistKind(), ifElseKind(),

		inverterKind(), forceSuccessKind(), forceFailureKind(), guardKind(), restartKind(), serviceKind(),
		limiterKind(), cooldownKind(), onceKind(), freshKind(), timeoutKind(), delayKind(),
		repeaterKind(), retryKind(), untilFailureKind(), forEachKind(),

		subtreeKind(), waitKind(), receivedKind(), awaitKind(), isKind(), setKind(), succeedKind(), failKind(), idleKind(),
	}
}

// namers holds the kinds' name functions, for descriptions that are in no library.
var namers = map[string]func(*Node) string{}

func init() {
	for _, k := range append(Catalogue(), roleKind(ActionRole), roleKind(ConditionRole), roleKind(TaskRole)) {
		trait.Declare(k.Name, k.traits)
		namers[k.Name] = k.name
	}
}

// composite gives a kind any number of children, and decorator one.
func composite(k Kind) *Kind {
	k.MinChildren, k.MaxChildren = 1, Many
	return &k
}

func decorator(k Kind) *Kind {
	k.MinChildren, k.MaxChildren = 1, 1
	return &k
}

// A placed node's first cell is 0 while it is idle, 1 if it runs but has lost its child to a reload, and otherwise the
// child's index plus placeOffset. The upper half is for the flag spared.
const placeOffset = 2

// place returns the child that n is on, or a negative number.
func (a *Agent) place(n *Use) int { return int(int32(a.state[n.at])) - placeOffset }

// finishAt records that u came to s at its i'th child.
func (u *Use) finishAt(a *Agent, i int, s Status) Status {
	if s == Running && a.place(u) != i {
		a.state[u.at] = int64(i + placeOffset)
	}
	return a.finish(u, s)
}

// holdsChild reports whether the node's i'th cell is the place of a child.
func (k *Kind) holdsChild(i int32) bool {
	return i == 0 && k.placed || i > 0 && int(i) <= len(k.Cells) && k.Cells[i-1].Child
}

// keeps reports whether the node's i'th cell outlasts its run.
func (k *Kind) keeps(i int32) bool { return i > 0 && int(i) <= len(k.Cells) && k.Cells[i-1].Kept }

// restUntil is the kind's rest for any node. It is 0 if the node must be ticked.
func restUntil(a *Agent, n *Use) Time {
	if !a.running(n) || n.kind.rest == nil {
		return 0
	}
	return n.kind.rest(a, n)
}

func restWithChild(a *Agent, n *Use) Time { return restUntil(a, n.children[0]) }

func restInPlace(a *Agent, n *Use) Time {
	if i := a.place(n); i >= 0 {
		return restUntil(a, a.tree.below(n)[i])
	}
	return 0
}

func restForEver(*Agent, *Use) Time { return Never }
