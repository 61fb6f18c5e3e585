package references

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// trackedFile is one file, followed through renames. now is its name at the view's
// commit, and then is its name at the older commit since. A name is empty where the
// file does not exist.
type trackedFile struct{ now, then, since string }

// locate returns the file that a reference means. It returns the zero value unless
// that is exactly one file of this repository.
func (r *checker) locate(ctx context.Context, ref intake.Reference) (trackedFile, error) {
	if ref.Path == "" || theirFile(ref.Sentence, ref.Path) {
		return trackedFile{}, nil
	}
	for _, tree := range []*gitrepo.Tree{r.then, r.view.Tree} {
		found := r.project.Locate(tree, ref.Path)
		if len(found) == 0 {
			found = underAnyFolder(tree, ref)
		}
		if len(found) > 1 {
			found = subset.Of(found, history.ProductCode)
		}
		if len(found) == 1 && tree == r.then {
			return r.track(ctx, r.baseline.Commit, found[0])
		}
		if len(found) == 1 {
			return trackedFile{now: found[0]}, nil
		}
	}
	return trackedFile{}, nil
}

// underAnyFolder finds the file of a frame such as /app/lib/shelf.rb by its last two
// segments. Those could match by chance, so the frame must name a symbol to look for.
func underAnyFolder(tree *gitrepo.Tree, ref intake.Reference) []string {
	name := path.Join(path.Base(path.Dir(ref.Path)), path.Base(ref.Path))
	if _, ok := tree.Lookup(name); !ok || ref.Kind != intake.RefFrame || ref.Symbol == "" || history.Installed(ref.Path) {
		return nil
	}
	return []string{name}
}

// track follows a file from commit to the view's commit. An empty commit is the view's.
func (r *checker) track(ctx context.Context, commit, name string) (trackedFile, error) {
	if commit == "" || commit == r.head {
		return trackedFile{now: name}, nil
	}
	now, err := cite.Follow(ctx, r.repo, commit, r.head, name)
	return trackedFile{now: now, then: name, since: commit}, err
}

// when names the file's older commit in a sentence.
func (r *checker) when(file trackedFile) string {
	switch {
	case file.since != r.baseline.Commit:
		return "at " + verdict.Short(file.since)
	case r.baseline.ByDate:
		return "on the day of the report"
	}
	return "at " + history.BaselineName(r.baseline)
}

// texts returns the file now and then; one that does not exist is empty.
func (r *checker) texts(ctx context.Context, file trackedFile) (now, then cite.Folded, err error) {
	if now, err = r.text(ctx, r.head, file.now); err == nil {
		then, err = r.text(ctx, file.since, file.then)
	}
	return now, then, err
}

// missingRow is for a path that is in one of the repository's folders, but exists
// neither now nor at the baseline. It may be generated, proposed or the reporter's
// own, so the row does not call it false.
func (r *checker) missingRow(ref intake.Reference) *verdict.Claim {
	if !history.InOwnFolder(r.view.Tree, ref.Path) || r.view.Tree.Has(ref.Path) || path.Ext(ref.Path) == "" || theirFile(ref.Sentence, ref.Path) {
		return nil
	}
	how := fmt.Sprintf("%s/ has no %s", path.Dir(ref.Path), path.Base(ref.Path))
	evidence := []verdict.Evidence{cite.AbsenceOf(r.head, ref.Path, "")}
	if r.baselineDiffers() && !r.then.Has(ref.Path) && !cite.BehindLink(r.then, ref.Path) {
		how += ", nor had it " + r.when(trackedFile{since: r.baseline.Commit})
		evidence = append(evidence, cite.AbsenceOf(r.baseline.Commit, ref.Path, ""))
	}
	return row(verdict.Unproven, how, evidence...)
}

// pathRow reads a line where the reporter saw it, and looks for its text now.
func (r *checker) pathRow(ctx context.Context, file trackedFile, line int) (*verdict.Claim, error) {
	now, then, err := r.texts(ctx, file)
	if err != nil {
		return nil, err
	}
	if cited := quoteFrom(file.since, file.then, then, line); len(cited) > 0 && (line > 0 || file.now == "") {
		was := hit{line: cited[0].Line, text: then.Line(cited[0].Line)}
		if !strings.Contains(now.Text, was.text) || now.Line(now.Nearest(was.text, was.line)) != was.text && strings.Count(now.Text, was.text) == 1 {
			return r.goneRow(ctx, file, was, "the text")
		}
		return r.quoteRow(ctx, file, was.text, was.line)
	}
	switch {
	case file.now == "":
		return row(verdict.Unproven, fmt.Sprintf("%s existed %s and is gone", file.then, r.when(file))), nil
	case line > now.Lines():
		return row(verdict.Unproven, fmt.Sprintf("%s has only %d lines", file.now, now.Lines())), nil
	case line > 0:
		return row(verdict.True, fmt.Sprintf("read %s:%d", file.now, line), quoteFrom(r.head, file.now, now, line)...), nil
	}
	return row(verdict.True, file.now+" exists"+r.renamed(file), quoteFrom(r.head, file.now, now, 1)...), nil
}

func (r *checker) renamed(file trackedFile) string {
	if file.then == "" || file.then == file.now {
		return ""
	}
	return fmt.Sprintf(" (%s %s)", file.then, r.when(file))
}

func (r *checker) quoteRow(ctx context.Context, file trackedFile, quote string, line int) (*verdict.Claim, error) {
	now, then, err := r.texts(ctx, file)
	if err != nil || cite.Trivial(quote) {
		return nil, err
	}
	if at := now.Nearest(quote, line); at > 0 {
		return row(verdict.True, fmt.Sprintf("the text is at %s:%d%s", file.now, at, r.renamed(file)), cite.QuoteOf(r.head, file.now, at, quote)), nil
	}
	if at := then.Nearest(quote, line); at > 0 {
		return r.goneRow(ctx, file, hit{line: at, text: then.Line(at)}, "the text")
	}
	how := "the text is not in " + cmp.Or(file.now, file.then)
	if file.then != "" {
		how += ", nor was it " + r.when(file)
	}
	if file.now == "" || quote != cite.Shorten(quote) || cite.BehindLink(r.view.Tree, file.now) {
		return row(verdict.Unproven, how), nil
	}
	return row(verdict.Unproven, how, cite.AbsenceOf(r.head, file.now, quote)), nil
}

// maxSearches bounds the searches of history for one report.
const maxSearches = 6

// goneRow names the commit that changed a line since the reporter saw it.
func (r *checker) goneRow(ctx context.Context, file trackedFile, was hit, what string) (*verdict.Claim, error) {
	how := fmt.Sprintf("%s was at %s:%d %s", what, file.then, was.line, r.when(file))
	evidence := []verdict.Evidence{cite.QuoteOf(file.since, file.then, was.line, was.text)}
	var changed []gitrepo.Commit
	if r.searches++; r.searches <= maxSearches {
		content, err := r.content(ctx, file.since, file.then)
		if err != nil {
			return nil, err
		}
		text := cite.Shorten(strings.TrimSpace(gitrepo.Lines(content)[was.line-1]))
		if strings.Contains(string(content), text+"\n") {
			text += "\n" // so that a line which only grew counts as changed
		}
		changed, err = r.repo.Log(ctx, gitrepo.LogQuery{
			From: []string{r.head}, Not: []string{file.since}, Paths: []string{file.then, cmp.Or(file.now, file.then)}, Max: 1,
			Text: strings.ReplaceAll(text, "\x00", ""),
		})
		if err != nil {
			return nil, err
		}
	}
	if len(changed) > 0 {
		how, evidence = how+"; "+cite.Describe(changed[0])+" changed it", append(evidence, cite.CommitOf(changed[0].Hash))
	} else {
		how += " and is not there now"
	}
	claim := row(verdict.Unproven, how, evidence...)
	claim.Needs = "whether that change ended the symptom or only moved the code"
	return claim, nil
}

func (r *checker) permalinkRow(ctx context.Context, ref intake.Reference) (*verdict.Claim, error) {
	commit, err := r.view.Resolve(ctx, ref.Rev)
	if errors.Is(err, gitrepo.ErrNotFound) || ref.Rev == "HEAD" {
		if history.BareHash.MatchString(ref.Rev) {
			return row(verdict.Unproven, "the link is to a commit that is not in the visible history"), nil
		}
		// A link to a branch shows what the branch held when it was written.
		commit, err = cmp.Or(r.baseline.Commit, r.head), nil
	}
	if err != nil {
		return nil, err
	}
	tree, err := r.repo.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	if _, ok := tree.Lookup(ref.Path); !ok {
		return r.missingRow(ref), nil
	}
	file, err := r.track(ctx, commit, ref.Path)
	if err != nil {
		return nil, err
	}
	return r.pathRow(ctx, file, ref.Line)
}

// diffRow checks that the lines which a patch removes or keeps are still there.
func (r *checker) diffRow(ctx context.Context, file trackedFile, ref intake.Reference) (*verdict.Claim, error) {
	now, _, err := r.texts(ctx, file)
	var lines []string
	for _, line := range ref.Lines {
		if line = cite.Fold(line); !cite.Trivial(line) {
			lines = append(lines, line)
		}
	}
	if err != nil || len(lines) == 0 {
		return nil, err
	}
	if i := slices.IndexFunc(lines, func(line string) bool { return !strings.Contains(now.Text, line) }); i >= 0 {
		return r.quoteRow(ctx, file, lines[i], ref.Line)
	}
	quote := cite.Longest(lines)
	return row(verdict.True, "every line that the patch expects is in "+file.now, cite.QuoteOf(r.head, file.now, now.Nearest(quote, ref.Line), quote)), nil
}
