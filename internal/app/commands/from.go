package commands

import (
	"context"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/issuefile"
	"github.com/skeptic/skeptic/internal/platform/github"
)

// From is a file of issues, as --from takes it.
type From struct {
	Name string
	io.Reader
}

// pick returns the issue of req.From that has req.Number, and the pool of them all.
// With number 0 the file must hold one issue.
func pick(ctx context.Context, st *state.State, req IssueRequest) (issue verdict.Issue, poolKey string, err error) {
	name, number := req.From.Name, req.Number
	poolKey, err = readPool(ctx, st, req, func(kept tally) (bool, error) {
		switch issue = kept.wanted; {
		case kept.count == 0:
			return false, badinput.Errorf("%s holds no issue; save one with `gh issue view N --json number,title,body,comments,createdAt`", name)
		case kept.count == 1 && issue.Number == 0:
			issue.Number = number
		case kept.count > 1 && number == 0:
			return false, badinput.Errorf("%s holds %d issues; give the number of the one to verify", name, kept.count)
		case issue.Number != number && number != 0:
			return false, badinput.Errorf("%s holds no issue #%d (its first is #%d); check the number", name, number, issue.Number)
		}
		return kept.count > 1, nil
	})
	return issue, poolKey, err
}

// readBacklog returns the pool of the issues of req.From, which must all have a number.
func readBacklog(ctx context.Context, st *state.State, req IssueRequest) (string, error) {
	return readPool(ctx, st, req, func(kept tally) (bool, error) {
		if kept.unnumbered != "" {
			return false, badinput.Errorf("%s: the issue %q has no number, by which a sweep would know it; add \"number\", or verify it with `skeptic issue --from`",
				req.From.Name, verdict.Clip(kept.unnumbered, 80))
		}
		return true, nil
	})
}

// readPool stores as a pool those issues of req.From that are the repository's, if
// accept asks for it. It returns the pool's key.
func readPool(ctx context.Context, st *state.State, req IssueRequest, accept func(tally) (bool, error)) (key string, err error) {
	source, err := target.Name(ctx, req.Where)
	if err != nil {
		return "", err
	}
	written, err := tracker.ReadWritten(ctx, st.Store, source.Host, source.Repo)
	if err != nil {
		return "", err
	}
	draft, err := tracker.NewWriter(st.Cache)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, draft.Close()) }()
	keep := func(issue github.Saved) error { return draft.Add(written[issue.Number].Mark(issue.Issue)) }
	s := &selection{source: source, number: req.Number, keep: keep, reset: draft.Reset}
	if err := s.read(ctx, st, req.From); err != nil {
		return "", err
	}
	if keep, err := accept(s.tally); err != nil || !keep {
		return "", err
	}
	return draft.Save(ctx, st.Store)
}

// tally describes the issues that were kept of a file.
type tally struct {
	count int
	// wanted is the last with the number asked for, or else the first.
	wanted verdict.Issue
	// unnumbered is the title of the first that has no number.
	unnumbered string
}

// selection keeps the issues of one repository, since a search may list several
// and each has its own #7. An issue that names no repository is kept.
type selection struct {
	source verdict.Source
	number int
	// keep is given each issue that is kept, and reset drops those so far.
	keep  func(github.Saved) error
	reset func() error
	tally
	// taken is the repository whose issues are kept, in lower case.
	taken string
	// seen counts all the issues, and repos holds all the repositories.
	seen  int
	repos map[string]bool
}

// read goes through the file, and says what it left out.
func (s *selection) read(ctx context.Context, st *state.State, from *From) error {
	s.repos = map[string]bool{}
	var keepErr error
	err := issuefile.EachIssue(from.Name, from, func(issue github.Saved) error {
		keepErr = errors.Join(ctx.Err(), s.add(issue))
		return keepErr
	})
	if keepErr != nil {
		return keepErr
	}
	if err != nil {
		return &badinput.Error{Err: err}
	}
	if left := s.seen - s.count; left > 0 {
		if !s.isOurs(s.taken) && (s.taken != "" || s.count == 0) {
			return badinput.Errorf("%s holds issues of %s, and the code is that of %s; say whose issues to verify with -R OWNER/REPO, and give its clone with -C DIR",
				from.Name, verdict.Clip(strings.Join(slices.Sorted(maps.Keys(s.repos)), ", "), 200), s.source.Repo)
		}
		st.Notify("Of the %d issues in %s, only those of %s are read, which leaves out %d.", s.seen, from.Name, s.source.Repo, left)
	}
	return nil
}

func (s *selection) isOurs(repo string) bool { return strings.EqualFold(repo, s.source.Repo) }

// mayBeOurs reports whether the clone may be a fork or a mirror of repo.
func (s *selection) mayBeOurs(repo string) bool {
	return s.source.Host == "" || strings.EqualFold(path.Base(repo), path.Base(s.source.Repo))
}

func (s *selection) add(issue github.Saved) error {
	s.seen++
	if repo := strings.ToLower(issue.Repo); repo != "" && repo != s.taken {
		s.repos[repo] = true
		switch {
		case s.taken == "" && s.mayBeOurs(repo):
			s.taken = repo
		case s.isOurs(repo):
			// The issues kept so far belong to another repository of the same name.
			s.taken, s.tally = repo, tally{}
			if err := s.reset(); err != nil {
				return err
			}
		default:
			return nil
		}
	}
	if s.count++; s.count == 1 || issue.Number == s.number {
		s.wanted = issue.Issue
	}
	if issue.Number == 0 && s.unnumbered == "" {
		s.unnumbered = issue.Title
	}
	return s.keep(issue)
}
