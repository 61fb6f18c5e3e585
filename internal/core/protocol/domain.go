package protocol

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// signs are the built-in marks of each critical domain. A false alarm only costs
// two more skeptics, so they lean towards raising.
var signs = []struct {
	domain     verdict.Domain
	text, path *regexp.Regexp
}{
	{
		verdict.Security,
		regexp.MustCompile(`(?i)\b(security|vulnerab\w+|CVE-\d+|exploit\w*|(heap|stack|buffer).(buffer.)?over(flow|read)|use.after.free|double.free|memory.safety|` +
			`(sql|command|code|header|prompt) injection|xss|csrf|ssrf|rce|path traversal|privilege escalation|auth\w* bypass|` +
			`(leak|expos)\w* (\w+ ){0,3}(secret|password|credential|token)s?)\b`),
		regexp.MustCompile(`(?i)(^|[/_.-])(auth[nz]?|oauth2?|authentication|authorization|security|crypto|secrets?|credentials?)([/_.-]|$)`),
	},
	{
		verdict.Money,
		regexp.MustCompile(`(?i)\b(payments?|billing|invoices?|refund\w*|payouts?|overcharg\w+|charged (twice|double)|double.charg\w+|ledger)\b`),
		regexp.MustCompile(`(?i)(^|[/_.-])(payments?|billing|invoices?|refunds?|payouts?|ledger|pricing)([/_.-]|$)`),
	},
	{
		verdict.Schema,
		regexp.MustCompile(`(?i)\b((schema|database|db) migrations?|(alter|drop) (table|column)|data loss)\b`),
		regexp.MustCompile(`(?i)(^|/)(migrations?|migrate)/|\.sql$|(^|/)schema\.(rb|prisma)$`),
	},
	{
		verdict.Deploy,
		regexp.MustCompile(`(?i)\b(deploy(s|ments?|ing)?|rollouts?|terraform|helm chart|production outage)\b`),
		regexp.MustCompile(`(?i)(^|/)(deploy(ments?)?|terraform|helm|k8s|kubernetes|\.github/workflows)/|\.tf$|(^|/)Dockerfile`),
	},
}

// Critical is the config's own marks of each critical domain.
type Critical = map[verdict.Domain]Signs

// Raised is a domain with what put an issue or a result in it.
type Raised struct {
	Domain verdict.Domain `json:"domain"`
	// By is empty for a domain that is not critical.
	By string `json:"raised_by,omitempty"`
}

// Onto returns record with its domain raised. A record that is critical already stays as it is.
func (r Raised) Onto(record verdict.Record) verdict.Record {
	if domain := record.Domain.Raise(r.Domain); domain != record.Domain {
		record.Domain, record.RaisedBy = domain, r.By
	}
	return record
}

func raised(domain verdict.Domain, what, quote string) Raised {
	return Raised{Domain: domain, By: fmt.Sprintf("%s “%s”", what, verdict.Clip(quote, 160))}
}

// GivenDomain returns the domain that the caller asked for, or else the one that an
// issue's labels put it in.
func GivenDomain(asked verdict.Domain, critical Critical, labels []string) Raised {
	if asked.Critical() {
		return Raised{Domain: asked, By: "--domain"}
	}
	for _, sign := range signs {
		for _, label := range labels {
			named := func(name string) bool { return strings.EqualFold(name, label) }
			if slices.ContainsFunc(critical[sign.domain].Labels, named) {
				return raised(sign.domain, "the config's label", label)
			}
			if named(string(sign.domain)) || sign.text.MatchString(label) {
				return raised(sign.domain, "the label", label)
			}
		}
	}
	return Raised{Domain: verdict.Ordinary}
}

// TextSign is a passage of an issue that puts it in a critical domain. The zero value is no sign.
type TextSign struct {
	Domain verdict.Domain
	Words  string
}

// noSign matches what may hold a sign's word and is none: a denial, a question that is
// answered "no", a form's advice on where to report, and a path, an address or a dotted name.
var noSign = regexp.MustCompile(`(?im)(?:(?:\b(?:is|was|are)|['’]s|^\W*) ?n[o'’]t (?:\w+ly )?(?:an?|about|related to)|n[o'’]t think \w+(?:.s| is| has)|` +
	`^\W*(?:(?:please )?do(?: not|n.t) (?:report|disclose|file|use this)|if you(?:.ve| have)? (?:found|discovered|are reporting))\b[^.,\n]*|` +
	`\b(?:no|non|not)[ -](?:\w+ (?:\w+ )?n?or )?security[ -](?:imp|risk|concern|issue|relat)\w*)(?: [\w-]+){0,3}|^.*[?:]\W*(?:no|none|n/a)\W*$|\S*(?:/\S*/|\w\.[a-z])\S*`)

// FindTextSign returns the first built-in sign in an issue's text.
func FindTextSign(text string) TextSign {
	text = strings.ReplaceAll(text, " but ", ", but ")
	stated := ""
	for _, sign := range signs {
		if !sign.text.MatchString(text) {
			continue
		}
		if stated == "" {
			stated = noSign.ReplaceAllString(text, ";")
		}
		if words := sign.text.FindString(stated); words != "" {
			return TextSign{sign.domain, words}
		}
	}
	return TextSign{}
}

// Raised returns the domain that the sign gives.
func (s TextSign) Raised() Raised {
	if !s.Domain.Critical() {
		return Raised{Domain: verdict.Ordinary}
	}
	return raised(s.Domain, "the words", s.Words)
}

// PathDomain returns the domain that cited paths put a result in.
func PathDomain(critical Critical, cited []verdict.Evidence) Raised {
	for _, sign := range signs {
		for _, e := range cited {
			switch {
			case e.Path == "":
			case glob.List(critical[sign.domain].Paths).Match(e.Path):
				return raised(sign.domain, "the config's paths, which hold", e.Path)
			case sign.path.MatchString(e.Path):
				return raised(sign.domain, "the cited path", e.Path)
			}
		}
	}
	return Raised{Domain: verdict.Ordinary}
}

// Signs are the paths (globs) and labels that mark a domain.
type Signs struct {
	Paths  []string `json:"paths,omitempty"  yaml:"paths"`
	Labels []string `json:"labels,omitempty" yaml:"labels"`
}
