package proxy

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Login is the headers that a registry wants.
type Login struct {
	// URL is the registry's. Over plain HTTP, a login goes only to an address that
	// [Access.Registries] has with that scheme.
	URL    *url.URL
	Header http.Header
}

// Basic returns the header for a name and a password.
func Basic(name, password string) http.Header {
	request := http.Request{Header: http.Header{}}
	request.SetBasicAuth(name, password)
	return request.Header
}

var (
	packageFile = regexp.MustCompile(`(\.(tgz|tar\.gz|zip|whl|whl\.metadata|crate|jar|pom)|/download)$`)
	// indirect matches a path that some server would read as another.
	indirect = regexp.MustCompile(`(^|/)\.\.(/|$)|[;\\]|(?i:%(2e|2f|5c|25))`)
)

// login returns the headers to add to r, or nil.
//
// Only a read gets a login, so that a command cannot publish in the user's name. The
// read must be below the registry's own path, since other pages of the server may show
// the account's keys. A package's file is the exception: it may have any path at that
// address.
//
// If several logins fit, the one with the nearest path wins, and of those the last.
func (a Access) login(r *http.Request) (header http.Header) {
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead ||
		r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/git-upload-pack")
	address := addressOf(r.URL)
	plain := func(u *url.URL) bool { return u.Scheme == "http" && addressOf(u) == address }
	if !reads || indirect.MatchString(r.URL.Path) || r.URL.Scheme != "https" && !slices.ContainsFunc(a.Registries, plain) {
		return nil
	}
	nearest := 0
	for _, login := range a.Logins {
		at := *login.URL
		at.Scheme = r.URL.Scheme
		score, below := nearness(at.Path, r.URL.Path)
		if addressOf(&at) == address && score >= nearest && (below || packageFile.MatchString(r.URL.Path)) {
			header, nearest = login.Header, score
		}
	}
	return header
}

// nearness scores how much of name's path folder shares. A folder that holds name
// scores above any that does not.
func nearness(folder, name string) (score int, holds bool) {
	folder, name = strings.TrimSuffix(folder, "/")+"/", name+"/"
	for score < min(len(folder), len(name)) && folder[score] == name[score] {
		score++
	}
	if score == len(folder) {
		return score + len(name), true
	}
	return score, false
}
