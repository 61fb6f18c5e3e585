package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/ui/report"
)

const decisionHelp = `

A decision is on the verdict that skeptic report --all shows. It holds until the
thread or the verdict changes, and writes nothing to GitHub.`

func (sh *shell) acceptCommand() *cobra.Command {
	d := &verdict.TriageDecision{Kind: verdict.Accept}
	cmd := sh.decideCommand(d, &cobra.Command{
		Use:     "accept N...",
		Short:   "Agree with the verdicts of issues",
		Long:    "Accept verdicts, so that skeptic publish tells the reporters. Publishing closes an\nissue whose verdict dismisses it." + decisionHelp,
		Example: "  skeptic accept 12 40 41\n  skeptic accept 57 --keep-open",
	})
	cmd.Flags().BoolVar(&d.KeepOpen, "keep-open", false, "publish only the comment, with no labels and no close")
	cmd.Flags().Func("comment", "open the comment with this `TEXT`, or with \"\" with the template's again", func(text string) error {
		d.Comment = cmp.Or(text, " ")
		return nil
	})
	return cmd
}

func (sh *shell) rejectCommand() *cobra.Command {
	d := &verdict.TriageDecision{Kind: verdict.Reject}
	cmd := sh.decideCommand(d, &cobra.Command{
		Use:     "reject N... --because TEXT",
		Short:   "Disagree with the verdicts of issues",
		Long:    "Reject verdicts. They are not proposed again on the same evidence." + decisionHelp,
		Example: `  skeptic reject 12 --because "It still fails on Windows" --verdict confirmed`,
	})
	cmd.Flags().StringVar(&d.Because, "because", "", "the `TEXT` that says what is wrong")
	choice[verdict.Verdict]{allowed: verdict.Verdicts(), one: &d.Instead}.register(cmd, "verdict", "the right verdict, for a case of eval")
	cobra.CheckErr(cmd.MarkFlagRequired("because"))
	return cmd
}

func (sh *shell) snoozeCommand() *cobra.Command {
	d := &verdict.TriageDecision{Kind: verdict.Snooze}
	cmd := sh.decideCommand(d, &cobra.Command{
		Use:     "snooze N... --until DATE",
		Short:   "Put issues aside until a day",
		Long:    "Move issues to the end of the queue until a day." + decisionHelp,
		Example: "  skeptic snooze 12 40 --until 2030-03-01",
	})
	cmd.Flags().Func("until", "the `DATE` on which they come back, as YYYY-MM-DD", func(text string) (err error) {
		d.Until, err = commands.ParseUntil(text)
		return err
	})
	cobra.CheckErr(cmd.MarkFlagRequired("until"))
	return cmd
}

func (sh *shell) undoCommand() *cobra.Command {
	return sh.decideCommand(nil, &cobra.Command{
		Use:     "undo N...",
		Short:   "Take back your last decision on issues",
		Long:    "Drop the decision that holds on each issue. What was published stays: skeptic\npublish --undo takes that back.",
		Example: "  skeptic undo 12",
	})
}

// decided is an issue after a decision.
type decided struct {
	Issue    int                     `json:"issue"`
	Title    string                  `json:"title"`
	Verdict  verdict.Verdict         `json:"verdict,omitempty"`
	Decision *verdict.TriageDecision `json:"decision"`
}

// decideCommand completes a command that stores d on the issues that it names, or with no d undoes a decision.
func (sh *shell) decideCommand(d *verdict.TriageDecision, cmd *cobra.Command) *cobra.Command {
	var where target.Where
	var output outputFlags
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return badinput.Errorf("name an issue by its number; `skeptic report --all` lists them")
		}
		numbers, err := issueNumbers(args, &where)
		if err != nil {
			return err
		}
		seen := make([]triage.Seen, len(numbers))
		for i, number := range numbers {
			seen[i].Issue = number
		}
		return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
			source, err := commands.FindRepo(cmd.Context(), client.State, where)
			if err != nil {
				return err
			}
			var q triage.Queue
			if reader := commands.QueueReader(client.State, source, numbers...); d == nil {
				q, err = reader.Undo(cmd.Context(), seen, time.Now())
			} else {
				d.By = cmp.Or(strings.TrimSpace(d.By), commands.Maintainer(source.Host))
				q, err = reader.Decide(cmd.Context(), seen, *d, time.Now())
			}
			if err != nil {
				return err
			}
			all := make([]decided, len(numbers))
			for i, number := range numbers {
				item := q.Items[number]
				all[i] = decided{number, item.Title, item.Verdict, item.Decision}
				if item.Written.Stands() && (item.Decision == nil || item.Decision.Kind == verdict.Reject) {
					client.Notify("What skeptic published on #%d is still there; `skeptic publish %[1]d --undo` takes it back.", number)
				}
			}
			return emit(sh, output, all, printDecided)
		})
	}
	registerRepoOfRun(cmd, &where)
	if d != nil {
		cmd.Flags().StringVar(&d.By, "by", "", "record this `NAME` as who decided (default: your account in gh, or your user name)")
	}
	output.register(cmd)
	return cmd
}

func printDecided(w io.Writer, all []decided, style markup.Style) error {
	for _, d := range all {
		line := markup.Join(" — ", markup.Join(" ", markup.Own("#%d", d.Issue).In(markup.Bold), markup.Prose(d.Title)),
			markup.Join(", ", markup.Status(d.Verdict), markup.OrElse(report.Decided(d.Decision), "undecided")))
		if _, err := fmt.Fprintln(w, line.Terminal(style.Color)); err != nil {
			return err
		}
	}
	return nil
}
