package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	ghterm "github.com/cli/go-gh/v2/pkg/term"
	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// typeAhead is how long a prompt discards what was typed before it was asked.
const typeAhead = 150 * time.Millisecond

func registerScratchDir(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "scratch-dir", "", "run commands below this `DIR`, outside the repository (default: in SKEPTIC_HOME)")
	cobra.CheckErr(cmd.MarkFlagDirname("scratch-dir"))
}

// emitVerdict prints a verdict. A provisional one comes with its plan, and the
// status that says that the run waits.
func (sh *shell) emitVerdict(output outputFlags, record verdict.Record) error {
	if record.Layer2.State != verdict.Layer2Waiting {
		return emit(sh, output, record, render.Issue)
	}
	err := emit(sh, output, record, func(w io.Writer, record verdict.Record, style markup.Style) error {
		if err := render.Issue(w, record, style); err != nil {
			return err
		}
		fmt.Fprintln(w)
		return render.Plan(w, *record.Layer2.Plan, style)
	})
	if err != nil {
		return err
	}
	sh.status.notify(fmt.Sprintf("The plan waits until %s. Answer with one of:", record.Layer2.Deadline.Local().Format("2006-01-02 15:04 MST")))
	sh.status.notify(fmt.Sprintf("  skeptic approve %s --plan %s", record.Run, record.Layer2.PlanDigest))
	if len(record.Layer2.Plan.Files) > 0 {
		sh.status.notify(fmt.Sprintf("  skeptic approve %s --plan %s --revisions %d", record.Run, record.Layer2.PlanDigest, verdict.UsualRevisions))
	}
	if record.Layer2.Plan.Hook != nil {
		sh.status.notify(fmt.Sprintf("  skeptic approve %s --plan %s --trust-hook", record.Run, record.Layer2.PlanDigest))
	}
	sh.status.notify("  skeptic deny " + record.Run)
	return exitStatus(exitWaiting)
}

// showParked prints a run at the gate. One whose time is up is first taken to its end.
func (sh *shell) showParked(ctx context.Context, client *runs.Client, run runs.Run, output outputFlags) error {
	record, err := client.Parked(ctx, run)
	if err == nil && !time.Now().Before(record.Layer2.Deadline) {
		sh.status.notify("The plan has expired, so the run ends with its static verdict.")
		record, err = client.Resume(ctx, run, sh.status.watcher(), nil)
	}
	if err != nil {
		return err
	}
	return sh.emitVerdict(output, record)
}

func (sh *shell) save(ctx context.Context, client *runs.Client, id, dir string) error {
	var stored json.RawMessage
	found, err := client.Stored(ctx, id, &stored)
	if err != nil {
		return err
	}
	if !found {
		return badinput.Errorf("%s has no verdict, so there is nothing to save; `skeptic show %s` says why", id, id)
	}
	var saved []string
	var record verdict.Record
	if result, ok := asRatification(stored); ok {
		saved, err = commands.SaveRatification(ctx, client.State, result, dir)
	} else if err = json.Unmarshal(stored, &record); err == nil {
		saved, err = commands.Save(ctx, client.State, record, dir)
	}
	for _, path := range saved {
		fmt.Fprintln(sh.Out, markup.Plain(path))
	}
	return err
}

func (sh *shell) showPlan(plan verdict.Plan) error {
	sh.status.clear()
	return render.Plan(sh.Err, plan, sh.status.style)
}

// asker puts plans to the person at the terminal. It is nil where there is none.
func (sh *shell) asker(by string) runs.Asker {
	prompt := sh.prompter()
	if prompt == nil {
		return nil
	}
	return func(ctx context.Context, parked verdict.Record) *verdict.Approval {
		sh.status.notify("To decide the core symptom, skeptic has to run this. Core symptom: " + parked.CoreSymptom)
		if sh.showPlan(*parked.Layer2.Plan) != nil {
			return nil
		}
		return askApproval(ctx, prompt, parked.Layer2, by)
	}
}

// askApproval returns the answer to a plan that has been shown, or nil if none is given.
func askApproval(ctx context.Context, ask prompt, layer2 verdict.Layer2, by string) *verdict.Approval {
	answer, revisable, revise := &verdict.Approval{Plan: layer2.PlanDigest, By: by}, len(layer2.Plan.Files) > 0, ""
	if revisable {
		revise = fmt.Sprintf("[r] approve with up to %d unseen revisions of the test, and probes, ", verdict.UsualRevisions)
	} else if layer2.Plan.Hook != nil {
		revise = "[t] approve, and trust this hook until its text changes, "
	}
	switch word := ask(ctx, "Run it? [y] approve, "+revise+"[n] deny, [Enter] leave it waiting: "); {
	case isYes(word):
		answer.Approve = true
	case word == "r" && revisable:
		answer.Approve, answer.Revisions = true, verdict.UsualRevisions
	case word == "t" && layer2.Plan.Hook != nil:
		answer.Approve, answer.TrustHook = true, true
	case word != "n" && word != "no":
		return nil
	}
	return answer
}

// prompt asks a question, and returns the answer in lower case, or "" if there is none.
type prompt func(ctx context.Context, question string) string

func isYes(word string) bool { return word == "y" || word == "yes" }

// prompter asks the person at the terminal. It is nil where there is none.
func (sh *shell) prompter() prompt {
	if in, ok := sh.In.(*os.File); !ok || !ghterm.IsTerminal(in) || !sh.status.style.Terminal {
		return nil
	}
	var lines <-chan string
	return func(ctx context.Context, question string) string {
		if lines == nil {
			lines = readLines(sh.In)
		}
		discard(lines)
		fmt.Fprint(sh.Err, "\n"+question)
		select {
		case <-ctx.Done():
			fmt.Fprintln(sh.Err)
			return ""
		case line := <-lines:
			return strings.ToLower(strings.TrimSpace(line))
		}
	}
}

// readLines reads for the rest of the process, since a read cannot be called off.
func readLines(r io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(r); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return lines
}

func discard(lines <-chan string) {
	for open := true; open; {
		select {
		case _, open = <-lines:
		case <-time.After(typeAhead):
			return
		}
	}
}
