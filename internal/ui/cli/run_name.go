package cli

import (
	"context"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/target"
)

// runHelp ends the help of a command that takes a RUN.
const runHelp = "\n\nRUN is a run's id, or an issue (N, its URL or OWNER/REPO#N) for its latest run."

// registerRepoOfRun adds the flags that say whose issue a number is.
func registerRepoOfRun(cmd *cobra.Command, where *target.Where) {
	cmd.Flags().StringVarP(&where.Repo, "repo", "R", "", "the repository of an issue's number, as `[HOST/]OWNER/REPO`")
	cmd.Flags().StringVarP(&where.Dir, "dir", "C", "", "the repository of an issue's number, as a clone in `DIR` (default: the current one)")
	cobra.CheckErr(cmd.MarkFlagDirname("dir"))
}

// runIDs returns the ids that args name, each once.
func runIDs(ctx context.Context, client *runs.Client, where target.Where, args []string) (ids []string, err error) {
	for _, id := range args {
		if id, err = runID(ctx, client, where, id); err != nil {
			return nil, err
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// runID returns arg, or the latest run of the issue that it names.
func runID(ctx context.Context, client *runs.Client, where target.Where, arg string) (string, error) {
	if !slices.ContainsFunc(issueForms, func(form *regexp.Regexp) bool { return form.MatchString(arg) }) {
		return arg, nil
	}
	// Another application may have given its run such an id.
	if found, err := client.Stored(ctx, arg, new(struct{})); err != nil || found {
		return arg, err
	}
	request := commands.IssueRequest{Where: where}
	if err := parseIssue(arg, &request); err != nil {
		return "", err
	}
	return commands.LatestRun(ctx, client, request.Where, request.Number)
}
