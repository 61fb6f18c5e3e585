package registry

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/sandbox/proxy"
)

// machine is an entry of .netrc. The default entry has no name.
type machine struct{ name, login, password string }

// netrcField matches a comment, the word default, or a keyword with its value.
var netrcField = regexp.MustCompile(`#.*|\bdefault\b|\b(machine|login|user|password|account)\s+(?:"([^"\n]*)"|(\S+))`)

func readNetrc(text string) []machine {
	machines := []machine{{}}
	for _, field := range netrcField.FindAllStringSubmatch(text, -1) {
		last, value := &machines[len(machines)-1], field[2]+field[3]
		switch {
		case field[1] == "machine" || field[0] == "default":
			machines = append(machines, machine{name: strings.ToLower(value)})
		case field[1] == "login" || field[1] == "user":
			last.login = value
		case field[1] == "password":
			last.password = value
		}
	}
	return machines
}

// netrcLogins returns the entries for registries and for the hosts of private Go
// modules. The file also holds logins that have nothing to do with packages.
func (s *Settings) netrcLogins() (logins []proxy.Login) {
	for _, m := range slices.Backward(s.netrc) { // the first entry for a machine wins
		add := func(at *url.URL) {
			if m.name != "" && m.login+m.password != "" {
				logins = append(logins, proxy.Login{URL: at, Header: proxy.Basic(m.login, m.password)})
			}
		}
		for _, u := range s.access.Registries {
			if strings.EqualFold(u.Hostname(), m.name) || strings.EqualFold(u.Host, m.name) {
				add(u)
			}
		}
		for _, pattern := range s.private {
			if match, _ := path.Match(pattern, m.name); match {
				add(&url.URL{Host: m.name})
			}
		}
	}
	return logins
}
