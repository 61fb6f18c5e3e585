package recipe

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/environment"
)

func TestAFileIsPlacedInItsTargetAndModule(t *testing.T) {
	files := gittest.Files{
		"Cargo.toml": "[package]\nname = 'a'\n[[test]]\nname = 'slow'\npath = 'checks/all.rs'\nrequired-features = ['b']\n",
		"src/lib.rs": "", "src/main.rs": "", "src/bin/tool/main.rs": "", "tests/suite/main.rs": "",
	}
	src := sourceOf(t, files)
	all, err := readCrates(t.Context(), src)
	require.NoError(t, err)
	for file, want := range map[string]string{
		"src/lib.rs": "[--lib] [] ", "src/main.rs": "[--bins] [] ", "src/a/b/mod.rs": "[--bins --lib] [] a::b::", "src/bin/tool/x.rs": "[--bins] [] x::",
		"tests/new.rs": "[--test=new] [] ", "tests/suite/x.rs": "[--test=suite] [] x::", "checks/all.rs": "[--test=slow] [b] ",
	} {
		place := all["."].locate(file, src.Has)
		require.Equal(t, want, fmt.Sprint(place.options, place.features, " ", place.module), file)
	}
	require.True(t, all["."].locate("tests/new.rs", src.Has).undeclared, "a declared test may hide the others")
}

func TestAnInstalledRustServesOnlyItsOwnYears(t *testing.T) {
	src := sourceOf(t, gittest.Files{"Cargo.toml": "[package]\nname = 'a'\n"})
	for year, fits := range map[int]bool{2016: false, 2021: false, 2024: true, 2026: true, 2028: false} {
		src.Dated.Time = time.Date(year, 6, 1, 0, 0, 0, 0, time.UTC)
		s, err := SetUp(t.Context(), nil, src, "", Target{})
		require.NoError(t, err)
		require.Equal(t, fits, s.Toolchains[0].Fits(environment.Installation{Version: "1.95.0"}), year)
	}
}
