package btxml

import (
	"slices"

	"github.com/btlua/btlua/internal/suggest"
)

// insteadOf says what to write in place of a node of BehaviorTree.CPP that is not run, and is "" for any other name.
func insteadOf(id string) string {
	switch id {
	case "Script":
		return "its script language is not run: use SetBlackboard for a plain assignment, or else write an action in Lua"
	case "ScriptCondition":
		return "its script language is not run: write a condition in Lua, and use it by name"
	case "Precondition":
		return "its script language is not run: write a condition in Lua, and put it before the child in a Sequence"
	case "WasEntryUpdated", "SkipUnlessUpdated", "WaitValueUpdate":
		return `keys do not record their updates: raise an event with the write, and use <received event="…"/> or <await event="…"/>`
	case "ManualSelector":
		return "use a Switch2 to Switch6 on a key that the host sets"
	case "SequenceStar":
		return "it is from version 3: write SequenceWithMemory"
	case "FallbackStar":
		return "it is from an older version: write Fallback"
	case "RetryUntilSuccesful": //nolint:misspell // version 3 spelt it so
		return "it is from version 3: write RetryUntilSuccessful"
	case "SubTreePlus":
		return "it is from version 3: write SubTree, with _autoremap for __autoremap"
	case "BlackboardCheckInt", "BlackboardCheckDouble", "BlackboardCheckString", "BlackboardCheckBool":
		return `it is from version 3: put <is key="{…}" value="…"/> before the child in a ReactiveSequence`
	}
	return ""
}

// unrunAttributes says what to write in place of each attribute that is not run.
var unrunAttributes = map[string]string{
	"_skipIf":             "write a condition in Lua, and put it before this node in a Fallback",
	"_successIf":          "write a condition in Lua, and put it before this node in a Fallback",
	"_failureIf":          "write a condition in Lua, and put it under an Inverter before this node in a Sequence",
	"_while":              "write a condition in Lua, and put it before this node in a ReactiveSequence",
	"_onSuccess":          "write an action in Lua, and put it after this node in a Sequence",
	"_onFailure":          "write an action in Lua, and put it after this node in a TryCatch",
	"_onHalted":           `give the Lua leaf an exit function, in which run.outcome is "halted"`,
	"_post":               "give the Lua leaf an exit function",
	"__autoremap":         `it is from version 3: write _autoremap="true"`,
	"__shared_blackboard": `it is from version 3: write _autoremap="true"`,
}

func editorsNote(name string) bool {
	return slices.Contains([]string{"_description", "_uid", "_fullpath"}, name)
}

// checkReserved looks at an attribute that starts with an underscore. Those that mean nothing here are an editor's.
func (s *site) checkReserved(a attribute) {
	if a.text == "" || editorsNote(a.name) || a.name == "_autoremap" || s.file.version3 && version3Attribute(a) {
		return
	}
	if instead := unrunAttributes[a.name]; instead != "" {
		s.refuse("xml-unsupported", instead, "the attribute %s of %s is not supported", a.name, s.title())
		return
	}
	known := []string{"_autoremap"}
	for name := range unrunAttributes {
		known = append(known, name)
	}
	if hint := suggest.Hint(a.name, known, ""); hint != "" {
		s.refuse("xml-unsupported", hint, "%s has the unknown attribute %s", s.title(), a.name)
	}
}
