package recipe

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
)

// sideFolder matches the folders of what a repository keeps beside its product.
var sideFolder = regexp.MustCompile(`(?i)(^|/)(\.[^/]+|_*(([\w-]+[_-])?(tests?|fixtures?|examples?)|specs?|samples?|demos?|templates?|docs?|website|` +
	`bench(es|marks?)?|scripts?|tools?|hack|ci|contrib|third[_-]?party|external|deps)_*)/`)

// ofProduct reports whether a file belongs to what the repository ships. Below src a
// folder is a package, whatever its name.
var ofProduct = memo.Func(func(file string) bool {
	above, _, _ := strings.Cut("/"+file, "/src/")
	return !sideFolder.MatchString(above+"/") && !ThirdParty.MatchString(file) && !testfiles.IsTest(file)
})

// Fits reports whether the tree's product is a project of this kind. A fixture, an
// example or a stray script does not make it one.
func (b *Builtin) Fits(tree *gitrepo.Tree) bool {
	if b.shadowed(tree) || b.ubiquitous && !b.prevails(tree) {
		return false
	}
	manifest, tests, sources, own := false, false, 0, 0
	for _, e := range tree.Entries {
		isManifest := slices.Contains(b.Manifests, path.Base(e.Path))
		if !isManifest && !testfiles.IsSource(e.Path) {
			continue
		}
		switch product := ofProduct(e.Path); {
		case !product:
			tests = tests || b.TestFile.MatchString(e.Path) && !ThirdParty.MatchString(e.Path)
		case isManifest:
			manifest = true
		case slices.Contains(b.extensions, path.Ext(e.Path)):
			sources, own = sources+1, own+1
		default:
			sources++
		}
	}
	switch {
	case sources == 0:
		return b.Present(tree)
	case manifest:
		return own > 0 || !b.listsTools
	}
	// Go builds with no test, but the recipe for Python has only tests to run.
	return b.needsNoManifest && 2*own > sources && (tests || b.Name == "go")
}
