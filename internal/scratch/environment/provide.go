package environment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/diskcache"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
)

// errFailed ends the making of an entry whose command failed.
var errFailed = errors.New("a command failed")

// rootDir is a toolchain's folder in its entry. Installers want to make it themselves.
const rootDir = "root"

// addToolchain takes an installation that fits, else one from the cache or the script's
// own commands, else the closest that is installed.
func (e *Environment) addToolchain(ctx context.Context, need Need, script verdict.Script) error {
	commands := slices.DeleteFunc(commandsOf(script, verdict.StageTool), func(c verdict.Command) bool { return !Mentions(c, need.Root()) })
	if len(commands) == 0 { // the script does without, so PATH decides
		e.values = append(e.values, need.Root(), "/nonexistent")
		return nil
	}
	installed, err := e.builder.Installed(ctx, need.Toolchain)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(installed, need.Fits); i >= 0 {
		e.use(need, installed[i], "")
		return nil
	}
	var failed Step
	held, err := e.hold(ctx, "toolchain", digest(e.builder.Sandbox.Name(), need.Wanted, commands), diskcache.Maker{
		Fill: func(dir string) (_ diskcache.Receipt, err error) {
			failed, err = e.builder.install(ctx, need, commands, dir)
			return diskcache.Receipt{Note: need.String()}, err
		},
	})
	switch closest, ok := need.closest(installed); {
	case err == nil:
		mount := sandbox.Mount{Name: need.Name, Host: held.Dir}
		e.mounts = append(e.mounts, mount)
		e.use(need, Installation{need.Wanted, path.Join(e.builder.Sandbox.Path(mount), rootDir)}, "")
	case !errors.Is(err, errFailed):
		return err
	case ok:
		e.use(need, closest, fmt.Sprintf(" in place of %s, which could not be had", need.Wanted))
	default:
		e.Failed = &failed
	}
	return nil
}

func (e *Environment) use(need Need, i Installation, remark string) {
	if e.Toolchains = append(e.Toolchains, i); len(e.Toolchains) == 1 {
		e.Pins.Toolchain = need.series(i.Version)
	}
	e.values = append(e.values, need.Root(), i.Root, need.Version(), i.Version)
	e.summary = append(e.summary, Need{Toolchain: need.Toolchain, Wanted: i.Version}.String()+remark)
}

// install tries each command until one has put the toolchain into dir. If none does, it
// returns the last, with the remedy as the first line of its output.
func (b Builder) install(ctx context.Context, need Need, commands []verdict.Command, dir string) (last Step, err error) {
	mount := sandbox.Mount{Name: need.Name, Host: dir, Writable: true}
	values := []string{need.Root(), path.Join(b.Sandbox.Path(mount), rootDir), need.Version(), need.Wanted}
	for i, c := range commands {
		last = Step{Command: c}
		err := b.inFolder(func(work *os.Root) (err error) {
			command := b.command(c, work, nil)
			if c.Args[0] == "micromamba" {
				command.Registry = "conda"
			}
			last.Result, err = b.Sandbox.Run(ctx, apply(command, values, []sandbox.Mount{mount}))
			return err
		})
		if !last.OK() && i == len(commands)-1 {
			last.Result = withRemedy(need, last.Result)
		}
		if b.Log(last); err != nil || last.OK() {
			return last, err
		}
		if err := diskcache.RemoveAll(filepath.Join(dir, rootDir)); err != nil {
			return last, err
		}
	}
	return last, errFailed
}

func withRemedy(need Need, r sandbox.Result) sandbox.Result {
	why := "micromamba could not get it; install it, or pin another version as environment.toolchain in the recipe's config"
	if r.End == sandbox.NoProgram {
		why = "neither is micromamba, which would get it; install either (skeptic doctor says how)"
		r.End, r.ExitCode = sandbox.Exited, 127
	}
	r.Output = fmt.Sprintf("error: %s is not installed, and %s\n%s", need, why, r.Output)
	return r
}
