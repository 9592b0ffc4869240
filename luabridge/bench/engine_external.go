package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
)

// weigh makes a plain.lua add the bytes that it holds to the line that it prints, while its agents are still alive.
const weigh = `local say, empty = print, collectgarbage("count")
function print(line) collectgarbage() say(line .. " kept " .. (collectgarbage("count") - empty) * 1024) end`

func external(program string) engine {
	_, missing := exec.LookPath(program)
	return engine{name: program, runs: func(w workload) bool { return missing == nil && !w.idle }}
}

// runPlain runs a workload's plain.lua, which times itself.
func runPlain(program string, w workload, s size) (r result, err error) {
	dir, err := os.MkdirTemp("", "btlua-bench")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, files); err != nil {
		return r, err
	}
	cmd := exec.Command(program, "-e", weigh, "testdata/"+w.name+"/plain.lua", strconv.Itoa(s.agents), strconv.Itoa(s.ticks))
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err == nil {
		_, err = fmt.Sscanf(string(out), "%f ns/agent-tick checksum %s kept %f", &r.cpu, &r.checksum, &r.kept)
	}
	if err != nil {
		return r, fmt.Errorf("%w: %s", err, out)
	}
	r.kept /= float64(s.agents)
	return r, nil
}
