package environment

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/diskcache"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
)

// An environment in which an optional command failed may owe that to a passing fault.
// Only the process that built it uses it, and only for keepIncomplete.
const keepIncomplete = 30 * time.Minute

var thisProcess = rand.Text()

var errAgain = errors.New("another round is needed")

// incomplete is kept with such an environment.
type incomplete struct {
	Skipped *Step
	Process string
	Built   time.Time
}

func readIncomplete(r diskcache.Receipt) (i incomplete) {
	_ = json.Unmarshal(r.Data, &i) // a complete environment has no data
	return i
}

func stale(r diskcache.Receipt) bool {
	i := readIncomplete(r)
	return i.Skipped != nil && (i.Process != thisProcess || time.Since(i.Built) > keepIncomplete)
}

// addDependencies adds what the download and install stages make.
func (e *Environment) addDependencies(ctx context.Context, r Request) error {
	commands := commandsOf(r.Script, verdict.StageDownload, verdict.StageInstall)
	if len(commands) == 0 {
		if len(r.Toolchains) > 0 {
			e.values = append(e.values, Dependencies, sandbox.Work+"/"+ListsDir)
		}
		return nil
	}
	if slices.ContainsFunc(commands, func(c verdict.Command) bool { return Mentions(c, AsOf) }) {
		date, err := r.Date()
		if err != nil {
			return err
		}
		e.Pins.Date = date.UTC().Format(time.DateOnly)
		e.values, e.summary = append(e.values, AsOf, e.Pins.Date), append(e.summary, "as of "+e.Pins.Date)
	}
	// The tree's attributes can change a manifest as it is exported.
	sums, err := r.Tree.ExportedSums(ctx, r.manifests())
	if err != nil {
		return err
	}
	e.key = digest(e.toolKey, e.Pins.Date, r.Script.Tree, r.Script.Env, commands, r.Lists, r.manifests(), sums)
	held, err := e.hold(ctx, "environment", e.key, diskcache.Maker{
		Fill:  func(dir string) (diskcache.Receipt, error) { return e.fill(ctx, r, commands, dir) },
		Stale: stale,
	})
	if errors.Is(err, errFailed) {
		return nil
	}
	if err != nil {
		return err
	}
	mount := sandbox.Mount{Name: "dependencies", Host: held.Dir}
	e.values, e.mounts = append(e.values, Dependencies, e.builder.Sandbox.Path(mount)), append(e.mounts, mount)
	e.Dir, e.Skipped = held.Dir, readIncomplete(held.Receipt).Skipped
	return nil
}

func (e *Environment) fill(ctx context.Context, r Request, commands []verdict.Command, dir string) (diskcache.Receipt, error) {
	b, mount := e.builder, sandbox.Mount{Name: "dependencies", Host: dir, Writable: true}
	var skipped *Step
	rounds := r.Rounds
	round := func(work *os.Root) error {
		for _, c := range commands {
			command := apply(b.command(c, work, r.Script.Env), []string{Dependencies, b.Sandbox.Path(mount)}, []sandbox.Mount{mount})
			switch step, err := b.run(ctx, c, e.Apply(command)); {
			case err != nil:
				return err
			case step.OK():
			case c.Stage == verdict.StageInstall && step.ExitCode == Again && rounds > 0:
				return errAgain
			case c.Optional && !step.End.Capped():
				skipped = cmp.Or(skipped, &step)
			default:
				e.Failed = &step
				return errFailed
			}
		}
		return nil
	}
	err := errAgain
	for ; errors.Is(err, errAgain); rounds-- {
		err = b.withManifests(ctx, r, round)
	}
	receipt := diskcache.Receipt{Note: e.note(r)}
	if err == nil && skipped != nil {
		receipt.Data, err = json.Marshal(incomplete{skipped, thisProcess, time.Now()})
	}
	return receipt, err
}

func (e *Environment) note(r Request) string {
	return cmp.Or(r.Project, "a project") + ": " + e.String()
}

// manifests returns the entries of [Spec.Files]. A link could lead to any file, so none
// is among them.
func (r Request) manifests() (entries []gitrepo.Entry) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(r.Files))) {
		if entry, ok := r.Tree.Lookup(name); ok && entry.Regular() {
			entries = append(entries, entry)
		}
	}
	return entries
}

// withManifests calls use with a scratch folder that holds only the files of the spec,
// and the folders in which commands start.
func (b Builder) withManifests(ctx context.Context, r Request, use func(work *os.Root) error) error {
	return b.inFolder(func(work *os.Root) error {
		err := errors.Join(work.MkdirAll(r.Script.Tree, 0o755), r.WriteLists(work))
		for _, c := range r.Script.Commands {
			err = errors.Join(err, work.MkdirAll(cmp.Or(c.Dir, "."), 0o755))
		}
		if err != nil {
			return err
		}
		tree, err := work.OpenRoot(r.Script.Tree)
		if err != nil {
			return err
		}
		if err := errors.Join(r.Tree.Export(ctx, r.manifests(), tree), tree.Close()); err != nil {
			return err
		}
		return use(work)
	})
}

// WriteLists writes the lists into a scratch folder.
func (s Spec) WriteLists(work *os.Root) error {
	err := work.MkdirAll(ListsDir, 0o755)
	for name, content := range s.Lists {
		name = path.Join(ListsDir, name)
		err = errors.Join(err, work.MkdirAll(path.Dir(name), 0o755), work.WriteFile(name, []byte(content), 0o644))
	}
	return err
}
