// Package docs_test keeps the manual true: every snippet is an excerpt of a file that CI runs, and every link leads
// somewhere.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	fence   = regexp.MustCompile("(?ms)(?:^ *<!-- from: (\\S+) -->\n)?^ *```(\\w*)\n(.*?)^ *```$")
	link    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notSlug = regexp.MustCompile(`[^\w\- ]`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func pages(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	require.NoError(t, err)
	return append(paths, "../README.md")
}

// words leaves out layout, so that an excerpt may be indented otherwise than its source.
func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestEverySnippetIsFromAFileThatRuns(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range fence.FindAllStringSubmatch(read(t, page), -1) {
			source, language, snippet := match[1], match[2], match[3]
			if source == "" {
				assert.Equal(t, "text", language, "%s: this snippet names no source:\n%s", page, snippet)
			} else if !strings.Contains(words(read(t, filepath.Join("..", source))), words(snippet)) {
				t.Errorf("%s: this snippet is not in %s:\n%s", page, source, snippet)
			}
		}
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, page := range append(pages(t), "../CHANGELOG.md", "examples/zones/README.md") {
		for _, match := range link.FindAllStringSubmatch(fence.ReplaceAllString(read(t, page), ""), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, page) || match[2] == "" {
				continue
			}
			var anchors []string
			for _, title := range heading.FindAllStringSubmatch(read(t, target), -1) {
				anchors = append(anchors, strings.ReplaceAll(notSlug.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, match[2], "%s links to %s", page, match[0])
		}
	}
}
