// Package history answers questions about a repository's history, with no model.
// [ResolveVersions] says which commit a reporter saw. [CheckFix] says whether a commit
// may be named as the fix, and [Caveat] says why a lead cannot be.
// [Recheck] says whether a stored verdict still stands.
//
// [Project] tells the repository's own names and paths from those of other projects.
package history

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// ResolveVersions maps the thread's versions to commits of the repository repo
// (OWNER/NAME). It ignores other products' versions. If no version resolves, the
// baseline is the newest commit on the day of the report.
//
// The readings are a model's. One whose words are in the thread replaces what code read
// of that version in the same part. Any other can only add to Affected and set Newer.
func ResolveVersions(ctx context.Context, view *gitrepo.View, repo string, report intake.Report, readings []Reading) (verdict.Baseline, error) {
	r := resolver{view: view, project: NewProject(repo), report: report, releases: releases(view.Tags), readings: placed(report, readings)}
	if report.Renamed != "" {
		r.project.renamed = new(NewProject(report.Renamed))
	}
	r.main = r.mainLine()
	for _, step := range []func(context.Context) error{r.findPackages, r.addNumbers, r.addHashes, r.addBranches, r.addReadings, r.dropAssumed} {
		if err := step(ctx); err != nil {
			return verdict.Baseline{}, err
		}
	}
	b, err := r.baseline(ctx)
	for _, s := range r.mentions {
		b.Newer, b.Affected = b.Newer || s.newer, appendRelease(b.Affected, s.Release)
	}
	slices.SortStableFunc(r.unaffected, func(a, b versionMention) int { return a.number.compare(b.number) })
	for _, s := range r.unaffected {
		if slices.Contains(b.Affected, s.Release) {
			continue
		}
		if b.Working = appendRelease(b.Working, s.Release); s.role == intake.FixedIn {
			b.FixedIn = appendRelease(b.FixedIn, s.Release)
		}
	}
	return b, err
}

// appendRelease adds a release to a list, unless it is not visible or is there already.
func appendRelease(list []verdict.Release, rel verdict.Release) []verdict.Release {
	if rel.Commit == "" || slices.Contains(list, rel) {
		return list
	}
	return append(list, rel)
}

// versionMention is one place where the thread gives a version.
type versionMention struct {
	// Release is empty for a version that is not visible.
	verdict.Release
	written string
	number  number
	part    int
	role    intake.VersionRole
	source  source
	// named is set when the text ties the version to this project.
	named bool
	// tagged is set when Release is a tag. dated is set when Release was chosen by a
	// date, because the text names no exact version.
	tagged, dated bool
	// sentence holds the version. assumed is set when it does not tell of the symptom.
	sentence string
	assumed  bool
	// newer is set when the version is later than the view's commit.
	newer bool
}

// resolver collects the version mentions of one thread.
type resolver struct {
	view     *gitrepo.View
	project  Project
	report   intake.Report
	releases []release
	// main are the releases of the project itself. packages holds the thread's names for
	// what is released with it.
	main     []release
	packages map[string]bool
	readings []placedReading
	// mentions are where the symptom is said to show, and unaffected where it is said not to.
	mentions, unaffected []versionMention
}

// record keeps a mention with those of its role. Only an exact version can be said to work.
func (r *resolver) record(s versionMention) {
	switch {
	case s.role != intake.Works && s.role != intake.FixedIn:
		r.mentions = append(r.mentions, s)
	case !s.dated:
		r.unaffected = append(r.unaffected, s)
	}
}

var (
	additive  = regexp.MustCompile(`(?i)\b(?:also|too|either|as well|still|same (?:on|in|with))\b`)
	pastTense = regexp.MustCompile(`(?i)\b(?:was|were|had|did|would|gave|got|kept|took|ran|went|came|made|sent|wrote|used to)\b|(?:\d|\b(?:it|this|they)) \w{3,}ed\b`)
)

// dropAssumed drops an old release that a part merely names, if another sentence of that part
// gives an affected release that contains it. It may be the one that worked, and the later
// release guards against every commit that it would. It stays if that sentence says "also", or if
// the old release is named first and not in the past tense.
func (r *resolver) dropAssumed(ctx context.Context) error {
	var kept []versionMention
	for at, s := range r.mentions {
		i := slices.IndexFunc(r.mentions, func(later versionMention) bool {
			return later.tagged && later.part == s.part && later.sentence != s.sentence && !additive.MatchString(later.sentence) && later.number.compare(s.number) > 0
		})
		if s.assumed && s.tagged && !s.newer && i >= 0 && (i < at || pastTense.MatchString(s.sentence)) {
			contained, err := r.view.Repo.IsAncestor(ctx, s.Commit, r.mentions[i].Commit)
			if err != nil {
				return err
			}
			if contained {
				continue
			}
		}
		kept = append(kept, s)
	}
	r.mentions = kept
	return nil
}

// baseline picks the mention that says best what the reporter saw. In order, it
// prefers the reporter's own, one that a model read, an exact version, one that names
// the project, one that resolves, one in the body, and the newest.
func (r *resolver) baseline(ctx context.Context) (b verdict.Baseline, err error) {
	weight := func(s versionMention) (w int) {
		for _, good := range []bool{r.report.ByReporter(s.part), s.source == byModel, !s.dated, s.named, s.Commit != "", s.part == 0} {
			if w *= 2; good {
				w++
			}
		}
		return w
	}
	if checked := subset.Of(r.mentions, func(s versionMention) bool { return s.source != unchecked }); len(checked) > 0 {
		best := slices.MaxFunc(checked, func(a, b versionMention) int {
			return cmp.Or(weight(a)-weight(b), a.number.compare(b.number))
		})
		// A commenter's version says nothing of what the reporter saw.
		best.dated = best.dated || !r.report.ByReporter(best.part) && !r.report.CreatedAt.IsZero()
		if b.Reported = best.written; !best.dated {
			b.Commit = best.Commit
		}
		if best.tagged && !best.dated {
			b.Tag = best.Name
		}
	}
	if b.Commit == "" && !r.report.CreatedAt.IsZero() {
		b.Commit, err = CommitOn(ctx, r.view, r.report.CreatedAt)
		b.ByDate = b.Commit != ""
	}
	if err == nil && b.Commit != "" && b.Commit != r.view.Head.Hash {
		b.CommitsSince, err = r.view.Repo.Count(ctx, b.Commit, r.view.Head.Hash)
	}
	return b, err
}

// dateOf returns when a part of the thread was written, or zero.
func (r *resolver) dateOf(part int) time.Time {
	if part > 0 && part < len(r.report.Parts) {
		return r.report.Parts[part].CreatedAt
	}
	return r.report.CreatedAt
}

// mayBeLater reports whether a part may have been written after the view's commit.
func (r *resolver) mayBeLater(part int) bool {
	return r.dateOf(part).IsZero() || r.dateOf(part).After(r.view.Head.Time)
}

// CommitOn returns the newest commit at date on the line of first parents, or "" if
// the history starts later. With no date it returns the view's commit.
func CommitOn(ctx context.Context, view *gitrepo.View, date time.Time) (string, error) {
	if date.IsZero() || !date.Before(view.Head.Time) {
		return view.Head.Hash, nil
	}
	commits, err := view.Repo.Log(ctx, gitrepo.LogQuery{From: []string{view.Head.Hash}, FirstParent: true, Before: date, Max: 1})
	if len(commits) == 0 {
		return "", err
	}
	return commits[0].Hash, nil
}

// atTip records a mention of the development branch, as that was on the day of the
// mention.
func (r *resolver) atTip(ctx context.Context, s versionMention) (err error) {
	s.Name, s.dated = s.written, true
	s.Commit, err = CommitOn(ctx, r.view, r.dateOf(s.part))
	r.record(s)
	return err
}

// atHash records a mention of a commit if that is visible, and reports whether it is.
func (r *resolver) atHash(ctx context.Context, s versionMention, hash string) (bool, error) {
	commit, err := r.view.Resolve(ctx, hash)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return false, nil
	}
	s.Release, s.named = verdict.Release{Name: verdict.Short(commit), Commit: commit}, true
	r.record(s)
	return err == nil, err
}

var (
	ranAt     = `(?i)(\b(on|at|version|using|running|built from|with|as of|master|main|head|revision|rev)\b|^)\W*((git|commit|hash|sha)\W+)*(\S*/)?`
	branchTip = regexp.MustCompile("(?im)(?:\\b(?:on|in|at|with|against|from|using|current|latest|version:?) (?:the )?(?:current |latest |git )?|^)`?(master|main|trunk|develop|HEAD|nightly)`?(?: branch|[.,;:)]?$|[.,;:)] | (?:as|too|and|at|but|today|now|it|the|I|this)\\b| \\()")
	latest    = regexp.MustCompile(`(?im)(?:\b(?:on|in|with|using|version:?) (?:the )?|^)(latest|newest)( (?:stable|release|version|tag)|[.,]?$|[.,] )`)
)

// addHashes records the commits that the thread gives in place of a version.
func (r *resolver) addHashes(ctx context.Context) error {
	const most = 10
	refs := subset.Of(r.report.References, func(ref intake.Reference) bool {
		return ref.Kind == intake.RefCommit && intake.Affirms(ref.Sentence, ref.Rev)
	})
	for _, ref := range refs[:min(len(refs), most)] {
		if r.overruled(ref.Rev, ref.Part) || !regexp.MustCompile(ranAt+regexp.QuoteMeta(ref.Rev)).MatchString(ref.Sentence) {
			continue
		}
		if err := r.addHash(ctx, versionMention{written: ref.Rev, part: ref.Part}); err != nil {
			return err
		}
	}
	return nil
}

// addHash records a mention that is a hash. A commit that is not visible counts as
// newer, if the mention may be later than the view's commit.
func (r *resolver) addHash(ctx context.Context, s versionMention) error {
	visible, err := r.atHash(ctx, s, s.written)
	if s.newer = !visible && r.mayBeLater(s.part); s.newer {
		r.record(s)
	}
	return err
}

// addBranches records "on master" and "latest". Each is dated by the last part of the
// thread that says it.
func (r *resolver) addBranches(ctx context.Context) error {
	for _, pattern := range []*regexp.Regexp{branchTip, latest} {
		var last []string
		var part int
		for i, p := range r.report.Parts {
			for _, sentence := range p.Sentences {
				if m := pattern.FindStringSubmatch(sentence); m != nil && intake.Affirms(sentence, m[1]) && !r.overruled(m[1], i) {
					last, part = m, i
				}
			}
		}
		if last == nil {
			continue
		}
		s := versionMention{written: last[1], part: part}
		if out := r.releasedBy(r.main, part); pattern == latest && len(last[2]) > 2 && len(out) > 0 {
			s.dated = true
			r.atRelease(s, newest(out))
		} else if err := r.atTip(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// releasedBy keeps the final releases that existed when a part was written.
func (r *resolver) releasedBy(line []release, part int) []release {
	date := r.dateOf(part)
	return subset.Of(line, func(rel release) bool { return rel.number.pre == "" && (date.IsZero() || !rel.Time.After(date)) })
}

func (r *resolver) atRelease(s versionMention, rel release) {
	s.Release, s.tagged = verdict.Release{Name: rel.Name, Commit: rel.Commit}, true
	r.record(s)
}
