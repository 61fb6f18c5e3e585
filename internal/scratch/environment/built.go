package environment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/diskcache"
)

// BuildOnce fills the empty scratch folder work with the tree as build leaves it. Build is
// called only if the cache lacks that, and reports whether its result is fit to keep.
//
// The copy is keyed by the variables and by every file of the tree, and is taken before any
// test is added. So the tree's code decides only its own later runs, and a test decides none.
func (e *Environment) BuildOnce(ctx context.Context, r Request, variables []string, work string, build func() (keep bool, err error)) error {
	// An environment that was dropped and made again may have other versions.
	made, err := os.Stat(e.Dir)
	if err != nil {
		return err
	}
	commands := commandsOf(r.Script, verdict.StageLink, verdict.StageBuild)
	key := digest(e.key, made.ModTime(), e.values, e.builder.Settings, variables, commands, r.Tree.Entries, r.Tree.Absent)
	built := false
	held, err := e.hold(ctx, "build", key, diskcache.Maker{Fill: func(dir string) (diskcache.Receipt, error) {
		keep, err := build()
		if built = true; err == nil && (!keep || copyAll(ctx, work, dir) != nil) { // a build may leave what cannot be read
			err = errFailed
		}
		return diskcache.Receipt{Note: "a built tree of " + e.note(r)}, err
	}})
	switch {
	case errors.Is(err, errFailed):
		return nil
	case err != nil || built:
		return err
	}
	return copyAll(ctx, held.Dir, work)
}

// copyAll copies a folder's content with its times, by which builds tell what is current.
// It follows no link.
func copyAll(ctx context.Context, from, to string) error {
	if said, err := exec.CommandContext(ctx, "cp", "-RPp", from+"/.", to).CombinedOutput(); err != nil {
		return fmt.Errorf("copying a built tree: %w: %s", err, said)
	}
	return nil
}
