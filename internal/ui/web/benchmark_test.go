package web

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/cluster"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/loopback"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// served is a review page over a store with verdicts, and no engine.
type served struct {
	t       testing.TB
	address string
}

func serve(t testing.TB, issues int) served {
	git := gittest.New(t)
	commit := git.Commit("Add the loop", gittest.Files{"retry/loop.go": strings.Repeat("attempt++\n", 200)})
	ctx, stop := context.WithCancel(t.Context())
	st, err := state.Open(ctx, config.Env{Home: t.TempDir(), Store: t.TempDir()}, state.Options{})
	require.NoError(t, err)
	require.NoError(t, store.ForEach(ctx, issues, func(ctx context.Context, i int) error {
		r := rendertest.SampleRecord()
		r.Issue, r.Commit, r.Run, r.Commits, r.Verdict = i+1, commit, fmt.Sprintf("issue-acme-retry-%d-abc-def", i+1), nil, []verdict.Verdict{verdict.Confirmed, verdict.NotReproduced}[i%2]
		r.Host, r.Repo, r.Claims = "github.com", "acme/retry", r.Claims[:1]
		r.Claims[0].Evidence = []verdict.Evidence{{Type: verdict.EvidenceQuote, Commit: commit, Path: "retry/loop.go", Line: 48, Quote: "attempt++"}}
		issue := verdict.Issue{Number: i + 1, Title: fmt.Sprintf("Retry drops error %d", i+1), Body: strings.Repeat("It returns nil after the last attempt. ", 30), Reactions: i % 7}
		if err := st.Store.PutJSON(ctx, storekey.Result(r.Run), r); err != nil {
			return err
		}
		if err := st.Store.PutJSON(ctx, storekey.Issue(r.Run, r.Issue), issue); err != nil {
			return err
		}
		return sweep.Remember(ctx, st.Store, fmt.Sprintf("acme-retry-%d-abc", r.Issue), sweep.Reached{Run: r.Run, At: time.Now()})
	}))
	page := New(ctx, runs.New(st, cluster.Options{}), Options{Repo: verdict.Source{Host: "github.com", Repo: "acme/retry", Dir: git.Dir}})
	address, server, err := loopback.Serve(0, loopback.NewBase(), page)
	require.NoError(t, err)
	t.Cleanup(func() {
		stop()
		_ = server.Close()
		page.Wait()
	})
	return served{t, address}
}

// call sends body if there is one, and returns the answer.
func (s served) call(path, body string) string {
	method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""]
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.address+"/api/"+path+"&repo="+url.QueryEscape("github.com+acme+retry"), strings.NewReader(body))
	require.NoError(s.t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.Equal(s.t, http.StatusOK, response.StatusCode, string(answer))
	return string(answer)
}

func TestTheQueueIsPagedAndFiltered(t *testing.T) {
	s := serve(t, 120)
	s.call("decide?", `{"kind": "accept", "issues": [{"issue": 1}, {"issue": 2}]}`)
	for query, want := range map[string]string{
		"page=9":                          `"page":3,"pages":3,"from":101,"matching":118,"all":120`,
		"action=all":                      `"matching":120`,
		"action=publish":                  `"matching":2`,
		"outcome=confirmed":               `"matching":59`,
		"word=drops&word=error+11":        `"matching":11`,
		"number=1&number=99&outcome=none": `"matching":2`,
		"word=nowhere":                    `{"rows":[],"page":1,"pages":1`,
	} {
		require.Contains(t, s.call("queue?"+query, ""), want, query)
	}
	require.Contains(t, s.call("issue?issue=5", ""), `"first":43,"from":48,"to":48`)
}

// BenchmarkReviewPage asks a store of 100 issues and one of 10,000 in turns, over loopback, and
// reports each answer's time with the larger as a multiple of that with the smaller. The
// servers read their stores again meanwhile, as they do while a page is open.
func BenchmarkReviewPage(b *testing.B) {
	small, large := serve(b, 100), serve(b, 10_000)
	small.call("queue?", "")
	began := time.Now()
	large.call("queue?", "")
	b.Logf("The first answer with 10,000 took %s.", time.Since(began))
	for name, request := range map[string][2]string{
		"queue": {"queue?page=2"}, "search": {"queue?word=drops&word=error&outcome=confirmed"}, "issue": {"issue?issue=50"},
		"decision": {"decide?", `{"kind": "reject", "because": "no", "issues": [{"issue": 7}]}`},
	} {
		b.Run(name, func(b *testing.B) {
			var took [2]time.Duration
			for b.Loop() {
				for i, s := range []served{small, large} {
					began := time.Now()
					s.call(request[0], request[1])
					took[i] += time.Since(began)
				}
			}
			b.ReportMetric(float64(took[1])/float64(took[0]), "×100-issues")
			b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms/answer")
		})
	}
}
