package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/platform/stophook"
)

const (
	usualBlocks = 3
	// usualHookTimeout is below the 60 seconds that some agents give a hook by default.
	usualHookTimeout = 50 * time.Second
)

func (sh *shell) hookCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "hook", Short: "Judge a coding agent's work each time that it wants to stop", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(sh.hookInstallCommand(), sh.hookStopCommand(), sh.hookJudgeCommand())
	return cmd
}

func registerMaxBlocks(cmd *cobra.Command, n *uint) {
	cmd.Flags().UintVar(n, "max-blocks", usualBlocks, "let the agent go after `N` blocks on one piece of work")
}

func (sh *shell) hookInstallCommand() *cobra.Command {
	request := commands.InstallRequest{Agent: stophook.Claude}
	var maxBlocks uint
	cmd := &cobra.Command{
		Use:   "install CONTRACT",
		Short: "Add the Stop hook to the agent's settings, and pin the contract",
		Long: `Add skeptic's Stop hook to .claude/settings.json or .codex/hooks.json, and keep
the rest of that file. The contract is pinned as it is now, and work is judged
against the work tree as it is now, whether that is committed or not.

Run it again after you change the contract, pull, or switch to another branch.`,
		Example: "  skeptic hook install DONE.md\n  skeptic hook install ../contract.yaml --agent codex",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if request.ContractFile = args[0]; maxBlocks != usualBlocks {
				request.Flags = []string{"--max-blocks", strconv.Itoa(int(maxBlocks))}
			}
			return sh.withClient(cmd.Context(), state.Options{}, func(client *runs.Client) error {
				done, err := commands.Install(cmd.Context(), client.State, request)
				if err != nil {
					return err
				}
				sh.status.clear()
				p := markup.NewPage(styleOf(sh.Out))
				p.Line(markup.Own("Added to "), markup.Code(done.File), markup.Own(": "), markup.Code(done.Command))
				p.Line(markup.Own("Work is judged from here on, against "), markup.Code(args[0]), markup.Own(" as it is now."))
				p.Field("Next", markup.Prose(done.Next))
				return p.Flush(sh.Out)
			})
		},
	}
	choice[stophook.Agent]{allowed: []stophook.Agent{stophook.Claude, stophook.Codex}, one: &request.Agent}.register(cmd, "agent", "whose settings")
	cmd.Flags().StringVarP(&request.Where.Dir, "dir", "C", "", "the work tree in `DIR` (default: the current one)")
	cmd.Flags().BoolVar(&request.Subagents, "subagents", false, "judge a subagent's stop too, if it changed anything")
	cmd.Flags().BoolVar(&request.Restart, "restart", false, "forget the waves that have passed")
	registerMaxBlocks(cmd, &maxBlocks)
	return cmd
}

func (sh *shell) hookStopCommand() *cobra.Command {
	var (
		request   commands.StopRequest
		options   state.Options
		maxBlocks uint
		timeout   time.Duration
	)
	// An agent takes exit 2 for a block, and would never get out of it.
	misused := func(_ *cobra.Command, err error) error {
		return commands.NotRatified(err.Error() + "; see skeptic hook stop --help").Write(sh.Out)
	}
	cmd := &cobra.Command{
		Use:   "stop CONTRACT",
		Short: "Answer a Stop or SubagentStop event of Claude Code or Codex",
		Long: `Read a Stop or SubagentStop payload, and judge the work in its cwd as the
contract's next wave. A relative CONTRACT is from the root of that work tree.

On PASS nothing is printed. Otherwise it prints {"decision": "block", "reason":
...}. Where the fault is the owner's, the blocks are used up, or a later wave is
open, it prints {"systemMessage": ...} and lets the agent stop. It always exits 0.`,
		Example: `  echo '{"cwd": "."}' | skeptic hook stop DONE.md`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return misused(cmd, fmt.Errorf("give one contract, not %d", len(args)))
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			payload, err := stophook.Read(sh.In)
			if err != nil {
				return misused(cmd, err)
			}
			request.ContractFile, request.Where.Dir, request.Agent, request.MaxBlocks = args[0], cmp.Or(payload.Dir, "."), payload.Agent, int(maxBlocks)
			request.Judge = judgeApart(options)
			var answer *stophook.Answer
			err = sh.withClient(ctx, options, func(client *runs.Client) error {
				answer = new(commands.Stop(ctx, client, request))
				return nil
			})
			if answer == nil {
				answer = new(commands.NotRatified(err.Error()))
			}
			if answer.ForOwner != "" { // not every agent shows the message
				sh.status.notify(answer.ForOwner)
			}
			return answer.Write(sh.Out)
		},
	}
	cmd.SetFlagErrorFunc(misused)
	flags := cmd.Flags()
	flags.DurationVar(&timeout, "timeout", usualHookTimeout, "answer within this `DURATION`, which must be below the agent's own limit")
	flags.StringVar(&request.Base, "base", "", "in a work tree that has no start yet, start where its branch left this `REV`")
	flags.StringVar(&request.ConfigFile, "config", "", "use this `FILE` in place of the base's .skeptic.yaml")
	flags.BoolVar(&options.NoSandbox, "no-sandbox", false, "run the contract's commands on the host, with its files and network")
	registerMaxBlocks(cmd, &maxBlocks)
	return cmd
}
