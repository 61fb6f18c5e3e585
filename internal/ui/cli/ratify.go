package cli

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/textfile"
	"github.com/skeptic/skeptic/internal/platform/yamlfile"
)

// ratifyFlags say how a result is judged and printed.
type ratifyFlags struct {
	request                        commands.RatifyRequest
	options                        state.Options
	output                         outputFlags
	format                         string
	example, schema, wave, explain bool
}

func (f *ratifyFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	registerWhere(cmd, &f.request.Where, "judge the result at this `REV` (default: HEAD)")
	flags.BoolVar(&f.request.Worktree, "worktree", false, "judge uncommitted work too, through a snapshot")
	flags.BoolVar(&f.wave, "wave", false, "judge the work tree as the contract's next wave, against the last that passed")
	flags.StringVar(&f.request.Base, "base", "", "take ground truth, the config and a committed contract from this `REV`")
	flags.StringVar(&f.request.ConfigFile, "config", "", "use this `FILE` in place of the base's .skeptic.yaml")
	flags.BoolVar(&f.request.Fresh, "fresh", false, "judge again although a result is stored")
	flags.BoolVar(&f.options.NoSandbox, "no-sandbox", false, "run the contract's commands on the host, with its files and network")
	flags.StringVar(&f.options.ScratchDir, "scratch-dir", "", "run commands under this `DIR` (default: in SKEPTIC_HOME)")
	flags.BoolVar(&f.explain, "explain", false, "show how the file's criteria are read, and run nothing")
	flags.BoolVar(&f.example, "example", false, "print a contract to start from")
	flags.BoolVar(&f.schema, "schema", false, "print the JSON Schema of a contract")
	choice[verdict.Domain]{allowed: verdict.Domains(), one: &f.request.Domain}.register(cmd, "domain", "raise the contract's domain")
	choice[string]{allowed: []string{"text", "pt"}, one: &f.format}.register(cmd, "format", "print text, or the JSON object of Portuguese-language agent runtimes")
	f.output.register(cmd)
	cobra.CheckErr(cmd.MarkFlagDirname("scratch-dir"))
	for _, pair := range [][2]string{{"format", "json"}, {"format", "jq"}, {"example", "schema"}, {"worktree", "at"}, {"wave", "at"}, {"explain", "format"}} {
		cmd.MarkFlagsMutuallyExclusive(pair[0], pair[1])
	}
}

func (sh *shell) ratifyCommand() *cobra.Command {
	var flags ratifyFlags
	cmd := &cobra.Command{
		Use:   "ratify CONTRACT | -",
		Short: "Judge a result against a contract",
		Long: `Judge a result against a contract in Markdown, YAML or JSON, without hearing from
whoever did the work. A criterion with a check is settled by it. Any other goes
to skeptics, which need SKEPTIC_MODEL.

Ground truth, the config and a contract that is kept in the repository are read
from the base, whatever the result did to them.

Exits 0 for PASS, 1 for FAIL and 3 for INCONCLUSIVE, which approves nothing.`,
		Example: `  skeptic ratify --example > ../contract.yaml
  skeptic ratify ../contract.yaml --worktree
  skeptic ratify contracts/retry.yaml --base origin/main --at feature
  skeptic ratify - --jq '.holes[].what' < contract.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case (flags.example || flags.schema) == (len(args) == 1):
				return badinput.Errorf("give either a contract (a file, or - for standard input), --example or --schema")
			case flags.example:
				_, err := io.WriteString(sh.Out, contractfile.Example)
				return err
			case flags.schema:
				schema, err := contractfile.Schema()
				if err != nil {
					return err
				}
				return emit(sh, outputFlags{json: true, jq: flags.output.jq}, schema, nil)
			case flags.explain:
				return sh.withInput(args[0], func(name string, r io.Reader) error {
					contract, err := badinput.Wrap(contractfile.Parse(name, r))
					if err != nil {
						return err
					}
					return emit(sh, flags.output, contract, render.Contract)
				})
			}
			return sh.ratify(cmd, args[0], flags)
		},
	}
	flags.register(cmd)
	return cmd
}

func (sh *shell) ratify(cmd *cobra.Command, contract string, flags ratifyFlags) (err error) {
	if contract != "-" {
		flags.request.ContractFile = contract
	} else if flags.request.Contract, err = textfile.ReadAll("the contract", sh.In, yamlfile.MaxBytes); err != nil {
		return &badinput.Error{Err: err}
	}
	text := render.Ratification
	if flags.format == "pt" {
		text = func(w io.Writer, r verdict.Ratification, _ markup.Style) error { return render.Portuguese(w, r) }
	}
	return sh.withClient(cmd.Context(), flags.options, func(client *runs.Client) error {
		ratify := commands.Ratify
		if flags.wave {
			ratify = commands.RatifyWave
		}
		result, err := ratify(cmd.Context(), client, flags.request, sh.status.watcher())
		if err == nil {
			err = emit(sh, flags.output, result, text)
		}
		switch {
		case err != nil || result.Verdict == verdict.Pass:
			return err
		case result.Verdict == verdict.Fail:
			return exitStatus(exitFail)
		}
		return exitStatus(exitInconclusive)
	})
}

// asRatification reads a stored result, and is false for an issue's verdict.
func asRatification(stored []byte) (verdict.Ratification, bool) {
	var r verdict.Ratification
	err := json.Unmarshal(stored, &r)
	return r, err == nil && r.Contract != "" && r.Format <= verdict.Format
}
