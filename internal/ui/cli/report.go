package cli

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/ui/report"
)

type reportFormat string

const (
	reportText reportFormat = "text"
	reportHTML reportFormat = "html"
	reportCSV  reportFormat = "csv"
)

type reportFlags struct {
	request commands.ReportRequest
	output  outputFlags
	format  reportFormat
	// file is empty for stdout.
	file string
}

func (f *reportFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.request.Where.Repo, "repo", "R", "", "the repository that was swept, as `[HOST/]OWNER/REPO`")
	flags.StringVarP(&f.request.Where.Dir, "dir", "C", "", "its clone in `DIR`, bare or not (default: the current one)")
	flags.StringVarP(&f.file, "output", "o", "", "write to `FILE`, or - for stdout; its extension chooses the format")
	choice[reportFormat]{allowed: []reportFormat{reportText, reportHTML, reportCSV}, one: &f.format}.register(cmd, "format", "a summary, a web page or a table")
	flags.BoolVar(&f.request.All, "all", false, "show each issue's best current verdict, from sweeps and single runs alike")
	f.output.register(cmd)
	cobra.CheckErr(cmd.MarkFlagDirname("dir"))
	cobra.CheckErr(cmd.MarkFlagFilename("output"))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("repo", cobra.NoFileCompletions))
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	cmd.MarkFlagsMutuallyExclusive("format", "jq")
}

// inferFormat lets the file's name choose where no flag did.
func (f *reportFlags) inferFormat() error {
	if f.format != "" || f.output.wantsJSON() {
		return nil
	}
	switch extension := filepath.Ext(f.file); strings.ToLower(extension) {
	case ".html", ".htm":
		f.format = reportHTML
	case ".csv":
		f.format = reportCSV
	case ".json":
		f.output.json = true
	case "", ".md", ".markdown", ".txt":
	default:
		return badinput.Errorf("-o %s: no format ends in %s; use .html, .csv, .json, .md or .txt, or give --format", f.file, extension)
	}
	return nil
}

func (sh *shell) reportCommand() *cobra.Command {
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "report [RUN]",
		Short: "Show a sweep as a summary, a web page or a table",
		Long: `Show what a sweep of the backlog found, with what to do first at the top. With no
RUN it is the repository's latest sweep, finished or not. An unfinished one names
the last that finished. With --all it is the repository's queue, which is what
skeptic accept, reject, snooze and publish work on.

The web page is one file that loads nothing. The command only reads the store,
so it needs no engine, no model and no GitHub.`,
		Example: `  skeptic report
  skeptic report --all -o report.html
  skeptic report -R spf13/cobra -o backlog.csv
  skeptic report --jq '.issues[] | select(.action == "close") | .url'`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: sh.completeSweeps,
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.request.Run = strings.Join(args, ""); flags.request.Run != "" && flags.request.All {
				return badinput.Errorf("--all shows no one sweep; leave it out, or leave out %q", flags.request.Run)
			}
			if flags.file == "-" || flags.file == "/dev/stdout" { // which may be a file open for appending
				flags.file = ""
			}
			if err := flags.inferFormat(); err != nil {
				return err
			}
			if flags.format == reportHTML && flags.file == "" && styleOf(sh.Out).Terminal {
				return badinput.Errorf("a web page is not for a terminal; add -o report.html")
			}
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				swept, err := commands.Report(cmd.Context(), client.State, flags.request)
				if err != nil {
					return err
				}
				return sh.deliver(swept, flags)
			})
		},
	}
	flags.register(cmd)
	return cmd
}

func (sh *shell) deliver(swept verdict.Report, flags reportFlags) error {
	summary := report.Summarize(swept)
	write := func(w io.Writer) error {
		switch flags.format {
		case reportHTML:
			return report.HTML(w, swept)
		case reportCSV:
			return report.CSV(w, swept)
		}
		to := *sh
		to.Out = w
		return emit(&to, flags.output, summary, func(w io.Writer, _ report.Summary, style markup.Style) error {
			return report.Text(w, swept, style)
		})
	}
	// A table has no place to say it.
	if shortfall := summary.Shortfall(); shortfall != "" && flags.format == reportCSV {
		sh.status.notify(shortfall)
	}
	if flags.file == "" {
		return write(sh.Out)
	}
	if err := writeFile("-o", flags.file, write); err != nil {
		return err
	}
	sh.status.notify("Wrote " + flags.file + ".")
	return nil
}

// completeSweeps offers the ids of the stored sweeps, the latest first.
func (sh *shell) completeSweeps(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var ids []string
	err := sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) (err error) {
		ids, err = commands.Sweeps(cmd.Context(), client.State)
		return err
	})
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
