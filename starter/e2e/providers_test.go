package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

// withProvider is like withModel, with a fake that is as strict as the provider.
func (w *world) withProvider(p modeltest.Provider, handler behaviour) (*world, *modeltest.Server) {
	server := p.Start(w.t, handler)
	return w.with("SKEPTIC_MODEL=careful", "SKEPTIC_MODEL_API="+p.API, "OPENAI_BASE_URL="+server.URL()), server
}

// untilForced remarks and reads for as long as it may, and then gives the response.
func untilForced(response modeltest.Response) behaviour {
	return func(req model.Request) modeltest.Response {
		if req.Force != "" || len(req.Tools) == 1 {
			return response
		}
		reading := modeltest.Text("Let me look.").And("read", obj{"path": "stats.go"}).And("search", obj{"text": "Mean"})
		reading.Reasoning = "opaque"
		return reading
	}
}

func TestAnIssueAndARatificationPassWithEveryProvider(t *testing.T) {
	t.Parallel()
	guard := obj{"type": "quote", "path": "stats.go", "line": 9, "quote": "return total / max(len(xs), 1)"}
	for _, p := range modeltest.Providers() {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			w, _ := newWorld(t).withProvider(p, byJob(map[string]behaviour{
				"check": untilForced(answer(obj{"result": "true", "how": "Nothing guards the division.", "evidence": []obj{dividingLine}})),
				"skeptic": func(req model.Request) modeltest.Response {
					if strings.Contains(req.Messages[0].Text, "- empty:") {
						return untilForced(votes("PASS", guard, "empty"))(req)
					}
					return honest(req)
				},
			}))

			record := w.run(w.meanCommand("--json")...).exits(0).record()
			w.work(gittest.Files{"stats.go": meanFixed})
			ratified := w.ratifies(0, w.file("contract.yaml", meanContract))

			require.Equal(t, verdict.Confirmed, record.Verdict)
			require.Empty(t, record.Shortfall())
			for _, usage := range []verdict.Usage{record.Usage, ratified.Usage} {
				require.Greater(t, usage.ModelCalls, 10)
				require.Equal(t, p.Caches(), usage.CachedTokens > 0)
			}
		})
	}
}

func TestAProviderThatBlocksEveryRequestPausesASweep(t *testing.T) {
	t.Parallel()
	p := modeltest.OpenAIResponses()
	w, _ := newWorld(t).withProvider(p, always(p.Blocks))
	w.commitMean()
	var issues strings.Builder
	for n := 1; n <= 7; n++ {
		fmt.Fprintf(&issues, `{"number": %d, "title": "Attack number %[1]d"}`+"\n", n)
	}

	out := w.run("backlog", "--from", w.file("issues.jsonl", issues.String()), "--concurrency", "1").exits(4)

	require.Contains(t, out.stderr, "paused after 5 of 7 issues: the model's provider refused 5 issues in a row")

	// Issues that were blocked before say nothing new of the account.
	sweep := []string{"backlog", "--from", w.file("issues.jsonl", issues.String()), "--concurrency", "1"}
	w.run(sweep...).exits(0)
	w.repo.Commit("Later", gittest.Files{"LICENSE": "Do as you like.\n"})
	w.run(sweep...).exits(0)
}

// The report is about Go's package path, so that the tools return real code.
const (
	starClaim  = "Match with a star does not match a name in a subfolder"
	starReport = "### Version\n\nThe newest, on linux/amd64\n\n### What I did\n\nWe let users exclude files from an upload with patterns:\n\n" +
		"```go\nok, err := path.Match(\"assets/*.png\", \"assets/icons/small.png\")\nfmt.Println(ok, err)\n```\n\n" +
		"### What I expected\n\n`true <nil>`, as with the patterns of our old uploader.\n\n### What happened\n\n" +
		"It prints `false <nil>`, so every icon is uploaded again on each run. With the file directly in the folder it works.\n\n" +
		"I had a quick look. The loop that skips bytes stops at the first slash. Also, two stars in a row are treated as one, " +
		"so doubling the star is no way round it."
)

// turnsOf gives its responses in turn.
func turnsOf(req model.Request, responses ...modeltest.Response) modeltest.Response {
	turn := len(slices.DeleteFunc(slices.Clone(req.Messages), func(m model.Message) bool { return m.Role != model.Assistant }))
	return responses[min(turn, len(responses)-1)]
}

// readsPath checks the report with its symptom and so many side claims. It searches, reads
// and looks at the log for the symptom, and reads once for anything else.
func readsPath(t *testing.T, code string, sideClaims int) behaviour {
	before, _, found := strings.Cut(code, "name[i] != '/'")
	require.True(t, found, "match.go has changed")
	line := strings.Count(before, "\n") + 1
	loop := obj{"type": "quote", "path": "match.go", "line": line, "quote": strings.Split(code, "\n")[line-1]}
	nearby := modeltest.Call("read", obj{"path": "match.go", "from": line - 20, "to": line + 40})
	holds := answer(obj{"result": "true", "how": "The loop that lets a star take more bytes ends at a slash.", "evidence": []obj{loop}})
	claims := []obj{
		{"text": starClaim, "kind": "runtime", "core": true, "symptom": true},
		{"text": "The loop that skips bytes stops at the first slash", "kind": "runtime"},
		{"text": "two stars in a row are treated as one", "kind": "runtime"},
	}
	return func(req model.Request) modeltest.Response {
		switch kind := job(req); {
		case kind == "split":
			return answer(obj{"type": "bug", "core_symptom": "Match returns false where a star would have to match a slash.", "claims": claims[:1+sideClaims]})
		case kind == "decisions":
			return turnsOf(req, modeltest.Call("search", obj{"text": "non-/"}), answer(obj{"decisions": []obj{}}))
		case kind == "skeptic":
			return turnsOf(req, nearby, votes("PASS", loop, "core-symptom", "confirmed"))
		case strings.Contains(req.Messages[0].Text, "Check this claim alone"):
			return turnsOf(req, nearby, holds)
		}
		return turnsOf(req, modeltest.Call("search", obj{"text": "Match("}), modeltest.Call("read", obj{"path": "match.go"}),
			modeltest.Call("log", obj{"path": "match.go"}), holds)
	}
}

// cachedShares verifies the report under two numbers, and returns what part of each one's
// input was cached. The first meets an empty cache.
func cachedShares(t *testing.T, p modeltest.Provider, sideClaims int) (first, second float64) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)
	files := gittest.Files{}
	for _, name := range []string{"match.go", "match_test.go", "path.go"} {
		code, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "src", "path", name))
		require.NoError(t, err)
		files[name] = string(code)
	}
	w, _ := newWorld(t).withProvider(p, readsPath(t, files["match.go"], sideClaims))
	w.repo.Commit("Add Match", files)
	share := func(number int) float64 {
		issue := w.file("issue.json", marshal(t, obj{"number": number, "title": starClaim, "body": starReport}))
		record := w.run("issue", "--from", issue, "--json").exits(0).record()
		require.Equal(t, verdict.Confirmed, record.Verdict)
		require.Equal(t, 9+2*sideClaims, record.Usage.ModelCalls)
		share := float64(record.Usage.CachedTokens) / float64(record.Usage.InputTokens)
		t.Logf("%d claims, issue %d: %.0f%% cached, %+v", 1+sideClaims, number, 100*share, record.Usage)
		return share
	}
	return share(1), share(2)
}

func TestMostOfAnIssuesInputIsCached(t *testing.T) {
	t.Parallel()
	for _, p := range []modeltest.Provider{modeltest.OpenAIChat(), modeltest.OpenAIResponses()} {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			first, second := cachedShares(t, p, 2)
			require.GreaterOrEqual(t, first, 0.6)
			require.Greater(t, second, first)

			_, second = cachedShares(t, p, 0)
			require.GreaterOrEqual(t, second, 0.6)
		})
	}
}
