package inspect

import (
	"sync"
)

// maxLogLines is how many lines the page's output keeps.
const maxLogLines = 1000

// eventLog is the page's output: reloads, reports and what scenarios print.
type eventLog struct {
	mu sync.Mutex
	// serial grows with each change of lines.
	serial int
	lines  []logLine
	notice notice
}

type logLine struct {
	prose
	Failed bool `json:"failed,omitempty"`
	// Clock is when a scenario printed it, by its [journal]. It is 0 for other lines.
	Clock int `json:"clock,omitempty"`
}

// notice is the latest report.
type notice struct {
	logLine
	Serial int `json:"serial"`
}

func (l *eventLog) add(line logLine) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines, l.serial = append(l.lines[max(len(l.lines)+1-maxLogLines, 0):], line), l.serial+1
}

func (l *eventLog) announce(text prose, failed bool) {
	line := logLine{prose: text, Failed: failed}
	l.add(line)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.notice = notice{line, l.notice.Serial + 1}
}

func (l *eventLog) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines, l.serial = nil, l.serial+1
}

// read returns nil for the lines if the page, which has those of that serial, needs none.
func (l *eventLog) read(known int) (latest notice, serial int, lines []logLine) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if known != l.serial {
		lines = append([]logLine{}, l.lines...)
	}
	return l.notice, l.serial, lines
}
