package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/bt"
)

const (
	exitFailed   = 1
	exitUsage    = 2
	exitUnloaded = 3
)

// exitError ends the command with a code. Its problems, if it has any, are printed first.
type exitError struct {
	code     int
	problems bt.Diagnostics
}

func (e *exitError) Error() string { return e.problems.Error() }

// exit gives err an exit code. With a nil err, the command ends with that code and prints nothing more.
func exit(code int, err error) error {
	if cause, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has its wrapper's words
		err = &bt.Diagnostic{Pos: bt.Pos{File: cause.Path}, Message: cause.Err.Error(), Cause: cause}
	}
	return &exitError{code, bt.DiagnosticsOf(err)}
}

// usage is an error in what the user asked for.
func usage(hint, format string, args ...any) error {
	return exit(exitUsage, &bt.Diagnostic{Message: fmt.Sprintf(format, args...), Hint: hint})
}

// under returns err's problems with their files, which are named from root, named from the current folder.
func under(root string, err error) (problems bt.Diagnostics) {
	for _, d := range bt.DiagnosticsOf(err) {
		moved := *d
		if d.File != "" {
			moved.File = fromRoot(root, d.File)
		}
		moved.Traceback = slices.Clone(d.Traceback)
		for i, call := range d.Traceback {
			if file, rest, ok := strings.Cut(call, ":"); ok {
				moved.Traceback[i] = fromRoot(root, file) + ":" + rest
			}
		}
		problems = append(problems, &moved)
	}
	return problems
}

func fromRoot(root, file string) string { return filepath.Join(root, filepath.FromSlash(file)) }

// finish prints the error that a command has ended with, and returns the exit code. One with no code is cobra's.
func (env *environment) finish(command *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	e, ok := errors.AsType[*exitError](err)
	if !ok {
		e = &exitError{exitUsage, bt.Diagnostics{{Message: strings.TrimSpace(err.Error()), Hint: "see " + command.CommandPath() + " --help"}}}
	}
	env.printer(env.stderr).problems("", e.problems)
	return e.code
}
