package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// Revise returns plan with new text in some of its files, and nothing else changed. The
// text must meet the rules for any reproduction, or it gets a [*recipe.RefusedError].
func (p Project) Revise(ctx context.Context, plan verdict.Plan, files []verdict.PlanFile, report *intake.Report) (verdict.Plan, error) {
	revised := plan
	revised.Files = slices.Clone(plan.Files)
	for _, file := range files {
		i := slices.IndexFunc(plan.Files, func(old verdict.PlanFile) bool { return old.Path == file.Path })
		if i < 0 {
			return plan, recipe.Refuse("the plan has no file %q, and a revision adds none", verdict.Clip(file.Path, 120))
		}
		revised.Files[i].Content = plainText(file.Content)
	}
	if !revised.Revises(plan) {
		return plan, recipe.Refuse("that changes nothing; give the whole new text of a file")
	}
	src, err := p.source(ctx, plan.Commit, plan.Commit)
	if err != nil {
		return plan, err
	}
	defining, err := p.checkReproduction(src, Request{Recipe: plan.Recipe, Test: plan.Test, Files: revised.Files})
	if err != nil {
		return plan, err
	}
	if defining != plan.Path {
		return plan, recipe.Refuse("%s must stay in %s, which the plan's commands name", plan.Test, plan.Path)
	}
	return revised, CheckNotCopied(revised.Files, report)
}

// plainText returns a file's text with no byte order mark, and with Unix line ends.
func plainText(content string) string {
	return strings.ReplaceAll(strings.TrimPrefix(content, "\uFEFF"), "\r\n", "\n")
}

// OutputOf returns the part of a log that the cited command printed.
func OutputOf(log string, cited verdict.Evidence) string {
	_, rest, found := strings.Cut(log, "$ "+verdict.CommandLine(cited.Command)+"\n")
	if !found {
		return log
	}
	output, _, _ := strings.Cut(rest, "]\n\n$ ")
	if len(output) < len(rest) {
		output += "]"
	}
	return output
}
