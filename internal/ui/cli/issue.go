package cli

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// verifyFlags say how issues are verified.
type verifyFlags struct {
	request    commands.IssueRequest
	from       string
	scratchDir string
	failOn     []verdict.Verdict
	output     outputFlags
}

func (f *verifyFlags) register(cmd *cobra.Command) {
	registerWhere(cmd, &f.request.Where, "check at this `REV` (default: HEAD)")
	cmd.Flags().StringVar(&f.from, "from", "", "read issues from a `FILE`, or - for standard input, in place of GitHub")
	f.registerFailOn(cmd)
	f.registerHow(cmd)
}

// registerHow adds the flags that do not depend on where the issues come from.
func (f *verifyFlags) registerHow(cmd *cobra.Command) {
	f.request.Layers = verdict.Static
	cmd.Flags().StringVar(&f.request.ConfigFile, "config", "", "use this `FILE` in place of the default branch's .skeptic.yaml")
	cmd.Flags().BoolVar(&f.request.Fresh, "fresh", false, "verify again although a verdict is stored")
	choice[verdict.Layers]{allowed: []verdict.Layers{verdict.Static, verdict.StaticScratch}, one: &f.request.Layers}.register(cmd, "layers", "how far to go")
	choice[verdict.Domain]{allowed: verdict.Domains(), one: &f.request.Domain}.register(cmd, "domain", "raise the domain, which takes three skeptics unless it is ordinary")
	cmd.Flags().BoolVarP(&f.request.Yes, "yes", "y", false, fmt.Sprintf("approve every plan in advance, unseen, with %d revisions of its test and the skeptics' probes", verdict.UsualRevisions))
	cmd.Flags().BoolVar(&f.request.NoSandbox, "no-sandbox", false, "plan to run on this machine, with your files and the network in reach")
	registerScratchDir(cmd, &f.scratchDir)
	f.output.register(cmd)
}

func (f *verifyFlags) registerFailOn(cmd *cobra.Command) {
	choice[verdict.Verdict]{allowed: verdict.Verdicts(), many: &f.failOn}.register(cmd, "fail-on", "exit 1 on any of these `verdicts`")
}

func (f *verifyFlags) options() state.Options {
	return state.Options{ScratchDir: f.scratchDir, UnsandboxedPlans: f.request.NoSandbox}
}

// withIssues is [shell.withClient] for a request that may read the file of --from.
func (sh *shell) withIssues(ctx context.Context, f verifyFlags, run func(*runs.Client, commands.IssueRequest) error) error {
	verify := func(client *runs.Client) error { return run(client, f.request) }
	if f.from == "" {
		return sh.withClient(ctx, f.options(), verify)
	}
	return sh.withInput(f.from, func(name string, r io.Reader) error {
		f.request.From = &commands.From{Name: name, Reader: r}
		return sh.withClient(ctx, f.options(), verify)
	})
}

func (sh *shell) issueCommand() *cobra.Command {
	var flags verifyFlags
	cmd := &cobra.Command{
		Use:   "issue [N | URL | OWNER/REPO#N]",
		Short: "Verify one issue against the code",
		Long: `Split an issue into claims, check each at one commit, and print one of six
verdicts: duplicate, already-fixed, by-design, confirmed, not-reproduced or
needs-evidence.

Set SKEPTIC_MODEL to have a model trace what code alone cannot check. Ctrl-C
pauses the run, and the same command resumes it or prints its stored verdict.

With --layers static+scratch, a symptom that only a run can decide gets a plan.
Nothing in it runs until you approve it: at the prompt, or after exit 5 with
skeptic approve.`,
		Example: `  skeptic issue 123
  skeptic issue https://github.com/spf13/cobra/issues/2257 --at v1.9.1
  skeptic issue 123 --layers static+scratch
  skeptic issue --from report.md -C ~/src/project
  gh issue list --state all --json number,title,body,createdAt,state,comments | skeptic issue 123 --from -
  skeptic issue 123 --jq .verdict
  skeptic issue 123 | gh issue comment 123 --body-file -`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && flags.from == "" {
				return badinput.Errorf("name an issue (N, its URL or OWNER/REPO#N), or give one with --from FILE")
			}
			if len(args) == 1 {
				if err := parseIssue(args[0], &flags.request); err != nil && !isIssue(args[0]) {
					return fmt.Errorf("%w, or pass a file with --from", err)
				} else if err != nil {
					return err
				}
			}
			return sh.verify(cmd, flags)
		},
	}
	flags.register(cmd)
	return cmd
}

func (sh *shell) verify(cmd *cobra.Command, flags verifyFlags) error {
	flags.request.Ask = sh.asker(commands.User())
	return sh.withIssues(cmd.Context(), flags, func(client *runs.Client, request commands.IssueRequest) error {
		record, err := commands.Verify(cmd.Context(), client, request, sh.status.watcher())
		if err != nil {
			return err
		}
		if client.Env.Models.Model == "" {
			sh.status.notify("No model is set, so only code checked this issue. To use one, set SKEPTIC_MODEL and OPENAI_API_KEY (or OPENAI_BASE_URL).")
		}
		if err := sh.emitVerdict(flags.output, record); err != nil {
			return err
		}
		if slices.Contains(flags.failOn, record.Verdict) {
			return exitStatus(exitFail)
		}
		return nil
	})
}

var issueForms = []*regexp.Regexp{
	regexp.MustCompile(`^()#?(\d+)$`),
	regexp.MustCompile(`^(?:https?://)?(?:www\.)?([^/\s]+/[^/\s]+/[^/\s]+)/(?:issues|pull)/(\d+)(?:[/?#].*)?$`),
	regexp.MustCompile(`^([^#\s]+/[^#\s]+)#(\d+)$`),
}

func isIssue(arg string) bool {
	return slices.ContainsFunc(issueForms, func(form *regexp.Regexp) bool { return form.MatchString(arg) })
}

// parseIssue fills in the number, and the repository if the argument names one.
func parseIssue(arg string, request *commands.IssueRequest) error {
	for _, form := range issueForms {
		match := form.FindStringSubmatch(strings.TrimSpace(arg))
		if match == nil {
			continue
		}
		number, err := strconv.ParseInt(match[2], 10, 32)
		if err != nil || number == 0 {
			break
		}
		request.Number = int(number)
		return nameRepo(&request.Where, match[1])
	}
	return badinput.Errorf("%q is not an issue; write its number, its URL or OWNER/REPO#N", arg)
}

// issueNumbers returns the issues that args name, sorted and each once. They must be of one repository.
func issueNumbers(args []string, where *target.Where) (numbers []int, err error) {
	request := commands.IssueRequest{Where: *where}
	for _, arg := range strings.FieldsFunc(strings.Join(args, " "), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if err := parseIssue(arg, &request); err != nil {
			return nil, err
		}
		numbers = append(numbers, request.Number)
	}
	if len(numbers) == 0 && len(args) > 0 { // such as an empty variable, which must not stand for every issue
		return nil, badinput.Errorf("%q names no issue; write its number", args[0])
	}
	*where = request.Where
	return slices.Compact(slices.Sorted(slices.Values(numbers))), nil
}

func nameRepo(where *target.Where, named string) error {
	if named == "" {
		return nil
	}
	if where.Repo == "" {
		where.Repo = named
		return nil
	}
	_, inArgument, err := target.ParseRepo(named)
	if err != nil {
		return err
	}
	if _, inFlag, err := target.ParseRepo(where.Repo); err != nil || !strings.EqualFold(inArgument, inFlag) {
		return badinput.Errorf("the issue is in %s but -R names %s; leave -R out", inArgument, where.Repo)
	}
	if strings.Count(named, "/") > 1 {
		where.Repo = named // it has the host
	}
	return nil
}
