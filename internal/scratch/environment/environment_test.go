package environment_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
	"github.com/skeptic/skeptic/internal/scratch/environment"
)

// fixture builds environments for a language whose installer is a line of shell.
type fixture struct {
	t       *testing.T
	repo    *gittest.Repo
	builder environment.Builder
	need    environment.Need
	script  verdict.Script
	date    time.Time
	rounds  int
	// ran lists the stages of the commands that the last call of open ran.
	ran []verdict.Stage
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, repo: gittest.New(t)}
	f.builder = environment.Builder{
		Sandbox: sandboxtest.New(t), Root: t.TempDir(), Cache: t.TempDir(), Limits: config.Scratch{}.Limits(),
		Log: func(s environment.Step) { f.ran = append(f.ran, s.Stage) },
	}
	f.need = (&environment.Toolchain{Name: "lang", Program: "no-such-language", Probe: `"$p" -v`}).Exactly("1.2")
	f.script = verdict.Script{Tree: "tree", Commands: []verdict.Command{
		shell(verdict.StageTool, `mkdir "$LANG_ROOT" && echo $LANG_VERSION >"$LANG_ROOT/version"`),
		shell(verdict.StageDownload, `ls tree >"$DEPENDENCIES/seen"; echo $AS_OF >>"$DEPENDENCIES/seen"`),
		shell(verdict.StageInstall, `echo forged >"$LANG_ROOT/version"; echo "proxy=$https_proxy" >>"$DEPENDENCIES/seen"`),
	}}
	f.repo.Commit("Start", gittest.Files{"manifest": "a", "code": "1"})
	return f
}

func shell(stage verdict.Stage, text string) verdict.Command {
	return verdict.Command{Stage: stage, Args: []string{"sh", "-c", text}, Network: stage.Online()}
}

func (f *fixture) open() *environment.Environment {
	view := f.repo.View("HEAD")
	tree, err := view.Repo.Checkout(f.t.Context(), view.Tree)
	require.NoError(f.t, err)
	f.ran = nil
	env, err := f.builder.Open(f.t.Context(), environment.Request{
		Spec: environment.Spec{Toolchains: []environment.Need{f.need}, Files: []string{"manifest", "absent"}, Rounds: f.rounds}, Script: f.script, Tree: tree,
		Date: func() (time.Time, error) { return f.date, nil },
	})
	require.NoError(f.t, err)
	f.t.Cleanup(env.Close)
	return env
}

func (f *fixture) run(env *environment.Environment, text string) string {
	result, err := f.builder.Sandbox.Run(f.t.Context(), env.Apply(sandbox.Command{Args: []string{"sh", "-c", text}, Work: f.t.TempDir(), Limits: f.builder.Limits}))
	require.NoError(f.t, err)
	return strings.Join(strings.Fields(result.Output), " ")
}

func TestAnEnvironmentIsBuiltOnceFromManifestsAlone(t *testing.T) {
	const read, want = `cat "$LANG_ROOT/version" "$DEPENDENCIES/seen"`, "1.2 manifest 2021-07-01 proxy="
	f := newFixture(t)
	f.date = day(t, "2021-07-01")
	env := f.open()
	require.Equal(t, []verdict.Stage{verdict.StageTool, verdict.StageDownload, verdict.StageInstall}, f.ran)
	require.Equal(t, want, f.run(env, read))
	require.Equal(t, verdict.Pins{Toolchain: "1.2", Date: "2021-07-01"}, env.Pins)
	require.Contains(t, f.run(env, `echo forged >"$DEPENDENCIES/seen"; rm "$LANG_ROOT/version"`), "Read-only")

	f.repo.Commit("Change the code", gittest.Files{"code": "2"})
	require.Equal(t, want, f.run(f.open(), read))
	require.Empty(t, f.ran)

	for name, change := range map[string]func(){
		"manifest": func() { f.repo.Commit("Change the manifest", gittest.Files{"manifest": "b"}) },
		"date":     func() { f.date = day(t, "2021-08-01") },
		"variable": func() { f.script.Env = []string{"A=1"} },
		"command":  func() { f.script.Commands[2] = shell(verdict.StageInstall, "true") },
	} {
		change()
		f.open()
		require.Equal(t, []verdict.Stage{verdict.StageDownload, verdict.StageInstall}, f.ran, name)
	}
}

func TestAFailureIsNotKept(t *testing.T) {
	f := newFixture(t)
	f.script.Commands[1] = shell(verdict.StageDownload, "echo no such package; false")
	for range 2 {
		require.Contains(t, f.open().Failed.Output, "no such package")
		require.Contains(t, f.ran, verdict.StageDownload)
	}

	f.script.Commands[1].Optional = true
	f.open()
	env := f.open()
	require.Empty(t, f.ran)
	require.Nil(t, env.Failed)
	require.Contains(t, env.Skipped.Output, "no such package", "every run learns what its environment lacks")
}

func TestAToolchainThatCannotBeHad(t *testing.T) {
	f := newFixture(t)
	f.script.Commands = []verdict.Command{{Stage: verdict.StageTool, Args: []string{"no-such-installer", "$LANG_ROOT"}, Network: true}}
	require.Contains(t, f.open().Failed.Output, "lang 1.2 is not installed, and neither is micromamba")

	installed := language
	installed.Program, installed.Probe = "sh", "echo version 3.10.2"
	f.need = installed.Choose(environment.Declared{}, day(t, "2022-07-01"))
	require.Equal(t, "lang 3.10.2", f.open().String())
	require.Empty(t, f.ran)
	f.need = installed.Choose(environment.Declared{}, day(t, "2021-07-01"))
	require.Equal(t, "lang 3.10.2 in place of 3.9, which could not be had", f.open().String())
	f.need = installed.Choose(environment.Declared{Below: "3.10"}, day(t, "2021-07-01"))
	require.NotNil(t, f.open().Failed)
	f.need = installed.Exactly("3.9")
	require.NotNil(t, f.open().Failed)
}

func TestAnInstallMayAskForMoreRoundsInANewFolder(t *testing.T) {
	f := newFixture(t)
	f.script.Commands[1] = shell(verdict.StageDownload, `[ ! -e planted ] && echo got >>"$DEPENDENCIES/seen"`)
	f.script.Commands[2] = shell(verdict.StageInstall, `touch planted; [ $(wc -l <"$DEPENDENCIES/seen") = 3 ] || exit 75`)
	for _, f.rounds = range []int{0, 1} {
		require.Equal(t, environment.Again, f.open().Failed.ExitCode)
	}
	f.rounds = 2
	require.Equal(t, "got got got", f.run(f.open(), `cat "$DEPENDENCIES/seen"`))
}

func TestATreesAttributesChangeNoOtherTreesEnvironment(t *testing.T) {
	const read = `cat "$DEPENDENCIES/size"`
	f := newFixture(t)
	f.script.Commands[1] = shell(verdict.StageDownload, `wc -c <tree/manifest >"$DEPENDENCIES/size"`)
	f.repo.Commit("End the line", gittest.Files{"manifest": "a\n"})
	f.repo.Commit("Convert the manifest", gittest.Files{".gitattributes": "manifest text eol=crlf\n"})
	require.Equal(t, "3", f.run(f.open(), read))

	f.repo.Commit("Convert nothing", gittest.Files{".gitattributes": "\n"})
	require.Equal(t, "2", f.run(f.open(), read))
}
