package inspect

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strconv"
)

//go:embed page
var page embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// ServeHTTP serves the page. It goes by the query alone, so it does not matter what path it is mounted at.
func (in *Inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	query := r.URL.Query()
	var answer any
	var err error
	switch api := query.Get("api"); {
	case api == "order" && r.Method == http.MethodPost:
		err = in.obey(w, r)
	case api == "order" || r.Method != http.MethodGet && r.Method != http.MethodHead:
		err = refusal{http.StatusMethodNotAllowed, "that method is not allowed here"}
	case api == "agents":
		answer = in.roster(query)
	case api == "state":
		answer, err = in.state(query)
	case api == "source":
		answer, err = in.sources.read(number(query, "source", 0), query.Get("file"))
	default:
		if err = serveAsset(w, cmp.Or(query.Get("asset"), api, "index.html")); err == nil {
			return
		}
	}
	if err != nil {
		r, _ := errors.AsType[refusal](err)
		http.Error(w, err.Error(), cmp.Or(r.status, http.StatusBadRequest))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer) // it fails only if the browser has gone
}

// refusal is an error with its HTTP status.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func number(query url.Values, name string, otherwise int) int {
	n, err := strconv.Atoi(query.Get(name))
	if err != nil || n < 0 {
		return otherwise
	}
	return n
}

func serveAsset(w http.ResponseWriter, name string) error {
	content, err := page.ReadFile("page/" + name)
	if err != nil {
		return refusal{http.StatusNotFound, "the inspector has no such part"}
	}
	// The system's own table of types may be wrong, and browsers are told not to guess.
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	_, _ = w.Write(content)
	return nil
}
