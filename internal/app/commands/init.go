package commands

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// FirstContract is where [Init] writes, below the work tree's root.
const FirstContract = "DONE.md"

const initGuide = `
<!--
Add an item for each thing that the work must achieve. One that only says that a command
passes or that a file exists is checked by code, and any other by a model. Headings such
as "## Wave 1" split the work. To see how this file is read: skeptic ratify --explain DONE.md
-->
`

// Init writes a first contract from the project's own test and lint commands, and returns
// its path. It tries them, so that no agent is held to one that cannot run here.
func Init(ctx context.Context, client *runs.Client, where target.Where, watch runs.Watcher) (string, error) {
	clone, err := target.Locate(ctx, client.State, where)
	if err != nil {
		return "", err
	}
	if clone.Repo.WorkTree() == "" {
		return "", badinput.Errorf("%s is a bare clone; run this in a work tree", clone.Repo.Dir())
	}
	file := filepath.Join(clone.Repo.WorkTree(), FirstContract)
	if _, err := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
		return "", badinput.Errorf("%s is there already; edit it, or move it away", file)
	}
	tree, err := clone.Repo.Tree(ctx, clone.Source.Commit)
	if err != nil {
		return "", err
	}
	jobs, err := recipe.Source{Tree: tree, Repo: clone.Repo}.Usual(ctx)
	if err != nil {
		return "", err
	}
	var items strings.Builder
	for _, ways := range jobs {
		item, err := firstThatRuns(ctx, client, RatifyRequest{Where: where, Base: clone.Source.Commit}, ways, watch)
		if err != nil {
			return "", err
		}
		items.WriteString(item)
	}
	if items.Len() == 0 {
		client.Notify("No test or lint command was found that runs here, so the contract has only an item for a model to judge.")
		items.WriteString("- [ ] The change is complete, and breaks nothing that worked before\n")
	}
	return file, os.WriteFile(file, []byte("# Definition of done\n\n"+items.String()+initGuide), 0o644)
}

// firstThatRuns returns the item for the first command that passes, or else for the first
// that fails. It is empty if none can be judged.
func firstThatRuns(ctx context.Context, client *runs.Client, req RatifyRequest, commands []string, watch runs.Watcher) (failing string, err error) {
	for _, command := range commands {
		item := fmt.Sprintf("- [ ] `%s` passes\n", command)
		req.Contract = []byte(item)
		result, err := Ratify(ctx, client, req, watch)
		if err != nil {
			return "", err
		}
		if result.Verdict == verdict.Pass {
			client.Notify("%s passes.", command)
			return item, nil
		}
		client.Notify("%s is %s as the project stands: %s", command, result.Verdict, result.Criteria[0].Why)
		if result.Verdict == verdict.Fail && failing == "" {
			failing = item
		}
	}
	return failing, nil
}
