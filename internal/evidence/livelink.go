package evidence

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/verdict"
)

// liveLink decides a report of a link that is not dead now: it was mended, or
// it never was dead.
func (r *reading) liveLink(ctx context.Context, lr linkReport, file place, now, then page) (*verdict.Claim, error) {
	shows := func(ctx context.Context, commit, name string) ([]verdict.Evidence, error) {
		p, err := r.page(ctx, lr, commit, name)
		if err != nil {
			return nil, err
		}
		return p.cite(p.in(dead, p.meant)), nil
	}
	fix, before, err := r.ending(ctx, file, shows, now.targets()...)
	if err != nil {
		return nil, err
	}
	if len(before) == 0 {
		if len(then.in(alive, then.meant)) != len(then.meant) {
			return nil, nil
		}
		return neverDead(lr, now), nil
	}
	if r.baseline.Commit == "" {
		if then, err = r.page(ctx, lr, before[0].Commit, before[0].Path); err != nil {
			return nil, err
		}
	}
	return r.mendedLink(ctx, fix, now, then)
}

// neverDead needs the link to be named exactly, and the page to have no dead
// link at all, since the reporter may have copied the wrong one.
func neverDead(lr linkReport, now page) *verdict.Claim {
	anchored := slices.ContainsFunc(now.meant, func(l link) bool { return strings.Contains(l.target, "#") })
	if !now.exact || anchored || len(now.in(dead, now.links)) > 0 || wrongPlace.MatchString(lr.prose) {
		return nil
	}
	l := now.meant[0]
	target := l.from(now.name)
	how := fmt.Sprintf("%s:%d links to %s, which exists", now.name, l.line, target)
	for _, l := range now.meant {
		if pathWord.FindString(l.text) == l.text && path.Ext(l.text) != "" && path.Base(l.text) != path.Base(l.file()) {
			how = fmt.Sprintf("%s:%d links to %s, which exists; only the link's text, “%s”, is misspelled", now.name, l.line, l.from(now.name), l.text)
		}
	}
	return row(verdict.False, how, now.cite(now.meant)...)
}

// mendedLink checks what became of the links that were dead: each must lead
// somewhere now, or be gone from the whole tree.
func (r *reading) mendedLink(ctx context.Context, fix gitrepo.Commit, now, then page) (*verdict.Claim, error) {
	was := then.in(dead, then.meant)
	if len(was) == 0 {
		return nil, nil
	}
	fresh := filter(now.links, func(l link) bool {
		return !slices.ContainsFunc(then.links, func(old link) bool { return old.target == l.target })
	})
	heirs := filter(slices.Concat(now.meant, fresh), func(l link) bool {
		return slices.ContainsFunc(was, func(old link) bool {
			return old.text == l.text || old.target == l.target || path.Base(old.file()) == path.Base(l.file())
		})
	})
	namesakes := filter(now.links, func(l link) bool { return slices.ContainsFunc(was, func(old link) bool { return old.text == l.text }) })
	if len(now.in(dead, slices.Concat(fresh, namesakes))) > 0 || len(now.in(alive, heirs)) != len(heirs) {
		return nil, nil
	}
	evidence := slices.Concat(then.cite(was), now.cite(heirs))
	if len(heirs) == 0 {
		gone := absenceOf(r.head, "", was[0].target)
		if holds, err := r.holdsAll(ctx, gone); !holds || len(now.in(undecided, fresh)) > 0 {
			return nil, err
		}
		evidence = append(evidence, gone)
	} else {
		// The fix may have added the target and left the page alone.
		target := heirs[0].from(now.name)
		text, err := r.text(ctx, r.head, target)
		if err != nil {
			return nil, err
		}
		evidence = append(evidence, quoteFrom(r.head, target, text, 1)...)
	}
	return r.fixedRow(ctx, fix, fmt.Sprintf("the link to %s in %s was dead", was[0].target, then.name), evidence)
}
