package runs

import (
	"context"
	"errors"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Stored reads into result what the run with that id stored, and reports whether
// it had. A run that is still going on has stored nothing yet.
func (c *Client) Stored(ctx context.Context, id string, result any) (bool, error) {
	err := c.Store.GetJSON(ctx, storekey.Result(id), result)
	if err != nil {
		return false, ignore(err, store.ErrNotFound)
	}
	// Without this mark, the result is known to be final and no engine is needed.
	if open, err := c.Store.Has(ctx, storekey.Open(id)); !open {
		return true, err
	}
	run, err := c.Run(ctx, id)
	if err = ignore(err, ErrNotFound); err != nil || run.Status == Running {
		return false, err
	}
	return true, c.Store.Delete(ctx, storekey.Open(id))
}

// Current is like [Client.Stored], but leaves out a result that --fresh has superseded.
func (c *Client) Current(ctx context.Context, id string, result any) (bool, error) {
	if superseded, err := c.Store.Has(ctx, storekey.Superseded(id)); superseded || err != nil {
		return false, err
	}
	return c.Stored(ctx, id, result)
}

// NotesOnStored returns what a reader must be told beside a run's stored result.
func (c *Client) NotesOnStored(ctx context.Context, id string) ([]string, error) {
	if superseded, err := c.Store.Has(ctx, storekey.Superseded(id)); !superseded {
		return nil, err
	}
	return []string{"This is an earlier result: a later run with --fresh has given none. The command that began it starts again."}, nil
}

func ignore(err, target error) error {
	if errors.Is(err, target) {
		return nil
	}
	return err
}

// Verdict returns the verdict that an issue's run stored.
func (c *Client) Verdict(ctx context.Context, run Run) (verdict.Record, error) {
	var record verdict.Record
	err := c.Store.GetJSON(ctx, storekey.Result(run.ID), &record)
	return record, err
}
