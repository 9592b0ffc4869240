package inspect

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/btlua/btlua/bt"
)

const (
	maxSourceBytes = 4 << 20
	// maxVersions is how many versions of the scripts the page can ask for: those that it was last told of.
	maxVersions = 128
)

// sources serves the text of files, by the version of the scripts that they belong to.
type sources struct {
	fallback fs.FS

	mu sync.Mutex
	// versions has the most recently mentioned last, and issued counts their keys.
	versions []keyedScripts
	issued   int
	// named holds the files that fallback may be asked for.
	named map[string]bool
}

type keyedScripts struct {
	key int
	*bt.Scripts
}

// key returns the number by which the page asks for a version, or 0 for nil.
func (s *sources) key(scripts *bt.Scripts) int {
	if scripts == nil {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	version := keyedScripts{s.issued + 1, scripts}
	if i := slices.IndexFunc(s.versions, func(v keyedScripts) bool { return v.Scripts == scripts }); i >= 0 {
		version = s.versions[i]
		s.versions = slices.Delete(s.versions, i, i+1)
	}
	s.issued = max(s.issued, version.key)
	s.versions = append(slices.Delete(s.versions, 0, max(len(s.versions)+1-maxVersions, 0)), version)
	return version.key
}

func (s *sources) allow(places ...bt.Pos) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.named == nil {
		s.named = map[string]bool{}
	}
	for _, place := range places {
		if place.File != "" {
			s.named[place.File] = true
		}
	}
}

func (s *sources) allowNamedIn(err error) {
	for _, d := range bt.DiagnosticsOf(err) {
		s.allow(d.Pos)
	}
}

// prose is a text in which the page turns each "file:line" into a link.
type prose struct {
	Text string `json:"text"`
	// Files are those that it mentions, and Source is the key of their version.
	Files  []string `json:"files,omitempty"`
	Source int      `json:"source,omitempty"`
}

func (s *sources) prose(text string, scripts *bt.Scripts) prose {
	p := prose{Text: text, Source: s.key(scripts)}
	s.mu.Lock()
	names := slices.Collect(maps.Keys(s.named))
	s.mu.Unlock()
	if scripts != nil {
		names = slices.AppendSeq(names, maps.Keys(scripts.Files))
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(text, name+":") })
	slices.Sort(names)
	p.Files = slices.Compact(names)
	return p
}

// sourceFile is a file's text. OnDisk says that it is the file as it is now, which need not be what ran.
type sourceFile struct {
	Text   string `json:"text"`
	OnDisk bool   `json:"onDisk"`
}

func (s *sources) read(key int, name string) (sourceFile, error) {
	text, kept, named := s.find(key, name)
	missing := refusal{http.StatusNotFound, fmt.Sprintf("The source of %s is not available.", name)}
	if !kept {
		if !named || s.fallback == nil {
			return sourceFile{}, missing
		}
		file, err := s.fallback.Open(name)
		if err != nil {
			return sourceFile{}, missing
		}
		defer file.Close()
		if text, err = io.ReadAll(io.LimitReader(file, maxSourceBytes)); err != nil {
			return sourceFile{}, missing
		}
	}
	return sourceFile{strings.TrimPrefix(string(text), "\uFEFF"), !kept}, nil
}

func (s *sources) find(key int, name string) (text []byte, kept, named bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.versions, func(v keyedScripts) bool { return v.key == key }); i >= 0 {
		text, kept = s.versions[i].Files[name]
	}
	return text, kept, s.named[name]
}
