package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/version"
)

const help = `Do the work of skeptic's runs on an existing Temporal cluster. Start as many
workers as you like; commands with the same settings start and follow the runs.

Usage:
  skeptic-worker [flags]

Examples:
  TEMPORAL_ADDRESS=localhost:7233 SKEPTIC_STORE=s3://my-bucket skeptic-worker
  skeptic-worker --queues main --listen 9464
  skeptic-worker --queues scratch --builds 8 --drain 10m

Flags:
%s
Environment:
  TEMPORAL_ADDRESS     the cluster; also TEMPORAL_NAMESPACE, TEMPORAL_API_KEY,
                       TEMPORAL_TLS*, TEMPORAL_PROFILE and TEMPORAL_CONFIG_FILE
  SKEPTIC_STORE        a folder or an s3:// URL that commands and workers share
  SKEPTIC_MODEL        with SKEPTIC_PANEL and SKEPTIC_MODEL_CONTEXT, _OUTPUT and
                       _EFFORT, the same as the commands have
  OPENAI_API_KEY       with OPENAI_BASE_URL, how to reach the models
  GH_TOKEN             to clone and search private repositories
  SKEPTIC_HOME         this worker's cache and scratch folders

Exit codes:
  0  stopped by SIGTERM or Ctrl-C
  2  bad usage or settings
  4  could not run
`

type flags struct {
	queues, listen, scratchDir string
	// builds is 0 if the environment decides.
	builds int
	worker runs.WorkerOptions
}

// parseFlags returns [pflag.ErrHelp] once it has written the help or the version to out.
func parseFlags(args []string, out io.Writer) (flags, error) {
	var f flags
	set := pflag.NewFlagSet("skeptic-worker", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.SortFlags = false
	set.StringVar(&f.queues, "queues", "both", "`which` work to take: scratch (steps that may use a sandbox), main (the rest) or both")
	set.IntVar(&f.builds, "builds", 0, "run at most `N` plans, checks and hooks at once (default SKEPTIC_BUILDS, else half the cores, from 2 to 4)")
	set.IntVar(&f.worker.Steps, "steps", 100, "run at most `N` steps of the main queue at once")
	set.DurationVar(&f.worker.Drain, "drain", 20*time.Second, "how much `time` steps get to finish after a signal; other workers take over the rest")
	set.StringVar(&f.listen, "listen", "", "serve /metrics, /healthz and /readyz at `[HOST:]PORT`; a port alone is on loopback")
	set.StringVar(&f.worker.Deployment, "deployment", "", "join the Worker Deployment `NAME`, in which releases can run side by side")
	set.StringVar(&f.scratchDir, "scratch-dir", "", "the `folder` in which commands run (default under SKEPTIC_HOME)")

	printVersion := set.Bool("version", false, "print the release or the commit")

	err := set.Parse(args)
	if err == nil && *printVersion {
		fmt.Fprintln(out, "skeptic-worker version", version.String())
		return f, pflag.ErrHelp
	}
	if errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintf(out, help, set.FlagUsagesWrapped(80))
		return f, err
	}
	if err == nil {
		err = f.settle(set)
	}
	if err != nil {
		return f, badinput.Errorf("%w\nSee `skeptic-worker --help`", err)
	}
	return f, nil
}

// settle checks the values, and fills in what follows from them.
func (f *flags) settle(set *pflag.FlagSet) error {
	queues, known := map[string]runs.Queues{"both": runs.BothQueues, "main": runs.MainOnly, "scratch": runs.ScratchOnly}[f.queues]
	f.worker.Queues = queues
	switch {
	case set.NArg() > 0:
		return fmt.Errorf("it takes no arguments, and got %q", set.Arg(0))
	case !known:
		return fmt.Errorf("--queues is %q; use main, scratch or both", f.queues)
	case set.Changed("builds") && (f.builds < 1 || f.builds > config.MaxBuilds):
		return fmt.Errorf("--builds must be from 1 to %d; for no builds, pass --queues main", config.MaxBuilds)
	case strings.Contains(f.worker.Deployment, "."):
		return errors.New("--deployment must not hold a dot, which Temporal reserves")
	case f.worker.Steps < 1:
		return errors.New("--steps must be at least 1")
	case f.worker.Drain < 0:
		return errors.New("--drain must not be negative")
	case f.listen == "":
		return nil
	}
	given := f.listen
	if !strings.Contains(given, ":") {
		f.listen = net.JoinHostPort("127.0.0.1", given)
	}
	_, port, _ := net.SplitHostPort(f.listen) // the port is empty after an error
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("--listen is %q; give a port, as in 9464, or a host and a port, as in 0.0.0.0:9464", given)
	}
	return nil
}
