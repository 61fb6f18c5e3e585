package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/scratch/environment"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

// workspace is one export, which is a copy of a tree in a scratch folder, and the log
// of what ran in it. Commands may plant links anywhere in the folder, so the host
// writes there only through root.
type workspace struct {
	*Runner
	setup  recipe.Setup
	limits verdict.Limits
	folder *sandbox.Folder
	root   *os.Root
	env    *environment.Environment
	// ownCache holds env if the runner has no cache.
	ownCache *sandbox.Folder
	log      strings.Builder
	files    *gitrepo.Checkout
	// cachedOnly is set where nothing was approved, so no environment may be built.
	cachedOnly bool
	// failedOptional is the first optional command that failed.
	failedOptional *ran
}

// ran is a command with what it did.
type ran struct {
	verdict.Command
	sandbox.Result
}

func (r ran) ok() bool { return r.End == sandbox.Exited && r.ExitCode == 0 }

func (r *Runner) open(s recipe.Setup, limits verdict.Limits) (*workspace, error) {
	if err := r.checkRoot(); err != nil {
		return nil, err
	}
	folder, err := sandbox.NewFolder(r.Root)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder.Path)
	if err != nil {
		folder.Remove()
		return nil, err
	}
	return &workspace{Runner: r, setup: s, limits: limits, folder: folder, root: root, env: &environment.Environment{}}, nil
}

func (r *Runner) checkRoot() error {
	repository := r.Repo.Dir()
	if filepath.Base(repository) == ".git" {
		repository = filepath.Dir(repository)
	}
	root, err := filepath.Abs(r.Root)
	if inside, _ := filepath.Rel(repository, root); err == nil && filepath.IsLocal(inside) {
		return recipe.Refuse("the scratch folder %s is inside the repository; choose another with --scratch-dir", root)
	}
	return err
}

func (w *workspace) close() {
	_ = w.root.Close() // a folder's handle, with nothing to flush
	w.folder.Remove()
	w.env.Close()
	if w.ownCache != nil {
		w.ownCache.Remove()
	}
}

// add writes a new file into the tree.
func (w *workspace) add(file verdict.PlanFile) error {
	name := path.Join(w.setup.Tree, file.Path)
	if err := w.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	out, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = out.WriteString(file.Content)
	return errors.Join(err, out.Close())
}

// stages runs the script's commands of those stages until one fails. It returns the
// last command that ran, or nil. An optional command is passed over unless it was
// stopped.
func (w *workspace) stages(ctx context.Context, stages ...verdict.Stage) (last *ran, err error) {
	for _, c := range w.setup.Commands {
		if !slices.Contains(stages, c.Stage) {
			continue
		}
		result, err := w.run(ctx, c, sandbox.Command{})
		if err != nil {
			return nil, err
		}
		if c.Optional && !result.End.Capped() {
			if !result.ok() && c.Stage != verdict.StageWarm {
				w.failedOptional = cmp.Or(w.failedOptional, &result)
			}
			continue
		}
		if last = &result; !result.ok() {
			break
		}
	}
	return last, nil
}

// run runs c and logs it. From extra it takes only Stdin and Streams.
func (w *workspace) run(ctx context.Context, c verdict.Command, extra sandbox.Command) (ran, error) {
	env := slices.Concat(w.setup.Env, c.Env)
	if !c.Stage.Prepares() {
		env = slices.Concat(w.setup.Pins.Variables, env)
	}
	result, err := w.Sandbox.Run(ctx, w.env.Apply(sandbox.Command{
		Args: c.Args, Work: w.folder.Path, Dir: c.Dir, Env: env, Limits: w.limits,
		Network: c.Network, Registry: w.registry(), Settings: w.Config.Recipes[w.setup.Recipe].Env, Stdin: extra.Stdin, Streams: extra.Streams,
	}))
	return w.logged(ran{c, result}), err
}

// registry names the user's settings that a command with network gets.
func (w *workspace) registry() string {
	if w.setup.Like == nil {
		return ""
	}
	return cmp.Or(w.setup.Like.Registry, w.setup.Like.Name)
}

// logged adds a command to the log, and returns it with its output as the log has it.
func (w *workspace) logged(done ran) ran {
	done = done.cleaned()
	fmt.Fprintf(&w.log, "$ %s\n%s\n%s\n\n", verdict.CommandLine(done.Args), strings.TrimSuffix(done.Output, "\n"), done.ending())
	return done
}

func (r ran) cleaned() ran {
	r.Output = strings.ToValidUTF8(strings.ReplaceAll(testreport.Uncoloured(r.Output), "\r\n", "\n"), "\uFFFD")
	return r
}

// ending is the line that closes a command's part of the log.
func (r ran) ending() string {
	if r.End == sandbox.Exited {
		return fmt.Sprintf("[exit %d]", r.ExitCode)
	}
	return fmt.Sprintf("[%s: %s]", r.Args[0], r.End)
}

// record stores the log so far, and returns the attempt whose last command is last.
func (w *workspace) record(ctx context.Context, commit string, last ran, outcome protocol.AttemptOutcome, line string) (protocol.Attempt, error) {
	log := []byte(w.log.String())
	sum := fmt.Sprintf("%x", sha256.Sum256(log))
	line = secret.Mask(line)
	line = strings.ToValidUTF8(line[:min(len(line), maxLineBytes)], "")
	evidence := verdict.Evidence{Type: verdict.EvidenceRun, Commit: commit, Command: last.Args, Quote: secret.Before(line), Log: "logs/" + sum + ".log", SHA256: sum}
	if last.End == sandbox.Exited {
		evidence.ExitCode = &last.ExitCode
	}
	if err := w.Logs.Put(ctx, evidence.Log, log); err != nil {
		return protocol.Attempt{}, fmt.Errorf("storing the log of a run: %w", err)
	}
	return protocol.Attempt{Commit: commit, Outcome: outcome, Line: line, Evidence: evidence}, nil
}
