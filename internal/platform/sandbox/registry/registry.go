// Package registry splits the user's settings for a package manager in two: copies
// with no credential in them, for the sandbox, and the [proxy.Access] that stays
// outside it. The tools are "go", "python", "node", "rust", "maven" and "conda".
// Start at [Settings].
package registry

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/sandbox/proxy"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

var (
	networkVariables = regexp.MustCompile(`^((?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CAINFO|NODE_EXTRA_CA_CERTS)$`)
	// toolVariables say where packages come from, never where they go or what runs.
	toolVariables = map[string]*regexp.Regexp{
		"go":     regexp.MustCompile(`^GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE)$`),
		"python": regexp.MustCompile(`^(PIP_(INDEX_URL|EXTRA_INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST|CERT|CLIENT_CERT|PROXY|DEFAULT_TIMEOUT)|UV_(DEFAULT_INDEX|INDEX|(EXTRA_)?INDEX_URL))$`),
		"conda":  regexp.MustCompile(`^(CONDA|MAMBA)_CHANNEL_ALIAS$`),
		"node":   regexp.MustCompile(`(?i)^npm_config_(.*registry|.*_auth.*|//.*|cafile|strict_ssl|.*proxy)$`),
		"rust":   regexp.MustCompile(`^CARGO_(REGISTR(Y|IES)_.*(INDEX|TOKEN|PROTOCOL|DEFAULT)|HTTP_.*)$`),
	}
	// Reference matches the variables that .npmrc and settings.xml refer to.
	Reference = regexp.MustCompile(`\$\{(?:env\.)?([A-Za-z_]\w*)\??\}`)
	// address takes all up to the last @ before the path as the login, as the tools do.
	address = regexp.MustCompile(`(?i)\b[a-z][a-z0-9]*://([^/\s]*@)?[^\s"'<>,|]*`)
)

// Reads reports whether a variable is a setting of tool or of the network.
func Reads(tool, name string) bool {
	return networkVariables.MatchString(name) || toolVariables[tool] != nil && toolVariables[tool].MatchString(name)
}

// Known reports whether a variable is a setting of any tool or of the network.
func Known(name string) bool {
	for tool := range toolVariables {
		if Reads(tool, name) {
			return true
		}
	}
	return false
}

// Settings collects variables and files. Of two that disagree, the later one wins.
// The zero value is ready.
type Settings struct {
	access proxy.Access
	// toolProxies are set in a tool's own settings, and so win over the network's.
	toolProxies struct{ http, https string }
	// private holds the patterns of Go modules that come from their own hosts.
	private []string
	netrc   []machine
	npm     npmLogins
	cargo   map[string]cargoRegistry
	maven   mavenLogins
}

// Variable takes one NAME=VALUE. It returns what a command may see of it, which
// is nothing for a credential or a proxy.
func (s *Settings) Variable(pair string) (shown string, ok bool) {
	name, value, _ := strings.Cut(pair, "=")
	upstream := &s.access.Upstream
	switch lower := strings.ToLower(name); {
	case lower == "http_proxy":
		upstream.HTTPProxy = value
	case lower == "https_proxy":
		upstream.HTTPSProxy = value
	case lower == "all_proxy":
		upstream.HTTPProxy, upstream.HTTPSProxy = cmp.Or(upstream.HTTPProxy, value), cmp.Or(upstream.HTTPSProxy, value)
	case strings.HasPrefix(lower, "npm_config_"):
		value, ok = s.option(name[len("npm_config_"):], value)
	case strings.HasPrefix(name, "CARGO_REGISTR"):
		value, ok = s.cargoVariable(name, value), true
	case strings.HasPrefix(name, "GO"):
		value, ok = s.goVariable(name, value), true
	default:
		value, ok = s.option(strings.TrimPrefix(strings.TrimPrefix(name, "PIP_"), "CARGO_HTTP_"), value)
	}
	if !ok {
		return "", false
	}
	return name + "=" + withoutLogins(value), true
}

func (s *Settings) goVariable(name, value string) string {
	for pattern := range strings.SplitSeq(value, ",") {
		host, _, _ := strings.Cut(strings.TrimSpace(pattern), "/")
		switch name {
		case "GOPRIVATE", "GONOPROXY", "GONOSUMDB":
			s.private = append(s.private, host)
		case "GOINSECURE":
			s.access.Unverified = append(s.access.Unverified, host)
		}
	}
	if name == "GOPROXY" {
		value = bareProxy.ReplaceAllString(value, "${1}https://$2")
	}
	return s.registries(value)
}

// bareProxy matches an entry of GOPROXY that leaves out https://.
var bareProxy = regexp.MustCompile(`(^|[,|])((?:[^,|/]*@)?[\w-]+(?:\.[\w-]+|:\d+))`)

// File takes the settings file at path, which its tool knows as name. It returns
// the copy that a command may see.
func (s *Settings) File(name, path string) (shown string, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	// The file is its tool's, which may well read an encoding that is not UTF-8.
	switch text := string(textfile.Decode(data)); filepath.Base(name) {
	case ".netrc":
		s.netrc = append(s.netrc, readNetrc(text)...)
	case "pip.conf", ".npmrc", "npmrc":
		shown = s.options(text)
	case "settings.xml", "settings-security.xml":
		shown, err = s.mavenFile(text)
	case "config.toml", "config", "credentials.toml", "credentials":
		shown, err = s.cargoFile(text)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return withoutLogins(shown), nil
}

var addressLogin = regexp.MustCompile(`://[^/\s]*@`)

// withoutLogins also covers addresses that are no registry's, such as one inside another.
func withoutLogins(text string) string { return addressLogin.ReplaceAllString(text, "://") }

// Access returns what stays outside the sandbox.
func (s *Settings) Access() (proxy.Access, error) {
	access := s.access
	servers, err := s.maven.resolve()
	maven, excepted, proxyErr := s.maven.upstream()
	access.Upstream.HTTPProxy = cmp.Or(maven, s.toolProxies.http, access.Upstream.HTTPProxy)
	access.Upstream.HTTPSProxy = cmp.Or(maven, s.toolProxies.https, s.toolProxies.http, access.Upstream.HTTPSProxy)
	access.Upstream.NoProxy += "," + excepted
	access.Logins = slices.Concat(s.netrcLogins(), access.Logins, s.npm.resolve(), s.cargoLogins(), servers)
	return access, cmp.Or(err, proxyErr)
}

// registries notes the web addresses in text as registries, and returns text
// without the logins in any address.
func (s *Settings) registries(text string) string {
	return address.ReplaceAllStringFunc(text, func(match string) string {
		u, login := splitLogin(match)
		if u == nil {
			return "invalid://"
		}
		if u.Scheme == "http" || u.Scheme == "https" {
			s.access.Registries = append(s.access.Registries, u)
			if login != nil {
				password, _ := login.Password()
				s.access.Logins = append(s.access.Logins, proxy.Login{URL: u, Header: proxy.Basic(login.Username(), password)})
			}
		}
		if login == nil {
			return match
		}
		return u.String()
	})
}

// splitLogin returns nil for what is no address. It takes a login with any
// characters in it, as pip does.
func splitLogin(text string) (*url.URL, *url.Userinfo) {
	scheme, rest, _ := strings.Cut(text, "://")
	host, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndex(host, "@")
	u, err := url.Parse(scheme + "://" + rest[at+1:])
	if err != nil {
		return nil, nil
	}
	if at < 0 {
		return u, nil
	}
	name, password, _ := strings.Cut(host[:at], ":")
	return u, url.UserPassword(unescape(name), unescape(password))
}

func unescape(text string) string {
	plain, err := url.PathUnescape(text)
	if err != nil {
		return text
	}
	return plain
}

// registryURL returns the first address in text without its login, or nil.
func registryURL(text string) *url.URL {
	u, _ := splitLogin(address.FindString(text))
	return u
}

func expand(text string) string {
	return Reference.ReplaceAllStringFunc(text, func(reference string) string {
		if value, set := os.LookupEnv(Reference.FindStringSubmatch(reference)[1]); set {
			return value
		}
		return reference
	})
}

// trust notes the certificates of a file. A tool reports one that cannot be read.
func (s *Settings) trust(path string) {
	if data, err := os.ReadFile(path); err == nil {
		s.access.Authorities = append(s.access.Authorities, string(data)+"\n"...)
	}
}

// identify notes a client certificate. The registry refuses a fetch without it.
func (s *Settings) identify(path string) {
	if identity, err := tls.LoadX509KeyPair(path, path); err == nil {
		s.access.Identities = append(s.access.Identities, identity)
	}
}
