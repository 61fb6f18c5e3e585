package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/harness"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

const (
	maxHookFiles   = 8
	maxStdinBytes  = 64 << 10
	maxChanges     = 10
	maxChangeShown = 2 << 10
	transcriptFile = "transcript.jsonl"
)

// hookJob is one hook at one commit, ready to be given inputs.
type hookJob struct {
	src   recipe.Source
	setup recipe.Setup
	// hook has no event if its input is not an agent's payload.
	hook verdict.Hook
	// own lists the hook's files, which no input may replace.
	own []string
}

// hookRun is what a hook did with one input.
type hookRun struct {
	// ran is the hook, or the command before it that failed.
	ran
	answer harness.Answer
	// skipped is set if no matcher fitted, so that the agent would not start the hook.
	skipped bool
	took    time.Duration
	// changes describes the files that it wrote or removed.
	changes string
	// seen is set if it showed the sign that was looked for.
	seen bool
	log  string
}

var branchName = regexp.MustCompile(`^\w[\w./-]{0,99}$`)

// check refuses an input that is more than data.
func (j hookJob) check(in verdict.HookInput) error {
	switch {
	case len(in.Payload)+len(in.Transcript) > maxStdinBytes:
		return recipe.Refuse("the input of a hook is at most %d KiB", maxStdinBytes>>10)
	case len(in.Files) > maxHookFiles:
		return recipe.Refuse("an input has at most %d files", maxHookFiles)
	case in.Branch != "" && !branchName.MatchString(in.Branch):
		return recipe.Refuse("%q is not a plain name for a branch", verdict.Clip(in.Branch, 80))
	}
	for _, file := range in.Files {
		if err := j.checkFile(file); err != nil {
			return err
		}
	}
	_, _, err := j.stdin(in, "/")
	return err
}

func (j hookJob) checkFile(file verdict.HookFile) error {
	name, folder := strings.ToLower(file.Path), strings.ToLower(path.Dir(j.hook.Script))
	switch {
	case !fs.ValidPath(name) || len(name) > maxPathBytes || !legible(name) || strings.ContainsAny(name, "\n\"") || strings.Contains("/"+name+"/", "/.git/"):
		return recipe.Refuse("%q is not a plain path from the project's root", verdict.Clip(file.Path, 120))
	case slices.ContainsFunc(j.own, func(own string) bool { return strings.EqualFold(own, name) }), folder != "." && strings.HasPrefix(name, folder+"/"):
		return recipe.Refuse("%s is among the hook's own files, and an input is only data", file.Path)
	case cite.BehindLink(j.src.Tree, file.Path) || len(j.src.Under(file.Path)) > 0:
		return recipe.Refuse("%s is a folder, or is reached through a link or a submodule", file.Path)
	case len(file.Content) > maxFileBytes:
		return recipe.Refuse("%s is over %d KiB", file.Path, maxFileBytes>>10)
	case !slices.Contains(verdict.FileStates(), file.State):
		return recipe.Refuse("the state of %s must be committed, staged or written", file.Path)
	}
	return nil
}

// stdin returns what the hook reads if its scratch folder is work, and whether the agent
// would start it.
func (j hookJob) stdin(in verdict.HookInput, work string) (text string, starts bool, err error) {
	project := path.Join(work, recipe.TreeDir)
	if j.hook.Event == "" {
		return strings.ReplaceAll(in.Payload, harness.Project, project), true, nil
	}
	payload, err := harness.NewPayload(j.hook.Event, in.Payload, project, path.Join(work, transcriptFile))
	if err == nil {
		starts, err = harness.Starts(j.hook, payload)
	}
	if err != nil {
		return "", false, recipe.Refuse("%v", err)
	}
	return payload.String() + "\n", starts, nil
}

// uvProgress matches what uv prints before it starts a script. That is not the hook speaking.
var uvProgress = regexp.MustCompile(`(?m)^(Installed \d+ packages? in \S+|Reading inline script metadata from.*)\n`)

// runHook gives a hook one input in a checkout of its own, and looks for a sign.
func (r *Runner) runHook(ctx context.Context, j hookJob, limits verdict.Limits, in verdict.HookInput, sign verdict.HookSymptom) (run hookRun, err error) {
	w, err := r.open(j.setup, limits)
	if err != nil {
		return run, err
	}
	defer w.close()
	defer func() { run.log = w.log.String() }()
	failed, err := w.prepare(ctx, j.src)
	if err == nil && failed == nil {
		failed, err = w.arrange(ctx, in)
	}
	if err != nil || failed != nil {
		return hookRun{ran: *cmp.Or(failed, &ran{})}, err
	}
	stdin, starts, err := j.stdin(in, w.Sandbox.WorkPath(w.folder.Path))
	if err != nil {
		return run, err
	}
	fmt.Fprintf(&w.log, "[standard input]\n%s\n", stdin)
	before := w.stamps()
	if run.Command, run.skipped = w.command(verdict.StageHook), !starts; starts {
		start := time.Now()
		if run.ran, err = w.run(ctx, run.Command, sandbox.Command{Stdin: stdin, Streams: true}); err != nil {
			return run, err
		}
		run.took, run.answer = time.Since(start), harness.ReadAnswer(j.hook, run.ExitCode, run.Stdout, uvProgress.ReplaceAllString(run.Stderr, ""))
	}
	after := w.stamps()
	run.changes, run.seen = w.changes(before, after), w.shows(sign, run.answer, after)
	w.log.WriteString(run.changes)
	return run, nil
}

func (w *workspace) command(stage verdict.Stage) verdict.Command {
	return w.setup.Commands[slices.IndexFunc(w.setup.Commands, func(c verdict.Command) bool { return c.Stage == stage })]
}

// arrange makes the export a git checkout with the files of an input. It returns the command
// that failed, if one did.
func (w *workspace) arrange(ctx context.Context, in verdict.HookInput) (failed *ran, err error) {
	branch := cmp.Or(in.Branch, "main")
	fmt.Fprintf(&w.log, "[on the branch %s]\n", branch)
	for _, state := range verdict.FileStates() {
		var paths string
		for _, file := range in.Files {
			if file.State != state {
				continue
			}
			_ = w.root.Remove(path.Join(w.setup.Tree, file.Path)) // add reports a copy that stays
			if err := w.add(verdict.PlanFile{Path: file.Path, Content: file.Content}); err != nil {
				return nil, recipe.Refuse("%s cannot be written into the tree: %v", file.Path, err)
			}
			paths += file.Path + "\n"
			fmt.Fprintf(&w.log, "[%s: %s]\n%s\n", state, file.Path, file.Content)
		}
		stage, stdin := verdict.StageIndex, paths
		if state == verdict.Committed {
			stage, stdin = verdict.StageCheckout, branch+"\n"
		}
		if state == verdict.Written || stdin == "" {
			continue
		}
		if done, err := w.run(ctx, w.command(stage), sandbox.Command{Stdin: stdin}); err != nil || !done.ok() {
			return &done, err
		}
	}
	if in.Transcript != "" {
		fmt.Fprintf(&w.log, "[transcript]\n%s\n", in.Transcript)
	}
	return nil, w.root.WriteFile(transcriptFile, []byte(in.Transcript), 0o644)
}

// stamps returns, for each regular file of the checkout, a text that changes when it is written.
func (w *workspace) stamps() map[string]string {
	stamps := map[string]string{}
	_ = fs.WalkDir(w.root.FS(), w.setup.Tree, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && entry.Name() == ".git" { // what the hook made unreadable counts as gone
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			stamps[strings.TrimPrefix(name, w.setup.Tree+"/")] = fmt.Sprint(info.Size(), info.ModTime())
		}
		return nil
	})
	return stamps
}

// content returns the start of a regular file of the checkout.
func (w *workspace) content(name string) string {
	file, err := w.root.Open(path.Join(w.setup.Tree, name))
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.LimitReader(file, int64(w.limits.OutputKiB)<<10))
	return strings.ToValidUTF8(string(data), "\uFFFD")
}

func (w *workspace) changes(before, after map[string]string) string {
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if after[name] == "" && len(changes) < maxChanges {
			changes = append(changes, fmt.Sprintf("[the hook removed %s]\n", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if after[name] != before[name] && len(changes) < 2*maxChanges && !strings.Contains(name, "__pycache__/") {
			changes = append(changes, fmt.Sprintf("[the hook wrote %s]\n%s\n", name, verdict.Abridge(secret.MaskFile(name, w.content(name)), maxChangeShown)))
		}
	}
	return strings.Join(changes, "")
}

// shows reports whether an answer, or the files after it, show a symptom's sign.
func (w *workspace) shows(s verdict.HookSymptom, answer harness.Answer, files map[string]string) bool {
	holds := func(text string) bool { return strings.Contains(verdict.Fold(text), s.Text) }
	switch s.Sign {
	case verdict.HookLeaves:
		for name := range files {
			if fits, _ := path.Match(s.Path, name); (fits || name == s.Path) && holds(w.content(name)) {
				return true
			}
		}
		return false
	case verdict.HookPrints:
		return verdict.Fold(answer.Printed) != "" && holds(answer.Printed)
	case verdict.HookTells:
		return verdict.Fold(answer.Told) != "" && holds(answer.Told)
	}
	return answer.Decision == s.Sign && holds(answer.Printed)
}

// hookFault matches what a hook prints when the sandbox lacks something that its users have.
var hookFault = regexp.MustCompile(`: (command )?not found$|No module named|Cannot find (module|package)|No solution found|network was disabled|` +
	`^error: (Failed to (fetch|download|spawn|prepare)|No interpreter found)`)

// fault returns the outcome of a run that says nothing of the hook. Otherwise it is empty.
func (h hookRun) fault() (protocol.AttemptOutcome, string) {
	if h.skipped {
		return "", ""
	}
	if outcome, line := interrupted(h.ran); outcome != "" {
		return outcome, line
	}
	stderr := ran{Result: sandbox.Result{Output: h.Stderr}}
	if line := stderr.firstLine(func(line string) bool {
		return hookFault.MatchString(line) || machineFault.MatchString(line) || sandboxDenial.MatchString(line)
	}); line != "" {
		return protocol.CouldNotRun, line
	}
	return "", ""
}

// recordHook stores the log of a hook's runs, which ends with line, and cites the first run.
func (r *Runner) recordHook(ctx context.Context, commit, log string, first hookRun, outcome protocol.AttemptOutcome, line string) (protocol.Attempt, error) {
	w := &workspace{Runner: r}
	w.log.WriteString(log + "\n" + line + "\n")
	return w.record(ctx, commit, first.ran, outcome, line)
}
