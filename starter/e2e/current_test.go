package e2e

import (
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

// unreliable answers as usual does, but for the job that it is told to fail at.
type unreliable struct {
	usual behaviour
	fault atomic.Pointer[map[string]modeltest.Response]
}

func (u *unreliable) fail(job string, response modeltest.Response) {
	u.fault.Store(&map[string]modeltest.Response{job: response})
}

func (u *unreliable) recover() { u.fault.Store(nil) }

func (u *unreliable) answer(req model.Request) modeltest.Response {
	if fault := u.fault.Load(); fault != nil {
		if response, ok := (*fault)[job(req)]; ok {
			return response
		}
	}
	return u.usual(req)
}

var junk = modeltest.Text("lorem ipsum")

func (w *world) dividesCommand() []string {
	w.commitMean()
	return []string{"ratify", "--json", w.file("contract.yaml", "evidence: [stats.go]\ncriteria: [{id: divides, must: Mean divides}]\n")}
}

func findsTheOriginal() behaviour {
	return byJob(map[string]behaviour{"duplicates": namesOriginal, "skeptic": agreeing(dividingLine)})
}

func TestCurrentVerdictFollowsTheCandidatesInAFile(t *testing.T) {
	t.Parallel()
	w, _ := newWorld(t).withModel("careful", findsTheOriginal())
	w.commitMean()
	verify := func(issues ...verdict.Issue) verdict.Record {
		return w.run("issue", "7", "--json", "--from", w.issuesFile(issues)).exits(0).record()
	}
	newer := verdict.Issue{Number: 9, Title: "Mean is slow", CreatedAt: meanOnGitHub.CreatedAt.AddDate(0, 1, 0)}

	alone := verify(meanOnGitHub)
	require.Equal(t, verdict.Confirmed, alone.Verdict)
	require.Equal(t, alone, verify(meanOnGitHub, newer), "an issue that is no candidate changes nothing")
	require.Equal(t, verdict.Duplicate, verify(meanOnGitHub, originalOnGitHub).Verdict)
}

func TestCurrentVerdictFollowsTheSearchOfGitHub(t *testing.T) {
	t.Parallel()
	w, hub := onGitHub(t, meanOnGitHub, originalOnGitHub)
	w, server := w.withModel("careful", findsTheOriginal())
	verify := func() verdict.Record { return w.run("issue", "7", "--json").exits(0).record() }

	hub.Fail("/search/issues", githubtest.Always, githubtest.Status(http.StatusUnprocessableEntity))
	require.Equal(t, verdict.Confirmed, verify().Verdict)
	require.Equal(t, "pending\n", w.run("backlog", "--dry-run", "--jq", ".status").exits(0).stdout, "a sweep looks for the original")

	hub.Recover()
	hub.Fail("/search/issues", 1, githubtest.Reply(http.StatusOK, `{"incomplete_results": true, "items": []}`))
	before := len(sentTo(hub, "/search/issues"))
	found := verify()
	require.Equal(t, verdict.Duplicate, found.Verdict)
	require.Len(t, sentTo(hub, "/search/issues"), before+3+1, "a search that timed out is made again")
	asked := len(server.Requests())
	require.Equal(t, found, verify())
	require.Len(t, server.Requests(), asked)

	hub.Delete(statsRepo, originalOnGitHub.Number)
	require.Equal(t, verdict.Confirmed, verify().Verdict, "though the last sync still holds the original")
}

func TestCurrentVerdictFollowsTheModelsServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ratify := w.dividesCommand()
	issue := []string{"issue", "--from", w.file("issue.json", meanIssue)}
	lenient, _ := w.withModel("local", afterReading(votes("PASS", dividingLine, "divides")))
	strict, _ := w.withModel("local", afterReading(votes("FAIL", dividingLine, "divides")))
	lenient.run(ratify...).exits(0)
	strict.run(ratify...).exits(1)

	for range 2 {
		another, server := w.withModel("local", honest)
		another.run(issue...).exits(0)
		require.NotEmpty(t, server.Requests())
	}
}

func TestCurrentVerdictFollowsTheServerOfAFleet(t *testing.T) {
	t.Parallel()
	w := newWorld(t).onCluster(idleEngine(t))
	ratify := w.dividesCommand()
	lenient, _ := w.withModel("local", afterReading(votes("PASS", dividingLine, "divides")))
	strict, _ := w.withModel("local", afterReading(votes("FAIL", dividingLine, "divides")))
	asking := w.with("SKEPTIC_MODEL=local")

	worker := lenient.joinWorker()
	asking.run(ratify...).exits(0)
	worker.interrupt().exits(0)
	asking.run(ratify...).exits(0) // stored, and no worker is up

	// Another cluster, since the first lists the stopped worker for a while.
	cluster := idleEngine(t).engineSetting()
	strict.with(cluster).joinWorker()
	asking.with(cluster).run(ratify...).exits(1)
}

func TestCurrentVerdictOutlivesARunThatFailsOrGetsJunk(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		job   string
		reply modeltest.Response
	}{
		"no quota":        {"split", modeltest.Quota()},
		"junk to a check": {"check", junk},
		"an empty split":  {"split", answer(obj{})},
		"a lost skeptic":  {"skeptic", junk},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fake := &unreliable{usual: honest}
			w, _ := newWorld(t).withModel("careful", fake.answer)
			command := slices.Clip(w.meanCommand("--json"))
			good := w.run(command...).exits(0).record()

			fake.fail(c.job, c.reply)
			w.run(append(command, "--fresh")...).exits(4)
			require.Empty(t, w.run(command...).exits(4).stdout, "the old verdict does not pass for new")
			require.Equal(t, "pending\n", w.run("backlog", "--dry-run", "--jq", ".status", "--from", command[2]).exits(0).stdout)
			kept := w.run("show", good.Run, "--json").exits(0).record()
			require.Equal(t, good.Claims, kept.Claims)
			require.Contains(t, kept.Notes[len(kept.Notes)-1], "an earlier result")

			fake.recover()
			again := w.run(command...).exits(0).record()
			require.Equal(t, verdict.Confirmed, again.Verdict)
			require.Equal(t, again, w.run("show", good.Run, "--json").exits(0).record())
		})
	}
}

func TestCurrentVerdictIsNotOneThatCameOfJunk(t *testing.T) {
	t.Parallel()
	fake := &unreliable{usual: honest}
	w, server := newWorld(t).withModel("careful", fake.answer)
	command := w.backlogCommand(1)

	fake.fail("check", junk)
	require.Equal(t, verdict.NeedsEvidence, w.run(command...).exits(0).swept()[1].Verdict)

	fake.recover()
	require.Equal(t, verdict.Confirmed, w.run(command...).exits(0).swept()[1].Verdict)
	require.Len(t, requestsOf(server, "split"), 1, "only what got no answer is asked again")
}

func TestCurrentRatificationOutlivesARunThatFailsOrGetsJunk(t *testing.T) {
	t.Parallel()
	fake := &unreliable{usual: afterReading(votes("PASS", dividingLine, "divides"))}
	w, _ := newWorld(t).withModel("careful", fake.answer)
	command := slices.Clip(w.dividesCommand())
	good := decode[verdict.Ratification](w.run(command...).exits(0))

	fake.fail("skeptic", modeltest.Quota())
	w.run(append(command, "--fresh")...).exits(4)
	fake.fail("skeptic", junk)
	require.Contains(t, w.run(command...).exits(4).stderr, "the earlier verdict is kept")
	require.Equal(t, verdict.Pass, decode[verdict.Ratification](w.run("show", good.Run, "--json").exits(0)).Verdict)

	fake.fail("skeptic", votes("FAIL", dividingLine, "divides"))
	w.run(command...).exits(1)
}

func TestCurrentSweepChecksADismissalAgainAtEachCommit(t *testing.T) {
	t.Parallel()
	w, _ := newWorld(t).withModel("careful", findsTheOriginal())
	w.commitMean()
	command := []string{"backlog", "--json", "--from", w.issuesFile([]verdict.Issue{originalOnGitHub, meanOnGitHub})}
	require.Equal(t, verdict.Duplicate, w.run(command...).exits(0).swept()[7].Verdict)
	require.Empty(t, w.run(command...).exits(0).verified())

	head := w.repo.Commit("Add stripes", gittest.Files{"zebra.txt": "stripes\n"})

	require.Equal(t, head, w.run(command...).exits(0).swept()[7].Commit)
}

func TestCurrentVerdictFollowsTheClonesDepthAndTags(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commitMean()
	w.repo.Commit("Add a README", gittest.Files{"README.md": "Averages.\n"})
	clone := t.TempDir()
	w.repo.Git("clone", "-q", "--depth=1", "--no-tags", "file://"+w.repo.Dir, clone)
	issues, contract := w.file("issue.json", meanIssue), w.file("contract.yaml", "base: HEAD\ncriteria: [{id: readme, must: It is there, check: {file: README.md}}]\n")
	var ratifications []string
	sweep := func() verdict.Record {
		ratifications = append(ratifications, w.run("ratify", contract, "-C", clone, "--jq", ".run").exits(0).stdout)
		record := w.run("backlog", "-C", clone, "--from", issues, "--json").exits(0).swept()[7]
		require.Nil(t, record.Carried)
		require.Equal(t, record, w.run("issue", "-C", clone, "--from", issues, "--json").exits(0).record())
		return record
	}

	require.Contains(t, sweep().Notes[0], "shallow")
	w.repo.Git("-C", clone, "fetch", "-q", "--unshallow", "--no-tags")
	whole := sweep()
	require.Empty(t, whole.Notes)
	require.Empty(t, whole.Version.Tag)
	w.repo.Git("-C", clone, "fetch", "-q", "--tags")
	require.Equal(t, "v1.0.0", sweep().Version.Tag)
	require.Len(t, slices.Compact(ratifications), 3)
}
