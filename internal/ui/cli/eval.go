package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/app/eval"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/ui/report"
)

type evalFlags struct {
	verifyFlags
	repos              string
	only               []string
	limit, concurrency int
	noModel            bool
}

func (sh *shell) evalCommand() *cobra.Command {
	var flags evalFlags
	cmd := &cobra.Command{
		Use:   "eval CASES.jsonl",
		Short: "Score skeptic on labelled cases",
		Long: `Verify each case as skeptic issue would, and print how often the verdict and the
searches were right. A run sees no "truth", and no later commit or issue.

A line of the file is an issue at a commit, with its verdict or its later fix:

  {"id": "a", "repo": "OWNER/NAME", "at": "COMMIT", "issue": {"title": "..."},
   "truth": {"verdict": "confirmed", "files": ["mux.go"]}}
  {..., "truth": {"fixed_at": "COMMIT", "files": ["mux.go"]}}

Or else every line is a tracker's report, and only the search is scored:

  {"number": 9, "title": "...", "createdAt": "2025-01-31", "duplicate_of": 4}

Ctrl-C pauses, and the same command goes on. Exit 1 if a live bug is dismissed,
4 if a case could not run, and 5 if one waits at the gate.`,
		Example: `  skeptic eval cases.jsonl
  skeptic eval cases.jsonl --repos ~/clones --no-model
  skeptic eval cases.jsonl --only 'cobra-*' --layers static+scratch --yes
  skeptic eval cases.jsonl --jq '.results[] | select(.miss) | .run'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.concurrency < 1 || flags.limit < 0 {
				return badinput.Errorf("--concurrency and --limit count cases; give 1 or more")
			}
			return sh.withInput(args[0], func(name string, r io.Reader) error {
				cases, err := eval.Read(name, r)
				if err != nil {
					return &badinput.Error{Err: err}
				}
				if cases, err = eval.Select(cases, flags.only, flags.limit); err != nil {
					return badinput.Errorf("--only: %w", err)
				}
				return sh.evaluate(cmd.Context(), name, cases, flags)
			})
		},
	}
	cmd.Flags().StringVar(&flags.repos, "repos", "", "find each clone at `DIR`/OWNER/NAME (default: cached clones)")
	cobra.CheckErr(cmd.MarkFlagDirname("repos"))
	cmd.Flags().StringSliceVar(&flags.only, "only", nil, "keep the cases whose id or repository matches one of these `patterns`")
	cmd.Flags().IntVar(&flags.limit, "limit", 0, "keep only the first `N` cases")
	cmd.Flags().IntVar(&flags.concurrency, "concurrency", 4, "run `N` cases at once")
	cmd.Flags().BoolVar(&flags.noModel, "no-model", false, "use no model, whatever is set")
	flags.registerHow(cmd)
	return cmd
}

func (sh *shell) evaluate(ctx context.Context, name string, cases []eval.Case, flags evalFlags) error {
	env, err := config.FromEnv()
	if err != nil {
		return &badinput.Error{Err: err}
	}
	if flags.noModel || !cases[0].Input.HasCode() {
		env.Models = protocol.Models{}
	}
	done := 0
	request := eval.Request{
		Name: name, Cases: cases, Repos: flags.repos, How: flags.request, Concurrency: flags.concurrency,
		Done: func(r eval.Result) {
			done++
			line := fmt.Sprintf("%d of %d · %s: %s", done, len(cases), r.ID, r.Outcome)
			switch cause, _, _ := strings.Cut(r.Error, "\n"); {
			case cause != "":
				sh.status.notify(line + ": " + cause)
			case sh.status.style.Terminal:
				sh.status.draw(markup.Plain(line))
			default:
				sh.status.notify(line)
			}
		},
	}
	options := flags.options()
	// However many runs are watched for a plan, the engine gets ten queries a second.
	return sh.withEnv(ctx, env, options, cluster.Options{}, func(client *runs.Client) error {
		client.WatchEvery = time.Duration(min(flags.concurrency, len(cases))) * time.Second / 10
		sh.status.draw(fmt.Sprintf("0 of %d", len(cases)))
		card, err := eval.Run(ctx, client, request)
		if err != nil {
			return err
		}
		if err := emit(sh, flags.output, card, report.Scorecard); err != nil {
			return err
		}
		switch {
		case card.Failed > 0:
			sh.status.notify("Some cases could not run. The same command, without --fresh, tries only those again.")
			return exitStatus(exitCouldNotRun)
		case card.Waiting > 0:
			sh.status.notify("Some plans wait at the gate. Answer each with `skeptic approve RUN`, or add --yes, and run this again.")
			return exitStatus(exitWaiting)
		case card.Dismissed.Count > 0:
			return exitStatus(exitFail)
		}
		return nil
	})
}
