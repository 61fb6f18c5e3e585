package ratify

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

const maxStarts = 6

// lensStart is a lens with the places that it should read first. Skeptics then
// differ in what they read, and not only in what they are told.
type lensStart struct {
	Lens   verdict.Lens
	Starts []string
}

func (s Skeptic) lensStarts(ctx context.Context) (all []lensStart, err error) {
	paths := s.citedPaths()
	for _, lens := range s.Lens.Lenses() {
		var starts []string
		switch lens {
		case verdict.Correctness:
			starts = paths
		case verdict.SecurityLens:
			starts, err = s.riskyLines(ctx, paths)
		case verdict.Reproduces:
			starts = testsOf(s.Source.View.Tree, paths)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, lensStart{lens, starts[:min(len(starts), maxStarts)]})
	}
	return all, nil
}

// citedPaths lists the files that the exhibits cite or change.
func (s Skeptic) citedPaths() (paths []string) {
	add := func(path string) {
		if _, ok := s.Source.View.Tree.Lookup(path); ok && !slices.Contains(paths, path) && !slices.Contains(s.withheld, path) && len(paths) < 50 {
			paths = append(paths, path)
		}
	}
	for _, exhibit := range s.Exhibits {
		if exhibit.Type == verdict.EvidenceQuote {
			add(exhibit.Path)
		}
		if exhibit.Base != "" {
			for _, path := range s.Work.Changed {
				add(path)
			}
		}
	}
	return paths
}

// riskyWords matches lines that handle outside input, memory, secrets or permissions.
const riskyWords = `exec|eval|system|popen|subprocess|unsafe|memcpy|strcpy|sprintf|alloc|free|unmarshal|deserialize|pickle|` +
	`getenv|password|secret|authorize|authenticate|permission|sanitize|escape|validate|lock|chmod|query`

func (s Skeptic) riskyLines(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	view := s.Source.View
	matches, err := view.Repo.Grep(ctx, view.Head.Hash, gitrepo.Search{
		Patterns: []string{riskyWords}, Regexp: true, IgnoreCase: true, Word: true, Paths: paths, PerFile: 3, Max: maxStarts,
	})
	var places []string
	for _, match := range matches {
		places = append(places, fmt.Sprintf("%s:%d", match.Path, match.Line))
	}
	return places, err
}

var testFile = regexp.MustCompile(`(?i)(^|[/_.-])(tests?|specs?)([/_.-]|$)|Tests?\.\w+$`)

// testsOf lists the test files that are named after one of paths.
func testsOf(tree *gitrepo.Tree, paths []string) []string {
	var tests []string
	for _, cited := range paths {
		stem, _, _ := strings.Cut(path.Base(cited), ".")
		for _, entry := range tree.Entries {
			if stem != "" && strings.Contains(path.Base(entry.Path), stem) && testFile.MatchString(entry.Path) && !slices.Contains(tests, entry.Path) {
				tests = append(tests, entry.Path)
			}
		}
	}
	return tests
}
