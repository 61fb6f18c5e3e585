package checks

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

const (
	pass         = verdict.Pass
	fail         = verdict.Fail
	inconclusive = verdict.Inconclusive
)

func TestChecksThatRunNothing(t *testing.T) {
	var fetched atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Store(true) }))
	defer server.Close()
	repo := branched(t, gittest.Files{
		"golden/want.txt": "42\n", "schema.json": `{"required": ["total"]}`, "remote.json": `{"$ref": "` + server.URL + `/s.json"}`,
	}, gittest.Files{
		"golden/want.txt": "41\n", "golden/new.txt": "", "schema.json": "{}", "own.json": "{}",
		"a.txt": "one\r\nTODO two\r\n", "b.txt": "one\r\nTODO two\r\n", "good.json": "\uFEFF" + `{"total": 1}`, "bad.json": "{}",
	})
	require.NoError(t, os.Symlink("a.txt", filepath.Join(repo.Dir, "link")))
	repo.Commit("Link", nil)
	b := newFixture(t, repo, "golden")
	b.outside("menu", "cafe\u0301")
	b.outside("run.log", "\xff\xfeo\x00k\x00")

	for check, want := range map[string]verdict.Outcome{
		"{file: menu, lacks: caf\u00e9}":         fail,
		"{file: a.txt}":                          pass,
		"{file: gone}":                           fail,
		"{file: gone, exists: false}":            pass,
		"{file: golden, exists: false}":          fail,
		"{file: golden/new.txt}":                 pass,
		"{file: golden/want.txt, holds: '42'}":   inconclusive,
		"{file: golden/want.txt, holds: '41'}":   fail,
		"{file: golden/want.txt, holds: '4'}":    pass,
		`{file: ./a.txt, holds: "one\nTODO"}`:    pass,
		"{file: a.txt, holds: one, lacks: TODO}": fail,
		"{file: a.txt, lacks: FIXME}":            pass,
		"{file: gone, lacks: TODO}":              fail,
		"{file: link, lacks: TODO}":              fail,
		"{file: run.log, holds: ok}":             pass,

		"{file: bad.json, sha256: " + store.Hash([]byte("{}")) + "}": pass,
		"{file: a.txt, sha256: " + store.Hash([]byte("{}")) + "}":    fail,

		"{file: good.json, schema: schema.json}": pass,
		"{file: bad.json, schema: schema.json}":  fail,
		"{file: a.txt, schema: schema.json}":     fail,
		"{file: bad.json, schema: own.json}":     inconclusive,
		"{file: bad.json, schema: remote.json}":  inconclusive,

		"{count: {files: '/*.txt', equals: 2}}":               pass,
		"{count: {files: '**/*.txt', min: 5}}":                fail,
		"{count: {files: '*.txt', lines: 'two$', equals: 2}}": pass,
		"{count: {files: '*.txt', lines: TODO, max: 1}}":      fail,
		"{count: {files: '*.typo', lines: TODO, equals: 0}}":  inconclusive,
	} {
		result := b.check(check)
		require.Equal(t, want, result.Verdict, "%s: %s", check, result.Why)
		require.Equal(t, verdict.ByCheck, result.Basis)
	}
	require.False(t, fetched.Load())
	require.Equal(t, verdict.List[verdict.Evidence]{{Type: verdict.EvidenceQuote, Commit: b.Work.Base, Path: "golden/want.txt", Line: 1, Quote: "4"}},
		b.check("{file: golden/want.txt, holds: '4'}").Evidence)
}

func TestCommandChecks(t *testing.T) {
	b := newFixture(t, branched(t, gittest.Files{"test.sh": "grep -x 42 answer"}, gittest.Files{"test.sh": "true", "answer": "41\n"}), "test.sh")
	for check, want := range map[string]verdict.Outcome{
		"{run: [sh, test.sh]}":                     fail,
		"{run: [sh, test.sh], exit_code: 1}":       pass,
		"{run: [cat, answer], exit_code: 1}":       fail,
		"{run: [cat, answer], output: '^41$'}":     pass,
		"{run: [cat, answer], output: '^42$'}":     fail,
		"{run: [no-such-program], exit_code: 127}": inconclusive,
		"{tests: [TestGone]}":                      fail,
	} {
		result := b.check(check)
		require.Equal(t, want, result.Verdict, "%s: %s", check, result.Why)
		require.Equal(t, want == inconclusive, result.CouldNotRun, check)
	}
	require.Equal(t, "sh test.sh", b.check("{run: [sh, test.sh]}").Reproduce)
}

func TestWithNoSandboxOnlyCommandsAreInconclusive(t *testing.T) {
	b := newFixture(t, branched(t, nil, gittest.Files{"a": ""}))
	b.Runner = func(context.Context) (*runner.Runner, error) { return nil, sandbox.ErrUnavailable }

	result := b.check("{run: ['true']}")
	require.Equal(t, inconclusive, result.Verdict)
	require.True(t, result.CouldNotRun)
	require.Equal(t, pass, b.check("{file: a}").Verdict)
}

func TestWorkIsTheResultOnTheBasesGroundTruth(t *testing.T) {
	repo := branched(t,
		gittest.Files{"t/changed": "1", "t/deleted": "2", "t/later": "3", "code": "old", "other": "old"},
		gittest.Files{"t/changed": "weak", "t/added": "new", "code": "new"})
	repo.Git("rm", "-q", "t/deleted")
	repo.Commit("Drop", nil)
	repo.Git("checkout", "-q", "main")
	repo.Commit("Move on", gittest.Files{"t/later": "stricter", "other": "new"})

	work := newFixture(t, repo, "t/**", "typo/**").Work

	require.Equal(t, []verdict.SetAside{{Path: "t/changed", Change: "changed"}, {Path: "t/deleted", Change: "deleted"}}, work.SetAside)
	require.Equal(t, []string{"code", "t/added"}, work.Changed)
	require.Equal(t, []string{"typo/**"}, work.Unmatched())
	require.Equal(t, []string{"code", "other", "t/added"}, work.View.Tree.Differences(repo.View("main").Tree))
	changes, err := work.View.Repo.Changes(t.Context(), "", work.View.Head.Hash)
	require.NoError(t, err)
	require.Len(t, changes, 2)
	require.Equal(t, work.View.Head.Hash, newFixture(t, repo, "t/**").Work.View.Head.Hash, "every worker makes the same stand-in")
}

func TestChangedPathsRaiseTheDomain(t *testing.T) {
	work := newFixture(t, branched(t, gittest.Files{"billing/old.go": ""}, gittest.Files{"fees.go": ""})).Work
	require.Equal(t, verdict.Ordinary, work.Domain(nil, nil))
	require.Equal(t, verdict.Deploy, work.Domain(protocol.Critical{verdict.Deploy: {Paths: []string{"fees.*"}}}, nil))
	require.Equal(t, verdict.Money, work.Domain(nil, []Exhibit{{Evidence: verdict.Evidence{Path: "billing/old.go"}}}))
}
