//go:build cgo

package lean

import (
	"math"
	"os"
	"syscall"
)

func init() {
	const arenas, stackBytes = "MALLOC_ARENA_MAX", 1 << 20
	var addresses syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &addresses) != nil || addresses.Cur == math.MaxUint64 || os.Getenv(arenas) != "" {
		return
	}
	// If either fails, the command goes on as it is.
	_ = syscall.Setrlimit(syscall.RLIMIT_STACK, &syscall.Rlimit{Cur: stackBytes, Max: stackBytes})
	_ = syscall.Exec("/proc/self/exe", os.Args, append(os.Environ(), arenas+"=1"))
}
