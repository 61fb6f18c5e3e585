package history

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// number is a version number, in a form that makes 1.2, v1.2.0 and 1_2_0 equal.
type number struct {
	parts [4]int
	// pre is a pre-release or development suffix without punctuation, such as "rc1".
	pre string
}

var (
	versionName = regexp.MustCompile(`^(?:(.*?)[-_/@ ]?)??[vr]?\.?(\d{1,8}(?:[._]\d{1,8}){1,3}|\d{1,8}(?:-\d{1,8}){1,3})([-+._]?[a-z].*|[-+].*)?$`)
	finalSuffix = regexp.MustCompile(`^[-._]?(final|release|ga|stable)$|\+.*`)
	punctuation = strings.NewReplacer("-", "", "_", "", ".", "", "alpha", "a", "beta", "b")
)

// parseVersion splits a tag or a version into its family and its number. The family is
// the name of the package that is released, as in "tokio-util-0.7.1". It is often
// empty.
func parseVersion(text string) (family string, n number, ok bool) {
	m := versionName.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return "", number{}, false
	}
	for i, part := range strings.FieldsFunc(m[2], func(r rune) bool { return r < '0' || r > '9' }) {
		n.parts[i], _ = strconv.Atoi(part) // at most eight digits
	}
	n.pre = punctuation.Replace(finalSuffix.ReplaceAllString(m[3], ""))
	if family = m[1]; slices.Contains([]string{"v", "r", "rel", "release", "releases", "version"}, family) {
		family = ""
	}
	return family, n, true
}

// compare orders numbers, a pre-release before its release.
func (n number) compare(m number) int {
	if order := slices.Compare(n.parts[:], m.parts[:]); order != 0 {
		return order
	}
	if n.pre == "" || m.pre == "" {
		return len(m.pre) - len(n.pre)
	}
	const digits = "0123456789"
	return cmp.Or(strings.Compare(strings.TrimRight(n.pre, digits), strings.TrimRight(m.pre, digits)), len(n.pre)-len(m.pre), strings.Compare(n.pre, m.pre))
}

// release is a tag that has a version number.
type release struct {
	gitrepo.Tag
	family string
	number number
}

func releases(tags []gitrepo.Tag) []release {
	var all []release
	for _, tag := range tags {
		if family, n, ok := parseVersion(tag.Name); ok {
			all = append(all, release{tag, family, n})
		}
	}
	return all
}

// firstRelease names the oldest release among tags. If the repository releases several
// packages, it prefers the package that holds the changed file, and then the one
// reported. It takes a pre-release only if there is no other release.
func firstRelease(tags []gitrepo.Tag, reported, changed string) string {
	all := releases(tags)
	family, _, _ := parseVersion(reported)
	for _, keep := range []func(release) bool{
		func(r release) bool { return r.family != "" && strings.Contains("/"+changed, "/"+r.family+"/") },
		func(r release) bool { return r.family == family },
		func(r release) bool { return r.number.pre == "" },
	} {
		if kept := subset.Of(all, keep); len(kept) > 0 {
			all = kept
		}
	}
	if len(all) == 0 {
		return ""
	}
	return all[0].Name
}
