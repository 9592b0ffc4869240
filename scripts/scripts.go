// Package scripts holds the example trees, each a folder with its scenarios, and embeds the one that a new project
// starts from.
package scripts

import (
	"embed"
	"io/fs"
	"path"
)

//go:embed starter/*.lua .luarc.json
var embedded embed.FS

// Starter returns the files of a new project by name: a tree, its leaves, a scenario and the editor's settings.
func Starter() map[string][]byte {
	names, _ := fs.Glob(embedded, "starter/*") // embedded files cannot fail to be read
	files := map[string][]byte{}
	for _, name := range append(names, ".luarc.json") {
		files[path.Base(name)], _ = embedded.ReadFile(name)
	}
	return files
}
