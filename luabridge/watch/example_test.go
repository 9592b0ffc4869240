package watch_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/watch"
)

func tempDir() string {
	dir, err := os.MkdirTemp("", "ai")
	if err != nil {
		log.Fatal(err)
	}
	return dir
}

func save(dir, name, source string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(source), 0o644); err != nil {
		log.Fatal(err)
	}
}

func ExampleReload() {
	dir := tempDir()
	defer os.RemoveAll(dir)
	save(dir, "guard.lua", `local bt = require "bt" return bt.tree { name = "guard", bt.idle }`)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	rt, err := luabridge.Load(os.DirFS(dir), luabridge.OnReload(func(report luabridge.Report) {
		fmt.Println("version", report.Version, report.Changed)
		stop()
	}))
	if err != nil {
		log.Fatal(err)
	}
	if err := watch.Reload(ctx, rt, dir); err != nil {
		log.Fatal(err)
	}

	save(dir, "guard.lua", `local bt = require "bt" return bt.tree { name = "guard", bt.wait { seconds = 2 } }`)
	for ctx.Err() == nil { // the game loop
		if err := rt.Tick(time.Second / 60); err != nil {
			log.Print(err)
		}
		time.Sleep(time.Second / 60)
	}
	// Output: version 2 [guard.lua]
}

func ExampleFolder() {
	dir := tempDir()
	defer os.RemoveAll(dir)
	ctx, stop := context.WithCancel(context.Background())

	err := watch.Folder(ctx, dir, func(changed []string) {
		fmt.Println(changed)
		stop()
	})
	if err != nil {
		log.Fatal(err)
	}
	save(dir, ".guard.lua.swp", "an editor's own file")
	save(dir, "guard.lua", "return {}")
	<-ctx.Done()
	// Output: [guard.lua]
}
