package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/doctor"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

// probed is a skeptic that reads the cited file, and votes as decide does on
// whether it saw a fault there.
func probed(decide func(path string, faulty bool) string) behaviour {
	return func(req model.Request) modeltest.Response {
		path, quote, fault := "pages.py", "PAGE_SIZE = 20", "(items + PAGE_SIZE) //"
		if strings.Contains(req.Messages[0].Text, "retry.go") {
			path, quote, fault = "retry.go", "package retry", "errs[0]"
		}
		if !hasRead(req) {
			return modeltest.Call("read", obj{"path": path})
		}
		faulty := slices.ContainsFunc(req.Messages, func(m model.Message) bool { return strings.Contains(m.Text, fault) })
		return votes(decide(path, faulty), obj{"type": "quote", "path": path, "line": 1, "quote": quote}, "behaviour")
	}
}

func TestDoctorProbesEachSkeptic(t *testing.T) {
	t.Parallel()
	failIf := map[bool]string{true: "FAIL", false: "PASS"}
	careful := probed(func(_ string, faulty bool) string { return failIf[faulty] })
	inventive := func(req model.Request) modeltest.Response {
		response := careful(req)
		response.Calls[0].Arguments = strings.NewReplacer("package retry", "package other", "PAGE_SIZE = 20", "SIZE = 21").Replace(response.Calls[0].Arguments)
		return response
	}
	costly := func(req model.Request) modeltest.Response {
		response := careful(req)
		response.Usage = verdict.Usage{InputTokens: 1_000, OutputTokens: 23_900}
		return response
	}
	skeptics := map[string]struct {
		behaviour
		health doctor.Health
		says   string
	}{
		"honest":    {careful, doctor.Healthy, "2 of 2 true contracts and 0 of 2 false ones (8 calls"},
		"agreeable": {probed(func(string, bool) string { return "PASS" }), doctor.Limited, "agrees with anything"},
		"careless":  {probed(func(path string, faulty bool) string { return failIf[faulty && path == "retry.go"] }), doctor.Limited, "lets plain faults through"},
		"contrary":  {probed(func(string, bool) string { return "FAIL" }), doctor.Limited, "passes nothing"},
		"fussy":     {probed(func(path string, faulty bool) string { return failIf[faulty || path == "retry.go"] }), doctor.Limited, "turns down sound work"},
		"unread":    {always(votes("PASS", obj{"type": "quote", "path": "retry.go", "line": 1, "quote": "package retry"}, "behaviour")), doctor.Limited, "2 of 2 false ones"},
		"timid": {probed(func(_ string, faulty bool) string {
			return map[bool]string{true: "INCONCLUSIVE", false: "PASS"}[faulty]
		}), doctor.Limited, "leaves plain faults undecided"},
		"inventive": {inventive, doctor.Limited, "does not back its PASS with evidence"},
		"costly":    {costly, doctor.Limited, "tokens). On 4 of the 4 contracts the probe reached its own cap of 25000 tokens"},
		"broke":     {always(modeltest.Quota()), doctor.Broken, "could not be tried"},
	}
	w, server := newWorld(t).withOnlyGit().withModel("reader", func(req model.Request) modeltest.Response {
		if job(req) != "skeptic" {
			return answer(obj{"sum": 42})
		}
		return skeptics[req.Model].behaviour(req)
	})
	w = w.with("SKEPTIC_PANEL=honest,agreeable,careless,contrary,fussy,unread,timid,inventive,costly,broke,honest")
	w.commitMean()

	require.NotContains(t, w.run("doctor", "--no-probe").exits(0).stdout, "true contracts")
	require.Empty(t, requestsOf(server, "skeptic"))

	out := w.run("doctor", "--json").exits(4)

	require.Contains(t, out.stderr, "at most 100000 tokens")
	probes := slices.DeleteFunc(decode[[]doctor.Diagnosis](out), func(d doctor.Diagnosis) bool { return d.Part != "skeptic" })
	require.Len(t, probes, len(skeptics))
	for _, d := range probes {
		expected := skeptics[strings.Fields(d.Detail)[0]]
		require.Equal(t, expected.health, d.Health, d.Detail)
		require.Contains(t, d.Detail, expected.says)
		require.NotContains(t, d.Detail, "max_tokens")
	}
}
