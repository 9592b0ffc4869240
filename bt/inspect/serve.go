package inspect

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bt"
)

//go:embed page
var page embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

const (
	maxOrderBytes  = 64 << 10
	maxSourceBytes = 4 << 20
	// listed is how many agents one answer holds.
	listed = 100
)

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
		answer = in.search(query.Get("q"), number(query, "skip", 0))
	case api == "state":
		answer, err = in.state(query)
	case api == "source":
		answer, err = in.source(query.Get("file"))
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

type roster struct {
	Total   int   `json:"total"`
	Matches int   `json:"matches"`
	Agents  []row `json:"agents"`
}

// search lists the agents whose label, tree or id holds every word.
func (in *Inspector) search(text string, skip int) roster {
	all, words := in.agents.list(), strings.Fields(strings.ToLower(text))
	found := roster{Total: len(all), Agents: []row{}}
next:
	for _, r := range all {
		for _, word := range words {
			if !strings.Contains(strings.ToLower(r.Label+" "+r.Tree+" #"+strconv.FormatUint(r.ID, 10)), word) {
				continue next
			}
		}
		if found.Matches++; found.Matches > skip && len(found.Agents) < listed {
			found.Agents = append(found.Agents, r)
		}
	}
	found.Agents = in.agents.describe(found.Agents)
	return found
}

func (in *Inspector) source(name string) (string, error) {
	in.mu.Lock()
	named := in.files[name]
	in.mu.Unlock()
	missing := refusal{http.StatusNotFound, fmt.Sprintf("The source of %s is not available.", name)}
	if !named || in.options.Source == nil {
		return "", missing
	}
	file, err := in.options.Source.Open(name)
	if err != nil {
		return "", missing
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSourceBytes))
	if err != nil {
		return "", missing
	}
	return strings.TrimPrefix(string(text), "\uFEFF"), nil
}

// order is a change that the page asks for.
type order struct {
	Do    string
	Agent uint64
	// Name is that of a key or a scenario, or the path of a node.
	Name  string
	Value any
	Speed float64
}

func (in *Inspector) obey(w http.ResponseWriter, r *http.Request) error {
	if err := new(http.CrossOriginProtection).Check(r); err != nil {
		return refusal{http.StatusForbidden, "orders from another site are refused"}
	}
	var o order
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxOrderBytes)).Decode(&o); err != nil {
		return fmt.Errorf("the order cannot be read: %w", err)
	}
	switch changes := slices.Contains([]string{"interrupt", "set", "hold", "release"}, o.Do); {
	case !changes && in.player != nil:
		return in.player.control(o)
	case !in.writable():
		return refusal{http.StatusForbidden, "this inspector is read-only"}
	case !changes:
		return fmt.Errorf("there is no order %q", o.Do)
	case !in.feed.order(o.Agent, func(a *bt.Agent) { in.alter(a, o) }):
		return refusal{http.StatusConflict, "the agent is gone, or too many orders wait for a tick"}
	}
	return nil
}

// alter carries out an order for an agent, inside a sync.
func (in *Inspector) alter(a *bt.Agent, o order) {
	var err error
	switch o.Do {
	case "interrupt":
		err = a.Interrupt("", nil)
	case "set":
		err = a.Blackboard().Set(o.Name, o.Value)
	case "hold":
		a.Pause()
		in.feed.paused[o.Agent] = true
	case "release":
		a.Resume()
		delete(in.feed.paused, o.Agent)
	}
	if err != nil {
		in.Report("", err)
	}
}

func (in *Inspector) writable() bool { return in.options.Writable && in.feed != nil }

// LocalOnly guards a handler that is served on loopback. It refuses a request whose Host is not localhost or a
// loopback address, which defeats DNS rebinding, and one that another origin's page has made.
func LocalOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, origin := (&url.URL{Host: r.Host}).Hostname(), r.Header.Get("Origin")
		foreign := r.Header.Get("Sec-Fetch-Site") == "cross-site" && r.Header.Get("Sec-Fetch-Mode") != "navigate"
		switch {
		case !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback():
			http.Error(w, "this server answers only to localhost", http.StatusForbidden)
		case foreign || origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host:
			http.Error(w, "this server answers only to its own page", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
