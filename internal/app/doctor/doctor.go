// Package doctor tries each part of the set-up, and names the remedy for what fails.
// [Check] tries the parts, [ProbeSkeptics] whether the panel's models can judge, and
// [Build] whether the project builds.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	enumspb "go.temporal.io/api/enums/v1"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/workflows"
)

// Health is how one part of the set-up is.
type Health string

// The healths.
const (
	Healthy Health = "ok"
	// Limited: skeptic works, but some of it is not available.
	Limited Health = "warning"
	Broken  Health = "error"
)

// Diagnosis is one part of the set-up, tried.
type Diagnosis struct {
	Part   string `json:"part"`
	Health Health `json:"health"`
	// Detail says what was found and, unless all is well, the remedy.
	Detail string `json:"detail"`
	// Config is the text of a config that pins what a build used.
	Config string `json:"config,omitempty"`
}

// tried is a diagnosis that is broken if err is set.
func tried(part, detail string, err error) Diagnosis {
	if err != nil {
		return Diagnosis{Part: part, Health: Broken, Detail: err.Error()}
	}
	return Diagnosis{Part: part, Health: Healthy, Detail: detail}
}

// Check tries each part of the set-up. It asks each configured model one small
// question, and sends nothing to GitHub.
func Check(ctx context.Context, client *runs.Client, where target.Where, configFile string) []Diagnosis {
	version, err := gitrepo.Version(ctx)
	repository, found, settings := tryRepository(ctx, client.State, where, configFile)
	running := []Diagnosis{trySandbox(ctx, client.State, settings.Scratch.Image)}
	if running[0].Health == Healthy {
		running = append(running, tryToolchains(ctx, client.State, found, settings)...)
	}
	return slices.Concat(
		[]Diagnosis{tried("git", version, err), tried("store", client.Env.Store, client.TryStore(ctx)), tryEngine(ctx, client), repository, tryToken()},
		tryModels(ctx, client.State),
		running,
	)
}

func tryEngine(ctx context.Context, client *runs.Client) Diagnosis {
	conn, err := client.Connect(ctx)
	if err != nil {
		return tried("engine", "", err)
	}
	workers, err := conn.Workers(ctx)
	if err != nil || conn.Embedded() {
		return tried("engine", "embedded, with its state in "+client.Env.Home, err)
	}
	deployment := ""
	for _, w := range workers {
		deployment = cmp.Or(deployment, w.Deployment)
	}
	if err := client.Matches(ctx, workers, deployment); err != nil {
		return tried("engine", "", err)
	}
	main, err := conn.Queue(ctx, workflows.TaskQueue, enumspb.TASK_QUEUE_TYPE_WORKFLOW)
	if err == nil && len(main.Workers) == 0 {
		return Diagnosis{Part: "engine", Health: Limited, Detail: fmt.Sprintf("no worker polls %q at %s; start one with `skeptic-worker`", workflows.TaskQueue, conn.Address)}
	}
	return tried("engine", fmt.Sprintf("%s, workers: %d", conn.Address, len(workers)), err)
}

func tryRepository(ctx context.Context, st *state.State, where target.Where, configFile string) (Diagnosis, target.Target, config.Config) {
	where.Offline = true
	found, err := target.Locate(ctx, st, where)
	if err != nil {
		health := Broken
		if where.Dir == "" && where.At == "" && configFile == "" {
			health = Limited // none was asked for
		}
		return Diagnosis{Part: "repository", Health: health, Detail: err.Error()}, target.Target{}, config.Config{}
	}
	settings, err := target.Config(ctx, st, found, configFile)
	if partial := found.CheckComplete(ctx); err == nil && partial != nil {
		return Diagnosis{Part: "repository", Health: Limited, Detail: "issues cannot be verified: " + partial.Error()}, found, settings
	}
	if err == nil && found.Repo.Shallow() {
		return Diagnosis{Part: "repository", Health: Limited, Detail: "the clone is shallow, so older history cannot be checked; run git fetch --unshallow"}, found, settings
	}
	return tried("repository", found.Source.Repo+" at "+verdict.Short(found.Source.Commit), err), found, settings
}

func tryToken() Diagnosis {
	host := github.DefaultHost()
	if github.Token(host) == "" {
		return Diagnosis{Part: "github", Health: Limited, Detail: "no token for " + host + ": public repositories only, at 60 requests an hour; set GH_TOKEN or run gh auth login"}
	}
	return tried("github", "a token for "+host+" is set (not tried)", nil)
}

func tryModels(ctx context.Context, st *state.State) []Diagnosis {
	var diagnoses []Diagnosis
	models := st.Env.Models
	if models.Model == "" {
		diagnoses = append(diagnoses, Diagnosis{Part: "model", Health: Limited,
			Detail: "none is set, so only code checks issues; set SKEPTIC_MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL"})
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append([]string{models.Model}, models.Panel...)))) {
		if name != "" {
			diagnoses = append(diagnoses, tryModel(ctx, st, name))
		}
	}
	return diagnoses
}

func tryModel(ctx context.Context, st *state.State, name string) Diagnosis {
	completer, err := st.Activities.Completer()
	if err != nil {
		return tried("model", "", err)
	}
	type answer struct {
		Sum int `json:"sum"`
	}
	session := reader.NewSession(completer, st.Env.Models, name, 20_000)
	result, err := reader.Ask(ctx, session, reader.Job[answer, int]{
		System: "Reply by calling the answer tool.", Task: "What is the sum of 17 and 25?",
		Accept: func(_ context.Context, given answer) (int, []string, error) { return given.Sum, nil, nil },
	})
	if err == nil && (result.Failed != "" || result.Value != 17+25) {
		return Diagnosis{Part: "model", Health: Limited, Detail: name + " replies, but did not answer a simple question through a tool call; turn on tool calling in its server, or use a stronger model"}
	}
	return tried("model", name+" answers through tool calls", err)
}

func trySandbox(ctx context.Context, st *state.State, image string) Diagnosis {
	name, err := st.TrySandbox(ctx, image)
	if err != nil {
		return Diagnosis{Part: "sandbox", Health: Limited, Detail: err.Error()}
	}
	return tried("sandbox", name+" ran a trial command", nil)
}
