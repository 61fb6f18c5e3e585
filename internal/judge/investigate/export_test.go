package investigate

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/protocol"
)

var Reread = reread

// SplitTable returns the table of the model's claims alone.
func (v Investigator) SplitTable(ctx context.Context, title string) (protocol.Table, error) {
	split, _, err := v.split(ctx, nil, nil)
	return split.table(title, nil), err
}
