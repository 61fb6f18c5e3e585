package workflows

import (
	"cmp"
	"fmt"
	"strings"

	"go.temporal.io/sdk/temporal"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// AboutMemo is the memo field that holds a run's [About].
const AboutMemo = "about"

// About is what a list of runs shows and needs beside the search attributes.
type About struct {
	Title  string          `json:"title"`
	Models protocol.Models `json:"models,omitzero"`
	// NoSandbox is set for an issue whose plans run on the host.
	NoSandbox bool `json:"no_sandbox,omitempty"`
	// Pinned identifies a sweep's commit and its file of issues, or the posts of a publish.
	Pinned string `json:"pinned,omitempty"`
	// Fresh is set for a sweep that carries nothing over.
	Fresh bool `json:"fresh,omitempty"`
}

// Listing is how a run appears in `skeptic runs` and in the Temporal UI.
type Listing struct {
	About
	Repo, Commit string
	// Issue is 0 for a run that is not about one.
	Issue int
}

// ListingOf returns the listing of an issue's run, or of a sweep.
func ListingOf(c activities.Case, title string) Listing {
	return Listing{
		About: About{Title: verdict.Clip(title, 200), Models: c.Models, NoSandbox: c.NoSandbox},
		Repo:  c.Source.Repo, Commit: c.Source.Commit, Issue: c.Issue,
	}
}

// SweepListing returns the listing of a sweep.
func SweepListing(s activities.Sweep, title string) Listing {
	listing := ListingOf(s.Case, title)
	listing.Pinned, listing.Fresh = s.Case.Source.Commit+s.Case.Source.Extent+" "+s.Case.Pool, s.Fresh
	return listing
}

// Summary returns the run's one line in the UI.
func (l Listing) Summary() string {
	if l.Issue == 0 {
		return summarize(l.Repo + ": " + l.Title)
	}
	return summarize(fmt.Sprintf("%s issue %d: %s", l.Repo, l.Issue, l.Title))
}

// Details returns what the UI shows of the run whether or not a worker is up.
func (l Listing) Details() string {
	if l.Commit == "" {
		return "Repository: " + markup.Markdown(l.Repo)
	}
	return fmt.Sprintf("Repository: %s\n\nCommit: %s\n\nModel: %s\n\nSkeptics: %s\n\n"+
		"Current Details shows the run's table, or the plan that awaits approval, while a worker polls its task queue; `skeptic serve` keeps one up.",
		markup.Markdown(l.Repo), l.Commit, markup.Markdown(cmp.Or(l.Models.Model, "none")),
		markup.Markdown(cmp.Or(strings.Join(l.Models.Panel, ", "), "none")))
}

// Memo returns the run's memo, in the form that the SDK takes.
func (l Listing) Memo() map[string]any { return map[string]any{AboutMemo: l.About} }

// Attributes returns the search attributes that the run starts with.
func (l Listing) Attributes() temporal.SearchAttributes {
	updates := []temporal.SearchAttributeUpdate{RepoAttribute.ValueSet(l.Repo), PhaseAttribute.ValueSet(string(Reading))}
	if l.Issue != 0 {
		updates = append(updates, IssueAttribute.ValueSet(int64(l.Issue)))
	}
	return temporal.NewSearchAttributes(updates...)
}
