package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/doctor"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func (sh *shell) doctorCommand() *cobra.Command {
	var where target.Where
	var configFile string
	var noProbe, build bool
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try each part of the set-up, and name the remedy for what fails",
		Long: `Try git, the store, the engine, the repository's config, the models, the
sandbox and the toolchains. Exit 4 if a part is broken; a warning only limits what
skeptic can do.

--build also builds the project in the sandbox, which fills the cache, and prints
the config that would pin what worked.

Each configured model is asked one small question. Each skeptic's model then
judges four small contracts, two true and two false, to find one that agrees with
anything. That takes at most 100,000 tokens for each model.`,
		Example: `  skeptic doctor
  SKEPTIC_MODEL=qwen3 OPENAI_BASE_URL=http://localhost:8080/v1 skeptic doctor`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				diagnoses := doctor.Check(cmd.Context(), client, where, configFile)
				unreachable := func(d doctor.Diagnosis) bool { return d.Part == "model" && d.Health == doctor.Broken }
				if !noProbe && !slices.ContainsFunc(diagnoses, unreachable) {
					diagnoses = append(diagnoses, doctor.ProbeSkeptics(cmd.Context(), client.State)...)
				}
				if build {
					diagnoses = append(diagnoses, doctor.Build(cmd.Context(), client.State, where, configFile)...)
				}
				if err := emit(sh, output, diagnoses, printDiagnoses); err != nil {
					return err
				}
				if slices.ContainsFunc(diagnoses, func(d doctor.Diagnosis) bool { return d.Health == doctor.Broken }) {
					return exitStatus(exitCouldNotRun)
				}
				return nil
			})
		},
	}
	registerWhere(cmd, &where, "try this `REV` (default: HEAD)")
	cmd.Flags().StringVar(&configFile, "config", "", "try this `FILE` in place of the default branch's .skeptic.yaml")
	cmd.Flags().BoolVar(&noProbe, "no-probe", false, "do not try the skeptics' models on contracts")
	cmd.Flags().BoolVar(&build, "build", false, "build the project too, and print the config that pins its environment")
	output.register(cmd)
	return cmd
}

func printDiagnoses(w io.Writer, diagnoses []doctor.Diagnosis, _ markup.Style) error {
	for _, d := range diagnoses {
		text := fmt.Sprintf("%-8s %-11s %s\n", d.Health, d.Part, markup.Plain(verdict.Fold(d.Detail)))
		if d.Config != "" {
			text += "\n# To use this environment at every commit, add to .skeptic.yaml:\n" + d.Config + "\n"
		}
		if _, err := io.WriteString(w, text); err != nil {
			return err
		}
	}
	return nil
}
