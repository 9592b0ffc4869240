package trait

// Outlook is what a node may return. It may hold more than the node really can, and never less.
type Outlook struct {
	Succeeds, Fails, Runs bool
	// Lingers says that it may run while none of its children does.
	Lingers bool
}

// Anything is the outlook of a node of which nothing is known.
var Anything = Outlook{true, true, true, true}

// Flow is what a node's outlook depends on.
type Flow struct {
	Children []Outlook
	// Number returns an option: infinity if it is left out, and NaN if it is not known before the tick.
	Number func(option string) float64
	// Blocked reports that a child is never reached, because another never does what the verb says.
	Blocked func(child, blocker int, verb string)
}

// OutlookOf returns the outlook of a node of the kind.
func (t Traits) OutlookOf(f Flow) Outlook {
	if t.Outlook == nil {
		return Anything
	}
	return t.Outlook(f)
}

// Always is the outlook of a kind whose children make no difference.
func Always(o Outlook) func(Flow) Outlook { return func(Flow) Outlook { return o } }

// Some returns the results that any child may have.
func Some(f Flow) (some Outlook) {
	for _, o := range f.Children {
		some = Outlook{Succeeds: some.Succeeds || o.Succeeds, Fails: some.Fails || o.Fails, Runs: some.Runs || o.Runs}
	}
	return some
}

// OrFails is the outlook of a node that gives a child's result, or fails of its own accord.
func OrFails(f Flow) Outlook {
	o := Some(f)
	o.Fails = true
	return o
}

// Either is the outlook of a node that may end either way, and runs only while a child does.
func Either(f Flow) Outlook { return Outlook{Succeeds: true, Fails: true, Runs: Some(f).Runs} }

// Outlooks of nodes that go on to their next child on one result only, and give that only if all their children do.
var (
	WhileSucceeding = while("succeeds", func(o *Outlook) *bool { return &o.Succeeds })
	WhileFailing    = while("fails", func(o *Outlook) *bool { return &o.Fails })
	WhileRunning    = while("runs", func(o *Outlook) *bool { return &o.Runs })
)

func while(verb string, goOn func(*Outlook) *bool) func(Flow) Outlook {
	return func(f Flow) Outlook {
		for i := range f.Children {
			if *goOn(&f.Children[i]) {
				continue
			}
			if i+1 < len(f.Children) {
				f.Blocked(i+1, i, verb)
			}
			reached := Some(Flow{Children: f.Children[:i+1]})
			*goOn(&reached) = false
			return reached
		}
		return Some(f)
	}
}
