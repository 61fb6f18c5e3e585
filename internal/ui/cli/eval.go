package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/app/commands"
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
	repos, saveCases           string
	only                       []string
	closed, limit, concurrency int
	noModel                    bool
}

func (sh *shell) evalCommand() *cobra.Command {
	var flags evalFlags
	cmd := &cobra.Command{
		Use:   "eval {CASES.jsonl | --closed N}",
		Short: "Score skeptic on your closed issues, or on labelled cases",
		Long: `Verify each case as skeptic issue would, and print how often the verdict and the
searches were right. A run sees no "truth", and no later commit or issue.

With --closed, each closed issue whose fix is known makes two cases: it is live
just before the fix, and already-fixed once that has landed. Its thread ends
where work on the fix began.

A line of a file is an issue at a commit, with its verdict or its later fix:

  {"id": "a", "repo": "OWNER/NAME", "at": "COMMIT", "issue": {"title": "..."},
   "truth": {"verdict": "confirmed", "files": ["mux.go"]}}
  {..., "truth": {"fixed_at": "COMMIT", "files": ["mux.go"]}}

Or else every line is a tracker's report, and only the search is scored:

  {"number": 9, "title": "...", "createdAt": "2025-01-31", "duplicate_of": 4}

Ctrl-C pauses, and the same command goes on. Exit 1 if a live bug is dismissed,
4 if a case could not run, and 5 if one waits at the gate.`,
		Example: `  skeptic eval --closed 10 --save-cases cases.jsonl
  skeptic eval --closed 50 --from issues.json -C ~/src/mux --no-model
  skeptic eval cases.jsonl
  skeptic eval cases.jsonl --repos ~/clones --no-model
  skeptic eval cases.jsonl --only 'cobra-*' --layers static+scratch --yes
  skeptic eval cases.jsonl --jq '.results[] | select(.miss) | .run'`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.check(cmd, args); err != nil {
				return err
			}
			if flags.closed > 0 {
				return sh.backtest(cmd.Context(), flags)
			}
			return sh.withInput(args[0], func(name string, r io.Reader) error {
				cases, err := flags.cases(name, r)
				if err != nil {
					return err
				}
				flags.noModel = flags.noModel || !cases[0].Input.HasCode()
				return sh.withEvalClient(cmd.Context(), flags, func(client *runs.Client) error {
					return sh.evaluate(cmd.Context(), client, name, cases, flags)
				})
			})
		},
	}
	cmd.Flags().IntVar(&flags.closed, "closed", 0, "make the cases from the `N` most recently closed issues whose fix is known")
	cmd.Flags().StringVar(&flags.saveCases, "save-cases", "", "with --closed, also write the cases to this `FILE`")
	cmd.Flags().StringVar(&flags.from, "from", "", "with --closed, read issues from a `FILE`, or - for standard input, in place of GitHub")
	registerWhere(cmd, &flags.request.Where, "with --closed, take the fixes that landed on this `REV` (default: HEAD)")
	cmd.Flags().StringVar(&flags.repos, "repos", "", "find each clone at `DIR`/OWNER/NAME (default: the current clone if it has the commits, else cached clones)")
	cobra.CheckErr(cmd.MarkFlagDirname("repos"))
	cmd.Flags().StringSliceVar(&flags.only, "only", nil, "keep the cases whose id or repository matches one of these `patterns`")
	cmd.Flags().IntVar(&flags.limit, "limit", 0, "keep only the first `N` cases")
	cmd.Flags().IntVar(&flags.concurrency, "concurrency", 4, "run `N` cases at once")
	cmd.Flags().BoolVar(&flags.noModel, "no-model", false, "use no model, whatever is set")
	flags.registerHow(cmd)
	return cmd
}

func (f evalFlags) check(cmd *cobra.Command, args []string) error {
	closed := cmd.Flags().Changed("closed")
	switch {
	case f.concurrency < 1 || f.limit < 0:
		return badinput.Errorf("--concurrency and --limit count cases; give 1 or more")
	case closed && f.closed < 1:
		return badinput.Errorf("--closed counts issues; give 1 or more")
	case closed && len(args) > 0:
		return badinput.Errorf("--closed makes the cases, so it takes no file of them; leave out one of the two, or give a file of issues with --from")
	case !closed && len(args) == 0:
		return badinput.Errorf("there are no cases; name a file of them, or make them from closed issues with --closed N")
	case f.repos != "" && (closed || f.request.Where.Dir != ""):
		return badinput.Errorf("--repos is for a file of cases from several repositories; leave it out, and give the one clone with -C DIR")
	case f.saveCases == "-":
		return badinput.Errorf("--save-cases cannot share standard output with the scores; name a file")
	case sameFile(f.saveCases, f.from):
		return badinput.Errorf("--save-cases would overwrite the issues in %s; choose another path", f.from)
	}
	for _, name := range []string{"save-cases", "from", "repo", "at"} {
		if !closed && cmd.Flags().Changed(name) {
			return badinput.Errorf("--%s is for --closed, and a file of cases says all that itself; leave it out", name)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// cases reads a file of cases, and returns those that the flags keep.
func (f evalFlags) cases(name string, r io.Reader) ([]eval.Case, error) {
	cases, err := eval.Read(name, r)
	if err != nil {
		return nil, &badinput.Error{Err: err}
	}
	if cases, err = eval.Select(cases, f.only, f.limit); err != nil {
		return nil, badinput.Errorf("--only: %w", err)
	}
	return cases, nil
}

func (sh *shell) withEvalClient(ctx context.Context, flags evalFlags, run func(*runs.Client) error) error {
	env, err := config.FromEnv()
	if err != nil {
		return &badinput.Error{Err: err}
	}
	if flags.noModel {
		env.Models = protocol.Models{}
	}
	return sh.withEnv(ctx, env, flags.options(), cluster.Options{}, run)
}

// backtest scores the very text that it saves, so the file gives the same scores.
func (sh *shell) backtest(ctx context.Context, flags evalFlags) error {
	request := eval.ClosedRequest{Where: flags.request.Where, Count: flags.closed}
	run := func(client *runs.Client) error {
		sh.status.draw("Finding the fixes of closed issues")
		made, err := eval.FromClosed(ctx, client.State, request)
		if err == nil && flags.saveCases != "" {
			err = writeFile("--save-cases", flags.saveCases, func(w io.Writer) error {
				_, err := w.Write(made.Cases)
				return err
			})
		}
		if err != nil {
			return err
		}
		name := cmp.Or(flags.saveCases, "the cases of --closed")
		cases, err := flags.cases(name, bytes.NewReader(made.Cases))
		if err != nil {
			return err
		}
		flags.request.Where.Dir = made.Dir
		return sh.evaluate(ctx, client, name, cases, flags)
	}
	if flags.from == "" {
		return sh.withEvalClient(ctx, flags, run)
	}
	return sh.withInput(flags.from, func(name string, r io.Reader) error {
		request.From = &commands.From{Name: name, Reader: r}
		return sh.withEvalClient(ctx, flags, run)
	})
}

func (sh *shell) evaluate(ctx context.Context, client *runs.Client, name string, cases []eval.Case, flags evalFlags) error {
	done := 0
	request := eval.Request{
		Name: name, Cases: cases, Repos: flags.repos, Dir: flags.request.Where.Dir, How: flags.request, Concurrency: flags.concurrency,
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
}
