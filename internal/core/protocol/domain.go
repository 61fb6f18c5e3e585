package protocol

import (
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

// IssueDomain returns the domain that an issue's labels and visible text put it in.
func IssueDomain(critical Critical, labels []string, text string) verdict.Domain {
	for _, sign := range signs {
		labelled := slices.ContainsFunc(labels, func(label string) bool {
			named := func(name string) bool { return strings.EqualFold(name, label) }
			return named(string(sign.domain)) || slices.ContainsFunc(critical[sign.domain].Labels, named) || sign.text.MatchString(label)
		})
		if labelled || sign.text.MatchString(text) {
			return sign.domain
		}
	}
	return verdict.Ordinary
}

// PathDomain returns the domain that cited paths put a result in.
func PathDomain(critical Critical, cited []verdict.Evidence) verdict.Domain {
	for _, sign := range signs {
		for _, e := range cited {
			if e.Path != "" && (sign.path.MatchString(e.Path) || glob.List(critical[sign.domain].Paths).Match(e.Path)) {
				return sign.domain
			}
		}
	}
	return verdict.Ordinary
}

// Signs are the paths (globs) and labels that mark a domain.
type Signs struct {
	Paths  []string `json:"paths,omitempty"  yaml:"paths"`
	Labels []string `json:"labels,omitempty" yaml:"labels"`
}
