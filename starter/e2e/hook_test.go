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
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

func TestAHookIsRunOnceAndCitedByCode(t *testing.T) {
	t.Parallel()
	sandboxtest.New(t)
	const (
		title  = "The guard blocks git status"
		script = "read -r line\necho \"id $SKEPTIC_RUN_ID\"\ncase $line in git*) echo \"blocked: $line\"; exit 2;; esac\necho allowed\n"
	)
	pattern := obj{"type": "quote", "path": "guard.sh", "line": 3, "quote": "case $line in git*)"}
	decided := func(line string) modeltest.Response {
		return answer(obj{"result": "true", "how": "It blocked.", "evidence": []obj{pattern}, "hook_run": 1, "hook_line": line})
	}
	hookRan, stalled := make(chan struct{}), sync.Once{}
	w, server := newWorld(t).withModel("careful", byJob(map[string]behaviour{
		"split": always(answer(obj{
			"type": "bug", "core_symptom": title, "claims": []obj{{"text": title, "kind": "hook", "core": true, "symptom": true}},
		})),
		"check": func(req model.Request) (response modeltest.Response) {
			switch last := req.Messages[len(req.Messages)-1].Text; {
			case !hasRead(req):
				return modeltest.Call("hook", obj{"name": "guard", "args": []string{"--undeclared"}}).
					And("hook", obj{"name": "guard", "stdin": "git status\n"})
			case strings.Contains(last, "not in the hook's output"):
				response = decided("blocked: git status")
				stalled.Do(func() {
					close(hookRan)
					response = modeltest.Hang()
				})
				return response
			}
			return decided("a line that it never printed")
		},
		"skeptic": func(req model.Request) modeltest.Response {
			if !hasRead(req) {
				return modeltest.Call("read", obj{"path": "guard.sh"})
			}
			return votes("PASS", pattern, "core-symptom", "confirmed")
		},
	}))
	w.repo.Commit("Add the guard", gittest.Files{"guard.sh": script})
	command := []string{
		"issue", "--from", w.file("issue.json", `{"number": 9, "title": "`+title+`"}`), "--json",
		"--config", w.file("config.yaml", "hooks:\n  guard: {run: [sh, guard.sh], stdin: true}\n"),
	}
	first := w.start(command...)
	select {
	case <-hookRan:
	case <-first.done:
		require.FailNow(t, "the check never got its objection", first.stdout.String()+first.stderr.String())
	}
	first.interrupt()

	record := w.run(command...).exits(0).record()

	require.Equal(t, verdict.Confirmed, record.Verdict)
	require.Equal(t, verdict.Ran, record.Basis)
	require.Len(t, record.Ratification.Skeptics, 1, "a model said what the run means")
	ran := record.Claims[0].Evidence[0]
	require.Equal(t, verdict.EvidenceRun, ran.Type)
	require.Equal(t, 2, *ran.ExitCode)
	require.Equal(t, "blocked: git status", ran.Quote)
	require.Len(t, w.runLogs(), 1)
	checks := requestsOf(server, "check")
	require.Len(t, checks, 4, "only the request that had no reply is made again")
	require.Contains(t, string(checks[1].Body), "id verify-9-")
	require.Contains(t, string(checks[1].Body), "Not run: hook guard does not take")
	require.Contains(t, requestsOf(server, "split")[0].Request.Messages[0].Text, `Hook "guard"`)
}

func TestARegisteredHookWaitsAtTheGateUntilItsTextIsTrusted(t *testing.T) {
	t.Parallel()
	sandboxtest.New(t)
	const (
		title = "The guard blocks git status"
		guard = "if grep -q 'git push'; then echo refused >&2; exit 2; fi\n"
	)
	pattern := obj{"type": "quote", "path": "guard.sh", "line": 1, "quote": "grep -q 'git push'"}
	bash := func(command string) obj {
		return obj{"payload": `{"tool_name": "Bash", "tool_input": {"command": "` + command + `"}}`}
	}
	w, _ := newWorld(t).withModel("careful", byJob(map[string]behaviour{
		"split": always(answer(obj{
			"type": "bug", "core_symptom": title, "claims": []obj{{"text": title, "kind": "hook", "core": true, "symptom": true}},
		})),
		"check": always(answer(obj{"result": "false", "how": "It matches only a push.", "evidence": []obj{pattern}})),
		"hook": func(req model.Request) modeltest.Response {
			control := bash("ls")
			if strings.Contains(req.Messages[0].Text, "does not block for any control input") {
				control = bash("git push")
			}
			return answer(obj{"hook": 1, "symptom": obj{"sign": "blocks", "lacking": false}, "case": bash("git status"), "controls": []obj{control}})
		},
		"skeptic": func(req model.Request) modeltest.Response {
			if !hasRead(req) {
				return modeltest.Call("read", obj{"path": "guard.sh"})
			}
			return votes("PASS", pattern, "core-symptom", "not-reproduced")
		},
	}))
	w.repo.Commit("Add the guard", gittest.Files{
		"guard.sh":              guard,
		".claude/settings.json": `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "sh guard.sh"}]}]}}`,
	})
	command := []string{"issue", "--from", w.file("issue.json", `{"number": 9, "title": "`+title+`"}`), "--layers", "static+scratch", "--json"}

	parked := w.run(command...).exits(5).record()
	require.Empty(t, w.runLogs())

	// The first control is silent too, so a second plan follows, which the trust covers.
	record := w.run("approve", parked.Run, "--trust-hook", "--by", "ana", "--json").exits(0).record()
	require.Equal(t, verdict.NotReproduced, record.Verdict)
	require.Equal(t, verdict.Ran, record.Basis)
	require.Equal(t, "ana", record.Layer2.ApprovedBy)
	require.NotEqual(t, parked.Layer2.PlanDigest, record.Layer2.PlanDigest)

	w.repo.Commit("Change the guard", gittest.Files{"guard.sh": guard + "exit 0\n"})
	w.run(command...).exits(5)
}
