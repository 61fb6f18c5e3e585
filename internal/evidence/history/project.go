package history

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
)

// Project tells this repository's names and paths from other people's.
type Project struct {
	// Slug is OWNER/NAME in lower case.
	Slug string
	// names are what the project is called, as [PlainName] spells them.
	names []string
	// renamed is the project by its present name, if Slug is a former one.
	renamed *Project
}

var (
	languageAffix = regexp.MustCompile(`^(go|py|python|node|rust|lib)[-_.]|[-_.](go|py|python|js|rs|rust|java|core|cpp)$`)
	majorSuffix   = regexp.MustCompile(`[/.]v\d+$`)
	separators    = strings.NewReplacer("-", "", "_", "", ".", "", " ", "")
)

// NewProject returns the project of a repository, given as OWNER/NAME.
func NewProject(repo string) Project {
	slug := strings.ToLower(repo)
	name := path.Base(slug)
	return Project{Slug: slug, names: []string{PlainName(name), PlainName(languageAffix.ReplaceAllString(name, "")), PlainName("lib" + name)}}
}

// PlainName returns name in lower case and without separators, so that its spellings
// compare equal.
func PlainName(name string) string { return separators.Replace(strings.ToLower(name)) }

// Called reports whether name, which may be a module path, is the project's.
func (p Project) Called(name string) bool {
	if p.renamed != nil && p.renamed.Called(name) {
		return true
	}
	name = majorSuffix.ReplaceAllString(strings.ToLower(name), "")
	if strings.HasPrefix(name, "github.com/") && strings.Contains(p.Slug, "/") {
		return cite.Within(name, "github.com/"+p.Slug)
	}
	return slices.Contains(p.names, PlainName(name[strings.LastIndexAny(name, "/:")+1:]))
}

var (
	installed = regexp.MustCompile(`^.*(?:(?:site|dist)-packages|\.egg)/`)
	// Dependency matches a path inside a folder of dependencies.
	Dependency      = regexp.MustCompile(`(?:^|/)(?:node_modules|vendor|pkg/mod|registry/src|gems)/`)
	standardLibrary = regexp.MustCompile(`(?i)/lib(64)?/python[\d.]*/|/python[\d.]*/lib/|/go[\d.]*/(libexec/)?src/[a-z]+/|^/rustc/|^node:`)
	versionSuffix   = regexp.MustCompile(`@[^/]*$|-v?\d+\.\d[^/]*$`)
	absolutePath    = regexp.MustCompile(`^([/~]|[A-Za-z]:/)`)
)

// Installed reports whether a path lies among installed packages or in a standard library.
func Installed(name string) bool {
	return installed.MatchString(name) || Dependency.MatchString(name) || standardLibrary.MatchString(name)
}

// Locate returns the files of tree that a path from a report may mean: none if
// it is somebody else's, and several if it is ambiguous.
func (p Project) Locate(tree *gitrepo.Tree, written string) []string {
	name := path.Clean(written)
	if _, ok := tree.Lookup(name); ok {
		return []string{name}
	}
	if prefix := installed.FindString(name); prefix != "" {
		name = name[len(prefix):]
		return subset.Of(EndingIn(tree, name), func(found string) bool { return strings.Count(found, "/") <= strings.Count(name, "/")+1 })
	}
	if found := p.belowOwnFolder(tree, name); len(found) > 0 || Installed(name) {
		return found
	}
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	if !absolutePath.MatchString(name) {
		return EndingIn(tree, name)
	}
	// The reporter's checkout may have any name. Only the last three or more segments
	// are tried, since fewer could match by chance.
	for segments := strings.Split(name, "/"); len(segments) > 2; segments = segments[1:] {
		if _, ok := tree.Lookup(path.Join(segments...)); ok {
			return []string{path.Join(segments...)}
		}
	}
	return nil
}

// belowOwnFolder resolves a path that passes through a folder named after the project
// or one of its packages. Module caches, vendor folders and checkouts have such paths.
func (p Project) belowOwnFolder(tree *gitrepo.Tree, name string) []string {
	segments := strings.Split(name, "/")
	first := 0
	if spans := Dependency.FindAllStringIndex(name, -1); spans != nil {
		first = strings.Count(name[:spans[len(spans)-1][1]], "/")
	}
	for i := first; i < len(segments)-1; i++ {
		folder, rest := versionSuffix.ReplaceAllString(segments[i], ""), segments[i+1:]
		owned := folder
		if i >= 2 && segments[i-2] == "github.com" {
			owned = path.Join(segments[i-2], segments[i-1], folder)
		}
		own := p.Called(owned)
		if folder == "" || !own && folder == segments[i] {
			continue
		}
		candidates := []string{folder + "/" + path.Join(rest...), "src/" + folder + "/" + path.Join(rest...), "crates/" + folder + "/" + path.Join(rest...)}
		if own {
			candidates = append(candidates, path.Join(rest...))
		}
		if own && majorSuffix.MatchString("/"+versionSuffix.ReplaceAllString(rest[0], "")) {
			candidates = append(candidates, path.Join(rest[1:]...))
		}
		for _, candidate := range candidates {
			if _, ok := tree.Lookup(candidate); ok {
				return []string{candidate}
			}
		}
	}
	return nil
}

// EndingIn returns the files whose path ends in the whole segments of suffix.
func EndingIn(tree *gitrepo.Tree, suffix string) []string {
	var found []string
	tail := "/" + suffix
	for _, entry := range tree.Entries {
		if entry.Path == suffix || strings.HasSuffix(entry.Path, tail) {
			found = append(found, entry.Path)
		}
	}
	return found
}

// InOwnFolder reports whether name lies directly in a folder of tree other than
// its root.
func InOwnFolder(tree *gitrepo.Tree, name string) bool {
	clean, ok := cite.CleanPath(name)
	return ok && clean == name && path.Dir(name) != "." && len(tree.Under(path.Dir(name))) > 0 && !cite.BehindLink(tree, name)
}

var sidePath = regexp.MustCompile(`(?i)(^|/)(_*tests?_*|testdata|spec|_?examples?|docs?|bench(es|marks?)?|vendor|node_modules|third_party)/|(^|/)test_|[._](test|spec|min)\.\w+$`)

// ProductCode reports whether name is source that ships, and not a test or an example.
func ProductCode(name string) bool { return productCode(name) }

var productCode = memo.Func(func(name string) bool { return cite.SourceFile.MatchString(name) && !sidePath.MatchString(name) })
