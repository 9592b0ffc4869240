package btxml

import (
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
)

// version3Nodes holds the nodes that version 4 dropped or renamed, or gave another meaning.
var version3Nodes = map[string]standard{
	"SequenceStar":          {1, bt.Many, "", sequenceStar},
	"FallbackStar":          standardNodes["Fallback"],
	"RetryUntilSuccesful":   standardNodes["RetryUntilSuccessful"], //nolint:misspell // version 3 spelt it so
	"Parallel":              {1, bt.Many, "success_threshold failure_threshold threshold", parallel3},
	"SubTree":               {0, 0, "*", subtree3},
	"SubTreePlus":           {0, 0, "*", subtreePlus},
	"BlackboardCheckInt":    blackboardCheck(form{Of: bt.NumberType, Whole: true}),
	"BlackboardCheckDouble": blackboardCheck(form{Of: bt.NumberType}),
	"BlackboardCheckBool":   blackboardCheck(form{Of: bt.BoolType}),
	"BlackboardCheckString": blackboardCheck(form{Of: bt.StringType}),
}

// newInVersion4 lists the nodes that version 3 lacks. There they are names that a host may use.
var newInVersion4 = []string{
	"AsyncSequence", "AsyncFallback", "SequenceWithMemory", "ParallelAll", "TryCatch", "RunOnce", "LoopInt", "LoopDouble", "LoopBool",
	"LoopString", "Sleep", "UnsetBlackboard", "Script", "ScriptCondition", "Precondition", "WasEntryUpdated", "SkipUnlessUpdated",
	"WaitValueUpdate",
}

// standardNode returns what the node is in its file's version.
func (s *site) standardNode() (standard, bool) {
	_, counts := s.lookup("success_count")
	if std, found := version3Nodes[s.id]; found && s.file.version3 && !counts {
		return std, true
	}
	std, found := standardNodes[s.id]
	return std, found && !s.hostsOwn()
}

// hostsOwn reports whether a node in a file of version 3 is the host's, though version 4 took its name.
func (s *site) hostsOwn() bool { return s.file.version3 && s.mayBeHosts(s.file, s.element) }

func (l *loader) mayBeHosts(f *file, e *element) bool {
	id, _ := identify(e)
	if !slices.Contains(newInVersion4, id) {
		return false
	}
	if l.Leaves[id] != nil || l.Kind(id) != nil || slices.Contains(l.modelFiles[modelKey{id: id}], f) {
		return true
	}
	if _, timed := e.lookup("msec"); id == "Sleep" {
		return !timed
	}
	return l.Leaves[l.LeafName(id)] != nil
}

func version3Attribute(a attribute) bool {
	return a.name == "__shared_blackboard" || a.name == "__autoremap"
}

// isVersion3 goes by what a file holds if it does not say. Only version 4 asks for the attribute, so a file is of
// version 3 unless it has something that only version 4 has, and nothing that only version 3 has.
func (l *loader) isVersion3(f *file) bool {
	if format := strings.TrimSpace(f.root.attr("BTCPP_format")); format != "" {
		return format == "3"
	}
	var only3, only4 bool
	var visit func(*element)
	visit = func(e *element) {
		id, _ := identify(e)
		_, in3 := version3Nodes[id]
		_, in4 := standardNodes[id]
		only3 = only3 || in3 && !in4
		only4 = only4 || slices.Contains(newInVersion4, id) && !l.mayBeHosts(f, e)
		for _, a := range e.attrs {
			_, braced := keyOf(a.name, a.text)
			only3 = only3 || version3Attribute(a) || id == "Parallel" && strings.HasSuffix(a.name, "threshold")
			only4 = only4 || a.name == "_autoremap" || id == "Parallel" && strings.HasSuffix(a.name, "_count") || id == "SubTree" && braced
		}
		for _, child := range e.children {
			visit(child)
		}
	}
	for _, tree := range f.trees {
		visit(tree)
	}
	return only3 || !only4
}

// upgraded returns a port's text as version 4 writes it: version 3 also has ${key}.
func (s *site) upgraded(text string) string {
	if s.file.version3 && strings.HasPrefix(text, "${") && strings.HasSuffix(text, "}") {
		return text[1:]
	}
	return text
}

func sequenceStar(s *site) *bt.Node {
	return with(s.build("checklist", s.nodes...), "halt_resets", true)
}

// parallel3 also reads the one threshold of the first releases, which fail only once success is out of reach.
func parallel3(s *site) *bt.Node {
	if _, early := s.lookup("threshold"); early {
		return with(parallel("threshold", "failure_threshold")(s), "failures", len(s.nodes))
	}
	return parallel("success_threshold", "failure_threshold")(s)
}

// keyName matches what is likelier the name of a key than a value.
var keyName = regexp.MustCompile(`^[\pL_][\pL\pN_./-]*$`)

// subtree3 has ports that name the parent's keys without braces. Text that is plainly a value is taken as one, as a
// file of version 4 would mean it.
func subtree3(s *site) *bt.Node {
	if s.flag("__shared_blackboard", false) {
		return s.useTree(nil, nil)
	}
	var ports []attribute
	for _, a := range s.ports {
		if v, _ := (form{}).Parse(a.text); keyName.MatchString(a.text) && bt.TypeOf(v) == bt.StringType {
			a.text = "{" + a.text + "}"
		}
		if strings.TrimSpace(a.text) != "" {
			ports = append(ports, a)
		}
	}
	return with(s.useTree(ports, nil), "isolated", true)
}

func subtreePlus(s *site) *bt.Node {
	if s.flag("__autoremap", false) {
		return s.useTree(s.ports, nil)
	}
	return with(s.useTree(s.ports, nil), "isolated", true)
}

// blackboardCheck ticks its child for as long as two values are the same.
func blackboardCheck(f form) standard {
	return standard{1, 1, "value_A value_B return_on_mismatch", func(s *site) *bt.Node {
		same := with(with(s.ownLeaf(s.own.same), "value_A", s.port("value_A", f)), "value_B", s.port("value_B", f))
		onMismatch := strings.TrimSpace(s.attr("return_on_mismatch"))
		if otherwise := map[string]string{"SUCCESS": "succeed", "RUNNING": "idle"}[onMismatch]; otherwise != "" {
			return s.build("if_else", same, s.nodes[0], s.build(otherwise))
		} else if onMismatch != "" && onMismatch != "FAILURE" {
			s.refuse("bad-parameter", "", "return_on_mismatch of %s must be SUCCESS, FAILURE or RUNNING, not %q", s.id, onMismatch)
		}
		return s.build("guard", same, s.nodes[0])
	}}
}
