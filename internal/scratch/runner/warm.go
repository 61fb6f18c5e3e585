package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/environment"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

func isWarm(c verdict.Command) bool { return c.Stage == verdict.StageWarm }

// withoutWarm removes the warm stage. A script that comes from a stored plan must run
// without it, since that stage writes to a cache that other scripts share.
func withoutWarm(s verdict.Script) verdict.Script {
	s.Commands = slices.DeleteFunc(slices.Clone(s.Commands), isWarm)
	return s
}

// warm runs the two commands of its stage. The first lists the Go packages that the
// export needs and does not hold, and the second compiles them for every export.
func (w *workspace) warm(ctx context.Context, r environment.Request) error {
	i := slices.IndexFunc(w.setup.Commands, isWarm)
	if w.Cache == "" || i < 0 {
		return nil
	}
	list := func() ([]string, error) {
		needed, err := w.run(ctx, w.setup.Commands[i], sandbox.Command{})
		return strings.Fields(needed.Output), err
	}
	return w.env.Compile(ctx, r, w.setup.Commands[i+1], list, w.root, recipe.GoCacheDir)
}
