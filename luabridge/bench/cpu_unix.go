//go:build unix

package main

import (
	"syscall"
	"time"
)

const cpuClock = "CPU time"

// cpuTime is that of the whole process, so it includes the garbage collector's threads.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
