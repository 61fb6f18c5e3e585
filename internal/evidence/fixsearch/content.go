package fixsearch

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
)

const (
	// maxPaths is how many files a landing may change and still be one that is ranked.
	maxPaths = 200
	// maxPartBytes is how much is read of each part of a diff, and maxLineBytes of each line.
	maxPartBytes = 32 << 10
	maxLineBytes = 500
)

// outline is what is read of every landing.
type outline struct {
	title, message *search.Text
	// sweeping is set, and paths is empty, if it changes more than maxPaths files.
	sweeping bool
	paths    []string
	// source and tests are set if it changes such files.
	source, tests bool
}

// mergeWords are those that git and GitHub put in a merge's subject.
var mergeWords = []string{"Merge pull request", "Merge remote-tracking branch", "Merge branch"}

func ownWords(message string) *search.Text {
	message = "\n" + message
	for _, words := range mergeWords {
		message = strings.ReplaceAll(message, "\n"+words, "\n")
	}
	return search.Words(message)
}

func newOutline(l landing, paths []string) (o *outline, size int) {
	o = &outline{title: ownWords(title(l.Commit)), message: ownWords(l.message()), sweeping: len(paths) > maxPaths}
	if !o.sweeping {
		o.paths = paths
	}
	for _, path := range o.paths {
		o.source, o.tests = o.source || search.IsSource(path), o.tests || search.IsTest(path)
		size += len(path) + 16
	}
	return o, size + o.title.Size() + o.message.Size()
}

// part is one kind of line in a diff.
type part int

const (
	inHeaders part = iota // the headers of hunks in the source
	inSource              // lines added to the source, or removed from it
	inTests               // lines added to tests
	inNotes               // lines added to a changelog
	anywhere              // those, and the changed lines of any other file
	parts
)

// patch is what is read of the landings on a shortlist. It holds the phrases of the part
// anywhere, and the words of the others.
type patch [parts]*search.Text

func newPatch(_ landing, lines []string) (p *patch, size int) {
	var texts [parts]strings.Builder
	add := func(to part, line string) {
		for _, to := range slices.Compact([]part{to, anywhere}) {
			if texts[to].Len() < maxPartBytes {
				texts[to].WriteString(line + "\n")
			}
		}
	}
	file, inHunk := anywhere, false
	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			_, path, _ := strings.Cut(line, " b/")
			file, inHunk = partOf(path), false
		case strings.HasPrefix(line, "@@"):
			inHunk = true
			if _, header, _ := strings.Cut(line, " @@"); file == inSource {
				add(inHeaders, header)
			}
		case inHunk && strings.HasPrefix(line, "+"), inHunk && strings.HasPrefix(line, "-") && file != inTests && file != inNotes:
			add(file, line)
		}
	}
	p = &patch{anywhere: search.Phrases(texts[anywhere].String())}
	for i := range anywhere {
		p[i] = search.Words(texts[i].String())
		size += p[i].Size()
	}
	return p, size + p[anywhere].Size()
}

var changelog = regexp.MustCompile(`(?i)(^|/)\.?(change(s|log|sets?)|history|news(fragments)?|release[-_]?notes?|whats[-_]?new)([-_./]|$)`)

// partOf returns the part that holds a file's lines.
func partOf(path string) part {
	switch {
	case search.IsSource(path):
		return inSource
	case search.IsTest(path):
		return inTests
	case changelog.MatchString(path):
		return inNotes
	}
	return anywhere
}

// maxLines is how many lines of a diff or of its paths are read for one landing.
const maxLines = 5000

// read returns a value for each landing, from the cache or else built from the lines that
// [gitrepo.Repo.DiffLines] gives. A landing that a partial clone lacks has no lines.
func read[T any](ctx context.Context, repo *gitrepo.Repo, cache *memo.Cache[*T], all []landing, diffs bool, build func(landing, []string) (*T, int)) ([]*T, error) {
	// A range may hold only some of the commits that a merge brought.
	key := func(l landing) string { return l.Hash + strconv.Itoa(len(l.brought)) }
	values := make([]*T, len(all))
	var missing []int
	var commits []gitrepo.Commit
	for i, l := range all {
		var kept bool
		if values[i], kept = cache.Get(key(l)); !kept {
			missing, commits = append(missing, i), append(commits, l.Commit)
		}
	}
	if len(missing) == 0 {
		return values, nil
	}
	var lines []string
	finishBefore := func(end int, keep bool) {
		for ; len(commits)-len(missing) < end; missing, lines = missing[1:], nil {
			i, size := missing[0], 0
			if values[i], size = build(all[i], lines); keep {
				cache.Add(key(all[i]), values[i], size)
			}
		}
	}
	err := repo.DiffLines(ctx, commits, diffs, func(i int, line string) {
		if finishBefore(i, true); len(lines) < maxLines {
			lines = append(lines, strings.Clone(line[:min(len(line), maxLineBytes)]))
		}
	})
	if err != nil && !gitrepo.Unreadable(err) {
		return nil, err
	}
	finishBefore(len(commits), err == nil)
	return values, nil
}
