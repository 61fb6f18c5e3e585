package reader

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
)

const (
	maxMatches = 40
	maxInFile  = 10
	// maxFound is how many matches are read, so that those in product source can go first.
	maxFound  = 1000
	maxAround = 20
	// A search with at most fewMatches shows defaultAround lines around each, unasked.
	fewMatches    = 5
	defaultAround = 3
)

type searchArgs struct {
	Text    string `json:"text"`
	Regexp  bool   `json:"regexp,omitempty"   jsonschema:"POSIX extended"`
	Path    string `json:"path,omitempty"     jsonschema:"file or folder, no glob"`
	Context *int   `json:"context,omitempty"  jsonschema:"lines around each match, 20 at most"`
	NoTests bool   `json:"no_tests,omitempty"`
	At      string `json:"at,omitempty"`
}

func (t *Toolset) search(ctx context.Context, args searchArgs) (string, error) {
	commit, err := t.Source.View.Resolve(ctx, args.At)
	if err != nil {
		return "", err
	}
	tree, err := t.Source.View.Repo.Tree(ctx, commit)
	if err != nil {
		return "", err
	}
	path := cleanPath(args.Path)
	query := gitrepo.Search{Patterns: []string{args.Text}, Regexp: args.Regexp, Max: maxFound, PerFile: maxMatches + 1}
	if path != "" {
		// An empty result must never hide a mistyped path.
		if !tree.Has(path) {
			return "", fmt.Errorf("%q at %.7s: %w", path, commit, gitrepo.ErrNotFound)
		}
		if t.Withholds(path) {
			return path + " is " + notShown + ".", nil
		}
		query.Paths = []string{path}
	}
	_, oneFile := tree.Lookup(path)
	noTests := args.NoTests && !oneFile
	query.Skip = func(file string) bool { return t.Withholds(file) || noTests && testfiles.IsTest(file) }
	matches, err := t.Source.View.Repo.Grep(ctx, commit, query)
	if err != nil {
		return "The search failed: " + err.Error(), ctx.Err()
	}
	if !noTests { // a search that skips files does not show that a text is absent
		t.ReadLog.looked(commit, path, args.Text)
	}
	switch {
	case len(matches) == 0 && noTests:
		return "No line outside the tests holds it.", nil
	case len(matches) == 0:
		return "No line holds it.", nil
	}
	around := 0
	if args.Context != nil {
		around = min(max(*args.Context, 0), maxAround)
	} else if len(matches) <= fewMatches {
		around = defaultAround
	}
	return t.showMatches(ctx, commit, matches, around)
}

// showMatches writes the matches that fit, file by file, and names the files that have more.
func (t *Toolset) showMatches(ctx context.Context, commit string, matches []gitrepo.Match, around int) (string, error) {
	files := byFile(matches)
	inFile := maxInFile
	if len(files) == 1 {
		inFile = maxMatches
	}
	var out strings.Builder
	var more []string
	left := maxMatches
	for _, file := range files {
		path, shown := file[0].Path, 0
		for last := 0; shown < min(len(file), inFile, left) && out.Len() < t.MaxResultBytes; shown++ {
			if shown == 0 {
				fmt.Fprintf(&out, "== %s\n", path)
			}
			first, lines, err := t.linesAround(ctx, commit, file[shown], around)
			if err != nil {
				return "", err
			}
			for i, line := range lines {
				if n := first + i; n > last {
					fmt.Fprintf(&out, "%d|%s\n", n, cutLine(line, maxLineChars))
					t.ReadLog.Saw(commit, path, n, n)
					last = n
				}
			}
		}
		if left -= shown; shown < len(file) {
			more = append(more, path)
		}
	}
	out.WriteString(named("Cut. Narrow the text or the path. More matches in", more))
	if len(matches) == maxFound {
		fmt.Fprintf(&out, "[The search stopped at %s.]\n", matches[maxFound-1].Path)
	}
	return out.String(), nil
}

// byFile groups matches that are in path order, with product source first.
func byFile(matches []gitrepo.Match) (files [][]gitrepo.Match) {
	for i, match := range matches {
		if i == 0 || match.Path != matches[i-1].Path {
			files = append(files, nil)
		}
		files[len(files)-1] = append(files[len(files)-1], match)
	}
	slices.SortStableFunc(files, func(a, b []gitrepo.Match) int { return cmp.Compare(rankOf(a[0].Path), rankOf(b[0].Path)) })
	return files
}

// linesAround returns a match and its neighbours without secrets, and the number of the
// first. If its file cannot be read as text, it returns the match alone.
func (t *Toolset) linesAround(ctx context.Context, commit string, match gitrepo.Match, around int) (first int, lines []string, err error) {
	if gitrepo.Binary([]byte(match.Text)) {
		return match.Line, []string{"(not text)"}, nil
	}
	first, lines = match.Line, []string{strings.TrimSpace(match.Text)}
	if around > 0 {
		content, _, err := readText(ctx, t.Source.View, commit, match.Path)
		if err != nil && !gitrepo.Unreadable(err) {
			return 0, nil, err
		}
		if all := gitrepo.Lines(content); match.Line <= len(all) && !gitrepo.Binary(content) {
			first = max(match.Line-around, 1)
			lines = all[first-1 : min(match.Line+around, len(all))]
		}
	}
	return first, maskLines(match.Path, lines, maxLineChars), nil
}
