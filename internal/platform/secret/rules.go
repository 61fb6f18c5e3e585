package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// rule is one form of secret, as gitleaks describes it.
type rule struct {
	ID, Regex, Path string
	// Keywords are in lower case. A line that has none holds no such secret.
	Keywords []string
	// SecretGroup is the part of a match to mask: by default its first group, or all of it.
	SecretGroup int

	compiled func() *regexp.Regexp
}

const (
	credential = `(?:password|passwd|secret|token|(?:api|access|secret|private|signing|encryption)[_-]?key)`
	// literal is a value that is no variable, call or command, so no code is ever masked.
	literal = `[^\s"'$%{<(\[\x60\\][^\s"'(\[\x60;|\\]`
)

var credentialWords = []string{"passw", "secret", "token", "key", "_auth"}

// settings replace gitleaks' generic rule. That rule takes any name near "key" or
// "auth" for a secret, and would mask code that a model must read.
var settings = []*rule{
	{Regex: `\b[A-Z0-9_]*` + strings.ToUpper(credential) + `=["']?(` + literal + `{3,})(?:["'\s;]|$)`, Keywords: credentialWords},
	{Regex: `(?i)(?:\b|_)_(?:authToken|password|auth)\s*=\s*(` + literal + `{7,})$`, Keywords: credentialWords},
	{Regex: `(?i)(?:password|passwd|secret|(?:api|secret)[_-]?key)["']?\s*(?::=|=>|[:=])\s*["'](` + literal + `{7,})["']`, Keywords: credentialWords},
	{Regex: `(?i)` + credential + `["']?\s*(?::=|=>|[:=])\s*["']?((?:[a-z_+/=-]*\d){3}[\w+/=-]{6,})(?:["'\s]|$)`, Keywords: credentialWords},
	{Regex: `(?i)^[\s+-]*[\w.-]*(?:password|passwd)\s*[:=]\s+([a-z_!@#-]{4,}\d[^\s"'(\[;|,]*)$`, Keywords: credentialWords},
	{Regex: `://[^\s/:@"']*:([^\s/@"'$%{<][^\s/@"']{2,})@`, Keywords: []string{"://"}},
	{Regex: `(?i)\b(?:bearer|basic) ((?:[a-z._~+/-]*\d){2}[\w.~+/-]{8,}=*)`, Keywords: []string{"bearer ", "basic "}},
}

// rules are gitleaks' own, except those that need a whole file or its name.
var rules = sync.OnceValue(func() []*rule {
	var config struct{ Rules []*rule }
	if _, err := toml.Decode(gitleaks.DefaultConfig, &config); err != nil {
		panic(err) // the text is fixed at compile time, so every test would fail here
	}
	all := append(slices.DeleteFunc(config.Rules, func(r *rule) bool {
		return r.Path != "" || r.ID == "generic-api-key" || r.ID == "private-key"
	}), settings...)
	for _, r := range all {
		r.compiled = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(r.Regex) })
	}
	return all
})

func (r *rule) mask(line string) string {
	for _, at := range slices.Backward(r.compiled().FindAllStringSubmatchIndex(line, -1)) {
		from, to := at[0], at[1]
		for group := max(r.SecretGroup, 1); 2*group < len(at); group++ {
			// A group of a few characters is only a part of the form.
			if at[2*group+1]-at[2*group] >= 3 {
				from, to = at[2*group], at[2*group+1]
				break
			}
		}
		if !strings.HasPrefix(line[from:], Marker[:7]) {
			line = line[:from] + Marker + line[to:]
		}
	}
	return line
}
