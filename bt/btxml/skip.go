package btxml

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
)

// There is no status SKIPPED here. A RunOnce that would be skipped gives the status on which its parent goes on to
// the next child, and is refused where no status has that effect.

func runOnce(s *site) *bt.Node {
	n := s.build("once", s.nodes...)
	if !s.flag("then_skip", true) {
		return n
	}
	if s.passOver == 0 {
		return s.refuseSkip()
	}
	return with(n, "afterwards", s.passOver.String())
}

func (s *site) refuseSkip() *bt.Node {
	return s.refuse("xml-unsupported", `give the RunOnce then_skip="false", or put it beside other steps in a Sequence or Fallback`,
		"%s would be SKIPPED here, and there is no such status", s.id)
}

// childrenPassOver returns the status that this node treats as it does a skipped child, or 0 if there is none.
func (s *site) childrenPassOver() bt.Status {
	var status bt.Status
	switch s.id {
	case "Sequence", "AsyncSequence", "ReactiveSequence", "SequenceWithMemory", "SequenceStar", "ParallelAll":
		status = bt.Success
	case "Fallback", "AsyncFallback", "ReactiveFallback":
		status = bt.Failure
	case "Parallel":
		if count := strings.TrimSpace(s.attr("success_count")); count == "" || count == "-1" {
			status = bt.Success
		}
	}
	if status != 0 && status != s.passOver && skips(s.element) {
		return 0
	}
	return status
}

// skips reports whether a node comes to be skipped as a whole: it is such a RunOnce, or all its children are skipped.
func skips(e *element) bool {
	if id, _ := identify(e); id == "RunOnce" {
		thenSkip, given := form{Of: bt.BoolType}.Parse(e.attr("then_skip"))
		return !given || thenSkip.Truthy()
	}
	return len(e.children) > 0 && !slices.ContainsFunc(e.children, func(child *element) bool { return !skips(child) })
}
