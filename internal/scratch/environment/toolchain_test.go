package environment_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/environment"
)

var language = environment.Toolchain{Name: "lang", Releases: []environment.Release{
	{Version: "3.6", Day: "2016-12-23"}, {Version: "3.8", Day: "2019-10-14"}, {Version: "3.9", Day: "2020-10-05"}, {Version: "3.10", Day: "2021-10-04"},
}}

func day(t *testing.T, text string) time.Time {
	at, err := time.Parse(time.DateOnly, text)
	require.NoError(t, err)
	return at
}

func TestChoose(t *testing.T) {
	type declared = environment.Declared
	for name, c := range map[string]struct {
		declared
		at, want    string
		fits, unfit string
	}{
		"by date":               {declared{}, "2021-07-01", "3.9", "3.8.2", "3.10.1"},
		"too fresh to rely on":  {declared{}, "2021-11-01", "3.9", "3.9.0", "3.10.0"},
		"long outdated":         {declared{}, "2022-07-01", "3.10", "3.10.4", "3.6.15"},
		"older than all":        {declared{}, "2012-01-01", "3.6", "3.6.15", "3.8.0"},
		"pinned":                {declared{Pinned: "3.8.5", Tested: []string{"3.9"}}, "2022-07-01", "3.8", "3.8.18", "3.9.1"},
		"pinned out of bounds":  {declared{Pinned: "3.6", Min: "3.8"}, "2021-07-01", "3.9", "3.8.1", "3.6.15"},
		"tested":                {declared{Tested: []string{"2.7", "3.6", "3.8"}}, "2022-07-01", "3.8", "3.8.1", "3.9.1"},
		"tested, none on offer": {declared{Tested: []string{"2.7"}}, "2021-07-01", "3.9", "3.9.1", "2.7.18"},
		"bounded":               {declared{Min: "3.8.2", Below: "3.9"}, "2022-07-01", "3.8", "3.8.2", "3.8.1"},
		"newer than the date":   {declared{Min: "3.10"}, "2021-10-05", "3.10", "3.10.0", "3.9.9"},
		"newer than all":        {declared{Min: "3.99"}, "2022-07-01", "3.99", "3.99.1", "3.10.0"},
	} {
		need := language.Choose(c.declared, day(t, c.at))
		require.Equal(t, c.want, need.Wanted, name)
		require.True(t, need.Fits(environment.Installation{Version: c.fits}), name)
		require.False(t, need.Fits(environment.Installation{Version: c.unfit}), name)
	}

	lasting := language
	lasting.Lasting = true
	need := lasting.Choose(declared{Min: "3.9.4"}, day(t, "2021-07-01"))
	require.Equal(t, "3.9.4", need.Wanted)
	require.True(t, need.Fits(environment.Installation{Version: "4.0"}))
	require.False(t, need.Fits(environment.Installation{Version: "3.9.3"}))
	require.False(t, lasting.Exactly("3.9").Fits(environment.Installation{Version: "3.10.0"}))
}

func TestDate(t *testing.T) {
	repo := gittest.New(t)
	date := func(at, file, version string) string {
		repo.Now = day(t, at).Add(time.Hour)
		view := repo.View(repo.Commit("Change", gittest.Files{file: at}))
		spec := environment.Spec{Sources: []string{"manifest"}, Toolchains: []environment.Need{language.Exactly(version)}}
		got, err := spec.Date(t.Context(), view.Repo, view.Head)
		require.NoError(t, err)
		return got.Format(time.DateOnly)
	}
	require.Equal(t, "2021-06-11", date("2021-06-10", "manifest", "3.9"))
	require.Equal(t, "2021-06-11", date("2021-06-25", "code", "3.9"))
	require.Equal(t, "2021-07-01", date("2021-07-20", "code", "3.9"))
	require.Equal(t, "2022-02-01", date("2021-07-21", "code", "3.10"), "no package had wheels for it before")
}
