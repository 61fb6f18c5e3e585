// Package cite reads a citation again at its source. Every verdict rests on it, so it
// calls no model and interprets no prose: it only compares text, hashes and git
// objects. Start at [Source.Verify].
//
// A citation that holds was found to be true in this way:
//
//   - quote: the text starts on that line of that file, at that commit.
//   - exists: the path is in the commit's tree.
//   - absent: the path or the text is not in the tree. With History, it is in no
//     visible commit either.
//   - commit: its message holds the quote, and it changes the path, if those are
//     given.
//   - issue: the visible text of the thread holds the quote.
//   - run, file: the stored content has the SHA-256 that is cited, and holds the
//     quote.
//
// Any commit that is cited must be in the visible history. Texts are compared as
// [Fold] gives them. That a citation holds does not show that it supports its claim.
//
// A source that cannot be read makes a citation unavailable. A search for an absent
// text has three exceptions. It does not enter submodules. With no path, it leaves out
// the content of Git LFS files. In the history, it passes over a few unreadable files
// that are not source code.
//
// A citation that does not hold is an answer, not an error. [Source.Verify] fails only
// when git or the store does, or the context ends.
package cite

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Source is everything that a citation can point at.
type Source struct {
	View *gitrepo.View
	// Issues holds the threads that are at hand, by number.
	Issues map[int]intake.Report
	// Stored reads a log, or a file from outside git, from the store. It may be
	// nil. For a key that it lacks, its error must wrap [store.ErrNotFound].
	Stored func(ctx context.Context, key string) ([]byte, error)
}

// finding carries an answer in the form of an error: the citation does not hold, or
// its source cannot be read. [Conclude] turns it into a standing.
type finding struct {
	standing verdict.Standing
	why      string
}

func (f *finding) Error() string { return f.why }

// Untrue returns the error with which a check says that a citation does not hold. Pass
// it to [Conclude].
func Untrue(format string, args ...any) error {
	return &finding{verdict.Untrue, fmt.Sprintf(format, args...)}
}

func unavailable(format string, args ...any) error {
	return &finding{verdict.Unavailable, fmt.Sprintf(format, args...)}
}

// Verify reads one citation at its source. The standing is [verdict.Holds],
// [verdict.Untrue] or [verdict.Unavailable], and the last two come with a reason.
//
// The citation comes back with a full hash, a clean path and a quote of at most
// [MaxQuote] characters. If it held, it still holds in that form.
func (s Source) Verify(ctx context.Context, e verdict.Evidence) (verdict.Rechecked, error) {
	e.Quote = Fold(e.Quote)
	err := s.verify(ctx, &e)
	if e.Type != verdict.EvidenceAbsent || err != nil {
		e.Quote = Shorten(e.Quote)
	}
	return Conclude(e, err)
}

// Conclude turns the error of a check into a standing. No error means that e holds. A
// failure of git or of the store stays an error.
func Conclude(e verdict.Evidence, err error) (verdict.Rechecked, error) {
	if f, ok := errors.AsType[*finding](err); ok {
		return verdict.Rechecked{Evidence: e, Standing: f.standing, Why: f.why}, nil
	}
	if unreadable, ok := errors.AsType[*gitrepo.UnreadableError](err); ok {
		return verdict.Rechecked{Evidence: e, Standing: verdict.Unavailable, Why: unreadable.Error()}, nil
	}
	if err != nil {
		return verdict.Rechecked{}, err
	}
	return verdict.Rechecked{Evidence: e, Standing: verdict.Holds}, nil
}

func (s Source) verify(ctx context.Context, e *verdict.Evidence) error {
	var check func(context.Context, verdict.Evidence) error
	switch e.Type {
	case verdict.EvidenceIssue:
		return s.verifyIssue(*e)
	case verdict.EvidenceFile:
		return s.verifyFile(ctx, *e)
	case verdict.EvidenceQuote:
		check = s.verifyQuote
	case verdict.EvidenceAbsent:
		check = s.verifyAbsent
	case verdict.EvidenceExists:
		check = s.verifyExists
	case verdict.EvidenceCommit:
		if strings.TrimSpace(e.Commit) == "" {
			return Untrue("the citation names no commit; give its hash")
		}
		check = s.verifyCommit
	case verdict.EvidenceRun:
		check = s.verifyRun
	default:
		return Untrue("%q is not a type of evidence; use quote, absent, commit, issue, run or file", verdict.Clip(string(e.Type), 40))
	}
	commit, err := s.View.Resolve(ctx, strings.TrimSpace(e.Commit))
	if errors.Is(err, gitrepo.ErrNotFound) {
		return Untrue("%q is not in the history visible from %s; cite a commit or tag that is", verdict.Clip(e.Commit, 64), verdict.Short(s.View.Head.Hash))
	}
	if err != nil {
		return err
	}
	e.Commit = commit
	path, ok := CleanPath(e.Path)
	if !ok {
		return Untrue("%q is not a path in the repository; give it from the repository's root", verdict.Clip(e.Path, 200))
	}
	if !utf8.ValidString(path) {
		return unavailable("the name %q is not UTF-8, so a verdict cannot carry it", verdict.Clip(path, 200))
	}
	e.Path = path
	return check(ctx, *e)
}

func (s Source) verifyQuote(ctx context.Context, e verdict.Evidence) error {
	content, err := s.View.Repo.File(ctx, e.Commit, e.Path)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return Untrue("there is no file %q at %s; give its path from the root, and a commit that has it", e.Path, verdict.Short(e.Commit))
	}
	if err != nil {
		return err
	}
	return onLine(content, e)
}

func (s Source) verifyExists(ctx context.Context, e verdict.Evidence) error {
	tree, err := s.View.Repo.Tree(ctx, e.Commit)
	switch {
	case err != nil:
		return err
	case e.Quote != "":
		return Untrue("that a path exists does not show what it says; cite a quote")
	case !tree.Has(e.Path):
		return Untrue("there is no %s at %s", e.Path, verdict.Short(e.Commit))
	}
	return nil
}

// onLine checks that the quote starts on the line cited.
func onLine(content []byte, e verdict.Evidence) error {
	if Trivial(e.Quote) {
		return errTrivial
	}
	text := NewFolded(content)
	if text.StartsOn(e.Quote, e.Line) {
		return nil
	}
	if line := text.Nearest(e.Quote, e.Line); line > 0 {
		return Untrue("the quote starts on line %d of %s, not on line %d; cite that line, or the commit where it has this number", line, e.Path, e.Line)
	}
	const remedy = "copy the text exactly, with no line number or ellipsis, and name the commit that has it"
	if e.Line < 1 || e.Line > text.Lines() {
		return Untrue("the quote is not in %s, which has %d lines; %s", e.Path, text.Lines(), remedy)
	}
	return Untrue("the quote is not in %s; line %d reads “%s”; %s", e.Path, e.Line, verdict.Clip(text.Line(e.Line), 160), remedy)
}

var errTrivial = Untrue("a quote needs 4 characters, 2 of them letters or digits, and more than a bare keyword; quote more, or the line that decides it")

func (s Source) verifyCommit(ctx context.Context, e verdict.Evidence) error {
	commit, err := s.View.Repo.Commit(ctx, e.Commit)
	if err != nil {
		return err
	}
	if !strings.Contains(Fold(commit.Message), e.Quote) {
		return Untrue("the message of %s does not hold the quote; its subject is “%s”; quote the message, or cite a changed line as a quote", verdict.Short(e.Commit), verdict.Clip(commit.Subject(), 160))
	}
	if e.Quote != "" && Trivial(e.Quote) && e.Quote != Fold(commit.Subject()) {
		return errTrivial
	}
	if e.Path == "" {
		return nil
	}
	if len(commit.Parents) == 0 && s.View.Repo.Shallow() {
		return unavailable("%s is the boundary of a shallow clone, so what it changed is unknown; run git fetch --unshallow", verdict.Short(e.Commit))
	}
	changes, err := s.View.Repo.Changes(ctx, "", e.Commit)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(changes, func(c gitrepo.Change) bool { return Within(c.Path, e.Path) || Within(c.From, e.Path) }) {
		return Untrue("%s does not change %s; name a path that it changes, or none", verdict.Short(e.Commit), e.Path)
	}
	return nil
}

func (s Source) verifyIssue(e verdict.Evidence) error {
	report, ok := s.Issues[e.Issue]
	switch {
	case Trivial(e.Quote):
		return errTrivial
	case !ok:
		return unavailable("the text of issue #%d is not at hand", e.Issue)
	case !report.Says(e.Quote):
		return Untrue("the visible text of issue #%d does not hold the quote; copy a phrase of several words exactly", e.Issue)
	}
	return nil
}

func (s Source) verifyRun(ctx context.Context, e verdict.Evidence) error {
	if e.Log == "" || e.SHA256 == "" {
		return Untrue("the run names no log and hash, so nothing shows that it took place")
	}
	log, err := s.stored(ctx, e.Log, e.SHA256)
	if err != nil {
		return err
	}
	if !strings.Contains(Fold(string(log)), e.Quote) {
		return Untrue("the log %s does not hold the quote", e.Log)
	}
	return nil
}

func (s Source) verifyFile(ctx context.Context, e verdict.Evidence) error {
	if hash, err := hex.DecodeString(e.SHA256); err != nil || len(hash) != sha256.Size {
		return Untrue("%s is cited without the SHA-256 of its content", e.Path)
	}
	content, err := s.stored(ctx, "files/"+e.SHA256, e.SHA256)
	if err != nil || e.Line == 0 && e.Quote == "" {
		return err
	}
	return onLine(content, e)
}

// stored returns what the store keeps at key, if it has the hash given.
func (s Source) stored(ctx context.Context, key, hash string) ([]byte, error) {
	if s.Stored == nil {
		return nil, unavailable("the store that keeps %s is not at hand", key)
	}
	content, err := s.Stored(ctx, key)
	if errors.Is(err, store.ErrNotFound) {
		return nil, unavailable("the store does not have %s", key)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s from the store: %w", key, err)
	}
	if sum := sha256.Sum256(content); !strings.EqualFold(hex.EncodeToString(sum[:]), hash) {
		return nil, Untrue("%s is not what was cited: its SHA-256 differs", key)
	}
	return content, nil
}
