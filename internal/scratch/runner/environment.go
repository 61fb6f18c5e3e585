package runner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/environment"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// date returns the day as of which the dependencies of a script are resolved.
func (p Project) date(ctx context.Context, src recipe.Source, s recipe.Setup) (time.Time, error) {
	if s.Pins.Date != "" {
		return time.Parse(time.DateOnly, s.Pins.Date)
	}
	return s.Date(ctx, p.Repo, src.Dated)
}

// asReported pins the date to the day after a report, if the commit's own is earlier. A
// release since then may be what broke the build or the test, and a pass would dismiss that.
func (p Project) asReported(ctx context.Context, src recipe.Source, s recipe.Setup, pins verdict.Pins, reported time.Time) (verdict.Pins, error) {
	if s.Pins.Date != "" || !s.Mentions(environment.AsOf) {
		return pins, nil
	}
	date, err := p.date(ctx, src, s)
	if reported.After(date) {
		pins.Date = reported.UTC().AddDate(0, 0, 1).Format(time.DateOnly)
	}
	return pins, err
}

// noteEnvironment says in the plan what the variables of a script stand for at a commit.
func (p Project) noteEnvironment(ctx context.Context, plan *verdict.Plan, commit string) error {
	src, s, err := p.setUpAt(ctx, *plan, commit)
	if err != nil {
		return err
	}
	var values []string
	for _, need := range s.Toolchains {
		if need.Wanted != environment.AnyVersion {
			values = append(values, need.Version()+" is "+need.Wanted)
		}
	}
	if s.Mentions(environment.AsOf) {
		date, err := p.date(ctx, src, s)
		if err != nil {
			return err
		}
		values = append(values, environment.AsOf+" is "+date.Format(time.DateOnly))
	}
	if len(values) > 0 {
		plan.Notes = append(plan.Notes, fmt.Sprintf("At %s, %s.", verdict.Short(commit), strings.Join(values, " and ")))
	}
	return nil
}

// openEnvironment gets the toolchains and dependencies of the workspace's script.
func (w *workspace) openEnvironment(ctx context.Context, src recipe.Source) (r environment.Request, err error) {
	b := environment.Builder{
		Sandbox: w.Sandbox, Root: filepath.Dir(w.folder.Path), Limits: w.limits, Registry: w.registry(), CachedOnly: w.cachedOnly,
		Settings: w.Config.Recipes[w.setup.Recipe].Env, Log: func(step environment.Step) { w.logged(ran(step)) },
	}
	cache := w.Cache
	if cache == "" {
		if w.ownCache, err = sandbox.NewFolder(w.Root); err != nil {
			return r, err
		}
		cache = w.ownCache.Path
	}
	if b.Cache, err = filepath.Abs(cache); err != nil {
		return r, err
	}
	r = environment.Request{
		Spec: w.setup.Spec, Script: w.setup.Script, Project: w.Name, Tree: w.files,
		Date: func() (time.Time, error) { return w.date(ctx, src, w.setup) },
	}
	// Plans and checks share an environment, though only checks set this.
	r.Script.Env = slices.DeleteFunc(slices.Clone(r.Script.Env), func(pair string) bool { return pair == "CI=true" })
	if w.env, err = b.Open(ctx, r); err != nil {
		return r, err
	}
	if summary := w.env.String(); summary != "" {
		fmt.Fprintf(&w.log, "[environment: %s]\n\n", summary)
	}
	w.failedOptional = cmp.Or(w.failedOptional, (*ran)(w.env.Skipped))
	if w.setup.Mentions(environment.Tag) {
		tag, err := w.Repo.LastVersion(ctx, src.Dated)
		w.env.SetTag(tag)
		return r, err
	}
	return r, nil
}

func (w *workspace) noteGrowth() {
	if w.env.Built && w.Grew != nil {
		w.Grew()
	}
}
