package version

import (
	"os"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestEachWayToBuildNamesItsSource(t *testing.T) {
	const unfilled, pseudo = "$Format", "v0.0.0-20260102030405-0123456789ab+dirty"
	inClone := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456"}}
	for name, c := range map[string]struct {
		stamped, archived, module string
		settings                  []debug.BuildSetting
		want                      string
	}{
		"a release":                   {"v1.2.0", unfilled, pseudo, inClone, "v1.2.0"},
		"a clone":                     {"", unfilled, pseudo, inClone, pseudo},
		"a clone with no version":     {"", unfilled, "(devel)", inClone, "0123456"},
		"go install":                  {"", "abcdef0", "v1.2.0", nil, "v1.2.0"},
		"an archive":                  {"", "abcdef0", "(devel)", nil, "abcdef0"},
		"an archive in another clone": {"", "abcdef0", pseudo, inClone, "abcdef0"},
		"nothing to go by":            {"", unfilled, "(devel)", nil, "-buildvcs=false"},
	} {
		require.Contains(t, choose(c.stamped, c.archived, &debug.BuildInfo{Main: debug.Module{Version: c.module}, Settings: c.settings}), c.want, name)
	}
}

func TestGitArchiveWritesTheCommit(t *testing.T) {
	files := gittest.Files{}
	for _, name := range []string{".gitattributes", "internal/platform/version/version.go"} {
		text, err := os.ReadFile("../../../" + name)
		require.NoError(t, err)
		files[name] = string(text)
	}
	repo := gittest.New(t)
	repo.Commit("Start", files)
	require.Regexp(t, `const archived = "[0-9a-f]{40}"`, repo.Git("archive", "HEAD"))
}
