package registry

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/sandbox/proxy"
)

var (
	// optionLine is KEY=VALUE, or pip's KEY: VALUE. A comment may follow npm's value.
	optionLine  = regexp.MustCompile(`^\s*([^\s=]+?)\s*(?:=|:\s)\s*(.*?)(?:\s+[;#].*)?$`)
	registryKey = regexp.MustCompile(`(registry|index-url|^(uv-(default-)?)?index|find-links|channel-alias)$`)
	secretKey   = regexp.MustCompile(`^-|^(key|otp)$|token|passw|passphrase|secret|auth$|api-?key`)
)

// options takes the text of a pip.conf or an .npmrc. Comments are left out, since
// old passwords end up there.
func (s *Settings) options(text string) string {
	var shown strings.Builder
	var key string
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		trimmed := strings.TrimSpace(line)
		match := optionLine.FindStringSubmatch(expand(trimmed))
		switch {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case trimmed[0] == '[':
			section, _, _ := strings.Cut(trimmed, "]")
			shown.WriteString(section + "]\n")
		case match != nil && !strings.Contains(match[1], "://"):
			key = match[1]
			if value, ok := s.option(key, match[2]); ok {
				shown.WriteString(key + " = " + value + "\n")
			}
		case line[0] == ' ' || line[0] == '\t': // pip's value goes on
			if value, ok := s.option(key, trimmed); ok {
				shown.WriteString("  " + value + "\n")
			}
		}
	}
	return shown.String()
}

// option takes a setting of pip, npm or the network, and returns the value to show.
func (s *Settings) option(key, value string) (shown string, ok bool) {
	bare := strings.Trim(value, `"'`)
	if s.npm.take(key, bare) {
		return "", false
	}
	switch key = strings.ReplaceAll(strings.ToLower(key), "_", "-"); key {
	case "proxy", "http-proxy", "https-proxy", "noproxy", "no-proxy":
		s.proxyOption(key, bare)
		return "", false
	case "client-cert":
		s.identify(bare)
		return "", false
	case "cert", "cafile", "cainfo", "ssl-cert-file", "curl-ca-bundle", "requests-ca-bundle", "git-ssl-cainfo", "node-extra-ca-certs":
		s.trust(bare)
	case "ca", "ca[]":
		s.access.Authorities = append(s.access.Authorities, strings.ReplaceAll(bare, `\n`, "\n")+"\n"...)
	case "trusted-host":
		s.access.Unverified = append(s.access.Unverified, strings.Fields(bare)...)
	case "strict-ssl":
		if bare == "false" {
			s.access.Unverified = append(s.access.Unverified, "*")
		}
	case "registry":
		s.npm.registry = registryURL(value)
	}
	if registryKey.MatchString(key) {
		return s.registries(value), true
	}
	return value, !secretKey.MatchString(key)
}

func (s *Settings) proxyOption(key, value string) {
	switch {
	case value == "" || value == "false" || value == "null":
	case strings.HasPrefix(key, "no"):
		s.access.Upstream.NoProxy += "," + value
	case key == "https-proxy":
		s.toolProxies.https = value
	default:
		s.toolProxies.http = value
	}
}

// npmLogins are the keys //HOST/PATH/:FIELD, and the bare ones of the default registry.
type npmLogins struct {
	registry *url.URL
	scopes   []string
	// fields is keyed by scope, then by the field in lower case.
	fields map[string]map[string]string
}

// take reports whether key is part of a login.
func (n *npmLogins) take(key, value string) bool {
	scope, field := "", strings.ToLower(key)
	if colon := strings.LastIndex(key, ":"); strings.HasPrefix(key, "//") && colon > 0 {
		scope, field = key[:colon], strings.ToLower(key[colon+1:])
	} else if !strings.HasPrefix(key, "_") && field != "username" {
		return false
	}
	if n.fields == nil {
		n.fields = map[string]map[string]string{}
	}
	if n.fields[scope] == nil {
		n.scopes, n.fields[scope] = append(n.scopes, scope), map[string]string{}
	}
	if !Reference.MatchString(value) { // else its variable is not set
		n.fields[scope][field] = value
	}
	return true
}

func (n *npmLogins) resolve() (logins []proxy.Login) {
	for _, scope := range n.scopes {
		at := registryURL("https:" + scope)
		if scope == "" {
			at = cmp.Or(n.registry, &url.URL{Scheme: "https", Host: "registry.npmjs.org"})
		}
		var header http.Header
		switch fields := n.fields[scope]; {
		case fields["_authtoken"] != "":
			header = authorization("Bearer " + fields["_authtoken"])
		case fields["_auth"] != "":
			header = authorization("Basic " + fields["_auth"])
		case fields["_password"] != "":
			password, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(fields["_password"], "=")) // the registry refuses a damaged one
			header = proxy.Basic(fields["username"], string(password))
		}
		if at != nil && header != nil {
			logins = append(logins, proxy.Login{URL: at, Header: header})
		}
	}
	return logins
}

func authorization(value string) http.Header { return http.Header{"Authorization": {value}} }
