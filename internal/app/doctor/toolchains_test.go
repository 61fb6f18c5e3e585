package doctor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

func TestBuildPrintsAConfigThatPinsWhatWorked(t *testing.T) {
	sandboxtest.New(t)
	st, err := state.Open(t.Context(), config.Env{Home: t.TempDir(), Store: t.TempDir()}, state.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, st.Close()) })
	st.Activities.Scratch.Cache = "" // so the standard library is not compiled
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"go.mod": "module example.test/a\n\ngo 1.21\n", "a.go": "package a\n"})
	where := target.Where{Dir: repo.Dir}

	built := Build(t.Context(), st, where, "")[0]
	require.Equal(t, Healthy, built.Health, built.Detail)
	pins, err := config.Parse("printed", strings.NewReader(built.Config))
	require.NoError(t, err)
	require.Regexp(t, `^1\.\d+`, pins.Recipes["go"].Environment.Toolchain)

	repo.Commit("Pin it, and break it", gittest.Files{config.FileName: built.Config, "a.go": "package a\n\nvar a = b\n"})
	broken := Build(t.Context(), st, where, "")[0]
	require.Equal(t, Broken, broken.Health)
	require.Contains(t, broken.Detail, "undefined: b")
	require.Empty(t, broken.Config)

	repo.Commit("Ask for a Go of the future", gittest.Files{config.FileName: "", "go.mod": "module example.test/a\n\ngo 1.999\n"})
	_, found, settings := tryRepository(t.Context(), st, where, "")
	require.Contains(t, tryToolchains(t.Context(), st, found, settings)[1].Detail, "go 1.999 is not installed")
}

func TestThePrintedConfigHasEveryPin(t *testing.T) {
	pins := verdict.Pins{Toolchain: "3.10", Date: "2024-06-15", Packages: []string{"numpy<2", "six"}, Variables: []string{"TZ=UTC", "EMPTY="}}

	parsed, err := config.Parse("printed", strings.NewReader(pinned("python", pins)))

	require.NoError(t, err)
	require.Equal(t, pins, parsed.Recipes["python"].Environment)
}
