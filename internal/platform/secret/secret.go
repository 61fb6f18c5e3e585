// Package secret keeps keys, tokens and passwords out of what a model reads and of
// what is recorded. Masking keeps every line where it was. Start at [Mask].
package secret

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Marker stands where a secret was.
const Marker = "[secret withheld]"

var (
	secretFile = regexp.MustCompile(`(?i)^(\.env([._-].*)?|.+\.env|\.envrc|\.dev\.vars|[._]netrc|\.git-credentials|\.pgpass|\.htpasswd|` +
		`id_(rsa|dsa|ecdsa|ed25519)|.+\.(key|ppk)|\.?(secrets?|credentials)(\.(ya?ml|json|toml|ini|txt|properties|tfvars))?)$`)
	template = regexp.MustCompile(`(?i)example|sample|template|\.dist$|\.(d\.ts|[cm]?[jt]s|md)$`)
)

// File reports whether a file is, by its name, a place for secrets.
func File(name string) bool {
	name = path.Base(name)
	return secretFile.MatchString(name) && !template.MatchString(name)
}

var (
	// setting splits a line into the name that it sets, if any, and the rest.
	setting = regexp.MustCompile(`^([\s#;{-]*(?:export\s+)?["']?[A-Za-z_][\w.-]{0,60}["']?\s*(?:=[ \t]*([^=\s])|:(?:[ \t]+|$)))`)
	// harmless is a value, or a line, that cannot be a secret.
	harmless = regexp.MustCompile(`(?i)^[\s"',#{}\[\]-]*(true|false|yes|no|on|off|null|\d{1,5})?[\s"',]*$`)
)

// MaskFile returns text from the named file without its secrets. If [File] reports the
// name, all values are masked except harmless ones such as true or 8080.
func MaskFile(name, text string) string {
	if !File(name) {
		return Mask(text)
	}
	return Mask(eachLine(text, func(line string) string {
		kept := 0
		if at := setting.FindStringSubmatchIndex(line); at != nil && at[4] >= 0 {
			kept = at[4]
		} else if at != nil {
			kept = at[1]
		}
		if harmless.MatchString(line[kept:]) {
			return line
		}
		return line[:kept] + Marker
	}))
}

// Mask returns text without what has the form of a secret.
func Mask(text string) string {
	possible := rulesFor(rules(), text)
	inKey := false
	return eachLine(text, func(line string) string {
		for _, r := range rulesFor(possible, line) {
			line = r.mask(line)
		}
		// A line of a private key is also known by its form, since an excerpt may lack the
		// key's header.
		header := keyHeader.FindStringSubmatch(line)
		if inKey || header != nil || len(line) >= 64 && keyLine.MatchString(line) && mixed(line) {
			masked := base64Run.ReplaceAllStringFunc(line, maskIfMixed)
			inKey = header != nil && header[1] == "BEGIN" || inKey && header == nil && masked != line
			line = masked
		}
		return line
	})
}

var (
	keyHeader = regexp.MustCompile(`-----(BEGIN|END)[ A-Z0-9]*PRIVATE KEY`)
	keyLine   = regexp.MustCompile(`^[\s"'+-]*[A-Za-z0-9+/]{64,76}(\\n)?[\s"',+]*$`)
	base64Run = regexp.MustCompile(`[A-Za-z0-9][A-Za-z0-9+/]{15,}=*`)
)

// mixed tells base64 from a hash in hexadecimal and from a word.
func mixed(text string) bool { return text != strings.ToLower(text) && text != strings.ToUpper(text) }

func maskIfMixed(text string) string {
	if mixed(text) {
		return Marker
	}
	return text
}

// Before returns the part of a masked quote that comes before its first secret. Unlike
// the whole, that can be found again at its source.
func Before(masked string) string {
	before, _, cut := strings.Cut(masked, Marker)
	if cut {
		return strings.TrimSpace(before)
	}
	return masked
}

func eachLine(text string, change func(string) string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		line, carriage := strings.CutSuffix(line, "\r")
		if lines[i] = change(line); carriage {
			lines[i] += "\r"
		}
	}
	return strings.Join(lines, "\n")
}

// rulesFor keeps the rules whose keywords are in text, which spares most of the matching.
func rulesFor(all []*rule, text string) (some []*rule) {
	text = strings.ToLower(text)
	for _, r := range all {
		if slices.ContainsFunc(r.Keywords, func(word string) bool { return strings.Contains(text, word) }) {
			some = append(some, r)
		}
	}
	return some
}
