//go:build !unix

package main

import "time"

const cpuClock = "wall time"

func cpuTime() time.Duration { return time.Duration(time.Now().UnixNano()) }
