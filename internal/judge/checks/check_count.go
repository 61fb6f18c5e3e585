package checks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// maxSamples is how many of the things counted are cited.
const maxSamples = 3

// counted is what a count found.
type counted struct {
	n       int
	samples []verdict.Evidence
	// unread says why there may be more than n, or is empty.
	unread string
	// lacking is set if the clone lacks the unread files, and could still fetch them.
	lacking bool
}

func (t *counted) add(sample func() verdict.Evidence) {
	if t.n++; t.n <= maxSamples {
		t.samples = append(t.samples, sample())
	}
}

func (c Checker) count(ctx context.Context, count verdict.Count) (verdict.CriterionResult, error) {
	selects := glob.List{count.Files}.Match
	return c.onFiles(ctx, selects, func(f files) (verdict.CriterionResult, error) {
		entries := slices.DeleteFunc(slices.Clone(f.Entries), func(e gitrepo.Entry) bool { return e.Submodule() || !selects(e.Path) })
		total := counted{lacking: len(f.Absent) > 0, unread: outOfReach(f, count.Files)}
		if count.Lines == "" {
			for _, entry := range entries {
				total.add(func() verdict.Evidence { return f.cite(entry.Path) })
			}
			return total.within(count, "files that match "+count.Files), nil
		}
		entries, err := c.regular(ctx, f, entries)
		if err != nil {
			return verdict.CriterionResult{}, err
		}
		if len(entries) == 0 && total.unread == "" {
			return found(verdict.Inconclusive, "no file matches %s, so there are no lines to count", count.Files), nil
		}
		pattern := newLinePattern(count.Lines)
		err = f.Read(ctx, entries, func(entry gitrepo.Entry, content []byte) error {
			if doubt := pattern.count(&total, f.cite(entry.Path), textfile.Decode(content)); doubt != nil {
				total.unread = doubt.Error()
			}
			return nil
		})
		if cannotRun(err) {
			total.unread, total.lacking, err = err.Error(), true, nil
		}
		return total.within(count, fmt.Sprintf("lines that match %q in %s", count.Lines, count.Files)), err
	})
}

// within settles a count, unless what went unread could change the outcome.
func (t *counted) within(count verdict.Count, what string) verdict.CriterionResult {
	result := found(verdict.Pass, "%s: %d", what, t.n)
	switch least, most := contractfile.Bounds(count); {
	case t.n > most:
		result = found(verdict.Fail, "%s: %d, more than %d", what, t.n, most)
	case t.unread != "" && (t.n < least || most < math.MaxInt):
		result = found(verdict.Inconclusive, "%s: %d, but there may be more: %s", what, t.n, t.unread)
		result.CouldNotRun = t.lacking
	case t.n < least:
		result = found(verdict.Fail, "%s: %d, fewer than %d", what, t.n, least)
	}
	return citing(result, t.samples...)
}

// outOfReach says why a pattern may select files that the checkout does not show,
// or returns "".
func outOfReach(f files, pattern string) string {
	fixed := glob.Folder(pattern)
	if top, _, _ := strings.Cut(fixed, "/"); strings.HasPrefix(pattern, "/") && !f.Has(top) && top != "" {
		return fmt.Sprintf("the repository has no folder %s; give the path from its root, with no / before it", top)
	}
	for _, entry := range f.Entries {
		switch {
		case entry.Symlink() && strings.HasPrefix(fixed+"/", entry.Path+"/"):
			return entry.Path + " is a link; name the folder that it leads to"
		case entry.Submodule() && glob.Reaches(pattern, entry.Path):
			return f.Lacks()
		}
	}
	return ""
}

// regular returns the ordinary files that entries are or link to, each once.
func (c Checker) regular(ctx context.Context, f files, entries []gitrepo.Entry) ([]gitrepo.Entry, error) {
	var regular []gitrepo.Entry
	for _, entry := range entries {
		if entry.Symlink() {
			target, err := f.follow(ctx, entry.Path)
			if _, beyond := errors.AsType[*linkError](err); err != nil && (!beyond || slices.Contains(c.Work.Changed, entry.Path)) {
				return nil, err
			}
			entry, _ = f.Lookup(target)
		}
		if entry.Regular() {
			regular = append(regular, entry)
		}
	}
	slices.SortFunc(regular, func(a, b gitrepo.Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(regular), nil
}

// linePattern is a regular expression for one line.
type linePattern struct {
	*regexp.Regexp
	// ascii is set if the pattern has only ASCII characters, which all common
	// encodings spell alike. Carriage is set if it looks for a carriage return.
	ascii, carriage bool
}

var (
	beyondASCII    = regexp.MustCompile(`[^\x00-\x7f]|\\[pP]|\\x[{89a-fA-F]`)
	carriageReturn = regexp.MustCompile(`\r|\\r|\\x0[dD]`)
)

func newLinePattern(pattern string) linePattern {
	return linePattern{regexp.MustCompile(pattern), !beyondASCII.MatchString(pattern), carriageReturn.MatchString(pattern)}
}

// count adds the matching lines of a file to total. It returns an error if more
// lines might match in the file's true encoding. A picture or an archive gives no
// such error.
func (p linePattern) count(total *counted, file verdict.Evidence, text []byte) (doubt error) {
	// Text in UTF-16 without a mark has zero bytes, but unlike other data no two in a row.
	binary := gitrepo.Binary(text)
	unsure := !p.ascii && binary && !bytes.Contains(text, []byte{0, 0})
	if !p.carriage && !binary && !bytes.Contains(text, []byte("\n")) {
		text = canonical(text) // its lines may end in a carriage return alone
	}
	for line := range bytes.Lines(text) {
		file.Line++
		if line = bytes.TrimSuffix(line, []byte("\n")); !p.carriage {
			line = bytes.TrimSuffix(line, []byte("\r"))
		}
		switch {
		case p.Match(line) || !p.ascii && p.Match(norm.NFC.Bytes(line)):
			total.add(func() verdict.Evidence {
				file.Quote = verdict.Clip(secret.Before(secret.MaskFile(file.Path, string(line))), 200)
				return file
			})
		case binary:
			unsure = unsure || p.Match(bytes.TrimSuffix(bytes.ReplaceAll(line, []byte{0}, nil), []byte("\r")))
		case !p.ascii && !utf8.Valid(line):
			unsure = true
		}
	}
	if unsure {
		return fmt.Errorf("%s cannot be read: %w", file.Path, textfile.ErrEncoding)
	}
	return nil
}
