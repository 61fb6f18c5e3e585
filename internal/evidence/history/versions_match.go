package history

import (
	"context"
	"path"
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
	if m := builtFrom.FindStringSubmatch(v.Text); m != nil {
		if visible, err := r.atHash(ctx, s, m[1]+m[2]); visible || err != nil || !s.named {
			return err
		}
		s.newer = r.mayBeLater(v.Part)
		return r.atTip(ctx, s)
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
		newer, err := r.onLaterLine(ctx, rel, line)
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

// lineOf returns the line of releases that v may belong to: those of the project, or
// of one of its packages. It also reports whether v may be this project's at all.
func (r *resolver) lineOf(v intake.Version) ([]release, bool) {
	if v.Of == "" {
		return append(r.mainLine(), subset.Of(r.releases, func(rel release) bool {
			return rel.family != "" && !r.project.Called(rel.family) && strings.Contains(strings.ToLower(v.Context), rel.family)
		})...), true
	}
	if r.project.Called(v.Of) && !slices.ContainsFunc(r.releases, func(rel release) bool { return strings.HasSuffix(v.Of, "/"+rel.family) }) {
		return r.mainLine(), true
	}
	line := subset.Of(r.releases, func(rel release) bool {
		return rel.family != "" && (PlainName(path.Base(rel.family)) == PlainName(path.Base(v.Of)))
	})
	return line, len(line) > 0
}

// mainLine returns the releases of the project itself, not those of its packages.
func (r *resolver) mainLine() []release {
	line := subset.Of(r.releases, func(rel release) bool { return rel.family == "" || r.project.Called(rel.family) })
	if len(line) == 0 {
		return slices.Clone(r.releases)
	}
	return line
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

// onLaterLine reports whether rel belongs to a later series than the view's commit.
// That is so if the commit is on a maintenance branch, with a release of an older
// series that rel does not contain.
func (r *resolver) onLaterLine(ctx context.Context, rel release, line []release) (bool, error) {
	repo := r.view.Repo
	if reached, err := repo.IsAncestor(ctx, rel.Commit, r.view.Head.Hash); reached || err != nil {
		return false, err
	}
	merged, err := r.view.TagsIn(ctx)
	own := subset.Of(line, func(other release) bool { return other.family == rel.family && slices.Contains(merged, other.Tag) })
	if err != nil || len(own) == 0 {
		return false, err
	}
	last := newest(own)
	if last.number.compare(rel.number) >= 0 || last.number.sameSeries(rel.number) {
		return false, nil
	}
	shared, err := repo.IsAncestor(ctx, last.Commit, rel.Commit)
	return !shared, err
}

// addUntagged records a version that no visible tag names.
func (r *resolver) addUntagged(ctx context.Context, s versionMention, line []release) error {
	var known []number
	for _, rel := range line {
		known = append(known, rel.number)
	}
	if len(known) == 0 {
		declared, err := r.declared(ctx)
		if err != nil {
			return err
		}
		known = declared
	}
	sure := s.named || strings.HasPrefix(strings.ToLower(s.written), "v")
	if len(known) == 0 {
		if sure {
			r.record(s)
		}
		return nil
	}
	top := slices.MaxFunc(known, number.compare)
	if !sure && s.number.parts[0] > top.parts[0]+1 {
		return nil
	}
	if development.MatchString(s.number.pre) {
		s.newer = s.number.compare(top) > 0 && !s.number.follows(top)
		return r.atTip(ctx, s)
	}
	// A patch release past the last visible one of its series was cut later.
	series := subset.Of(known, s.number.sameSeries)
	s.newer = s.number.compare(top) > 0 || len(series) > 0 && s.number.compare(slices.MaxFunc(series, number.compare)) > 0
	if s.newer || sure {
		r.record(s)
	}
	return nil
}

// follows reports whether n could be the very next release after last.
func (n number) follows(last number) bool {
	for i := range n.parts {
		if n.parts[i] != last.parts[i] {
			return n.parts[i] == last.parts[i]+1 && !slices.ContainsFunc(n.parts[i+1:], func(part int) bool { return part != 0 })
		}
	}
	return true
}

var declaration = regexp.MustCompile(`(?m)(?:^\s*"?version"?\s*[:=]\s*["']?|\A)v?(\d+\.\d[\w.-]*)`)

// declared returns the versions that the root's manifests state. In a clone without
// tags, nothing else shows which version the commit is.
func (r *resolver) declared(ctx context.Context) (numbers []number, _ error) {
	const maxManifestBytes = 2 << 20
	for _, name := range []string{"package.json", "pyproject.toml", "setup.cfg", "setup.py", "Cargo.toml", "gradle.properties", "VERSION", "version.txt"} {
		text, err := r.view.Repo.Text(ctx, r.view.Tree, name, maxManifestBytes)
		if err != nil {
			return nil, err
		}
		if m := declaration.FindStringSubmatch(text); m != nil {
			if _, n, ok := parseVersion(m[1]); ok {
				numbers = append(numbers, n)
			}
		}
	}
	return numbers, nil
}
