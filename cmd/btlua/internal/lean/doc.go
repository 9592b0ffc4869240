// Package lean is imported for its effect: it lets the command run under a cap on addresses, such as `ulimit -v`.
//
// Where a C compiler is installed, package net links the C library, which on Linux reserves a 64 MB arena and an 8 MB
// stack for each thread. Go uses neither, and under a cap is left too few addresses. The library reads both settings
// only as a process begins, so the command then starts again with small ones. This is a package of its own so as to be
// initialised early, before there are many threads.
package lean
