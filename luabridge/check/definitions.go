package check

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/btlua/btlua/luabridge/check/internal/luacats"
)

// gameFile is among the scripts, where the command finds it. The library's own definitions are only for the editor.
const gameFile = "game.d.lua"

// Definitions returns the LuaCATS files that describe the library and the game to lua-language-server, by their paths
// from the root of the scripts: game.d.lua, and in .btlua the bt and scenario modules and the sandbox's library.
func Definitions(game Host) (map[string][]byte, error) {
	source, err := luacats.Host(game.config(), game.Actors)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{
		gameFile: source, ".btlua/bt.lua": luacats.BT(), ".btlua/scenario.lua": luacats.Scenario(), ".btlua/sandbox.lua": luacats.Sandbox(),
	}, nil
}

// WriteDefinitions writes the [Definitions] under the root of the scripts, over older ones. A partial Host leaves a
// game.d.lua that is there as it is.
func WriteDefinitions(root string, game Host) error {
	files, err := Definitions(game)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(filepath.Join(root, gameFile)); !game.known() && !errors.Is(err, fs.ErrNotExist) {
		delete(files, gameFile)
	}
	for name, source := range files {
		path := filepath.Join(root, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, source, 0o666); err != nil {
			return err
		}
	}
	return nil
}
