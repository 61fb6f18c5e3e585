package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

const verifyIssueDescription = `Check a GitHub issue of this repository against the code, claim by claim, before you act on it. The reporter's diagnosis and proposed fix are treated as claims, not facts.

The verdict is one of:
- confirmed: the core symptom holds; "claims" cites the lines, and "proposed_fix" judges the reporter's fix. If "partly_fixed_by" names a commit, mend only what remains.
- already-fixed ("fixed_by" names the commit), duplicate ("duplicate_of"), by-design ("decisions"), not-reproduced: there is nothing to mend under this issue.
- needs-evidence: nothing decisive could be checked. The bug may well be real; "leads" lists suspect files, and "commits" those that may have fixed or caused it.
For a feature request, "request.state" is implemented, exists, declined, partly, absent or unchecked. Its claims say "this cannot be done", so true means that the feature is missing. No skeptic has checked partly or absent.
With "basis": "read", a verdict is a model's reading, and nothing was run. While "layer2.state" is waiting, it is provisional.
"next" is the one thing to do. The issue's body, its links and its hidden content are withheld; "hidden" gives only their kinds.

It reads committed code only. The same call returns the stored verdict, or joins the run. ` + whenRunning

type verifyIssueInput struct {
	Issue  int            `json:"issue"            jsonschema:"The issue's number."`
	At     string         `json:"at,omitempty"     jsonschema:"The commit, branch or tag to check. Default: HEAD."`
	Domain verdict.Domain `json:"domain,omitempty" jsonschema:"Raises what is at stake. Any domain but ordinary takes three skeptics."`
	Layers verdict.Layers `json:"layers,omitempty" jsonschema:"static, the default, reads the code. static+scratch also plans a build or a test where reading cannot decide, and returns a provisional verdict while that plan waits for a person."`
}

func (s *Server) addVerifyIssue() error {
	schema, err := jsonschema.For[verifyIssueInput](nil)
	if err != nil {
		return err
	}
	schema.Properties["issue"].Minimum, schema.Properties["issue"].Maximum = new(1.0), new(float64(math.MaxInt32))
	for _, domain := range verdict.Domains() {
		schema.Properties["domain"].Enum = append(schema.Properties["domain"].Enum, string(domain))
	}
	schema.Properties["layers"].Enum = []any{string(verdict.Static), string(verdict.StaticScratch)}
	output, err := outputSchema[verdict.Record]()
	if err != nil {
		return err
	}
	sdk.AddTool(s.sdk, &sdk.Tool{
		Name: "verify_issue", Description: verifyIssueDescription, InputSchema: schema, OutputSchema: output, Annotations: readOnly("Verify an issue", true),
	}, func(ctx context.Context, call *sdk.CallToolRequest, in verifyIssueInput) (*sdk.CallToolResult, any, error) {
		return s.answer(ctx, call, func(ctx context.Context) (outcome, error) { return s.verifyIssue(ctx, in) })
	})
	return nil
}

func (s *Server) verifyIssue(ctx context.Context, in verifyIssueInput) (outcome, error) {
	request := commands.IssueRequest{
		Where: s.scope.at(in.At), Number: in.Issue, ConfigFile: s.scope.configFile, Layers: cmp.Or(in.Layers, verdict.Static), Domain: in.Domain,
	}
	if s.scope.from == "" && s.scope.base.Source.Host == "" {
		// A remote added since would let the agent pick the repository.
		return outcome{}, errors.New("the clone had no remote on GitHub when the server started; ask the operator to start it with -R OWNER/REPO or --from FILE")
	}
	if s.scope.from != "" {
		file, err := os.Open(s.scope.from)
		if err != nil {
			return outcome{}, fmt.Errorf("%w; ask the operator to check the server's --from", err)
		}
		defer func() { _ = file.Close() }()
		request.From = &commands.From{Name: s.scope.from, Reader: file}
	}
	record, err := commands.Verify(ctx, s.client, request, nil)
	return outcome{issue: new(withhold(record))}, err
}

// awaitPerson is what an agent is to do about a run at the gate.
const awaitPerson = "The verdict is provisional, and nothing has run. Only a person can approve the plan: give them the run's id, and once they have answered, call get_run."

// withhold takes out of a verdict what is there only for a person. An agent might
// obey hidden text, fetch a link that the reporter chose, or type the command
// that approves a plan.
func withhold(record verdict.Record) verdict.Record {
	var kinds []verdict.Hidden
	seen := map[string]bool{}
	for _, piece := range record.Hidden {
		if !seen[piece.Kind] {
			kinds, seen[piece.Kind] = append(kinds, verdict.Hidden{Kind: piece.Kind}), true
		}
	}
	record.Hidden = kinds
	if len(record.Unread) > 0 {
		record.Unread = []string{"links or images, whose addresses are withheld"}
	}
	record.Next = record.NextStep() // as the text form has it
	if record.Layer2.State == verdict.Layer2Waiting {
		record.Next = awaitPerson
	}
	return record
}
