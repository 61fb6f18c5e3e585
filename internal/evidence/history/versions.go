// Package history answers questions about a repository's history, with no model.
// [ResolveVersions] says which commit a reporter saw. [CheckFix] says whether a commit
// may be named as the fix, and [Commits] lists commits that are worth a look.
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
	"strings"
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
// alsoAffected holds versions, hashes or branch names that a model read as affected.
// They can add to Affected and set Newer, and change nothing else.
func ResolveVersions(ctx context.Context, view *gitrepo.View, repo string, report intake.Report, alsoAffected []string) (verdict.Baseline, error) {
	r := resolver{view: view, project: NewProject(repo), report: report, releases: releases(view.Tags)}
	for _, version := range report.Versions {
		if err := r.addVersion(ctx, version); err != nil {
			return verdict.Baseline{}, err
		}
	}
	if err := r.addHashes(ctx); err != nil {
		return verdict.Baseline{}, err
	}
	if err := r.addBranches(ctx); err != nil {
		return verdict.Baseline{}, err
	}
	baseline, err := r.baseline(ctx)
	if err != nil {
		return verdict.Baseline{}, err
	}
	for _, text := range alsoAffected {
		if err := r.addFromModel(ctx, strings.TrimSpace(text)); err != nil {
			return verdict.Baseline{}, err
		}
	}
	for _, s := range r.mentions {
		baseline.Newer = baseline.Newer || s.newer
		if s.Commit != "" && !slices.Contains(baseline.Affected, s.Release) {
			baseline.Affected = append(baseline.Affected, s.Release)
		}
	}
	return baseline, nil
}

// LastWorking returns the commit of the newest visible release that the thread says is
// free of the symptom, or "" if there is none. A search for the commit that broke
// something starts there.
func LastWorking(ctx context.Context, view *gitrepo.View, repo string, report intake.Report) (string, error) {
	r := resolver{view: view, project: NewProject(repo), report: report, releases: releases(view.Tags)}
	for _, version := range report.Versions {
		if version.Role == intake.Affected {
			continue
		}
		version.Role = intake.Affected // the resolver looks up no others
		if err := r.addVersion(ctx, version); err != nil {
			return "", err
		}
	}
	var last versionMention
	for _, s := range r.mentions {
		if s.tagged && (last.Commit == "" || s.number.compare(last.number) > 0) {
			last = s
		}
	}
	return last.Commit, nil
}

// versionMention is one place where the thread says that the symptom shows.
type versionMention struct {
	// Release is empty for a version that is not visible.
	verdict.Release
	written string
	number  number
	part    int
	// named is set when the text ties the version to this project.
	named bool
	// tagged is set when Release is a tag. dated is set when Release was chosen by a
	// date, because the text names no exact version.
	tagged, dated bool
	// newer is set when the version is later than the view's commit.
	newer bool
}

// resolver collects the version mentions of one thread.
type resolver struct {
	view     *gitrepo.View
	project  Project
	report   intake.Report
	releases []release
	mentions []versionMention
}

// baseline picks the mention that says best what the reporter saw. In order, it
// prefers the reporter's own, an exact version, one that names the project, one that
// resolves, one in the body, and the newest.
func (r *resolver) baseline(ctx context.Context) (b verdict.Baseline, err error) {
	weight := func(s versionMention) (w int) {
		for _, good := range []bool{r.report.ByReporter(s.part), !s.dated, s.named, s.Commit != "", s.part == 0} {
			if w *= 2; good {
				w++
			}
		}
		return w
	}
	if len(r.mentions) > 0 {
		best := slices.MaxFunc(r.mentions, func(a, b versionMention) int {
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
		b.Commit, err = r.commitOn(ctx, r.report.CreatedAt)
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

// commitOn returns the newest commit at date on the line of first parents, or "" if
// the history starts later. With no date it returns the view's commit.
func (r *resolver) commitOn(ctx context.Context, date time.Time) (string, error) {
	if date.IsZero() || !date.Before(r.view.Head.Time) {
		return r.view.Head.Hash, nil
	}
	commits, err := r.view.Repo.Log(ctx, gitrepo.LogQuery{From: []string{r.view.Head.Hash}, FirstParent: true, Before: date, Max: 1})
	if len(commits) == 0 {
		return "", err
	}
	return commits[0].Hash, nil
}

// atTip records a mention of the development branch, as that was on the day of the
// mention.
func (r *resolver) atTip(ctx context.Context, s versionMention) (err error) {
	s.Name, s.dated = s.written, true
	s.Commit, err = r.commitOn(ctx, r.dateOf(s.part))
	r.mentions = append(r.mentions, s)
	return err
}

// atHash records a mention of a commit if that is visible, and reports whether it is.
func (r *resolver) atHash(ctx context.Context, s versionMention, hash string) (bool, error) {
	commit, err := r.view.Resolve(ctx, hash)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return false, nil
	}
	s.Release, s.named = verdict.Release{Name: verdict.Short(commit), Commit: commit}, true
	r.mentions = append(r.mentions, s)
	return err == nil, err
}

var (
	ranAt = `(?i)(\b(on|at|version|using|running|built from|with|as of|master|main|head|revision|rev)\b|^)\W*((git|commit|hash|sha)\W+)*(\S*/)?`
	// notSeenThere marks a sentence that names code in which the symptom was not seen.
	notSeenThere = regexp.MustCompile(`(?i)\b(works|worked|fine|fixed|resolved|gone|no longer|(not|n't|never) (\w+ )?(tried|tested|checked|try|test|check|reproduc\w+|happen\w*))\b|n't (\w+ )?(tr[iy]|test|check|reproduc|happen)`)
	stillSeen    = regexp.MustCompile(`(?i)\b(still|but|fails?|broken|(not|isn't|never) (been )?(fixed|resolved|gone))\b`)
	branchTip    = regexp.MustCompile("(?im)(?:\\b(?:on|in|at|with|against|from|using|current|latest|version:?) (?:the )?(?:current |latest |git )?|^)`?(master|main|trunk|develop|HEAD|nightly)`?(?: branch|[.,;:)]?$|[.,;:)] | (?:as|too|and|at|but|today|now|it|the|I|this)\\b| \\()")
	latest       = regexp.MustCompile(`(?im)(?:\b(?:on|in|with|using|version:?) (?:the )?|^)(latest|newest)( (?:stable|release|version|tag)|[.,]?$|[.,] )`)
)

func affirms(sentence string) bool {
	return !notSeenThere.MatchString(sentence) || stillSeen.MatchString(sentence)
}

// addHashes records the commits that the thread gives in place of a version.
func (r *resolver) addHashes(ctx context.Context) error {
	const most = 10
	refs := subset.Of(r.report.References, func(ref intake.Reference) bool { return ref.Kind == intake.RefCommit && affirms(ref.Sentence) })
	for _, ref := range refs[:min(len(refs), most)] {
		if !regexp.MustCompile(ranAt + regexp.QuoteMeta(ref.Rev)).MatchString(ref.Sentence) {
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
		r.mentions = append(r.mentions, s)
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
				if m := pattern.FindStringSubmatch(sentence); m != nil && affirms(sentence) {
					last, part = m, i
				}
			}
		}
		if last == nil {
			continue
		}
		s := versionMention{written: last[1], part: part}
		if out := r.releasedBy(r.mainLine(), part); pattern == latest && len(last[2]) > 2 && len(out) > 0 {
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
	r.mentions = append(r.mentions, s)
}

var (
	branchName = regexp.MustCompile(`(?i)\b(master|main|trunk|develop|head|nightly|latest)\b`)
	// BareHash matches a text that is only a commit's hash, whole or abbreviated.
	BareHash = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)
)

// addFromModel records a version that a model read as affected. The model does not say
// where it read that, so the thread's last part gives the date.
func (r *resolver) addFromModel(ctx context.Context, text string) error {
	s := versionMention{written: text, part: max(len(r.report.Parts)-1, 0)}
	if BareHash.MatchString(text) {
		return r.addHash(ctx, s)
	}
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, "()`,.=<>^~")
		if family, _, ok := parseVersion(word); ok {
			if before, _, _ := strings.Cut(text, " "+word); family == "" && before != text && !strings.Contains(before, "version") {
				family = strings.ToLower(before)
			}
			if family == "" {
				family = r.project.names[0]
			}
			return r.addVersion(ctx, intake.Version{Text: word, Number: word, Of: family, Role: intake.Affected, Part: s.part})
		}
	}
	if branchName.MatchString(text) {
		return r.atTip(ctx, s)
	}
	return nil
}
