package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
)

const ratifyDescription = `Have your work judged against a contract, by checks and by skeptics who see the repository and the cited evidence, never your account of it. Call it before you say that the work is done, with "worktree": true if the work is not committed, or the path of the git worktree that you work in.

Give exactly one of:
- contract_path: a contract that the repository's owner keeps. It is read from the base commit, and work that edits it, skeptic's config or its hook fails. Prefer this where there is one.
- contract: your own, such as {"claim": "Retry returns the last error", "evidence": ["retry.go:40-55"], "criteria": [{"id": "last", "must": "Retry returns the error of its last attempt"}, {"id": "docs", "must": "The README mentions it", "check": {"file": "README.md", "holds": "last error"}}]}. A criterion with a check is settled by code, any other by skeptics. Paths are from the repository's root.

The verdict is PASS, FAIL or INCONCLUSIVE, and only PASS approves anything. On FAIL, mend each of "holes" and call again. INCONCLUSIVE means that something could not be checked; each criterion's "why" says what. With "held_at_base", the contract holds without your work, so it does not show that the work was done. Read "notes". The same work and contract return the stored result, or join the run. ` + whenRunning + "\n\n"

type ratifyInput struct {
	Contract     json.RawMessage `json:"contract,omitempty"`
	ContractPath string          `json:"contract_path,omitempty" jsonschema:"The path, from the repository's root, of a contract that is committed at the base."`
	Worktree     workTreeChoice  `json:"worktree,omitzero"      jsonschema:"Judge the files as they are now, with uncommitted and new ones: true for the server's own work tree, or the path of another of this repository. Otherwise only committed work is judged."`
	Format       string          `json:"format,omitempty" jsonschema:"The form of the answer's text: text, or pt for the JSON object of Portuguese-language agent runtimes, which the answer then also has as pt."`
	At           string          `json:"at,omitempty"            jsonschema:"The commit, branch or tag that holds the work, without worktree. Default: HEAD."`
}

type ratifyResult struct {
	verdict.Ratification
	ofCall
}

// ofCall is the part of ratify's answer that depends on the call, and so is not stored.
type ofCall struct {
	ContractBy string   `json:"contract_by,omitempty" jsonschema:"owner for a contract read from the base, agent for one given in the call."`
	WorkIn     []string `json:"work_in,omitempty"     jsonschema:"If nothing that was judged differs from the base, the work trees in which something does."`
	// Portuguese is the answer's text, if the call asked for that form.
	Portuguese json.RawMessage `json:"pt,omitempty"`
}

func (s *Server) addRatify() error {
	schema, err := jsonschema.For[ratifyInput](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[workTreeChoice](): {Types: []string{"boolean", "string"}},
	}})
	if err != nil {
		return err
	}
	schema.Properties["format"].Enum = []any{"text", "pt"}
	contract, err := contractfile.Schema()
	if err != nil {
		return err
	}
	contract.Schema, contract.Description = "", "A contract of your own."
	delete(contract.Properties, "$schema")
	ownersKeys := []string{"base", "probes", "recipe", "environment"}
	for _, key := range ownersKeys {
		delete(contract.Properties, key)
	}
	contract.PropertyOrder = slices.DeleteFunc(contract.PropertyOrder, func(key string) bool { return slices.Contains(ownersKeys, key) })
	// An unknown key is left to the contract's parser, which gives the reason.
	contract.AdditionalProperties = nil
	schema.Properties["contract"] = contract
	output, err := outputSchema[ratifyResult]()
	if err != nil {
		return err
	}
	sdk.AddTool(s.sdk, &sdk.Tool{
		Name: "ratify", Description: ratifyDescription + s.commands(), InputSchema: schema, OutputSchema: output, Annotations: readOnly("Ratify work", true),
	}, func(ctx context.Context, call *sdk.CallToolRequest, in ratifyInput) (*sdk.CallToolResult, any, error) {
		return s.answer(ctx, call, func(ctx context.Context) (outcome, error) { return s.ratify(ctx, in) })
	})
	return nil
}

// commands tells the agent what its own contract may run.
func (s *Server) commands() string {
	named := s.scope.config.Commands
	if len(named) == 0 {
		return "The owner's config names no commands, so your own contract can run none."
	}
	text := `Your own contract can run only these commands, each as "check": {"run": NAME}:`
	for _, name := range slices.Sorted(maps.Keys(named)) {
		list, _ := json.Marshal(named[name]) // strings always encode
		text += fmt.Sprintf("\n- %s: %s", name, list)
	}
	return text
}

func (s *Server) ratify(ctx context.Context, in ratifyInput) (outcome, error) {
	request, err := s.ratifyRequest(ctx, in)
	if err != nil {
		return outcome{}, err
	}
	out := new(ratifyResult)
	if out.Ratification, err = commands.Ratify(ctx, s.client, request, nil); err != nil {
		return outcome{}, err
	}
	by, note := "owner", "Judged against the owner's contract, as the base has it."
	if in.ContractPath == "" {
		by, note = "agent", "Judged against your own contract: a PASS covers its criteria and no more."
	}
	out.ContractBy, out.Notes = by, append(out.Notes, note)
	if s.scope.holdsNoWork(ctx, out.Commit) {
		if out.WorkIn, err = s.scope.withWork(ctx, s.client.Clones.Derived()); err != nil {
			return outcome{}, err
		}
		out.Notes = append(out.Notes, noWorkNote(out.WorkIn))
	}
	if in.Format == "pt" {
		out.Portuguese, err = portuguese(out.Ratification)
	}
	return outcome{ratified: out}, err
}

func (s *Server) ratifyRequest(ctx context.Context, in ratifyInput) (request commands.RatifyRequest, err error) {
	scope := s.scope
	if in.Worktree.path != "" {
		if scope, err = scope.in(ctx, in.Worktree.path); err != nil {
			return request, err
		}
	}
	request = commands.RatifyRequest{Where: scope.at(in.At), Worktree: in.Worktree.chosen, Base: scope.base.Source.Commit, ConfigFile: scope.configFile}
	switch {
	case (in.ContractPath == "") == (in.Contract == nil):
		err = errors.New("give exactly one of contract (your own) and contract_path (one that the repository keeps)")
	case in.ContractPath != "":
		err = scope.useOwnersContract(ctx, in.ContractPath, &request)
	default:
		request.Contract, request.Untrusted = in.Contract, true
	}
	return request, err
}
