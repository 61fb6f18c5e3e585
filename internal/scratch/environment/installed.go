package environment

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/memo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
)

// Installation is a toolchain that the sandbox can run.
type Installation struct{ Version, Root string }

var installations memo.Memo[[]Installation]

// Installed returns the installations of a toolchain: the one on PATH, then the others
// from the newest. It asks inside the sandbox, so an image's own are found too.
func (b Builder) Installed(ctx context.Context, t *Toolchain) ([]Installation, error) {
	const mark = "installation:"
	script := fmt.Sprintf(`for p in "$(command -v %s)"`, t.Program)
	for _, folder := range t.Folders {
		script += " " + folder + "/bin/" + t.Program
	}
	script += fmt.Sprintf(`; do if [ -x "$p" ] && said=$({ %s; } 2>&1); then printf '%s%%s\n%%s\n' "$p" "$said"; fi; done`, t.Probe, mark)
	return installations.Get(b.Sandbox.Name()+os.Getenv("PATH")+script, func() (found []Installation, err error) {
		folder, err := sandbox.NewFolder(b.Root)
		if err != nil {
			return nil, err
		}
		defer folder.Remove()
		limits := verdict.Limits{Seconds: 300, MemoryMiB: 2048, Processes: 256, OutputKiB: 256}
		result, err := b.Sandbox.Run(ctx, sandbox.Command{Args: []string{"sh", "-c", script}, Work: folder.Path, Limits: limits})
		if err == nil && result.End != sandbox.Exited {
			err = fmt.Errorf("looking for %s: %s: %s", t.Program, result.End, verdict.Clip(result.Output, 200))
		}
		for _, report := range strings.Split(result.Output, mark)[1:] {
			program, said, _ := strings.Cut(strings.TrimSpace(report), "\n")
			root := said[strings.LastIndexByte(said, '\n')+1:]
			if !path.IsAbs(root) {
				root = path.Dir(path.Dir(program))
			}
			found = append(found, Installation{VersionIn(said), root})
		}
		if len(found) > 1 {
			slices.SortStableFunc(found[1:], func(a, b Installation) int { return compare(b.Version, a.Version) })
		}
		return found, err
	})
}

// closest returns the installation that is nearest to the version wanted and within the
// tree's bounds. It stands in where that version cannot be had.
func (n Need) closest(installed []Installation) (Installation, bool) {
	allowed := slices.DeleteFunc(slices.Clone(installed), func(i Installation) bool { return n.exact || !n.declared.allows(i.Version) })
	if len(allowed) == 0 {
		return Installation{}, false
	}
	distance := func(i Installation) int {
		a, b := numbers(i.Version), numbers(n.Wanted)
		apart := (a[0]-b[0])*1000 + a[1] - b[1]
		return max(apart, -apart)
	}
	return slices.MinFunc(allowed, func(a, b Installation) int { return cmp.Compare(distance(a), distance(b)) }), true
}
