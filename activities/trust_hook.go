package activities

import (
	"context"
	"errors"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// TrustHookInput is an approval that is to cover a hook's texts in later plans.
type TrustHookInput struct {
	Case Case             `json:"case"`
	Hook verdict.HookPlan `json:"hook"`
	By   string           `json:"by"`
}

// trustedHook is what the store holds of such an approval.
type trustedHook struct {
	Hook string `json:"hook"`
	By   string `json:"by"`
	Run  string `json:"run"`
}

// TrustHook keeps an approval for each version of the hook that its plan covered. It returns
// how many there are.
func (a *Activities) TrustHook(ctx context.Context, in TrustHookInput) (int, error) {
	for _, text := range in.Hook.Texts {
		key := storekey.TrustedHook(in.Case.Source.Host, in.Case.Source.Repo, text)
		if err := a.Store.PutJSON(ctx, key, trustedHook{in.Hook.Hook.Name(), in.By, in.Case.Run}); err != nil {
			return 0, err
		}
	}
	return len(in.Hook.Texts), nil
}

// trustedBy returns who trusted the hook of a plan, if every version that it may run is
// trusted. No such approval covers a plan without a sandbox.
func (a *Activities) trustedBy(ctx context.Context, c Case, plan *verdict.Plan) (by string, err error) {
	if plan == nil || plan.Hook == nil || plan.Sandbox == verdict.NoSandbox {
		return "", nil
	}
	for _, text := range plan.Hook.Texts {
		var trusted trustedHook
		if err := a.Store.GetJSON(ctx, storekey.TrustedHook(c.Source.Host, c.Source.Repo, text), &trusted); errors.Is(err, store.ErrNotFound) {
			return "", nil
		} else if err != nil {
			return "", err
		}
		if by == "" {
			by = trusted.By
		}
	}
	return by, nil
}
