package checks

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/store"
)

type outcomes map[string]verdict.Outcome

func (b *fixture) settles(checks outcomes) {
	b.t.Helper()
	for check, want := range checks {
		result := b.check(check)
		require.Equal(b.t, want, result.Verdict, "%s: %s", check, result.Why)
	}
}

func TestAFileOrCountCheckThatCouldNotFailIsRefused(t *testing.T) {
	for check, want := range map[string]string{
		"{file: '*.pem', exists: false}":               "count: {files: PATTERN, max: 0}",
		`{file: 'keys\a.pem', exists: false}`:          "with / between folders",
		`{file: "keys\new.pem", exists: false}`:        "with / between folders",
		"{file: '~/a.pem', exists: false}":             "from the repository's root",
		"{file: .git/hooks/x, exists: false}":          "no commit would hold",
		"{file: a, holds: ' '}":                        "white space",
		"{count: {files: a, min: 0}}":                  "could not fail",
		`{count: {files: '.*\.pem', max: 0}}`:          "no regular expression",
		`{count: {files: a, lines: 'x\ny', max: 0}}`:   "could never match",
		"{count: {files: a, lines: 'Usage|', min: 1}}": "every line would match",
	} {
		_, err := contractfile.Parse("c.yaml", strings.NewReader(withCheck(check)))
		require.ErrorContains(t, err, want, check)
	}
	newFixture(t, branched(t, gittest.Files{"sample.json": `{"total": 1}`}, gittest.Files{"a.json": "[]"})).settles(outcomes{
		"{file: a.json, schema: sample.json}": inconclusive,
	})
}

func TestAFilesNameIsNoPattern(t *testing.T) {
	newFixture(t, branched(t, nil, gittest.Files{"[id].js": "x", "keys/a.pem": ""})).settles(outcomes{
		"{file: '[id].js', holds: x}":           pass,
		"{file: '[id].js', exists: false}":      fail,
		"{file: '[slug].js', exists: false}":    pass,
		"{file: 'a.{pem,key}', exists: false}":  inconclusive,
		"{file: 'keys/?.pem', exists: false}":   inconclusive,
		"{file: 'keys/*.pem'}":                  inconclusive,
		"{count: {files: /srv/keys/*, max: 0}}": inconclusive,
	})
}

func TestTextInAnUnknownEncodingDecidesOnlyWhatItCan(t *testing.T) {
	b := newFixture(t, branched(t, nil, gittest.Files{
		"menu.txt": "caf\xe9 au lait\n", "wide.txt": "T\x00O\x00D\x00O\x00\n\x00", "marked.txt": "\xff\xfeT\x00O\x00D\x00O\x00",
		"old.txt": "one\rTODO\r", "logo.png": "\x89PNG\x00\x00\x00\xe9",
	}))
	b.settles(outcomes{
		"{file: menu.txt, holds: café}":                     inconclusive,
		"{file: menu.txt, lacks: café}":                     inconclusive,
		"{file: menu.txt, holds: au lait, lacks: tea}":      pass,
		"{file: menu.txt, holds: tea}":                      fail,
		"{file: wide.txt, lacks: TODO}":                     inconclusive,
		"{file: marked.txt, lacks: TODO}":                   fail,
		"{count: {files: menu.txt, lines: café, max: 0}}":   inconclusive,
		"{count: {files: menu.txt, lines: café, min: 1}}":   inconclusive,
		"{count: {files: menu.txt, lines: lait, min: 1}}":   pass,
		"{count: {files: wide.txt, lines: TODO, max: 0}}":   inconclusive,
		"{count: {files: marked.txt, lines: TODO, max: 0}}": fail,
		"{count: {files: old.txt, lines: ^TODO, max: 0}}":   fail,
		"{count: {files: logo.png, lines: café, max: 0}}":   pass,
	})
	require.Contains(t, b.check("{file: menu.txt, holds: café}").Why, "Latin-1")
}

func TestALinkIsFollowedWithinTheTree(t *testing.T) {
	repo := branched(t, nil, gittest.Files{"docs/guide.md": "Usage\n"})
	for link, target := range map[string]string{
		"README.md": "docs/guide.md", "manual": "docs", "docs/again": "../README.md", "broken": "gone", "out": "../elsewhere", "loop": "loop",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(repo.Dir, link)))
	}
	repo.Commit("Link", nil)
	b := newFixture(t, repo)
	b.settles(outcomes{
		"{file: README.md, holds: Usage}":                     pass,
		"{file: README.md, lacks: Usage}":                     fail,
		"{file: manual/again, holds: Usage}":                  pass,
		"{file: manual/guide.md, exists: false}":              fail,
		"{file: broken}":                                      fail,
		"{file: broken, exists: false}":                       fail,
		"{file: out, lacks: x}":                               inconclusive,
		"{file: loop, holds: x}":                              inconclusive,
		"{count: {files: README.md, lines: Usage, max: 0}}":   fail,
		"{count: {files: '*.md', lines: Usage, equals: 1}}":   pass,
		"{count: {files: '{out,*.md}', lines: TODO, max: 0}}": inconclusive,
		"{count: {files: manual/*.md, max: 0}}":               inconclusive,
	})
	require.Equal(t, "docs/guide.md", b.check("{file: README.md, holds: Usage}").Evidence[0].Path)
}

func TestAGitLFSFileIsJudgedByItsContent(t *testing.T) {
	here, lost := store.Hash([]byte("TODO\n")), store.Hash([]byte("lost\n"))
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 5\n"
	repo := branched(t, gittest.Files{".gitattributes": "*.dat filter=lfs -text\n"},
		gittest.Files{"here.dat": fmt.Sprintf(pointer, here), "lost.dat": fmt.Sprintf(pointer, lost)})
	repo.Write(gittest.Files{filepath.Join(".git/lfs/objects", here[:2], here[2:4], here): "TODO\n"})
	b := newFixture(t, repo)
	b.settles(outcomes{
		"{file: here.dat, lacks: TODO}":                  fail,
		"{file: here.dat, holds: TODO}":                  pass,
		"{file: lost.dat, lacks: lost}":                  inconclusive,
		"{file: lost.dat, holds: lost}":                  inconclusive,
		"{file: lost.dat, sha256: " + lost + "}":         pass,
		"{file: lost.dat, sha256: " + here + "}":         fail,
		"{count: {files: '*.dat', equals: 2}}":           pass,
		"{count: {files: '*.dat', lines: TODO, max: 0}}": fail,
		"{count: {files: '*.dat', lines: lost, max: 0}}": inconclusive,
	})
	require.True(t, b.check("{count: {files: '*.dat', lines: lost, max: 0}}").CouldNotRun, "so it is judged again after a fetch")
}

func TestASubmoduleIsReadOrLeavesTheCheckOpen(t *testing.T) {
	repo, inner := branched(t, nil, gittest.Files{"src/a.go": ""}), gittest.New(t)
	inner.Commit("Start", gittest.Files{"a.pem": "KEY\n"})
	repo.Git("clone", "-q", inner.Dir, "here")
	repo.Git("add", "here")
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",lost")
	repo.Git("commit", "-qm", "Add submodules")
	b := newFixture(t, repo)
	b.settles(outcomes{
		"{file: here/a.pem, holds: KEY}":           pass,
		"{file: here/a.pem, exists: false}":        fail,
		"{file: lost/a.pem, exists: false}":        inconclusive,
		"{file: lost/a.pem}":                       inconclusive,
		"{file: lost}":                             pass,
		"{count: {files: '*.pem', max: 0}}":        fail,
		"{count: {files: '*.pem', min: 1}}":        pass,
		"{count: {files: '*.key', max: 0}}":        inconclusive,
		"{count: {files: lost/**, min: 1}}":        inconclusive,
		"{count: {files: 'src/**/*.key', max: 0}}": pass,
	})
	require.Contains(t, b.check("{count: {files: '*.key', max: 0}}").Why, "repository lost")
}

func TestGroundTruthHidesNoChangeFromACheck(t *testing.T) {
	newFixture(t, branched(t, gittest.Files{"fixtures/a": "\n"}, gittest.Files{"fixtures/a": "TODO\n", "fixtures/b.pem": ""}), "fixtures").settles(outcomes{
		"{count: {files: fixtures, lines: TODO, max: 0}}": inconclusive,
		"{file: fixtures/a, lacks: TODO}":                 inconclusive,
		"{count: {files: '*.pem', max: 0}}":               fail,
		"{file: fixtures/a}":                              pass,
	})
}

func TestAFileInNoCommitIsNotDelivered(t *testing.T) {
	b := newFixture(t, branched(t, nil, gittest.Files{"a": ""}))
	b.outside("beside.txt", "done\n")
	ignored := b.outside("ignored.txt", "done\n")
	ignored.InWorkTree = true
	b.Outside[ignored.Path] = ignored
	b.settles(outcomes{
		"{file: ignored.txt}": inconclusive, "{file: ignored.txt, holds: done}": inconclusive, "{file: ignored.txt, lacks: done}": fail,
		"{file: beside.txt, holds: done}": pass,
	})
	require.Contains(t, b.check("{file: beside.txt}").Why, "in no commit")
}

func TestACheckDoesNotCopyALargeFile(t *testing.T) {
	large := strings.Repeat("some words on a line\n", 200_000)
	b := newFixture(t, branched(t, nil, gittest.Files{"large": large}))
	b.check("{file: large, lacks: TODO}") // what is made once is no part of the measure
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	b.settles(outcomes{"{file: large, holds: words, lacks: TODO}": pass})
	runtime.ReadMemStats(&after)
	require.Less(t, int(after.TotalAlloc-before.TotalAlloc), 2*len(large))
}

func TestACheckKeepsNoFileInMemory(t *testing.T) {
	const size, checks = 4 << 20, 6
	repo := branched(t, nil, gittest.Files{"large": strings.Repeat("x", size)})
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := live()
	for range checks { // as on a worker, each opens the work anew
		t.Run("", func(t *testing.T) { newFixture(t, repo).settles(outcomes{"{file: large, lacks: TODO}": pass}) })
	}
	require.Less(t, live()-before, 2*size)
}
