// Package cli is the skeptic command: its flags, its output and its exit codes.
// Results go to stdout, and everything else to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/system"
	"github.com/skeptic/skeptic/internal/platform/version"
)

// The exit codes.
const (
	exitOK           = 0
	exitFail         = 1 // FAIL, stale or false evidence, a live bug dismissed in eval, or --fail-on
	exitUsage        = 2 // bad usage or input
	exitInconclusive = 3
	exitCouldNotRun  = 4
	exitWaiting      = 5 // at the gate
)

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Streams are a process's standard files.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// shell is what every command works in.
type shell struct {
	Streams
	engine cluster.Engine
	status *statusLine
}

// Run is a whole process: it runs the command that the arguments name, and exits.
func Run(engine cluster.Engine) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(Main(ctx, os.Args[1:], Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, engine))
}

// Main runs the command that args name, and returns its exit code.
func Main(ctx context.Context, args []string, streams Streams, engine cluster.Engine) int {
	sh := &shell{Streams: streams, engine: engine, status: newStatusLine(streams.Err)}
	root := sh.rootCommand()
	root.SetArgs(args)
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)

	// Whatever fails before a command starts is a matter of usage.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	sh.status.clear()
	if err != nil && !started {
		err = badinput.Errorf("%w\nSee `%s --help`", err, cmd.CommandPath())
	}
	return sh.report(err)
}

// report prints an error and returns its exit code.
func (sh *shell) report(err error) int {
	if err == nil {
		return exitOK
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	prefix := "skeptic: "
	if _, whole := errors.AsType[*commands.UnreadableError](err); whole {
		prefix = ""
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if _, named := errors.AsType[*fs.PathError](err); named && system.DiskFull(err) {
		err = fmt.Errorf("the disk is full (%w); free some space and run the same command again", err)
	}
	for line := range strings.Lines(prefix + err.Error()) {
		fmt.Fprintln(sh.Err, markup.Plain(strings.TrimSpace(line)))
	}
	if _, ok := errors.AsType[*badinput.Error](err); ok {
		return exitUsage
	}
	return exitCouldNotRun
}

func (sh *shell) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "skeptic",
		Short: "Verify an issue claim by claim, without believing the reporter",
		Long: `skeptic splits a GitHub issue into claims, checks each against the code at one
commit, and has the draft verdict ratified by skeptics that did not write it.
Every citation is read again at its source. Judging writes nothing to the
repository or to GitHub: only publishing does, once you say yes.

Exit codes:
  0  a verdict, or PASS
  1  FAIL, stale or false evidence, a verdict named in --fail-on, or a live bug
     dismissed in eval
  2  bad usage or input
  3  INCONCLUSIVE
  4  could not run, or paused
  5  waiting for approval`,
		Example: `  skeptic demo
  skeptic issue 123
  SKEPTIC_MODEL=gpt-6-astra skeptic issue spf13/cobra#2257`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		sh.issueCommand(),
		sh.backlogCommand(),
		sh.reportCommand(),
		sh.acceptCommand(),
		sh.rejectCommand(),
		sh.snoozeCommand(),
		sh.undoCommand(),
		sh.decisionsCommand(),
		sh.publishCommand(),
		sh.ratifyCommand(),
		sh.contractCommand(),
		sh.initCommand(),
		sh.hookCommand(),
		sh.wavesCommand(),
		sh.approveCommand(),
		sh.denyCommand(),
		sh.runsCommand(),
		sh.showCommand(),
		sh.pauseCommand(),
		sh.resumeCommand(),
		sh.cancelCommand(),
		sh.recheckCommand(),
		sh.serveCommand(),
		sh.mcpCommand(),
		sh.doctorCommand(),
		sh.cacheCommand(),
		sh.evalCommand(),
		sh.demoCommand(),
	)
	return root
}

// withClient opens skeptic's state for the length of one command.
func (sh *shell) withClient(ctx context.Context, options state.Options, run func(*runs.Client) error) error {
	env, err := config.FromEnv()
	if err != nil {
		return &badinput.Error{Err: err}
	}
	return sh.withEnv(ctx, env, options, cluster.Options{}, run)
}

func (sh *shell) withEnv(ctx context.Context, env config.Env, options state.Options, temporal cluster.Options, run func(*runs.Client) error) error {
	temporal.Engine, options.Notify = sh.engine, sh.status.notify
	st, err := state.Open(ctx, env, options)
	if err != nil {
		return err
	}
	client := runs.New(st, temporal)
	return errors.Join(run(client), client.Close())
}
