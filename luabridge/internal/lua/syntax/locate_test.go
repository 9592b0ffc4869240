package syntax

import (
	"encoding/binary"
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzLocator damages a locator behind its checksum. Whatever it leads to must fit the function that it is followed from.
func FuzzLocator(f *testing.F) {
	const source = `local a, run = ... say(1) run:sleep(1) for i = 1, 2 do a = a + rest(run, i) run:sleep(2) end run:sleep(1)
		local function outer(b) return function() return a, b end, function() return b end end`
	parse := func(t require.TestingT) *Func {
		chunk, err := Parse("t.lua", []byte(source))
		require.NoError(t, err)
		return chunk.Main
	}
	main := parse(f)
	add := func(l Locator) {
		require.NotNil(f, main.Find(l))
		f.Add([]byte(l[:len(l)-crc32.Size]))
	}
	_, pauses := main.Resumable()
	for _, pause := range pauses {
		add(pause.Locator())
	}
	for _, inner := range main.Inner[0].Inner {
		add(inner.Locator(main))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		main, l := parse(t), Locator(binary.LittleEndian.AppendUint32(body[:len(body):len(body)], crc32.ChecksumIEEE(body)))
		for _, found := range append(main.Renamed(l), main.Find(l)) {
			if found == nil {
				continue
			}
			if found.Pause != nil {
				require.Len(t, found.From, len(found.Pause.Vars))
			} else {
				require.Len(t, found.From, len(found.Func.Captures))
			}
			for _, from := range found.From {
				require.Less(t, from, found.Count)
			}
		}
	})
}
