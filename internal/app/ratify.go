package app

import (
	"context"
	"errors"

	"github.com/skeptic/skeptic/internal/verdict"
)

// RatifyRequest asks for the judgement of a result.
type RatifyRequest struct {
	Where Where
	// ContractFile is the contract's path. With none, Contract is its text.
	ContractFile string
	Contract     []byte
	// Base replaces the contract's base, and ConfigFile the config there.
	Base, ConfigFile string
	// Domain can only raise the contract's.
	Domain verdict.Domain
	// Worktree judges uncommitted work. Fresh judges again although a result is stored.
	Worktree, Fresh bool
	// Untrusted marks a contract that the executor itself wrote: it may run only
	// the commands that base's config names, and may cite no file outside the
	// repository.
	Untrusted bool
}

// Ratify returns the judgement of a result: the stored one if it may be reused,
// else that of a run which it starts or attaches to. Watch may be nil.
func (a *App) Ratify(ctx context.Context, req RatifyRequest, watch Watcher) (verdict.Ratification, error) {
	return verdict.Ratification{}, errors.ErrUnsupported
}
