package scenario

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/host"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// readDefinitions returns what the files of definitions say. A file that does not parse is left for the load to report.
func (s *Suite) readDefinitions(names []string) (*definitions.Declarations, bt.Diagnostics) {
	declared := definitions.New()
	var problems bt.Diagnostics
	for _, name := range names {
		if !script.IsLua(name) || script.IsScenario(name) || script.IsVendored(name) {
			continue
		}
		if file, err := s.read(name); err == nil && script.IsDefinitions(file.Source) {
			problems = append(problems, declared.ReadDefinitions(file)...)
		}
	}
	return declared, problems
}

// useDefinitions gives the scripts what the definitions declare, unless the host is a whole game. It reports whether it did.
func (s *Suite) useDefinitions(config *host.Config, declared *definitions.Declarations) bool {
	whole := len(config.Exposures)+len(config.Globals)+len(config.Leaves)+len(config.Kinds)+len(config.Trees) > 0 && !s.config.Partial
	if declared.Describes(definitions.Actor) || len(declared.Globals) > 0 {
		for _, t := range vectors {
			config.Exposures = append(config.Exposures, gotype.Exposure{Type: t, Vector: true})
		}
	}
	if whole {
		return false
	}
	declared.Complete(config, func(name, luaType string) bt.Value {
		switch {
		case definitions.Item(luaType) != "" && declared.Globals[name].Empty:
			return lua.NewTable().Value()
		case declared.Describes(luaType) || definitions.SignatureOf(luaType).Known:
			return bt.Object(absentee{s, name})
		}
		return bt.Value{}
	})
	return true
}
