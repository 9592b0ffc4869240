package inspect

import (
	"slices"

	"github.com/btlua/btlua/bt/trace"
	"github.com/btlua/btlua/bt/view"
)

// window is how many frames the timeline shows.
const window = 600

// timeline is the frames around the one in view. Positions count from an agent's first frame, forgotten or not.
type timeline struct {
	// First, At and Last are the positions of the oldest frame, the one in view and the newest.
	First int `json:"first"`
	At    int `json:"at"`
	Last  int `json:"last"`
	// From is the position of the first frame shown. Ticks and Nths hold the cursor of each.
	From  int     `json:"from"`
	Ticks []int64 `json:"ticks"`
	Nths  []int   `json:"nths"`
	// Untraced counts the frames shown that are memories.
	Untraced int    `json:"untraced"`
	Spans    []span `json:"spans"`
	Marks    []mark `json:"marks"`
}

// span is a stretch of frames with the same action.
type span struct {
	At     int         `json:"at"`
	Length int         `json:"length"`
	Action string      `json:"action"`
	Status view.Status `json:"status"`
}

type mark struct {
	At   int        `json:"at"`
	Do   trace.Verb `json:"do"`
	Name string     `json:"name"`
}

// timelineOf starts at the position from, if the frame in view is then shown, and else has that in the middle.
func timelineOf(f *film, nths []int, index, from int) (timeline, error) {
	first := f.dropped()
	t := timeline{First: first, At: first + index, Last: first + f.len() - 1, Marks: []mark{}}
	if from < 0 || t.At < from || t.At >= from+window {
		from = t.At - window/2
	}
	t.From = max(min(from, t.Last+1-window), first)
	for at := t.From; at < min(t.From+window, t.Last+1); at++ {
		tick, _ := f.number(at - first)
		t.Ticks, t.Nths = append(t.Ticks, tick), append(t.Nths, nths[at-first])
		if at-first < len(f.past) {
			t.addMemory(at, f.past[at-first])
			continue
		}
		m, err := f.traced.At(at - first - len(f.past))
		if err != nil {
			return t, err
		}
		t.addFrame(at, m)
	}
	return t, nil
}

func (t *timeline) addMemory(at int, m memory) {
	t.Untraced++
	if t.Spans = append(t.Spans, span{at, 1, m.action, m.status}); m.status == view.Error {
		t.Marks = append(t.Marks, mark{at, trace.DoError, ""})
	}
}

func (t *timeline) addFrame(at int, m *trace.Moment) {
	s := span{at, 1, m.Action(), m.StatusOf(0)}
	if last := len(t.Spans) - 1; last >= t.Untraced && t.Spans[last].Action == s.Action && t.Spans[last].Status == s.Status {
		t.Spans[last].Length++
	} else {
		t.Spans = append(t.Spans, s)
	}
	for _, verb := range []trace.Verb{trace.DoError, trace.DoReload, trace.DoRestore, trace.DoSwitch, trace.DoInterrupt, trace.DoEvent, trace.DoClose} {
		if i := slices.IndexFunc(m.Steps, func(s trace.Step) bool { return s.Do == verb }); i >= 0 {
			t.Marks = append(t.Marks, mark{at, verb, m.Steps[i].Name})
			return
		}
	}
}
