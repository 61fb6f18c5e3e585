package history

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

var (
	// builtFrom finds the commit in "1.2.3-14-gabc1234" and in a Go pseudo-version.
	builtFrom   = regexp.MustCompile(`[-+.]g([0-9a-f]{7,40})\b|\d{14}-([0-9a-f]{12})\b`)
	development = regexp.MustCompile(`dev|snapshot|nightly|git|^pre$`)
)

// addNumbers records the version numbers that code found, but for those that a model
// read otherwise.
func (r *resolver) addNumbers(ctx context.Context) error {
	for _, v := range r.report.Versions {
		if r.numberOverruled(v) {
			continue
		}
		if err := r.addVersion(ctx, v, byCode); err != nil {
			return err
		}
	}
	return nil
}

// addVersion records one version number, if it is this project's.
func (r *resolver) addVersion(ctx context.Context, v intake.Version, from source) error {
	_, n, ok := parseVersion(v.Number)
	line, own := r.lineOf(v)
	if !ok || !own {
		return nil
	}
	s := versionMention{written: v.Text, number: n, part: v.Part, role: v.Role, source: from, named: v.Of != ""}
	s.sentence, s.assumed = v.Context, v.Assumed
	if m := builtFrom.FindStringSubmatch(v.Text); m != nil {
		_, pastOurs := matching(line, number{parts: n.parts})
		if visible, err := r.atHash(ctx, s, m[1]+m[2]); visible || err != nil {
			return err
		}
		if s.named || pastOurs {
			s.newer = r.mayBeLater(v.Part)
			return r.atTip(ctx, s)
		}
		if !development.MatchString(n.pre) {
			return nil
		}
	}
	if rel, ok := r.component(v, n); ok {
		// If the project has that number too, the date says more.
		_, shared := matching(r.main, n)
		line, s.dated = []release{rel}, shared && !r.report.CreatedAt.IsZero()
	}
	if v.Role == intake.After {
		r.addAfter(s, line)
		if rel, ok := matching(line, n); ok {
			s.role = intake.Works
			r.atRelease(s, rel)
		}
		return nil
	}
	if rel, ok := matching(line, n); ok {
		newer, err := r.onLaterLine(ctx, rel)
		s.newer = newer
		r.atRelease(s, rel)
		return err
	}
	// A bare number in a path or in a dump of settings is some dependency's.
	if !s.named && (strings.Contains(v.Context, "/"+v.Text+"/") || strings.Contains(v.Context, `": "`+v.Text)) {
		return nil
	}
	return r.addUntagged(ctx, s, line)
}

func newest(line []release) release {
	return slices.MaxFunc(line, func(a, b release) int { return a.number.compare(b.number) })
}

// matching finds the tag of a number. For "1.2.x" that is the last of the series. A
// development version matches nothing, since its tag only marks where work began.
func matching(line []release, n number) (release, bool) {
	found := subset.Of(line, func(rel release) bool {
		return n.pre == "x" && rel.number.pre == "" && rel.number.sameSeries(n) || rel.number.compare(n) == 0
	})
	if len(found) == 0 || development.MatchString(n.pre) {
		return release{}, false
	}
	slices.Reverse(found)
	return newest(found), true
}

func (n number) sameSeries(m number) bool {
	return n.parts[0] == m.parts[0] && n.parts[1] == m.parts[1]
}

// addAfter records the releases that follow s. If none is visible, the thread may be
// reporting a version that is newer than the view's commit.
func (r *resolver) addAfter(s versionMention, line []release) {
	if _, ok := matching(line, s.number); !ok && !s.named || len(line) == 0 {
		return
	}
	s.written, s.dated = "after "+s.written, true
	later := subset.Of(line, func(rel release) bool { return rel.number.compare(s.number) > 0 })
	if len(later) == 0 {
		s.newer = r.mayBeLater(s.part)
		r.record(s)
		return
	}
	r.atRelease(s, later[0])
	if out := r.releasedBy(later, s.part); len(out) > 0 {
		r.atRelease(s, newest(out))
	}
}
