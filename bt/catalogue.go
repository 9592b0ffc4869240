package bt

import "math"

// Many is the MaxChildren of a kind that has no limit.
const Many = math.MaxInt

// Kind is a kind of node. The one catalogue of them feeds the validator, the Lua constructors, editor definitions and
// the reference. A host adds a composite or decorator of its own by giving a [Library] a Kind with a Tick.
type Kind struct {
	Name, Doc                string
	Options                  []Param
	MinChildren, MaxChildren int

	// Cells declares the state that each agent has for a node of this kind. Reloads and saves carry it.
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

	run func(*Agent, *Use) Status
	// placed kinds keep the child that they are on in their first cell; marked ones have a cell for each child.
	placed, marked bool
	// instant kinds never run unless a child does.
	instant bool
	// parent is the only kind that this one may stand under.
	parent string
	check  func(*checker)
}

// Cell is one integer of a node's state. It starts at 0, and returns to 0 when the node finishes or is halted.
type Cell struct {
	// Kept cells last until the agent is reset.
	Kept bool
	// Child cells hold the index of a child, and follow that child when a reload moves it.
	Child bool
}

// Part reports whether nodes of this kind are only ever written as part of their parent, as the cases of a switch are.
func (k *Kind) Part() bool { return k.parent == "switch" }

// Catalogue returns the built-in kinds, in the order of the reference.
func Catalogue() []*Kind {
	return append(append(composites(), decorators()...), builtinLeaves()...)
}

func composites() []*Kind {
	memory := []Param{{Name: "memory", Type: BoolType, Default: Bool(false), Doc: "Start from the running child."}}
	weights := []Param{{Name: "weights", Type: TableType, Doc: "One number for each child; 0 leaves it out."}}
	kinds := []*Kind{
		{
			Name: "sequence", Options: memory, run: tickOrdered, placed: true, instant: true,
			Doc: "Ticks its children in order until one is not a success. Starts from the first child every tick.",
		},
		{
			Name: "selector", Options: memory, run: tickOrdered, placed: true, instant: true,
			Doc: "Ticks its children in order until one is not a failure. Starts from the first child every tick.",
		},
		{
			Name: "random_sequence", Options: weights, run: tickRandom, placed: true, marked: true, check: checkWeights,
			Doc: "A sequence with memory, in an order that it draws when it starts.",
		},
		{
			Name: "random_selector", Options: weights, run: tickRandom, placed: true, marked: true, check: checkWeights,
			Doc: "A selector with memory, in an order that it draws when it starts.",
		},
		{
			Name: "utility", run: tickUtility, placed: true, check: checkUtility,
			Options: []Param{{Name: "margin", Type: NumberType, Default: Number(0), Doc: "Added to the running option's score."}},
			Doc:     "Every tick, tries its options by falling score, as a selector does. Ties go to the earlier; a score of 0 or less is never tried.",
		},
		{
			Name: "switch", run: tickSwitch, placed: true, check: checkSwitch,
			Options: []Param{
				{Name: "key", Type: KeyType, Required: true, Doc: "The key whose value names the case."},
				{Name: "loose", Type: BoolType, Default: Bool(false), Doc: "Let text match the number or boolean that it spells."},
			},
			Doc: "Ticks the case that the key names, or else the default, after halting any other. With neither, fails.",
		},
		{
			Name: "parallel", run: tickParallel, marked: true, check: checkParallel,
			Options: []Param{
				{Name: "successes", Type: CountType, Doc: "How many must succeed; all, if left out."},
				{Name: "failures", Type: CountType, Default: Number(1), Doc: "How many failures fail it."},
			},
			Doc: "Ticks its unfinished children in order and decides after each: at either count, or failure once success is out of reach. Then halts the rest.",
		},
		{Name: "race", run: tickRace, Doc: "Ticks its children in order. The first to finish decides, and the rest are halted."},
		{
			Name: "parallel_all", run: tickCustom, Tick: tickParallelAll, marked: true, check: checkParallel,
			Options: []Param{{Name: "failures", Type: CountType, Default: Number(1), Doc: "How many failures fail it."}},
			Doc:     "Ticks its unfinished children in order until all have finished, and only then decides.",
		},
		{
			Name: "checklist", run: tickCustom, Tick: tickChecklist, Cells: []Cell{{Kept: true, Child: true}},
			Doc: "A sequence with memory that goes on from the same child after a failure or a halt. The place is kept.",
		},
	}
	for _, k := range kinds {
		k.MinChildren, k.MaxChildren = 1, Many
	}
	return append(kinds, &Kind{
		Name: "if_else", MinChildren: 2, MaxChildren: 3, run: tickCustom, Tick: tickIfElse, Options: memory,
		Doc: "Ticks its first child every tick, then the second if that succeeded or the third if it failed, after halting the other. With no third, fails.",
	})
}

func seconds(doc string) Param {
	return Param{Name: "seconds", Type: SecondsType, Required: true, Doc: doc}
}

func decorators() []*Kind {
	counter, kept := []Cell{{}}, []Cell{{Kept: true}}
	onlySuccess := Param{Name: "only_success", Type: BoolType, Default: Bool(false), Doc: "Count only runs that succeed."}
	group := Param{Name: "group", Type: StringType, Doc: "Nodes of this kind and group share their state."}
	times := []Param{{Name: "times", Type: CountType, Doc: "For ever, if left out."}}
	kinds := []*Kind{
		{Name: "inverter", run: mapResult(Failure, Success), instant: true, Doc: "Swaps its child's success and failure."},
		{Name: "force_success", run: mapResult(Success, Success), instant: true, Doc: "Succeeds when its child finishes."},
		{Name: "force_failure", run: mapResult(Failure, Failure), instant: true, Doc: "Fails when its child finishes."},
		{
			Name: "guard", MinChildren: 2, run: tickGuard, instant: true, check: checkFirstChild,
			Doc: "Ticks its first child, a condition, every tick. While that succeeds it ticks the second, the body; else it halts the body and fails.",
		},
		{
			Name: "limiter", Cells: kept, run: tickLimiter,
			Options: []Param{{Name: "times", Type: CountType, Required: true, Doc: "How many runs may count."}, onlySuccess, group},
			Doc:     "Fails once enough runs have counted; one in progress may finish. A run counts unless the child fails on its first tick. The count is kept.",
		},
		{
			Name: "cooldown", Cells: kept, run: tickCooldown, Options: []Param{seconds("The pause."), onlySuccess, group},
			Doc: "Fails for a time after a run that counted has ended, by a halt too. A run counts unless the child fails on its first tick. The timer is kept.",
		},
		{
			Name: "timeout", run: tickTimeout, Options: []Param{seconds("The time allowed.")},
			Doc: "Ticks its child; if that is still running when time is due, halts it and fails.",
		},
		{Name: "delay", run: tickDelay, Options: []Param{seconds("The delay.")}, Doc: "Runs until time is due, then gives its child's result."},
		{
			Name: "repeater", Cells: counter, Options: times, run: loopOn(Success),
			Doc: "Runs until its child has succeeded that many times, starting it at most once a tick. Fails when the child fails.",
		},
		{
			Name: "retry", Cells: counter, Options: times, run: loopOn(Failure),
			Doc: "Runs until its child succeeds, starting it at most once a tick. Fails when the child has failed that many times.",
		},
		{Name: "until_failure", run: mapResult(Running, Success), Doc: "Runs its child again until it fails, then succeeds."},
		{
			Name: "once", Cells: kept, run: tickCustom, Tick: tickOnce, check: checkOnce,
			Options: []Param{{Name: "afterwards", Type: StringType, Doc: "SUCCESS or FAILURE, to give in place of that result on later visits."}},
			Doc:     "Runs its child until it has finished once, and from then on gives that result without it. The result is kept.",
		},
		{
			Name: "for_each", Cells: counter, run: tickForEach,
			Options: []Param{
				{Name: "list", Type: KeyType, Required: true, Doc: "The key that holds the list."},
				{Name: "item", Type: KeyType, Required: true, Doc: "The key that gets each item."},
			},
			Doc: "Runs its child for each item of the list as it was at the start, at most one a tick. Fails when the child fails; an empty list succeeds.",
		},
		{
			Name: "service", MinChildren: 2, Cells: kept, run: tickService, check: checkFirstChild,
			Options: []Param{{Name: "every", Type: SecondsType, Required: true, Doc: "The period."}},
			Doc:     "Ticks its first child, the service, on the first visit and then when the period is due, and ignores its result. Gives the second child's result. The timer is kept.",
		},
		{
			Name: "option", run: mapResult(Success, Failure), instant: true, parent: "utility", check: checkOption,
			Doc: "A child of utility, with a score function.",
		},
		{
			Name: "case", run: mapResult(Success, Failure), instant: true, parent: "switch", Doc: "A case of a switch.",
			Options: []Param{{Name: "value", Required: true, Doc: "The value that chooses it."}},
		},
		{Name: "default", run: mapResult(Success, Failure), instant: true, parent: "switch", Doc: "The default of a switch."},
	}
	for _, k := range kinds {
		k.MinChildren = max(k.MinChildren, 1)
		k.MaxChildren = k.MinChildren
	}
	return kinds
}

func builtinLeaves() []*Kind {
	event := []Param{
		{Name: "event", Type: StringType, Required: true, Doc: "The event's name."},
		{Name: "into", Type: KeyType, Doc: "The key that gets the last payload."},
	}
	key := Param{Name: "key", Type: KeyType, Required: true, Doc: "A blackboard key."}
	return []*Kind{
		{
			Name: "subtree", run: tickSubtree, instant: true, check: checkSubtree,
			Options: []Param{
				{Name: "tree", Type: StringType, Required: true, Doc: "The tree's name."},
				{Name: "keys", Type: TableType, Doc: "Aliases, as { inner = \"outer\" }, for reads and writes."},
				{Name: "values", Type: TableType, Doc: "Keys private to this use, set at each start."},
				{Name: "isolated", Type: BoolType, Default: Bool(false), Doc: "Make all other keys private too."},
				{Name: "private_prefix", Type: StringType, Doc: "Make the other keys that start with this private too."},
			},
			Doc: "Runs another tree. That tree's defaults fill the keys that are still unset at spawn.",
		},
		{
			Name: "wait", Cells: []Cell{{}}, run: tickWait, Doc: "Runs until time is due, then succeeds.",
			Options: []Param{
				seconds("The time to wait."),
				{Name: "jitter", Type: SecondsType, Default: Number(0), Doc: "Up to this much longer, drawn at each start."},
			},
		},
		{Name: "received", Options: event, run: listen(Failure), instant: true, Doc: "Succeeds if the event is here, else fails."},
		{Name: "await", Options: event, run: listen(Running), Doc: "Runs until the event is here, then succeeds."},
		{
			Name: "is", run: tickIs, instant: true, Doc: "Succeeds if the key equals the value.",
			Options: []Param{key, {Name: "value", Doc: "If left out, anything but nil and false."}},
		},
		{
			Name: "set", run: tickSet, instant: true, Doc: "Writes a copy of the value under the key, and succeeds.",
			Options: []Param{key, {Name: "value", Doc: "If left out, the key is cleared."}},
		},
		{Name: "succeed", run: constant(Success), instant: true, Doc: "Succeeds."},
		{Name: "fail", run: constant(Failure), instant: true, Doc: "Fails."},
		{Name: "idle", run: constant(Running), Doc: "Runs for ever."},
	}
}

// The cells of a leaf, after the first, which holds its start.
const (
	// startedCell holds the tick in which a run started, for as long as that run has not outlived the tick.
	startedCell = 1
	// restCell holds the time until which a task has nothing to do, or else abandoned.
	restCell = 2
)

func roleKind(role Role) *Kind {
	return &Kind{
		Name: role.String(), Options: []Param{{Name: "timeout", Type: SecondsType}}, Cells: []Cell{{Kept: true}, {}},
		run: tickLeaf,
	}
}
