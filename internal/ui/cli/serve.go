package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/loopback"
	"github.com/skeptic/skeptic/internal/ui/web"
	"github.com/skeptic/skeptic/workflows"
)

// usualBudget is what a tick of a schedule may spend, since no one is there to watch it.
const usualBudget = 1_000_000

type serveFlags struct {
	options  state.Options
	temporal cluster.Options
	page     web.Options
	port     int
	watch    commands.WatchRequest
	// watches is set if --every was given.
	watches bool
}

func (f *serveFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	registerRepo(cmd, &f.watch.Where)
	flags.IntVar(&f.port, "port", 8234, "the review page's `port`, if it is free")
	flags.IntVar(&f.temporal.UIPort, "ui-port", 8233, "the Temporal UI's `port`, if it is free and this command starts the engine")
	flags.StringVar(&f.page.UI, "ui-url", "", "link runs to a cluster's Temporal UI at this `URL`")
	flags.StringVar(&f.page.By, "by", "", "record this `NAME` as who decides on the page (default: your account in gh, or your user name)")
	flags.StringVar(&f.watch.ConfigFile, "config", "", "use this `FILE` in place of the default branch's .skeptic.yaml")
	flags.Func("every", "sweep at this `interval`, such as 6h, in a cached clone unless -C is given; 0 removes the schedule", func(text string) (err error) {
		if f.watch.Every, err = time.ParseDuration(text); err != nil || f.watch.Every != 0 && f.watch.Every < time.Second {
			return errors.New("write a time such as 30m, 6h or 24h, or 0 to remove the schedule")
		}
		f.watches = true
		return nil
	})
	flags.IntVar(&f.watch.Budget, "budget", usualBudget, "let each of those sweeps use this many `tokens`; 0 is no limit")
	flags.BoolVar(&f.options.UnsandboxedPlans, "no-sandbox", false, "also work on issues started with --no-sandbox, whose approved plans run on this machine")
	registerScratchDir(cmd, &f.options.ScratchDir)
}

func (f *serveFlags) validate(cmd *cobra.Command) error {
	ui, err := url.Parse(f.page.UI)
	switch {
	case f.temporal.UIPort < 0 || f.temporal.UIPort > 65535:
		return badinput.Errorf("--ui-port must be from 0 to 65535")
	case f.port < 0 || f.port > 65535:
		return badinput.Errorf("--port must be from 0 to 65535")
	case f.page.UI != "" && (err != nil || ui.Scheme != "http" && ui.Scheme != "https"):
		return badinput.Errorf("--ui-url must start with http:// or https://")
	case cmd.Flags().Changed("budget") && !f.watches:
		return badinput.Errorf("--budget is for a schedule; give --every too")
	}
	return nil
}

func (sh *shell) serveCommand() *cobra.Command {
	flags := serveFlags{temporal: cluster.Options{Schedules: true}}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Keep the review page, the engine and a worker up",
		Long: `Serve the review page, on which you read verdicts, decide on them, publish them,
answer plans and steer sweeps. With --every, also keep a schedule that fetches a
repository and sweeps what changed. It outlasts this command, and never publishes.

Keep the embedded Temporal server and its UI up, and work on every run that was
started with the same SKEPTIC_MODEL, SKEPTIC_PANEL, SKEPTIC_MODEL_CONTEXT,
SKEPTIC_MODEL_OUTPUT, SKEPTIC_MODEL_EFFORT and OPENAI_BASE_URL. Other commands
share this server. If this command starts it, it also runs Temporal's schedules.

All of these listen on loopback, and answer only to you. The two addresses hold a
token each, and other programs connect with the TEMPORAL_CONFIG_FILE that is
printed. The tokens, the server's port and its key change at each start.`,
		Example: `  skeptic serve
  skeptic serve --every 6h -R spf13/cobra
  skeptic serve --port 9000`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.validate(cmd); err != nil {
				return err
			}
			env, err := badinput.Wrap(config.FromEnv())
			if err != nil {
				return err
			}
			return sh.withEnv(cmd.Context(), env, flags.options, flags.temporal, func(client *runs.Client) error { return sh.serve(cmd.Context(), client, flags) })
		},
	}
	flags.register(cmd)
	return cmd
}

func (sh *shell) serve(ctx context.Context, client *runs.Client, flags serveFlags) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Outside a clone the page offers the repositories that the store knows.
	if flags.page.Repo, err = commands.FindRepo(ctx, client.State, flags.watch.Where); err != nil && (flags.watch.Where != target.Where{}) {
		return err
	}
	if flags.page.ConfigFile = flags.watch.ConfigFile; flags.page.ConfigFile != "" {
		if _, err := commands.ConfigOf(ctx, client.State, flags.page.Repo, flags.page.ConfigFile, true); err != nil {
			return err
		}
	}
	if err := sh.keepWatching(ctx, client, flags); err != nil {
		return err
	}
	page := web.New(ctx, client, flags.page)
	address, server, err := loopback.Serve(flags.port, loopback.NewBase(), page)
	if err != nil {
		return fmt.Errorf("serving the review page: %w", err)
	}
	defer func() {
		stop()
		_ = server.Close() // the process is ending
		page.Wait()
	}()
	return client.Serve(ctx, func(at cluster.Addresses) {
		if at.UI != "" {
			fmt.Fprintln(sh.Out, "Temporal UI:", at.UI)
		}
		fmt.Fprintf(sh.Out, "Temporal server: %s (task queue %s)\n", at.GRPC, workflows.TaskQueue)
		if at.ConfigFile != "" {
			fmt.Fprintln(sh.Out, "To connect to it: export TEMPORAL_CONFIG_FILE="+verdict.CommandLine([]string{at.ConfigFile}))
		}
		fmt.Fprintln(sh.Out, "Review page:", address+"/")
		if at.NoSchedules {
			sh.status.notify("Another skeptic command runs the engine, so no schedule ticks until that one has ended.")
		}
		sh.status.notify("Serving until Ctrl-C.")
	})
}

// keepWatching applies --every. Without that, it names the schedules that will go on.
func (sh *shell) keepWatching(ctx context.Context, client *runs.Client, flags serveFlags) error {
	if flags.watches {
		return commands.Watch(ctx, client, flags.watch)
	}
	if _, err := client.Connect(ctx); err != nil {
		return err
	}
	all, _ := client.Watched(ctx) // a list that fails costs only the notices
	for _, watched := range all {
		if watched.Refused != nil {
			client.Notify("The schedule of %s cannot sweep: %v, or give --every and -R again.", watched.Repo, watched.Refused)
		} else {
			client.Notify("The schedule of %s goes on sweeping; --every 0 -R %[1]s removes it.", watched.Repo)
		}
	}
	return nil
}
