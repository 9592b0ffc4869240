package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
)

// recording is the trace of a scenario that has a golden one.
type recording struct {
	*trace.Recorder
	bytes.Buffer
}

func (s *sim) record() {
	s.recording = &recording{}
	s.recording.Recorder = trace.NewRecorder(&s.recording.Buffer)
	s.recording.OmitSource = true
	s.stops = append(s.stops, func() { _ = s.recording.Close() }) // writing to memory cannot fail
}

// compareGolden compares the run with its golden trace, if it has one, or updates that.
func (s *sim) compareGolden() error {
	if s.recording == nil {
		return nil
	}
	if err := s.recording.Close(); err != nil {
		return err
	}
	if update := s.suite.config.Update; update != nil {
		return update(s.golden, s.recording.Bytes())
	}
	file, err := s.suite.fsys.Open(s.golden)
	if errors.Is(err, fs.ErrNotExist) {
		return &bt.Diagnostic{
			Code: "no-golden", Message: fmt.Sprintf("there is no golden trace %s", s.golden), Hint: "btlua run --update writes it",
		}
	} else if err != nil {
		return err
	}
	defer file.Close()
	golden, err := trace.Read(s.golden, file)
	if err != nil {
		return err
	}
	run, err := trace.Read("this run", &s.recording.Buffer)
	if err != nil {
		return err
	}
	difference := bt.DiagnosticsOf(trace.Diff(golden, run))
	for _, d := range difference {
		d.Hint = fmt.Sprintf("if the change is meant, btlua run --update rewrites %s", s.golden)
	}
	return difference.Err()
}
