package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/backlog/publish"
	"github.com/skeptic/skeptic/internal/core/markup"
)

func (sh *shell) publishCommand() *cobra.Command {
	var request commands.PublishRequest
	var where target.Where
	var output outputFlags
	var yes bool
	cmd := &cobra.Command{
		Use:   "publish [N...]",
		Short: "Tell the reporters the verdicts that you accepted",
		Long: `Print what would be written on GitHub for each accepted verdict: one comment, the
labels that the config maps, and a close if the verdict dismisses the issue.
With --yes, write it.

Just before each write, the issue is read again, and the evidence at the head of
the default branch. If either has moved on, that issue is skipped. An open
security problem is published only if you name its number.

After Ctrl-C or a crash, the same command goes on and repeats no write. The exit
code is 4 if GitHub refused a write, and 0 if issues were only skipped.`,
		Example: `  skeptic publish
  skeptic publish --yes
  skeptic publish 12 --undo --yes`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if request.Numbers, err = issueNumbers(args, &where); err != nil {
				return err
			}
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				source, err := commands.FindRepo(cmd.Context(), client.State, where)
				if err == nil && yes && request.Undo { // so that nothing is written after the undo has been planned
					err = commands.EndPublish(cmd.Context(), client, source)
				}
				if err != nil {
					return err
				}
				p, err := commands.PlanPublish(cmd.Context(), client.State, commands.QueueReader(client.State, source, request.Numbers...), request)
				if err != nil {
					return err
				}
				if yes && publish.Count(p.Posts, publish.Planned) > 0 {
					return sh.publish(cmd.Context(), client, p, output)
				}
				return sh.previewPublish(p, request.Undo, output)
			})
		},
	}
	registerRepo(cmd, &where)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "write to GitHub")
	cmd.Flags().BoolVar(&request.Undo, "undo", false, "take back all that skeptic wrote, on the issues named or else on every issue")
	cmd.Flags().StringVar(&request.ConfigFile, "config", "", "use this `FILE` in place of the default branch's .skeptic.yaml")
	output.register(cmd)
	return cmd
}

func (sh *shell) previewPublish(p commands.Publication, undo bool, output outputFlags) error {
	if err := emit(sh, output, append([]publish.Post{}, p.Posts...), printPosts); err != nil {
		return err
	}
	switch planned := publish.Count(p.Posts, publish.Planned); {
	case planned > 0:
		sh.status.notify(fmt.Sprintf("Nothing was written. With --yes, this is done on %s of %s.", markup.Counted(planned, "issue").Plain(), p.Source.Repo))
	case undo:
		sh.status.notify("There is nothing to take back.")
	default:
		sh.status.notify("There is nothing to publish. `skeptic report --all` shows the verdicts, and `skeptic accept N` accepts one.")
	}
	return nil
}

// printPosts shows each comment line by line, behind a margin.
func printPosts(w io.Writer, posts []publish.Post, style markup.Style) error {
	var text strings.Builder
	for _, post := range posts {
		text.WriteString(postLine(post, style) + "\n")
		for line := range strings.Lines(post.Comment) {
			text.WriteString(strings.TrimRight("    "+markup.Plain(strings.TrimSuffix(line, "\n")), " ") + "\n")
		}
		text.WriteString("\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func postLine(post publish.Post, style markup.Style) string {
	what := markup.Join("; ", markup.Prose(strings.Join(post.Steps(), ", ")), markup.Prose(post.Why))
	switch post.Status {
	case publish.Done:
		what = markup.Join(": ", markup.Own("done").In(markup.Green), what)
	case publish.Skipped, publish.Failed:
		what = markup.Join(": ", markup.Prose(post.Status).In(markup.Yellow), markup.Prose(post.Why))
	}
	return markup.Join(" — ", markup.Join(" ", markup.Own("#%d", post.Issue), markup.Prose(post.Title)).In(markup.Bold), markup.Status(post.Verdict), what).Terminal(style.Color)
}

func (sh *shell) publish(ctx context.Context, client *runs.Client, p commands.Publication, output outputFlags) error {
	outcomes := []publish.Post{}
	err := commands.Publish(ctx, client, p, func(post publish.Post) {
		if outcomes = append(outcomes, post); !output.wantsJSON() {
			sh.status.clear()
			fmt.Fprintln(sh.Out, postLine(post, styleOf(sh.Out)))
		}
	})
	if output.wantsJSON() {
		err = errors.Join(err, emit(sh, output, outcomes, nil))
	}
	if len(outcomes) > 0 {
		sh.status.notify(fmt.Sprintf("Of %s: %d done, %d skipped, %d refused by GitHub.", markup.Counted(len(p.Posts), "issue").Plain(),
			publish.Count(outcomes, publish.Done), publish.Count(outcomes, publish.Skipped), publish.Count(outcomes, publish.Failed)))
	}
	if err == nil && publish.Count(outcomes, publish.Failed) > 0 {
		return exitStatus(exitCouldNotRun)
	}
	return err
}
