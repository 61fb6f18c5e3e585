package commands

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
)

const contractComment = `From the run %s.
Judge a fix with: skeptic ratify THIS-FILE --at BRANCH
Keep this file where the executor cannot edit it. A criterion with no check needs SKEPTIC_MODEL.`

// Contract returns, as YAML, the contract for a fix of the issue that a run confirmed.
func Contract(ctx context.Context, client *runs.Client, run string) ([]byte, error) {
	var stored json.RawMessage
	found, err := client.Stored(ctx, run, &stored)
	if err != nil {
		return nil, err
	}
	var record verdict.Record
	if !found || json.Unmarshal(stored, &record) != nil || record.Layers == "" {
		return nil, badinput.Errorf("%s has no verdict of an issue; `skeptic show %s` says what it has", run, run)
	}
	contract, err := protocol.FixContract(record)
	if err != nil {
		return nil, badinput.Errorf("%s gives no contract: %w", run, err)
	}
	return contractfile.Format(contract, fmt.Sprintf(contractComment, verdict.Fold(record.Run)))
}
