package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
)

// largeProject writes a project with that many trees, each with a file, three leaves and a scenario of its own.
func largeProject(b *testing.B, trees int) string {
	archive, err := txtar.ParseFile("testdata/large.txtar")
	require.NoError(b, err)
	files := fstest.MapFS{}
	for _, file := range archive.Files {
		for i := range trees {
			number := strings.NewReplacer("NNN", strconv.Itoa(i), "TENS", strconv.Itoa(i/10), "HUNDREDS", strconv.Itoa(i/100))
			name := number.Replace(file.Name)
			if files[name] == nil {
				files[name] = &fstest.MapFile{}
			}
			if files[name].Data = append(files[name].Data, number.Replace(string(file.Data))...); name == file.Name {
				break
			}
		}
	}
	folder := b.TempDir()
	require.NoError(b, os.CopyFS(folder, files))
	return folder
}

func BenchmarkCommands(b *testing.B) {
	for _, trees := range []int{1000, 10_000} {
		for _, command := range [][]string{{"check", "--strict"}, {"run", "--quiet"}} {
			b.Run(fmt.Sprint(command[0], "/", trees), func(b *testing.B) {
				args := append(command, largeProject(b, trees))
				for b.Loop() {
					out := &screen{}
					require.Zero(b, onScreen(b.Context(), out, args...).execute(), out)
				}
			})
		}
	}
}
