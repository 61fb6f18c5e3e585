package e2e

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

const judgedContract = answerContract + "  - {id: clear, must: The answer is stated clearly}\n"

var answerLine = obj{"type": "quote", "path": "answer", "line": 1, "quote": "the answer is forty-two"}

func TestRatifyLetsNoModelOverruleACheck(t *testing.T) {
	t.Parallel()
	w, _ := answerWorld(t).withModel("agreeable", func(req model.Request) modeltest.Response {
		if !hasRead(req) {
			return modeltest.Call("read", obj{"path": "answer"})
		}
		return votes("PASS", answerLine, "tests", "clear")
	})
	w.work(gittest.Files{"answer": "the answer is forty-two\n"})

	r := w.ratifies(1, w.file("contract.yaml", judgedContract))

	require.Equal(t, []verdict.Outcome{verdict.Fail, verdict.Pass}, []verdict.Outcome{r.Criteria[0].Verdict, r.Criteria[1].Verdict})
}

func TestRatifysThreeSkepticsWorkAtOnceAndAlone(t *testing.T) {
	t.Parallel()
	panel := []string{"first", "second", "third"}
	thoughtOf := func(name string) string { return "A thought of the " + name + " skeptic" }
	// No skeptic is answered until all three have asked, at each of two turns.
	var barriers [2]sync.WaitGroup
	barriers[0].Add(len(panel))
	barriers[1].Add(len(panel))
	meet := func(turn int) {
		barriers[turn].Done()
		barriers[turn].Wait()
	}
	w, server := answerWorld(t).withModel("unused", func(req model.Request) modeltest.Response {
		if hasRead(req) {
			meet(1)
			return votes("PASS", answerLine, "clear")
		}
		meet(0)
		return modeltest.Text(thoughtOf(req.Model)).And("log", obj{}).And("diff", obj{"commit": "HEAD"}).And("run", obj{"name": "count"})
	})
	w = w.with("SKEPTIC_PANEL=" + strings.Join(panel, ","))
	w.work(gittest.Files{"answer": "the answer is forty-two\n42\n"})

	r := w.ratifies(0, w.file("contract.yaml", judgedContract+"commands: {count: [wc, -l, answer]}\n"), "--domain", "money")

	require.Len(t, r.Skeptics, 3)
	require.Len(t, server.Requests(), 6)
	for _, exchange := range server.Requests() {
		body, read := string(exchange.Body), hasRead(exchange.Request)
		require.NotContains(t, body, executorsWords)
		require.Equal(t, read, strings.Contains(body, "2 answer"), "it ran the command")
		for _, name := range panel {
			require.Equal(t, read && name == exchange.Request.Model, strings.Contains(body, thoughtOf(name)))
		}
	}
}
