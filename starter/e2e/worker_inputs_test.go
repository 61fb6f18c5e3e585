package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAWorkerNamesWhatItsBucketLacks(t *testing.T) {
	needs(t, "weed")
	t.Parallel()
	w := newWorld(t).onCluster(idleEngine(t))
	bucket := w.startS3()
	w = w.with(bucket.setting(s3Bucket))
	known := w.with(s3Credentials...)

	for remedy, lacking := range map[string]*world{
		"no credentials for the bucket were found":          w,
		"check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY": known.with("AWS_SECRET_ACCESS_KEY=not-" + s3Secret),
		"create the bucket":                                 known.with(bucket.setting("missing")),
		"that its server is up":                             known.with(s3Server{endpoint: "http://127.0.0.1:" + freePorts(t, 1)[0]}.setting(s3Bucket), "AWS_MAX_ATTEMPTS=1"),
	} {
		for _, said := range []string{lacking.refusedWorker(4), lacking.run("doctor").stdout} {
			require.Contains(t, said, remedy)
			require.NotContains(t, said, s3Secret)
		}
	}
	require.Equal(t, "200 ready", known.joinWorker().get("/readyz"))
}

func TestAWorkerClonesWhatItLacks(t *testing.T) {
	t.Parallel()
	w, _ := newWorld(t).onCluster(idleEngine(t)).withModel("careful", honest)
	// Git is sent from the repository's URL to a folder.
	hub := t.TempDir()
	w = w.with("GIT_CONFIG_GLOBAL=" + w.file("gitconfig", "[url \""+hub+"/\"]\ninsteadOf = http://github.localhost/\n"))
	command := w.meanCommand("--json", "-R", statsRepo)
	w.repo.Git("clone", "--quiet", "--bare", ".", filepath.Join(hub, statsRepo+".git"))
	waiting := func(args ...string) *process {
		p := w.start(append(command, args...)...)
		p.says("No worker polls")
		return p
	}
	pushed, unknown := waiting(), waiting("-R", "acme/unknown")
	w.repo.Commit("Fix Mean", gittest.Files{"stats.go": meanFixed})
	unpushed := waiting()
	require.NoError(t, os.RemoveAll(w.repo.Dir))

	worker := w.joinWorker()

	require.Equal(t, verdict.Confirmed, pushed.wait().exits(0).record().Verdict)
	require.Contains(t, unpushed.wait().exits(4).stderr, "push it")
	require.Regexp(t, `(?s)the worker could not clone acme/unknown.*GH_TOKEN`, unknown.wait().exits(4).stderr)
	require.Contains(t, worker.get("/metrics"), `skeptic_step_failures_total{retried="false",step="ReadIssue",type="Unreachable"} 1`+"\n")
}

func TestWorkersWithOtherModelsGiveNoResult(t *testing.T) {
	t.Parallel()
	w := newWorld(t).onCluster(idleEngine(t))
	asking := w.with("SKEPTIC_MODEL=careful")
	sweep := w.backlogCommand(3)
	contract := []string{"ratify", w.file("contract.yaml", "evidence: [stats.go]\ncriteria: [{id: divides, must: Mean divides}]\n")}
	passing := afterReading(votes("PASS", dividingLine, "divides"))
	cheap, _ := w.withModel("cheap", passing)

	for refusal, working := range map[string]*world{"the worker has no model": w, `a worker judged with the model "cheap"`: cheap} {
		// A cluster each, since one that lists a worker turns away those with other models.
		cluster := idleEngine(t).engineSetting()
		worker, asking := working.with(cluster).joinWorker(), asking.with(cluster)
		require.Contains(t, asking.run(contract...).exits(4).stderr, refusal)
		require.Equal(t, 1, strings.Count(asking.run(sweep...).exits(4).stderr, "on the worker, SKEPTIC_MODEL is"))
		worker.interrupt().exits(0)
	}

	careful, _ := w.withModel("careful", passing)
	careful.joinWorker()
	asking.run(contract...).exits(0)
}
