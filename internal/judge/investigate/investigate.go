// Package investigate holds the jobs that a model does to verify one issue. In each
// job the model proposes an answer, and code keeps only what it can find again at
// its source. Start with [Investigator.Rows] and [Investigator.Check].
package investigate

import (
	"context"
	"embed"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/reader"
)

//go:embed prompts/*.tmpl
var promptFiles embed.FS

var prompts = reader.MustPrompts(promptFiles)

// PromptsDigest changes whenever a prompt does.
func PromptsDigest() string { return prompts.Digest() }

// Limits on a model's own words in a verdict, in characters.
const (
	maxLine     = 300
	maxSentence = 500
)

// Investigator asks one model about one issue at one commit.
type Investigator struct {
	Session reader.Session
	Source  cite.Source
	Repo    string
	Report  intake.Report
	Hooks   Hooks
	Background
}

// Thread returns the issue's text as the model is shown it.
func (v Investigator) Thread() string {
	thread, _ := v.Report.Thread(v.Session.MaxThreadBytes())
	return thread
}

// Commit returns the checked commit.
func (v Investigator) Commit() string { return v.Source.View.Head.Hash }

// ask runs the job whose prompts are called name. Templates see the
// investigator as .Issue and the job's own values as .Job.
func ask[A, R, V any](ctx context.Context, v Investigator, name string, values V, job reader.Job[A, R]) (reader.Result[R], error) {
	prompt, err := prompts.Render(name, struct {
		Issue Investigator
		Job   V
	}{v, values})
	if err != nil {
		return reader.Result[R]{}, err
	}
	job.System, job.Shared, job.Task = prompt.System, prompt.Shared, prompt.Task
	return reader.Ask(ctx, v.Session, job)
}

func (v Investigator) tools() []reader.Tool { return reader.NewToolset(v.Source, v.Session).Tools() }

// maxExcerptBytes is what a job is shown of the code that earlier checks cited.
const maxExcerptBytes = 3 << 10

func (v Investigator) excerpts(ctx context.Context, cited []verdict.Evidence) (string, error) {
	toolset := reader.NewToolset(v.Source, v.Session)
	return toolset.Excerpts(ctx, cited, min(maxExcerptBytes, toolset.MaxResultBytes))
}

// cites reports whether any citation is of that type and made at commit.
func cites(citations []verdict.Evidence, commit string, kind verdict.EvidenceType) bool {
	return slices.ContainsFunc(citations, func(e verdict.Evidence) bool { return e.Type == kind && e.Commit == commit })
}
