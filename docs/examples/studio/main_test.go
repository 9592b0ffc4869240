package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/btlua/btlua/luabridge/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"studio": main, "btlua": func() { cli.Main() }})
}

// TestScripts runs the files in testdata, each beside a copy of the scripts. In them, btlua is the stock command.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("GORACE", "atexit_sleep_ms=0")
		return os.CopyFS(env.WorkDir+"/ai", os.DirFS("ai"))
	}})
}
