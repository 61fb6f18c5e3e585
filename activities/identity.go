package activities

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/judge/ratify"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Ids are digests of JSON, so the names and the order of the fields in this file
// are part of them. A field that is added must be left out when it is empty.

// revision is the rules and the prompts of a release.
type revision struct {
	Rules   int       `json:"Rules"`
	Prompts [2]string `json:"Prompts"`
}

var thisRevision = sync.OnceValue(func() revision {
	return revision{verdict.Rules, [2]string{investigate.PromptsDigest(), ratify.PromptsDigest()}}
})

// Release tells this program's rules and prompts from those of other releases.
func Release() string {
	r := thisRevision()
	return fmt.Sprintf("%d-%.8s", r.Rules, store.Hash(fmt.Append(nil, r.Prompts)))
}

// settings is what the user and the release decide of a verdict. Where the clone
// and the scratch folder lie is no part of it.
type settings struct {
	Host   string          `json:"Host"`
	Repo   string          `json:"Repo"`
	Config string          `json:"Config"`
	Models protocol.Models `json:"Models"`
	Layers verdict.Layers  `json:"Layers"`
	Domain verdict.Domain  `json:"Domain"`
	revision
	NoSandbox bool `json:"NoSandbox"`
}

func (c Case) settings(r revision) settings {
	return settings{c.Source.Host, strings.ToLower(c.Source.Repo), c.Config, c.Models, c.Layers, c.Domain.Raise(verdict.Ordinary), r, c.NoSandbox}
}

// Identify returns c for issue, with the id that every run has that must give
// the same verdict. The lineage leaves out what a pull or a sync changes: the
// commit, the clone's extent and the candidates for an original.
func (c Case) Identify(issue verdict.Issue) (Case, error) { return c.identify(thisRevision(), issue) }

func (c Case) identify(r revision, issue verdict.Issue) (Case, error) {
	digest, err := store.Digest(struct {
		Settings settings      `json:"Settings"`
		Issue    verdict.Issue `json:"Issue"`
	}{c.settings(r), intake.Judged(issue)})
	c.Issue, c.Lineage = issue.Number, fmt.Sprintf("%s-%d-%.16s", Slug(c.Source.Repo), issue.Number, digest)
	grounds := store.Hash([]byte(digest + c.Source.Commit + c.Source.Extent + c.Candidates))
	c.Run = fmt.Sprintf("%s%d-%s-%.10s", c.runPrefix(), issue.Number, verdict.Short(c.Source.Commit), grounds)
	return c, err
}

func (c Case) runPrefix() string { return "issue-" + Slug(c.Source.Repo) + "-" }

// Identify returns s with its id, which leaves out the commit: a sweep that was
// interrupted is found again after a pull.
func (s Sweep) Identify() (Sweep, error) { return s.identify(thisRevision()) }

func (s Sweep) identify(r revision) (Sweep, error) {
	digest, err := store.Digest(struct {
		Settings settings     `json:"Settings"`
		Filter   sweep.Filter `json:"Filter"`
		FromFile bool         `json:"FromFile"`
	}{s.Case.settings(r), s.Filter, s.Case.Pool != ""})
	s.Case.Sweep = fmt.Sprintf("%s%s-%.10s", SweepPrefix, Slug(s.Case.Source.Repo), digest)
	return s, err
}

// RatificationID derives from all that can change the result. Where the clone
// lies is no part of it.
func RatificationID(in RatifyInput, models protocol.Models, noSandbox bool) (string, error) {
	return ratificationID(thisRevision(), in, models, noSandbox)
}

func ratificationID(r revision, in RatifyInput, models protocol.Models, noSandbox bool) (string, error) {
	source := &in.GroundTruth.Source
	source.Dir, source.Repo = "", strings.ToLower(source.Repo)
	digest, err := store.Digest(struct {
		Input     RatifyInput     `json:"Input"`
		Models    protocol.Models `json:"Models"`
		NoSandbox bool            `json:"NoSandbox"`
		Rules     int             `json:"Rules"`
		Prompts   string          `json:"Prompts"`
	}{in, models, noSandbox, r.Rules, r.Prompts[1]})
	return fmt.Sprintf("ratify-%s-%s-%.10s", Slug(source.Repo), verdict.Short(source.Commit), digest), err
}

var notSlug = regexp.MustCompile(`[^a-z0-9_.]+`)

// Slug turns a name into a part of a run's id.
func Slug(name string) string {
	slug := strings.Trim(notSlug.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if slug == "" {
		return "repo"
	}
	return slug[:min(len(slug), 60)]
}
