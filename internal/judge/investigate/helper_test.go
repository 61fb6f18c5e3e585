package investigate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
)

const (
	unguarded = "return total / len(xs)"
	guarded   = "return total / max(len(xs), 1)"
	// unseen is written only in commits outside visible history.
	unseen  = "return unseenHelper(xs)"
	symptom = "Mean panics on an empty list"
)

// obj is a JSON object in a model's reply.
type obj = map[string]any

// mean is a file with body on line 4.
func mean(body string) gittest.Files {
	return gittest.Files{"mean.go": "package stats\n\nfunc Mean(xs []int, total int) int {\n\t" + body + "\n}\n"}
}

func quote(at string, line int, text string) obj {
	return obj{"type": "quote", "at": at, "path": "mean.go", "line": line, "quote": text}
}

func report(body string) verdict.Issue {
	return verdict.Issue{Number: 7, Title: symptom, Body: body}
}

// script is a model that gives its replies in turn, and then the last for ever.
type script struct {
	replies  []model.Reply
	requests []model.Request
}

func say(replies ...model.Reply) *script { return &script{replies: replies} }

func (s *script) Complete(_ context.Context, req model.Request) (model.Reply, error) {
	reply := s.replies[min(len(s.requests), len(s.replies)-1)]
	s.requests = append(s.requests, req)
	if len(s.requests) > 100 {
		return reply, fmt.Errorf("asked %d times", len(s.requests))
	}
	reply.Usage = verdict.Usage{ModelCalls: 1, InputTokens: req.Tokens(), OutputTokens: min(req.MaxOutput, 50)}
	return reply, nil
}

// shown returns all that code told the model.
func (s *script) shown() string {
	var all strings.Builder
	for _, req := range s.requests {
		all.WriteString(req.System)
		for _, message := range req.Messages {
			if message.Role != model.Assistant {
				all.WriteString(message.Text)
			}
		}
	}
	return all.String()
}

// call is a reply with one tool call. A string is sent as it is.
func call(name string, arguments any) model.Reply {
	text, raw := arguments.(string)
	if !raw {
		text = encode(arguments)
	}
	return model.Reply{Stop: model.Done, Message: model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "call", Name: name, Arguments: text}}}}
}

func answer(arguments any) model.Reply { return call("answer", arguments) }

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// investigator asks completer about issue, at the commit rev.
func investigator(t *testing.T, repo *gittest.Repo, rev string, issue verdict.Issue, completer model.Completer) investigate.Investigator {
	t.Helper()
	view, read := repo.View(rev), intake.Read(issue, intake.Options{Repo: "acme/stats"})
	baseline, err := history.ResolveVersions(t.Context(), view, "acme/stats", read, nil)
	require.NoError(t, err)
	return investigate.Investigator{
		Session: reader.Session{Completer: completer, Model: "liar", Context: 128_000, Tokens: 200_000},
		Source:  cite.Source{View: view, Issues: map[int]intake.Report{issue.Number: read}},
		Repo:    "acme/stats", Report: read, Background: investigate.Background{Baseline: baseline},
	}
}

// asking returns v with another model.
func asking(v investigate.Investigator, completer model.Completer) investigate.Investigator {
	v.Session.Completer = completer
	return v
}

var coreClaim = verdict.Claim{N: 1, Text: symptom, Kind: verdict.KindRuntime, Core: true, Symptom: true}

func check(t *testing.T, v investigate.Investigator, completer model.Completer) verdict.Claim {
	t.Helper()
	return checkClaim(t, v, completer, coreClaim)
}

func checkClaim(t *testing.T, v investigate.Investigator, completer model.Completer, claim verdict.Claim) verdict.Claim {
	t.Helper()
	checked, err := asking(v, completer).Check(t.Context(), investigate.CheckTask{Claim: claim, CoreSymptom: symptom})
	require.NoError(t, err)
	return checked.Claim
}

func requireUnproven(t *testing.T, claim verdict.Claim) {
	t.Helper()
	require.Equal(t, verdict.Unproven, claim.Result, claim.How)
	require.Equal(t, verdict.NoBasis, claim.Basis)
	require.Nil(t, claim.FixedBy)
}
