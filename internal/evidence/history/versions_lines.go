package history

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// lineOf returns the line of releases that v may belong to: those of the project, or
// of one of its packages. It also reports whether v may be this project's at all.
func (r *resolver) lineOf(v intake.Version) ([]release, bool) {
	if v.Of == "" {
		return slices.Concat(r.main, subset.Of(r.releases, func(rel release) bool {
			return rel.family != "" && !r.project.Called(rel.family) && strings.Contains(strings.ToLower(v.Context), rel.family)
		})), true
	}
	if r.project.Called(v.Of) && !slices.ContainsFunc(r.releases, func(rel release) bool { return strings.HasSuffix(v.Of, "/"+rel.family) }) {
		return r.main, true
	}
	line := subset.Of(r.releases, func(rel release) bool {
		return rel.family != "" && (PlainName(path.Base(rel.family)) == PlainName(path.Base(v.Of)))
	})
	if len(line) == 0 && r.packages[v.Of] {
		return r.main, true
	}
	return line, len(line) > 0
}

// component returns the release of a package that has the number n, if the report gives
// that number with no name beside it and names the package elsewhere.
func (r *resolver) component(v intake.Version, n number) (release, bool) {
	others := subset.Of(r.releases, func(rel release) bool { return rel.number == n && !slices.Contains(r.main, rel) })
	if v.Of != "" || v.Part != 0 || len(others) == 0 {
		return release{}, false
	}
	words := strings.FieldsFunc(strings.ToLower(r.report.Title+" "+r.report.Parts[0].Text), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '-' && c != '_'
	})
	return matching(subset.Of(others, func(rel release) bool { return slices.Contains(words, path.Base(rel.family)) }), n)
}

// mainLine returns the releases of the project itself, not those of its packages. A family
// of tags that wholly precedes or follows those is the project under another prefix, unless
// a folder has its name.
func (r *resolver) mainLine() []release {
	own := map[string]bool{}
	isOwn := func(rel release) bool { return rel.family == "" || own[rel.family] || r.project.Called(rel.family) }
	line := subset.Of(r.releases, isOwn)
	if len(line) == 0 {
		return r.releases
	}
	for _, rel := range r.releases {
		if _, judged := own[rel.family]; judged || isOwn(rel) {
			continue
		}
		family := subset.Of(r.releases, func(other release) bool { return other.family == rel.family })
		if own[rel.family] = (precedes(line, family) || precedes(family, line)) && !hasFolder(r.view.Tree, rel.family); own[rel.family] {
			line = subset.Of(r.releases, isOwn)
		}
	}
	return line
}

// precedes reports whether every release of b is higher than those of a, and no older than
// the highest.
func precedes(a, b []release) bool {
	last := newest(a)
	return !slices.ContainsFunc(b, func(rel release) bool { return rel.number.compare(last.number) <= 0 || rel.Time.Before(last.Time) })
}

// hasFolder reports whether a folder may hold the package that a family of tags releases.
func hasFolder(tree *gitrepo.Tree, family string) bool {
	return slices.ContainsFunc(tree.Entries, func(entry gitrepo.Entry) bool {
		return strings.Contains("/"+entry.Path, "/"+family+"/") || isManifest(entry.Path) && path.Dir(entry.Path) != "." && mayHold(path.Dir(entry.Path), family)
	})
}

// mayHold reports whether a folder is named as the package is, or as its name ends.
func mayHold(folder, name string) bool {
	return strings.HasSuffix(PlainName(name), PlainName(path.Base(folder)))
}

// findPackages finds the names in the thread that a manifest gives to the project, or to a
// package of its workspace that is versioned with it.
func (r *resolver) findPackages(ctx context.Context) error {
	r.packages = map[string]bool{}
	versions := slices.Clone(r.report.Versions)
	for _, read := range r.readings {
		versions = append(versions, read.Version)
	}
	if versions = subset.Of(versions, func(v intake.Version) bool { return v.Of != "" && !r.project.Called(v.Of) }); len(versions) == 0 {
		return nil
	}
	for _, entry := range r.view.Tree.Entries {
		if !isManifest(entry.Path) || sidePath.MatchString(entry.Path) {
			continue
		}
		folder := path.Dir(entry.Path)
		wanted := subset.Of(versions, func(v intake.Version) bool { return folder == "." || mayHold(folder, v.Of) })
		if len(wanted) == 0 {
			continue
		}
		m, err := readManifest(ctx, r.view, entry.Path)
		if err != nil {
			return err
		}
		for _, v := range wanted {
			if m.name != "" && PlainName(m.name) == PlainName(v.Of) && (folder == "." || r.inStep(m.version)) {
				r.packages[v.Of] = true
			}
		}
	}
	return nil
}

// inStep reports whether a package that declares that version is released with the project.
// One that declares none takes the workspace's.
func (r *resolver) inStep(declared number) bool {
	if declared.parts == [4]int{} {
		return true
	}
	return len(r.main) > 0 && (declared.sameSeries(newest(r.main).number) || declared.follows(newest(r.main).number))
}
