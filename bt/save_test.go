package bt_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

var update = flag.Bool("update", false, "rewrite the node reference and the golden save")

// golden returns a file's contents, after writing fresh to it if -update is given.
func golden(t testing.TB, path string, fresh []byte) []byte {
	if *update {
		require.NoError(t, os.WriteFile(path, fresh, 0o644))
	}
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func (n *npc) save() []byte {
	save, err := n.Save()
	require.NoError(n.t, err)
	return save
}

// veteranTree has every sort of state that a save holds.
func veteranTree(t require.TestingT) *bt.Tree {
	root := bt.Parallel(
		bt.Repeater(hear()),
		bt.Repeater(bt.ForceSuccess(bt.Cooldown(4*sec, act("shout", "S")).With("group", "voice"))),
		bt.ForEach("stops", "stop", bt.Sequence(say("stop"), bt.Wait(0).With("seconds", bt.From("pause"))).Memory()),
		bt.RandomSequence(bt.Wait(3*sec).With("jitter", 1), bt.Wait(4*sec)),
		bt.Subtree("inner").With("isolated", true),
		task("think"),
		firm("swing", "R"),
	)
	inner := define("inner", bt.Sequence(bt.Set("secret", 7), bt.Wait(3*sec), say("secret")).Memory())
	return revise(t, nil, define("veteran", root, "pause", 2, "cleared", 1), inner).New
}

func recruit(t *testing.T) *npc { return spawnIn(t, equip(bt.NewCrowd()), veteranTree(t)) }

func veteran(t *testing.T) *npc {
	n := recruit(t)
	shared := tableOf(1, "first", "self", nil)
	shared.entries[1][1], shared.meta = bt.Object(shared), bt.Object(n.crowd.Heap.(heap).class)
	n.set("stops", []int{10, 20}).set("cleared", nil).set("me", n).set("one", shared).set("two", tableOf(shared, true))
	n.set("no", false).set("text", "é\x00").set("id", int64(math.MinInt64)).set("uid", uint64(math.MaxUint64)).set("half", 0.5)
	n.play(1)
	require.NoError(t, n.Interrupt("held", 1))
	n.play(1)
	require.NoError(t, n.Emit("pending", 2))
	return n
}

func TestTheGoldenSave(t *testing.T) {
	fresh := veteran(t).save()
	assert.Equal(t, golden(t, "testdata/veteran.v2.save", fresh), fresh, "a change to the format needs a new version")
	playVeteran(t, fresh)
}

func readSave(t testing.TB, name string) []byte {
	save, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return save
}

func TestSavesOfVersion1Open(t *testing.T) {
	playVeteran(t, readSave(t, "veteran.v1.save"))

	red, err := equip(bt.NewCrowd()).RestoreSquad(readSave(t, "squad.v1.save"))
	require.NoError(t, err)
	assert.Equal(t, `red 6 {"flank"} {1, 2} {1}`,
		fmt.Sprint(red.Name(), " ", red.Get("sum"), red.Get("plan"), red.Get("stops"), red.Get("list")))
	assert.True(t, red.Get("plan").Object().(*table).frozen)
}

func playVeteran(t *testing.T, save []byte) {
	name, err := bt.SavedTree(save)
	require.NoError(t, err)
	assert.Equal(t, "veteran", name)

	n := recruit(t)
	require.NoError(t, n.Restore(save))
	assert.Equal(t, 2*sec, n.Now().Duration())
	assert.Equal(t, bt.Running, n.Status())
	for key, want := range map[string]any{
		"stops": []int{10, 20}, "cleared": nil, "no": false, "text": "é\x00", "half": 0.5,
		"id": int64(math.MinInt64), "uid": uint64(math.MaxUint64),
	} {
		assert.Equal(t, want, n.get(key), key)
	}
	shared := n.get("one").(*table)
	assert.Same(t, n, n.get("me"))
	assert.Same(t, shared, shared.at("self"))
	assert.Equal(t, true, n.get("two").(*table).at(shared))
	assert.Same(t, n.crowd.Heap.(heap).class, shared.meta.Object())

	n.expect("2 +think think swing R | 20 7 think swing R | shout think swing R")
	require.NoError(t, n.Halt())
	n.expect("-think -swing 1 10 +think think swing R")
}

func withChecksum(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
}

func TestABadSaveIsRefusedAndChangesNothing(t *testing.T) {
	save := veteran(t).save()
	body := save[:len(save)-crc32.Size]
	n := recruit(t).set("stops", []int{1})
	n.play(1)
	before := n.save()
	refused := func(bad []byte, want string) {
		var d *bt.Diagnostic
		require.ErrorAs(t, n.Restore(bad), &d)
		require.Equal(t, "bad-save", d.Code)
		require.Contains(t, d.Message, want)
		require.Equal(t, before, n.save())
		require.Empty(t, n.log)
	}
	for length := range save {
		refused(save[:length], "cut short")
		if length < len(body) {
			refused(withChecksum(body[:length]), "cut short")
		}
	}
	for bit := range len(save) * 8 {
		flipped := slices.Clone(save)
		flipped[bit/8] ^= 1 << (bit % 8)
		refused(flipped, "")
	}
	refused(withChecksum(append(slices.Clone(body), 0)), "damaged")
	refused(withChecksum(slices.Concat([]byte("BTAG\x03"), body[5:])), "its format is version 3, and this release reads up to 2")
	refused(spawn(t, bt.Idle()).save(), `it is of the tree "tree", not "veteran"`)
	squad, err := n.crowd.SaveSquad(n.crowd.Squad("s"))
	require.NoError(t, err)
	refused(squad, "not a save of this kind")

	n.crowd.Heap = heap{}
	refused(save, "it refers to class, which the scripts no longer define")
	n.crowd.Heap = nil
	refused(save, "this crowd runs no scripts")
	equip(n.crowd).Codec = nil
	require.ErrorContains(t, n.Restore(save), "there is no codec")
}

func TestWhatCannotBeSavedIsNamed(t *testing.T) {
	n := spawn(t, bt.Idle()).set("path", []int{1})
	_, err := n.Save()
	require.ErrorContains(t, err, `cannot save {1} in the key "path": it is a Go value, and there is no codec`)

	equip(n.crowd)
	_, err = n.set("bag", tableOf("deep", tableOf(1, func() {}))).Save()
	require.ErrorContains(t, err, `in the key "bag": it is a function`)

	require.NoError(t, n.set("bag", nil).Emit("seen", &struct{ x int }{}))
	_, err = n.Save()
	require.ErrorContains(t, err, `in the event "seen"`)
	require.ErrorIs(t, err, errNoList)
}

func TestListsAreSavedWithoutACodec(t *testing.T) {
	loop := bt.ForEach("rows", "row", say("row"))
	n := spawn(t, loop).set("rows", bt.List(bt.List(bt.Int(1)), bt.List(bt.Int(2), bt.Int(3)))).expect("{1} R")
	require.NoError(t, n.Restore(n.save()))
	n.expect("{2, 3} S")

	deep := bt.List()
	for range 32 {
		require.NoError(t, n.Restore(n.set("deep", deep).save()))
		deep = bt.List(deep)
	}
	_, err := n.set("deep", deep).Save()
	require.ErrorContains(t, err, `in the key "deep": tables are nested more than 32 deep`)
}

func TestRestoringRewinds(t *testing.T) {
	n := spawn(t, bt.Sequence(bt.Wait(2*sec), act("a", "R"), hear()).Memory()).expect("R")
	save := n.save()
	n.set("later", 1).expect("R | a R")
	require.NoError(t, n.Interrupt("", nil))
	require.NoError(t, n.Restore(save))
	assert.Nil(t, n.get("later"))
	n.expect("-a R | a R")

	require.NoError(t, n.Close())
	require.ErrorIs(t, n.Restore(save), bt.ErrClosed)
}

func TestASaveGrowsLinearlyWithAFamily(t *testing.T) {
	const children = 2000
	root := bt.Parallel(slices.Repeat([]bt.Element{bt.Wait(2 * sec)}, children)...)
	n := spawn(t, root).expect("R")
	assert.Less(t, len(n.save()), 40*children)
	n.movedTo(define("tree", root)).expect("R | S")
}

// FuzzRestore mends the checksum, so that damage reaches the reader and whatever gets past it reaches the engine.
func FuzzRestore(f *testing.F) {
	for _, name := range []string{"veteran.v1.save", "veteran.v2.save"} {
		save := readSave(f, name)
		f.Add(save[:len(save)-crc32.Size])
	}
	tree := veteranTree(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		n := spawnIn(t, equip(bt.NewCrowd()), tree)
		before := n.save()
		if err := n.Restore(withChecksum(body)); err != nil {
			require.NotContains(t, err.Error(), "panicked")
			require.Equal(t, before, n.save())
			return
		}
		_, _ = n.Save()
		for range 5 {
			if _, err := n.Tick(sec); err != nil {
				require.NotContains(t, err.Error(), "panic")
			}
		}
		require.NoError(t, n.Close())
	})
}
