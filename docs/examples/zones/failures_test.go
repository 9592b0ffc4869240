package main

import (
	"context"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPartyCrossesInTheMiddleOfATask(t *testing.T) {
	r := newRig(t, 1, "middle", "west", "east")
	from := r.zones["middle"]
	to := r.walkOut(from)
	before, err := from.world.save(from.parties[caravan])
	require.NoError(t, err)
	tapCheckpoint(from, func(write func() error) error {
		err := write()
		r.beat(to) // before the sender has heard
		return err
	})
	r.beat(from)
	require.Equal(t, map[string]string{caravan: to.name}, r.running())
	after, err := to.world.save(to.parties[caravan])
	require.NoError(t, err)
	assert.Equal(t, before.Members[0].Pos, after.Members[0].Pos)
	assert.Equal(t, "trade", to.parties[caravan].agents[0].Running()[0].Name())
	r.goesOn("sells")
	r.goesOn("sells")
	r.read(func() { assert.Subset(t, r.owners[caravan], regions) })
}

func TestTheSenderIsKilledInAHandover(t *testing.T) {
	eitherWay(t, func(t *testing.T, lands bool) {
		r := newRig(t, 1, "middle", "west", "east")
		from := r.zones["middle"]
		to := r.walkOut(from)
		tapCheckpoint(from, timeout(lands))
		r.beat(from)
		r.kill(from)
		r.beat(to)
		assert.Equal(t, lands, len(r.running()) == 1, "a party is not taken from a zone that has its lease")
		r.expire(from)
		r.goesOn("sells")
	})
}

func TestTheReceiverIsKilledInAHandover(t *testing.T) {
	eitherWay(t, func(t *testing.T, lands bool) {
		r := newRig(t, 1, "middle", "west", "east")
		to := r.walkOut(r.zones["middle"])
		tapCheckpoint(to, timeout(lands))
		r.beat(r.zones["middle"], to)
		r.kill(to)
		r.expire(to)
		r.goesOn("sells")
	})
}

func TestACheckpointTimesOut(t *testing.T) {
	eitherWay(t, func(t *testing.T, lands bool) {
		r := newRig(t, 1, "middle")
		z := r.zones["middle"]
		frames(z, 100)
		tapCheckpoint(z, timeout(lands))
		r.beat(z)
		r.goesOn("sells")
	})
}

func TestTwoZonesGoForOneOrphan(t *testing.T) {
	r := newRig(t, 1, "middle", "west", "east")
	r.expire(r.zones["middle"])
	tapCheckpoint(r.zones["west"], func(write func() error) error {
		r.beat(r.zones["east"])
		return write()
	})
	r.beat(r.zones["west"])
	assert.Equal(t, map[string]string{caravan: "east"}, r.running())
}

func TestAPausedZoneWakesWithoutItsLease(t *testing.T) {
	r := newRig(t, 1, "middle", "west")
	sleeper := r.zones["middle"]
	frames(sleeper, 100)
	r.expire(sleeper)
	r.beat(r.zones["west"])
	ticks := sleeper.parties[caravan].agents[0].Ticks()
	sleeper.frame()
	assert.Equal(t, ticks, sleeper.parties[caravan].agents[0].Ticks())
	r.beat(sleeper)
	assert.Empty(t, sleeper.parties)
	r.goesOn("sells")
	r.read(func() { assert.Contains(t, r.owners[caravan][2:], "middle", "it joins again") })
}

func TestAZoneIsPausedWithACheckpointInHand(t *testing.T) {
	r := newRig(t, 1, "middle")
	sleeper, spare := r.zones["middle"], r.join("spare")
	frames(sleeper, 10)
	tapCheckpoint(sleeper, func(write func() error) error {
		r.expire(sleeper)
		r.beat(spare)
		frames(spare, 200)
		r.beat(spare)
		return write()
	})
	r.beat(sleeper)
	assert.Empty(t, sleeper.parties)
	r.goesOn("sells")
}

func TestASecondProcessWaitsForAZonesName(t *testing.T) {
	r := newRig(t, 1, "middle")
	first := r.zones["middle"]
	second := r.join("middle")
	r.beat(second, second)
	assert.Empty(t, second.parties)
	r.expire(first)
	r.beat(second, first, first)
	assert.Empty(t, first.parties)
	r.goesOn("sells")
}

func TestABrokenVersionChangesNoZone(t *testing.T) {
	r := newRig(t, 3, regions...)
	digest := r.zones["west"].world.rt.Digest()
	for problem, scripts := range map[string]fs.FS{
		"caravan.lua:":             edited(t, firstLine, "local bt = = 1"),
		"east refuses":             brokenIn(t, "east"),
		"cannot restore the party": edited(t, `name = "guard"`, `name = "sentry"`),
	} {
		_, err := r.tryPublish(r.store, scripts)
		require.ErrorContains(t, err, problem)
		r.allRun(digest)
	}
	r.allRun(r.publish(reworded(t, "haggles")))
	r.goesOn("haggles")
}

func TestThePublisherIsKilledInARollout(t *testing.T) {
	eitherWay(t, func(t *testing.T, lands bool) {
		r := newRig(t, 3, regions...)
		publisher := connect(t, r.url, 1, 0)
		tapBucket(&publisher.releases, timeout(lands))
		_, err := r.tryPublish(publisher, reworded(t, "haggles"))
		require.Error(t, err)
		digest, err := get[string](t.Context(), r.store.releases, current)
		require.NoError(t, err)
		r.allRun(digest)
		r.goesOn(map[bool]string{false: "sells", true: "haggles"}[lands])
	})
}

func TestOfTwoRolloutsAtOnceOneWins(t *testing.T) {
	r := newRig(t, 3, regions...)
	slow := connect(t, r.url, 1, 0)
	tapBucket(&slow.releases, func(write func() error) error {
		r.publish(reworded(t, "barters"))
		return write()
	})
	_, err := publish(t.Context(), slow, reworded(t, "haggles"))
	require.ErrorContains(t, err, "published meanwhile")
	r.goesOn("barters")
}

// Its party's checkpoint is then one of the old scripts.
func TestAZoneIsKilledAfterItsVote(t *testing.T) {
	r := newRig(t, 1, "middle", "west")
	z, publisher := r.zones["middle"], connect(t, r.url, 1, 0)
	frames(z, 10)
	r.beat(z)
	r.zones = map[string]*zone{"west": r.zones["west"]}
	tapBucket(&publisher.releases, func(write func() error) error {
		z.store.js.Conn().Close()
		r.expire(z)
		return write()
	})
	digest, err := r.tryPublish(publisher, reworded(t, "haggles"))
	require.NoError(t, err)
	r.goesOn("haggles")
	assert.Equal(t, digest, r.join("middle").world.rt.Digest())
}

func TestAZoneThatMissedTheVoteSwitchesOrStaysOut(t *testing.T) {
	r := newRig(t, 1)
	west, east := r.join("west"), r.join("east") // on the old scripts, and with no lease yet
	r.zones = map[string]*zone{}
	digest := r.publish(brokenIn(t, "east"))
	r.beat(east, west)
	live, err := r.store.live(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"west"}, live)
	assert.Equal(t, digest, west.world.rt.Digest())
	assert.Empty(t, east.parties)
}

// stale is a replica that has not heard of a later write.
type stale struct {
	jetstream.KeyValue
	entry jetstream.KeyValueEntry
}

func (s stale) Get(context.Context, string) (jetstream.KeyValueEntry, error) { return s.entry, nil }

func TestAPartyNeverGoesBackToOlderScripts(t *testing.T) {
	r := newRig(t, 1, "middle", "west", "east")
	old, err := r.store.releases.Get(t.Context(), current)
	require.NoError(t, err)
	from := r.zones["middle"]
	to := r.walkOut(from)
	digest := r.force(reworded(t, "haggles"))

	fresh := to.store.releases
	to.store.releases = stale{fresh, old}
	r.beat(from, to)
	assert.Empty(t, r.running())
	to.store.releases = fresh
	r.goesOn("haggles")
	to.store.releases = stale{fresh, old}
	r.allRun(digest)
}

func TestRandomFailures(t *testing.T) {
	r := newRig(t, 5, regions...)
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 600 {
		z := r.zones[regions[random.IntN(len(regions))]]
		switch frames(z, random.IntN(15)); random.IntN(25) {
		case 0:
			r.expire(z)
		case 1:
			r.kill(z)
			r.join(z.name)
		case 2, 3:
			tapCheckpoint(z, timeout(random.IntN(2) == 0))
		case 4:
			tapBucket(&z.store.leases, timeout(random.IntN(2) == 0))
		case 5, 6, 7:
			z.beat(t.Context()) // with old news of the parties
			r.running()
		default:
			r.beat(z)
		}
		if z.leased == 0 && random.IntN(2) == 0 {
			r.expire(z) // the lease that it waits for
		}
		if step%200 == 100 {
			r.recover()
			r.publish(reworded(t, "sells"+strings.Repeat("!", step)))
		}
	}
	r.recover()
	r.goesOn("sells!")
}

// recover starts every zone afresh.
func (r *rig) recover() {
	for _, name := range regions {
		r.expire(r.zones[name])
		r.kill(r.zones[name])
		r.beat(r.join(name))
	}
}

func TestAPartyIsNotHandedToADeadZone(t *testing.T) {
	r := newRig(t, 1, "middle")
	r.walkOut(r.zones["middle"])
	r.beat(r.zones["middle"])
	assert.Equal(t, map[string]string{caravan: "middle"}, r.running())
}

// Such scripts get past publish only if the party is made, or changes its trees, during the vote.
func TestAPartyWaitsForScriptsThatCanRestoreIt(t *testing.T) {
	r := newRig(t, 1, "middle")
	z := r.zones["middle"]
	digest := r.force(edited(t, `name = "guard"`, `name = "sentry"`))
	r.beat(z, z)
	assert.Equal(t, digest, z.world.rt.Digest())
	assert.Empty(t, r.running())
	r.publish(reworded(t, "haggles"))
	r.goesOn("haggles")
}

func TestAPartyThatCannotBeSavedRunsOn(t *testing.T) {
	r := newRig(t, 1, "middle", "west", "east")
	z := r.zones["middle"]
	board := z.parties[caravan].agents[0].Blackboard()
	require.NoError(t, board.Set("oops", new(chan int)))
	frames(z, 100)
	r.walkOut(z)
	r.beat(z)
	assert.Equal(t, map[string]string{caravan: "middle"}, r.running())
	require.NoError(t, board.Set("oops", nil))
	r.goesOn("sells")
}
