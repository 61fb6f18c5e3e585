package reader

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
)

const (
	maxMessageBytes = 2000
	// maxDiffFiles is how many files of one rank are read.
	maxDiffFiles = 40
	// minFileBytes is the least of a file's change that is worth showing.
	minFileBytes = 500
	maxNamed     = 15
)

type diffArgs struct {
	Commit string `json:"commit"`
	Path   string `json:"path,omitempty"`
	From   string `json:"from,omitempty" jsonschema:"compare with this, not the parent"`
}

func (t *Toolset) diff(ctx context.Context, args diffArgs) (string, error) {
	commit, err := t.commit(ctx, args.Commit)
	if err != nil {
		return "", err
	}
	query := diffQuery{from: parentOf(commit), to: commit.Hash, paths: []string{args.Path}, around: 3, maxBytes: t.MaxResultBytes}
	heading := commitHeading(commit, commit.Message)
	if args.From != "" {
		if query.from, err = t.Source.View.Resolve(ctx, args.From); err != nil {
			return "", err
		}
		heading = fmt.Sprintf("from %.10s to %.10s\n", query.from, query.to)
	}
	text, err := t.showChanges(ctx, query, &t.ReadLog)
	if err != nil {
		return "The change could not be read: " + err.Error(), ctx.Err()
	}
	return heading + text, nil
}

// ShortDiff shows a commit's subject and what it changed from its first parent, with
// numbered lines and little context. If paths are given, it shows only those. The
// changes take about maxBytes at most, and the files that do not fit are named. Nothing
// is recorded in the [ReadLog]. The text is untrusted, so a prompt wraps it in [Data].
func (t *Toolset) ShortDiff(ctx context.Context, commit string, paths []string, maxBytes int) (string, error) {
	c, err := t.commit(ctx, commit)
	if err != nil {
		return "", err
	}
	text, err := t.showChanges(ctx, diffQuery{from: parentOf(c), to: c.Hash, paths: paths, around: 2, maxBytes: maxBytes}, &ReadLog{})
	if gitrepo.Unreadable(err) {
		text, err = "The change could not be read: "+err.Error(), nil
	}
	return commitHeading(c, c.Subject()) + text, err
}

func (t *Toolset) commit(ctx context.Context, rev string) (gitrepo.Commit, error) {
	hash, err := t.Source.View.Resolve(ctx, rev)
	if err != nil {
		return gitrepo.Commit{}, err
	}
	return t.Source.View.Repo.Commit(ctx, hash)
}

// parentOf returns a commit's first parent, or "" if it has none.
func parentOf(c gitrepo.Commit) string {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0]
}

func commitHeading(c gitrepo.Commit, message string) string {
	if message = secret.Mask(message); len(message) > maxMessageBytes {
		message = strings.ToValidUTF8(message[:maxMessageBytes], "") + " [message cut]"
	}
	return fmt.Sprintf("commit %.10s %s %s\n", c.Hash, c.Time.Format(time.DateOnly), message)
}

// diffQuery says which changes to show, and how much of them.
type diffQuery struct {
	// from is empty for a commit with no parent.
	from, to string
	paths    []string
	// around is how many unchanged lines are shown beside a change. Git gives 3.
	around   int
	maxBytes int
}

func (q diffQuery) selects(c gitrepo.Change) bool {
	return len(q.paths) == 0 || slices.ContainsFunc(q.paths, func(path string) bool {
		path = cleanPath(path)
		return path == "" || cite.Within(c.Path, path) || cite.Within(c.From, path)
	})
}

// The ranks of files, in the order in which their changes are shown.
const (
	productSource = iota
	testSource
	otherFile
	ranks
)

func rankOf(path string) int {
	switch {
	case !testfiles.IsSource(path):
		return otherFile
	case testfiles.IsTest(path):
		return testSource
	}
	return productSource
}

// showChanges writes the changes that q selects, and records in log what it shows.
func (t *Toolset) showChanges(ctx context.Context, q diffQuery, log *ReadLog) (string, error) {
	changes, err := t.Source.View.Repo.Changes(ctx, q.from, q.to)
	if err != nil {
		return "", err
	}
	var ranked [ranks][]gitrepo.Change
	var leftOut []string
	withheld := ""
	for _, change := range changes {
		switch {
		case t.withholdsChange(change):
			withheld = "[Left out: files that are " + notShown + ". The list tool shows their names.]\n"
		case q.selects(change):
			rank := rankOf(change.Path)
			ranked[rank] = append(ranked[rank], change)
		default:
			leftOut = append(leftOut, change.Path)
		}
	}
	var body strings.Builder
	var unfit []string
	for _, group := range ranked {
		rest, err := t.writeFiles(ctx, &body, q, group, log)
		if err != nil {
			return "", err
		}
		unfit = append(unfit, rest...)
	}
	text := "No change is shown.\n"
	if body.Len() > 0 {
		log.commits = append(log.commits, q.to)
		text = t.legend(q) + body.String()
	}
	return text + named("Also changed, not shown", append(unfit, leftOut...)) + withheld, nil
}

// legend says at which commit each line of a change can be cited.
func (t *Toolset) legend(q diffQuery) string {
	switch {
	case q.from != "":
		return fmt.Sprintf("(-N| is line N at %.10s; +N| and N| are at %.10s)\n", q.from, q.to)
	case t.Source.View.Repo.Shallow():
		return "(This clone is shallow and may be cut off here, so every line looks added.)\n"
	}
	return ""
}

// writeFiles adds changes to out until it holds q.maxBytes, and returns the paths that
// did not fit. The smallest changes go first, and the larger ones share what is left.
func (t *Toolset) writeFiles(ctx context.Context, out *strings.Builder, q diffQuery, changes []gitrepo.Change, log *ReadLog) (unfit []string, err error) {
	full := func() bool { return out.Len() > 0 && q.maxBytes-out.Len() < min(minFileBytes, q.maxBytes/4) }
	var patches []filePatch
	for i, change := range changes {
		if i >= maxDiffFiles || full() {
			unfit = append(unfit, change.Path)
			continue
		}
		patch, err := readPatch(ctx, t.Source.View.Repo, q, change)
		if err != nil {
			return nil, err
		}
		patches = append(patches, patch)
	}
	slices.SortStableFunc(patches, func(a, b filePatch) int { return cmp.Compare(a.size(), b.size()) })
	for i, patch := range patches {
		if full() {
			unfit = append(unfit, patch.Path)
			continue
		}
		left := q.maxBytes - out.Len()
		patch.write(out, max(left/(len(patches)-i), min(left, minFileBytes)), log)
	}
	return unfit, nil
}

// named lists the first few paths on one line, and counts the rest. It returns "" for none.
func named(lead string, paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	list := strings.Join(paths[:min(len(paths), maxNamed)], ", ")
	if len(paths) > maxNamed {
		list += fmt.Sprintf(" and %d more", len(paths)-maxNamed)
	}
	return fmt.Sprintf("[%s: %s]\n", lead, list)
}
