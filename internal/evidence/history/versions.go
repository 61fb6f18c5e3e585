package history

import (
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

// ResolveVersions says what the thread's versions mean in the repository repo
// (OWNER/NAME). Other products' versions are ignored. With no version that
// resolves, the baseline is the day of the report. alsoAffected are versions,
// hashes or branch names that a model read as affected: they can add to
// Affected and set Newer, and change nothing else.
func ResolveVersions(ctx context.Context, view *gitrepo.View, repo string, report intake.Report, alsoAffected []string) (verdict.Baseline, error) {
	r := resolver{view: view, project: NewProject(repo), report: report, releases: releases(view.Tags)}
	for _, version := range report.Versions {
		if err := r.version(ctx, version); err != nil {
			return verdict.Baseline{}, err
		}
	}
	if err := r.hashes(ctx); err != nil {
		return verdict.Baseline{}, err
	}
	if err := r.tips(ctx); err != nil {
		return verdict.Baseline{}, err
	}
	baseline, err := r.baseline(ctx)
	if err != nil {
		return verdict.Baseline{}, err
	}
	for _, text := range alsoAffected {
		if err := r.added(ctx, strings.TrimSpace(text)); err != nil {
			return verdict.Baseline{}, err
		}
	}
	for _, s := range r.seen {
		baseline.Newer = baseline.Newer || s.newer
		if s.Commit != "" && !slices.Contains(baseline.Affected, s.Release) {
			baseline.Affected = append(baseline.Affected, s.Release)
		}
	}
	return baseline, nil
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
	// tagged is set when Release is a tag, and dated when a date stands in for it.
	tagged, dated bool
	newer         bool
}

type resolver struct {
	view     *gitrepo.View
	project  Project
	report   intake.Report
	releases []release
	seen     []versionMention
}

// baseline takes the reporter's own word over a commenter's, an exact version
// over a branch, a named one over a bare number, and then the newest.
func (r *resolver) baseline(ctx context.Context) (b verdict.Baseline, err error) {
	weight := func(s versionMention) (w int) {
		for _, good := range []bool{r.byReporter(s.part), !s.dated, s.named, s.Commit != "", s.part == 0} {
			if w *= 2; good {
				w++
			}
		}
		return w
	}
	if len(r.seen) > 0 {
		best := slices.MaxFunc(r.seen, func(a, b versionMention) int {
			if weight(a) != weight(b) {
				return weight(a) - weight(b)
			}
			return a.number.compare(b.number)
		})
		// A commenter's version says nothing of what the reporter saw.
		best.dated = best.dated || !r.byReporter(best.part) && !r.report.CreatedAt.IsZero()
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

func (r *resolver) byReporter(part int) bool {
	parts := r.report.Parts
	return part == 0 || part < len(parts) && parts[part].Author != "" && parts[part].Author == parts[0].Author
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

// commitOn returns the newest commit of the main line at date, or "" if the
// history starts later. An unknown date rules nothing out.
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

// atTip records a sighting on the development branch as it was when s was written.
func (r *resolver) atTip(ctx context.Context, s versionMention) (err error) {
	s.Name, s.dated = s.written, true
	s.Commit, err = r.commitOn(ctx, r.dateOf(s.part))
	r.seen = append(r.seen, s)
	return err
}

// atHash records a sighting at a commit, and reports whether that is visible.
func (r *resolver) atHash(ctx context.Context, s versionMention, hash string) (bool, error) {
	commit, err := r.view.Resolve(ctx, hash)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return false, nil
	}
	s.Release, s.named = verdict.Release{Name: verdict.Short(commit), Commit: commit}, true
	r.seen = append(r.seen, s)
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

// hashes records the commits that the thread gives in place of a version.
func (r *resolver) hashes(ctx context.Context) error {
	const most = 10
	refs := subset.Of(r.report.References, func(ref intake.Reference) bool { return ref.Kind == intake.RefCommit && affirms(ref.Sentence) })
	for _, ref := range refs[:min(len(refs), most)] {
		if !regexp.MustCompile(ranAt + regexp.QuoteMeta(ref.Rev)).MatchString(ref.Sentence) {
			continue
		}
		s := versionMention{written: ref.Rev, part: ref.Part}
		visible, err := r.atHash(ctx, s, ref.Rev)
		if err != nil {
			return err
		}
		if s.newer = !visible && r.mayBeLater(ref.Part); s.newer {
			r.seen = append(r.seen, s)
		}
	}
	return nil
}

// tips records "on master" and "latest", as of the last part that says each.
func (r *resolver) tips(ctx context.Context) error {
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
		if pattern == latest && len(last[2]) > 2 && r.atLatestRelease(s) {
			continue
		}
		if err := r.atTip(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (r *resolver) atLatestRelease(s versionMention) bool {
	out := r.releasedBy(r.mainLine(), s.part)
	if len(out) == 0 {
		return false
	}
	s.dated = true
	r.atRelease(s, newest(out))
	return true
}

// releasedBy keeps the final releases that existed when a part was written.
func (r *resolver) releasedBy(line []release, part int) []release {
	date := r.dateOf(part)
	return subset.Of(line, func(rel release) bool { return rel.number.pre == "" && (date.IsZero() || !rel.Time.After(date)) })
}

func (r *resolver) atRelease(s versionMention, rel release) {
	s.Release, s.tagged = verdict.Release{Name: rel.Name, Commit: rel.Commit}, true
	r.seen = append(r.seen, s)
}

var (
	branchName = regexp.MustCompile(`(?i)\b(master|main|trunk|develop|head|nightly|latest)\b`)
	BareHash   = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)
)

// added records a version that a model read as affected. The thread's last part
// dates it, since the model does not say where it stood.
func (r *resolver) added(ctx context.Context, text string) error {
	s := versionMention{written: text, part: max(len(r.report.Parts)-1, 0)}
	if BareHash.MatchString(text) {
		visible, err := r.atHash(ctx, s, text)
		if s.newer = !visible && r.mayBeLater(s.part); s.newer {
			r.seen = append(r.seen, s)
		}
		return err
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
			return r.version(ctx, intake.Version{Text: word, Number: word, Of: family, Role: intake.Affected, Part: s.part})
		}
	}
	if branchName.MatchString(text) {
		return r.atTip(ctx, s)
	}
	return nil
}
