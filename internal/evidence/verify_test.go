package evidence

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/intake"
	"github.com/skeptic/skeptic/internal/store"
	"github.com/skeptic/skeptic/internal/verdict"
)

type files = gittest.Files

const (
	broken = "package q\n\nfunc Pop(q []int) int {\n\tlast := len(q)\n\treturn q[last]\n}\n"
	mended = "package q\n\nfunc Pop(q []int) int {\n\tlast := len(q) - 1\n\treturn q[last]\n}\n"
)

func ever(e verdict.Evidence) verdict.Evidence { e.History = true; return e }

func TestVerify(t *testing.T) {
	r := gittest.New(t)
	long := strings.Repeat("many words ", 90)
	r.Commit("start", files{"q.go": broken, "old/gone.txt": "retiredName\n", "long.txt": long, "dos.txt": "\uFEFFfirst line\r\n"})
	r.Git("tag", "v1.0.0")
	r.Git("rm", "-q", "old/gone.txt")
	head := r.Commit("Mend the index", files{"q.go": mended})
	future := r.Commit("later", files{"new.txt": "futureName\n"})
	log := "ok\nFAIL: TestPop\n"
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(log)))
	source := Source{View: r.View(head), Issues: map[int]intake.Report{7: read("Pop fails", "It reads past the end. <!-- unseen words -->")},
		Stored: func(_ context.Context, key string) ([]byte, error) {
			if key == "lost" {
				return nil, store.ErrNotFound
			}
			return []byte(log), nil
		}}
	for standing, cases := range map[verdict.Standing][]verdict.Evidence{
		verdict.Holds: {
			quoteOf("", "./q.go", 4, "len(q) - 1   return q[last]"), quoteOf("v1.0.0", "old/gone.txt", 1, "retiredName"), quoteOf(head[:8], "dos.txt", 1, "first line"),
			{Type: "quote", Path: "long.txt", Line: 1, Quote: long},
			absenceOf("", "old", ""), absenceOf("", "", "retiredName"), ever(absenceOf("", "new.txt", "")), ever(absenceOf("", "", "futureName")), ever(absenceOf("", "q.go", "retiredName")),
			{Type: "commit", Commit: head, Path: "old", Quote: "Mend the"}, {Type: "issue", Issue: 7, Quote: "reads past the end"},
			{Type: "run", Log: "log", SHA256: sum, Quote: "FAIL: TestPop"}, {Type: "file", SHA256: sum}, {Type: "file", SHA256: sum, Line: 2, Quote: "TestPop"},
		},
		verdict.Untrue: {
			quoteOf("", "q.go", 3, "last := len(q)"), quoteOf("", "q.go", 6, "}"), quoteOf("", "q.go", 5, "return"), quoteOf("", "q.go", 2, "func Pop"), quoteOf("", "q.go", 99, "package q"),
			quoteOf("", "../q.go", 1, "package q"), quoteOf(future, "new.txt", 1, "futureName"), {Type: "quote", Path: "long.txt", Line: 1, Quote: long + "invented"},
			absenceOf("", "", ""), absenceOf("", "q.go", ""), absenceOf("", "none.go", "Push"), absenceOf("", "", "- 1 return q"),
			ever(absenceOf("", "old/gone.txt", "")), ever(absenceOf("", "", "retiredName")), ever(absenceOf("", "q.go", "len(q) return")),
			commitOf(""), commitOf(future), {Type: "commit", Commit: head, Path: "long.txt"}, {Type: "commit", Commit: head, Quote: "other words"},
			{Type: "issue", Issue: 7, Quote: "unseen words"}, {Type: "run", Log: "log", SHA256: sum, Quote: "PASS all"}, {Type: "run", Log: "log", SHA256: "00"},
			{Type: "file", SHA256: sum, Line: 1, Quote: "TestPop"}, {Type: "file", SHA256: "../x"}, {Type: "hunch"},
		},
		verdict.Unavailable: {{Type: "issue", Issue: 8, Quote: "some words"}, {Type: "run", Log: "lost", SHA256: sum}},
	} {
		for _, e := range cases {
			got, err := source.Verify(t.Context(), e)
			require.NoError(t, err)
			require.Equal(t, standing, got.Standing, "%v: %s", e, got.Why)
			require.Equal(t, standing == verdict.Holds, got.Why == "")
			require.LessOrEqual(t, len(got.Evidence.Quote), maxQuote)
		}
	}
	got, err := source.Verify(t.Context(), quoteOf("", "./q.go", 1, "return q[last]"))
	require.NoError(t, err)
	require.Equal(t, quoteOf(head, "q.go", 1, "return q[last]"), got.Evidence)
	require.Contains(t, got.Why, "line 5")
}

func TestIncompleteClones(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", files{"q.go": broken})
	head := r.Commit("mend", files{"q.go": mended})
	standing := func(e verdict.Evidence) verdict.Standing {
		got, err := Source{View: r.View(head)}.Verify(t.Context(), e)
		require.NoError(t, err)
		return got.Standing
	}
	drop := func(rev string) {
		id := r.Git("rev-parse", rev)
		require.NoError(t, os.Remove(filepath.Join(r.Dir, ".git", "objects", id[:2], id[2:])))
	}
	drop("HEAD~:q.go")
	require.Equal(t, verdict.Unavailable, standing(ever(absenceOf("", "", "Push"))))

	r.Write(files{".git/shallow": head + "\n"})
	require.Equal(t, verdict.Untrue, standing(ever(absenceOf("", "none.go", ""))))
	require.Contains(t, whyNot(t, r, verdict.Baseline{}, head, "q.go"), "shallow")

	drop("HEAD:q.go")
	require.Equal(t, verdict.Unavailable, standing(quoteOf("", "q.go", 1, "package q")))
	require.Equal(t, verdict.Unavailable, standing(absenceOf("", "", "Push")))
}

func TestRecheck(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", files{"q.go": broken})
	fix := r.Commit("mend", files{"q.go": mended})
	record := verdict.Record{FixedBy: &verdict.Fix{Commit: fix}, Claims: []verdict.Claim{{Evidence: []verdict.Evidence{quoteOf(fix, "q.go", 4, "len(q) - 1")}}}}
	expect := func(ok bool, quote, fixed verdict.Standing) {
		t.Helper()
		got, err := Source{View: r.View(fix)}.Recheck(t.Context(), record, r.View("HEAD"))
		require.NoError(t, err)
		require.Equal(t, []any{ok, quote, fixed}, []any{got.OK, got.Evidence[0].Standing, got.Evidence[1].Standing})
	}
	expect(true, verdict.Holds, verdict.Holds)
	r.Git("mv", "q.go", "queue.go")
	r.Commit("rename", files{"queue.go": "// Queues.\n" + mended})
	expect(true, verdict.Moved, verdict.Holds)
	r.Commit("tidy", files{"queue.go": "// Queues.\n" + broken})
	expect(false, verdict.Stale, verdict.Stale)
	record.Claims[0].Evidence[0].Line = 1
	expect(false, verdict.Untrue, verdict.Stale)
}

func TestRecheckRefusesAVerdictStrippedOfItsEvidence(t *testing.T) {
	r := gittest.New(t)
	source := Source{View: r.View(r.Commit("start", files{"q.go": broken}))}
	for name, ok := range map[verdict.Verdict]bool{verdict.NotReproduced: false, verdict.NeedsEvidence: true} {
		record := verdict.Record{Type: verdict.Bug, Verdict: name, Claims: []verdict.Claim{{Core: true, Result: verdict.False}}}
		got, err := source.Recheck(t.Context(), record, nil)
		require.NoError(t, err)
		require.Equal(t, ok, got.OK, name)
	}
}

func TestHistoryAbsenceToleratesOnlyUnreadData(t *testing.T) {
	for lost, want := range map[string]verdict.Standing{"demo.gif": verdict.Holds, "big.go": verdict.Unavailable} {
		r := gittest.New(t)
		r.Commit("start", files{"q.go": broken, lost: "too large for this clone\n"})
		id := r.Git("rev-parse", "HEAD:"+lost)
		r.Git("rm", "-q", lost)
		view := r.View(r.Commit("remove it", nil))
		require.NoError(t, os.Remove(filepath.Join(r.Dir, ".git", "objects", id[:2], id[2:])))

		got, err := Source{View: view}.Verify(t.Context(), verdict.Evidence{Type: verdict.EvidenceAbsent, Quote: "neverWritten", History: true})
		require.NoError(t, err)
		require.Equal(t, want, got.Standing, lost)
	}
}
