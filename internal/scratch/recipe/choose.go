package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// builtinFor returns the recipe of a source file or a manifest, or nil. Of the recipes that
// share a language, it is the one whose manifest is nearest.
func builtinFor(tree *gitrepo.Tree, file string) *Builtin {
	name, extension := path.Base(file), path.Ext(file)
	if name == "Makefile.am" {
		return &autotoolsRecipe
	}
	if b := BuiltinWhere(func(b *Builtin) bool { return slices.Contains(b.Manifests, name) }); b != nil {
		if b.ubiquitous && !b.hasSources(tree) {
			return nil
		}
		return b
	}
	reads := func(b *Builtin) bool { return slices.Contains(b.extensions, extension) }
	first := BuiltinWhere(reads)
	if first == nil || BuiltinWhere(func(b *Builtin) bool { return b != first && reads(b) }) == nil {
		return first
	}
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if b := BuiltinWhere(func(b *Builtin) bool { return reads(b) && holds(tree, dir, b.Manifests...) }); b != nil {
			return b
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	if first.ubiquitous { // as in the extension of a package in another language
		return nil
	}
	return first
}

// BuiltinAt returns the recipe of the manifest nearest to a file or folder, or nil.
func BuiltinAt(tree *gitrepo.Tree, name string) *Builtin {
	if b := builtinFor(tree, name); b != nil {
		return b
	}
	for dir := path.Clean(name); ; dir = path.Dir(dir) {
		if b := builtinIn(tree, dir); b != nil {
			return b
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	if slices.ContainsFunc(tree.Entries, func(e gitrepo.Entry) bool { return path.Ext(e.Path) == ".go" && strings.Count(e.Path, "/") < 2 }) {
		return &Go
	}
	return nil
}

// builtinIn returns the first recipe that has a manifest in dir, or nil. A manifest that
// may only list tools gives way to that of the language which most of the product is in.
func builtinIn(tree *gitrepo.Tree, dir string) *Builtin {
	here := func(b *Builtin) bool { return holds(tree, dir, b.Manifests...) && (!b.ubiquitous || b.prevails(tree)) }
	first := BuiltinWhere(here)
	if first == nil || !first.listsTools || holds(tree, dir, "setup.py") {
		return first
	}
	if b := BuiltinWhere(func(b *Builtin) bool { return !b.listsTools && here(b) && b.prevails(tree) }); b != nil {
		return b
	}
	return first
}

// projectOf returns the folder of the project that holds a file. A manifest in a folder of
// tests only lists their tools, if there is another above it.
func (b *Builtin) projectOf(tree *gitrepo.Tree, file string) string {
	dir, _ := nearest(tree, file, b.Manifests...)
	if b.listsTools && slices.Contains([]string{"test", "tests", "testing"}, path.Base(dir)) {
		if above, ok := nearest(tree, path.Dir(dir), b.Manifests...); ok {
			return above
		}
	}
	return dir
}

// hasSources reports whether the tree has any file in this recipe's language.
func (b *Builtin) hasSources(tree *gitrepo.Tree) bool {
	return slices.ContainsFunc(tree.Entries, func(e gitrepo.Entry) bool { return slices.Contains(b.extensions, path.Ext(e.Path)) })
}

// prevails reports whether the product has more files in this recipe's language than in
// that of any other.
func (b *Builtin) prevails(tree *gitrepo.Tree) bool {
	files := map[string]int{}
	for _, e := range tree.Entries {
		if extension := path.Ext(e.Path); BuiltinWhere(func(b *Builtin) bool { return slices.Contains(b.extensions, extension) }) != nil && ofProduct(e.Path) {
			files[extension]++
		}
	}
	count := func(b *Builtin) (n int) {
		for _, extension := range b.extensions {
			n += files[extension]
		}
		return n
	}
	return count(b) > 0 && BuiltinWhere(func(other *Builtin) bool { return count(other) > count(b) }) == nil
}

// shadowed reports whether an earlier recipe builds the same sources from the tree's root.
func (b *Builtin) shadowed(tree *gitrepo.Tree) bool {
	first := BuiltinWhere(func(other *Builtin) bool {
		return slices.Equal(other.extensions, b.extensions) && holds(tree, ".", other.Manifests...)
	})
	return first != nil && first != b
}
