package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	enumspb "go.temporal.io/api/enums/v1"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/store"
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
}

// tried is a diagnosis that is broken if err is set.
func tried(part, detail string, err error) Diagnosis {
	if err != nil {
		return Diagnosis{part, Broken, err.Error()}
	}
	return Diagnosis{part, Healthy, detail}
}

// Doctor tries each part of the set-up. It asks each configured model one small
// question, and sends nothing to GitHub.
func (a *App) Doctor(ctx context.Context, where Where, configFile string) []Diagnosis {
	version, err := gitrepo.Version(ctx)
	repository, settings := a.tryRepository(ctx, where, configFile)
	return slices.Concat(
		[]Diagnosis{tried("git", version, err), a.tryStore(ctx), a.tryEngine(ctx), repository, tryToken()},
		a.tryModels(ctx),
		[]Diagnosis{a.trySandbox(ctx, settings)},
	)
}

func (a *App) tryStore(ctx context.Context) Diagnosis {
	// A read comes first, since some servers answer a write by creating a misspelt bucket.
	if err := a.Store.Ping(ctx); err != nil {
		return tried("store", "", err)
	}
	written := []byte(time.Now().String())
	key := storekey.File(store.Hash(written))
	if err := a.Store.Put(ctx, key, written); err != nil {
		return tried("store", "", err)
	}
	read, err := a.Store.Get(ctx, key)
	if err == nil && !bytes.Equal(read, written) {
		err = errors.New("it gave back something other than was written; check SKEPTIC_STORE")
	}
	return tried("store", a.Env.Store, errors.Join(err, a.Store.Delete(ctx, key)))
}

func (a *App) tryEngine(ctx context.Context) Diagnosis {
	cluster, err := a.Connect(ctx)
	if err != nil {
		return tried("engine", "", err)
	}
	workers, err := cluster.workers(ctx)
	if err != nil || cluster.Embedded() {
		return tried("engine", "embedded, with its state in "+a.Env.Home, err)
	}
	if err := a.matches(ctx, workers); err != nil {
		return tried("engine", "", err)
	}
	main, err := cluster.queue(ctx, workflows.TaskQueue, enumspb.TASK_QUEUE_TYPE_WORKFLOW)
	if err == nil && len(main.pollers) == 0 {
		return Diagnosis{"engine", Limited, fmt.Sprintf("no worker polls %q at %s; start one with `skeptic-worker`", workflows.TaskQueue, cluster.address)}
	}
	return tried("engine", fmt.Sprintf("%s, workers: %d", cluster.address, len(workers)), err)
}

func (a *App) tryRepository(ctx context.Context, where Where, configFile string) (Diagnosis, config.Config) {
	where.Offline = true
	target, err := a.Locate(ctx, where)
	if err != nil {
		health := Broken
		if where.Dir == "" && where.At == "" && configFile == "" {
			health = Limited // none was asked for
		}
		return Diagnosis{"repository", health, err.Error()}, config.Config{}
	}
	settings, err := a.Config(ctx, target, configFile)
	if partial := target.checkComplete(ctx); err == nil && partial != nil {
		return Diagnosis{"repository", Limited, "issues cannot be verified: " + partial.Error()}, settings
	}
	if err == nil && target.Repo.Shallow() {
		return Diagnosis{"repository", Limited, "the clone is shallow, so older history cannot be checked; run git fetch --unshallow"}, settings
	}
	return tried("repository", target.Source.Repo+" at "+verdict.Short(target.Source.Commit), err), settings
}

func tryToken() Diagnosis {
	host := github.DefaultHost()
	if github.Token(host) == "" {
		return Diagnosis{"github", Limited, "no token for " + host + ": public repositories only, at 60 requests an hour; set GH_TOKEN or run gh auth login"}
	}
	return tried("github", "a token for "+host+" is set (not tried)", nil)
}

func (a *App) tryModels(ctx context.Context) []Diagnosis {
	var diagnoses []Diagnosis
	models := a.Env.Models
	if models.Model == "" {
		diagnoses = append(diagnoses, Diagnosis{"model", Limited,
			"none is set, so only code checks issues; set SKEPTIC_MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL"})
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append([]string{models.Model}, models.Panel...)))) {
		if name != "" {
			diagnoses = append(diagnoses, a.tryModel(ctx, name))
		}
	}
	return diagnoses
}

func (a *App) tryModel(ctx context.Context, name string) Diagnosis {
	completer, err := a.Completer()
	if err != nil {
		return tried("model", "", err)
	}
	type answer struct {
		Sum int `json:"sum"`
	}
	session := reader.Session{Completer: completer, Model: name, Context: a.Env.Models.Context, Tokens: 20_000}
	result, err := reader.Ask(ctx, session, reader.Job[answer, int]{
		System: "Reply by calling the answer tool.", Task: "What is the sum of 17 and 25?",
		Accept: func(_ context.Context, given answer) (int, []string, error) { return given.Sum, nil, nil },
	})
	if err == nil && (result.Failed != "" || result.Value != 17+25) {
		return Diagnosis{"model", Limited, name + " replies, but did not answer a simple question through a tool call; turn on tool calling in its server, or use a stronger model"}
	}
	return tried("model", name+" answers through tool calls", err)
}

func (a *App) trySandbox(ctx context.Context, settings config.Config) Diagnosis {
	box, err := sandbox.Detect(ctx, sandbox.Options{Image: settings.Scratch.Image, Hide: a.activities.Scratch.Hide})
	if err != nil {
		return Diagnosis{"sandbox", Limited, "layer 2, hooks and contracts' commands cannot run: " + err.Error()}
	}
	return tried("sandbox", box.Name()+" ran a trial command", nil)
}
