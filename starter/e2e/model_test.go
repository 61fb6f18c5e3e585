package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

// faultsFirst gives each of the faults once, and is honest from then on.
func faultsFirst(faults ...modeltest.Response) behaviour {
	var asked atomic.Int32
	return func(req model.Request) modeltest.Response {
		if n := int(asked.Add(1)); n <= len(faults) {
			return faults[n-1]
		}
		return honest(req)
	}
}

func TestPassingFaultsOfEitherAPIAreRiddenOut(t *testing.T) {
	t.Parallel()
	for _, api := range []string{"chat", "responses"} {
		t.Run(api, func(t *testing.T) {
			t.Parallel()
			w, server := newWorld(t).withModel("careful", byJob(map[string]behaviour{
				"split":   faultsFirst(modeltest.RateLimit(time.Second)),
				"check":   faultsFirst(modeltest.Overflow(modeltest.OpenAI)),
				"skeptic": faultsFirst(modeltest.ServerError(http.StatusBadGateway)),
			}))

			out := w.with("SKEPTIC_MODEL_API=" + api).run(w.meanCommand("--json")...).exits(0)

			require.Equal(t, verdict.Confirmed, out.record().Verdict)
			require.Equal(t, 2, strings.Count(out.stderr, "trying again"), out.stderr)
			require.Len(t, server.Requests(), out.record().Usage.ModelCalls+3)
			for _, e := range server.Requests() {
				require.Equal(t, api, e.API)
				require.Empty(t, e.Invalid)
			}
		})
	}
}

func TestAClaimThatTheModelCannotAnswerIsUnproven(t *testing.T) {
	t.Parallel()
	for how, response := range map[string]modeltest.Response{
		"refused":               modeltest.Refusal("I cannot help with that."),
		"SKEPTIC_MODEL_CONTEXT": modeltest.Overflow(modeltest.LlamaCpp),
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			w, _ := newWorld(t).withModel("careful", byJob(map[string]behaviour{"check": always(response)}))

			record := w.run(w.meanCommand("--json")...).exits(0).record()

			require.Equal(t, verdict.NeedsEvidence, record.Verdict)
			require.Contains(t, record.Claims[0].How, how)
		})
	}
}

func TestAModelThatCannotBePaidForStoresNoVerdict(t *testing.T) {
	t.Parallel()
	for _, broke := range []string{"check", "skeptic"} {
		t.Run(broke, func(t *testing.T) {
			t.Parallel()
			w, server := newWorld(t).withModel("careful", byJob(map[string]behaviour{broke: faultsFirst(modeltest.Quota())}))
			command := w.meanCommand("--json", "--domain", "security")

			out := w.run(command...).exits(4)

			require.Contains(t, out.stderr, "quota")
			require.Empty(t, out.stdout)
			require.Empty(t, w.storedVerdicts())

			require.Equal(t, verdict.Confirmed, w.run(command...).exits(0).record().Verdict)
			require.Len(t, requestsOf(server, "split"), 1, "replies outlive the failed run")
		})
	}
}

func TestNoSecretIsWrittenAnywhere(t *testing.T) {
	t.Parallel()
	const key, password = "sk-key-of-careful", "password-in-a-url"
	w, hub := onGitHub(t, meanOnGitHub)
	w.repo.Git("remote", "set-url", "origin", "http://user:"+password+"@"+githubtest.Host+"/"+statsRepo+".git")
	hub.Fail("/search/issues", 1, githubtest.Reply(http.StatusUnprocessableEntity, `{"message": "not with `+githubtest.Token+`"}`))
	w, server := w.withModel("careful", byJob(map[string]behaviour{
		"split": faultsFirst(modeltest.Raw(http.StatusBadGateway, "no upstream for {key}"), modeltest.BadKey()),
	}))
	w = w.with("SKEPTIC_DEBUG=1")

	failed, finished := w.run("issue", "7").exits(4), w.run("issue", "7", "--json").exits(0)

	require.Contains(t, failed.stderr, "OPENAI_API_KEY")
	require.Equal(t, "Bearer "+key, server.Requests()[0].Authorization)
	written := filesUnder(t, w.home)
	require.Contains(t, written, "engine/engine.log")
	written["the output"] = failed.stdout + failed.stderr + finished.stdout + finished.stderr
	for _, e := range server.Requests() {
		written["the model's requests"] += string(e.Body)
	}
	for place, text := range written {
		for _, secret := range []string{key, githubtest.Token, password} {
			require.False(t, strings.Contains(text, secret), "%s holds %s", place, secret)
		}
	}
}

func TestAModelThatKeepsFailingEndsTheRun(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t).withModel("down", always(modeltest.ServerError(http.StatusServiceUnavailable)))

	require.Contains(t, w.run(w.meanCommand()...).exits(4).stderr, "No verdict was stored")

	require.Len(t, server.Requests(), 5)
	require.Empty(t, w.storedVerdicts())
}
