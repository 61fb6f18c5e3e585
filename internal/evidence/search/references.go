package search

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

// noteReferences credits the files that the report names, once each. It also credits
// the files in its stack traces, and inner frames more than outer ones.
func noteReferences(suspects []*suspect, references []intake.Reference) {
	references = subset.Of(references, func(ref intake.Reference) bool { return ref.Path != "" })
	if len(references) == 0 {
		return
	}
	slices.SortStableFunc(references, func(a, b intake.Reference) int { return cmp.Compare(a.Depth, b.Depth) })
	byName := map[string][]*suspect{}
	for _, s := range suspects {
		name := path.Base(s.file.path)
		byName[name] = append(byName[name], s)
	}
	named, traced, depth := map[*suspect]float64{}, map[*suspect]float64{}, 1.0
	for _, ref := range references {
		meant := resolve(ref.Path, byName[path.Base(ref.Path)])
		before := len(traced)
		for _, s := range meant {
			if share := 1 / float64(len(meant)); ref.Kind != intake.RefFrame {
				named[s] = max(named[s], share)
			} else if traced[s] == 0 {
				traced[s] = share / depth
			}
		}
		if len(traced) > before {
			depth++
		}
	}
	for _, s := range suspects {
		s.named = named[s] == 1
		s.note(weightNamed, named[s], "named in the report")
		s.note(weightFrame, traced[s], "in the stack trace")
	}
}

// resolve returns the files, among those of the same name, whose paths end most
// like the one written. The name alone is not enough when the folders disagree.
func resolve(written string, sameName []*suspect) []*suspect {
	var meant []*suspect
	longest, theirs := 1, strings.Split(path.Clean(written), "/")
	for _, s := range sameName {
		ours, shared := strings.Split(s.file.path, "/"), 0
		shortest := min(len(ours), len(theirs))
		for shared < shortest && ours[len(ours)-1-shared] == theirs[len(theirs)-1-shared] {
			shared++
		}
		switch {
		case shared == 1 && shortest > 1:
		case shared > longest:
			longest, meant = shared, []*suspect{s}
		case shared == longest:
			meant = append(meant, s)
		}
	}
	return meant
}
