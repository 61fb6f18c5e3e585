package cite

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/store"
)

type files = gittest.Files

const (
	broken = "package q\n\nfunc Pop(q []int) int {\n\tlast := len(q)\n\treturn q[last]\n}\n"
	fixed  = "package q\n\nfunc Pop(q []int) int {\n\tlast := len(q) - 1\n\treturn q[last]\n}\n"
)

func ever(e verdict.Evidence) verdict.Evidence { e.History = true; return e }

func TestVerify(t *testing.T) {
	r := gittest.New(t)
	long := strings.Repeat("many words ", 90)
	r.Commit("start", files{"q.go": broken, "old/gone.txt": "retiredName\n", "long.txt": long, "dos.txt": "\uFEFFfirst line\r\n"})
	r.Git("tag", "v1.0.0")
	r.Git("rm", "-q", "old/gone.txt")
	head := r.Commit("Mend the index", files{"q.go": fixed})
	future := r.Commit("later", files{"new.txt": "futureName\n"})
	log := "ok\nFAIL: TestPop\n"
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(log)))
	source := Source{View: r.View(head), Issues: map[int]intake.Report{7: intake.Read(verdict.Issue{Title: "Pop fails", Body: "It reads past the end. <!-- unseen words -->"}, intake.Options{})},
		Stored: func(_ context.Context, key string) ([]byte, error) {
			if key == "lost" {
				return nil, store.ErrNotFound
			}
			return []byte(log), nil
		}}
	for standing, cases := range map[verdict.Standing][]verdict.Evidence{
		verdict.Holds: {
			QuoteOf("", "./q.go", 4, "len(q) - 1   return q[last]"), QuoteOf("v1.0.0", "old/gone.txt", 1, "retiredName"), QuoteOf(head[:8], "dos.txt", 1, "first line"),
			{Type: "quote", Path: "long.txt", Line: 1, Quote: long},
			AbsenceOf("", "old", ""), AbsenceOf("", "", "retiredName"), ever(AbsenceOf("", "new.txt", "")), ever(AbsenceOf("", "", "futureName")), ever(AbsenceOf("", "q.go", "retiredName")),
			{Type: "commit", Commit: head, Path: "old", Quote: "Mend the"}, {Type: "issue", Issue: 7, Quote: "reads past the end"},
			{Type: "run", Log: "log", SHA256: sum, Quote: "FAIL: TestPop"}, {Type: "file", SHA256: sum}, {Type: "file", SHA256: sum, Line: 2, Quote: "TestPop"},
		},
		verdict.Untrue: {
			QuoteOf("", "q.go", 3, "last := len(q)"), QuoteOf("", "q.go", 6, "}"), QuoteOf("", "q.go", 5, "return"), QuoteOf("", "q.go", 2, "func Pop"), QuoteOf("", "q.go", 99, "package q"),
			QuoteOf("", "../q.go", 1, "package q"), QuoteOf(future, "new.txt", 1, "futureName"), {Type: "quote", Path: "long.txt", Line: 1, Quote: long + "invented"},
			AbsenceOf("", "", ""), AbsenceOf("", "q.go", ""), AbsenceOf("", "none.go", "Push"), AbsenceOf("", "", "- 1 return q"),
			ever(AbsenceOf("", "old/gone.txt", "")), ever(AbsenceOf("", "", "retiredName")), ever(AbsenceOf("", "q.go", "len(q) return")),
			CommitOf(""), CommitOf(future), {Type: "commit", Commit: head, Path: "long.txt"}, {Type: "commit", Commit: head, Quote: "other words"},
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
			require.LessOrEqual(t, len(got.Evidence.Quote), MaxQuote)
		}
	}
	got, err := source.Verify(t.Context(), QuoteOf("", "./q.go", 1, "return q[last]"))
	require.NoError(t, err)
	require.Equal(t, QuoteOf(head, "q.go", 1, "return q[last]"), got.Evidence)
	require.Contains(t, got.Why, "line 5")
}

func TestIncompleteClones(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", files{"q.go": broken})
	head := r.Commit("mend", files{"q.go": fixed})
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
	require.Equal(t, verdict.Unavailable, standing(ever(AbsenceOf("", "", "Push"))))

	r.Write(files{".git/shallow": head + "\n"})
	require.Equal(t, verdict.Untrue, standing(ever(AbsenceOf("", "none.go", ""))))

	drop("HEAD:q.go")
	require.Equal(t, verdict.Unavailable, standing(QuoteOf("", "q.go", 1, "package q")))
	require.Equal(t, verdict.Unavailable, standing(AbsenceOf("", "", "Push")))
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
