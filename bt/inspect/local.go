package inspect

import (
	"net"
	"net/http"
	"net/url"
	"strings"
)

// LocalOnly guards a handler that is served on loopback, for a browser on the same machine. It refuses a request that
// has come through a proxy, one whose Host is not localhost or a loopback address, which defeats DNS rebinding, and one
// that another origin's page has made. Behind a proxy, leave it out and have the proxy ask for a login.
func LocalOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, origin := (&url.URL{Host: r.Host}).Hostname(), r.Header.Get("Origin")
		foreign := r.Header.Get("Sec-Fetch-Site") == "cross-site" && r.Header.Get("Sec-Fetch-Mode") != "navigate"
		switch {
		case forwarded(r):
			http.Error(w, "this server does not answer through a proxy", http.StatusForbidden)
		case !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback():
			http.Error(w, "this server answers only to localhost", http.StatusForbidden)
		case foreign || origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host:
			http.Error(w, "this server answers only to its own page", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// forwarded reports whether a request shows that it has come through a proxy. One that adds no header, as nginx by
// default, gives itself away by speaking HTTP/1.0, which no browser does, or by a page that knows it under another name.
func forwarded(r *http.Request) bool {
	for name := range r.Header {
		if name == "Forwarded" || name == "Via" || name == "X-Real-Ip" || strings.HasPrefix(name, "X-Forwarded-") {
			return true
		}
	}
	page, err := url.Parse(r.Referer())
	renamed := err == nil && page.Host != "" && page.Host != r.Host && r.URL.Query().Has("api")
	return renamed || !r.ProtoAtLeast(1, 1)
}
