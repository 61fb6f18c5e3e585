package references

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// symbolSearch is the search for one symbol or message in the product's code. now
// searches the view's commit, and then searches the baseline.
type symbolSearch struct {
	// symbol is empty for a message.
	symbol    string
	now, then *matcher
}

// distinctive matches a name that is unlikely to be an ordinary word.
var distinctive = regexp.MustCompile(`^\w{2,}(_|[a-z][A-Z])\w{3,}$`)

// search looks for all the report's symbols and messages at the view's commit. It then
// looks for those not found at the baseline, in the files that differed there.
func (r *checker) search(ctx context.Context) (map[string]*symbolSearch, error) {
	const mostFrames = 8
	found := map[string]*symbolSearch{}
	frames := subset.Of(r.references(intake.RefFrame), func(ref intake.Reference) bool { return ref.Path == "" })
	for _, ref := range append(r.references(intake.RefSymbol), frames[:min(len(frames), mostFrames)]...) {
		if owner, name := splitSymbol(ref.Symbol); len(name) >= shortestSymbol && !r.foreignPackage(ref.Symbol) && !theirFile(ref.Sentence, ref.Symbol) {
			found[ref.Symbol] = &symbolSearch{name, symbolMatcher(r.project, owner, name), symbolMatcher(r.project, owner, name)}
		}
	}
	for _, ref := range r.references(intake.RefError) {
		if m := messageMatcher(cite.Fold(ref.Quote)); m != nil {
			found[ref.Quote] = &symbolSearch{now: m, then: messageMatcher(cite.Fold(ref.Quote))}
		}
	}
	var now, then []*matcher
	for _, s := range found {
		now = append(now, s.now)
	}
	if err := grep(ctx, r.repo, r.view.Tree.Entries, now); err != nil {
		return nil, err
	}
	for _, s := range found {
		if s.now.best.score == 0 {
			then = append(then, s.then)
		}
	}
	if len(then) == 0 || !r.baselineDiffers() {
		return found, nil
	}
	return found, grep(ctx, r.repo, subset.Of(r.then.Entries, func(e gitrepo.Entry) bool {
		current, _ := r.view.Tree.Lookup(e.Path)
		return current.ID != e.ID
	}), then)
}

// foreignPackage reports whether a symbol carries another module's import path.
func (r *checker) foreignPackage(symbol string) bool {
	for segment := range strings.SplitSeq(symbol, "/") {
		if name, _, _ := strings.Cut(segment, "."); r.project.Called(name) {
			return false
		}
	}
	return strings.Contains(symbol, "/")
}

// fits reports whether a hit shows that the code is this project's. A mere use of an
// ordinary word does not.
func (s *symbolSearch) fits(h hit) bool {
	return h.score > used || h.score == used && distinctive.MatchString(s.symbol)
}

func (r *checker) searchRow(ctx context.Context, s *symbolSearch) (*verdict.Claim, error) {
	switch {
	case s == nil:
		return nil, nil
	case s.fits(s.now.best) && s.symbol != "" && s.now.best.score == used:
		// Some code uses the name, which need not be the code that the reporter means.
		return r.foundRow(verdict.Unproven, s.symbol, s.now.best, ", which may be a field, a local name or a use of other code"), nil
	case s.fits(s.now.best):
		return r.foundRow(verdict.True, s.symbol, s.now.best, ""), nil
	case !s.fits(s.then.best):
		return nil, nil
	}
	file, err := r.track(ctx, r.baseline.Commit, s.then.best.path)
	if err != nil {
		return nil, err
	}
	return r.goneRow(ctx, file, s.then.best, cmp.Or(s.symbol, "the message"))
}

func (r *checker) foundRow(result verdict.Result, symbol string, h hit, note string) *verdict.Claim {
	verb := symbol + " is defined"
	if symbol == "" {
		verb = "the message is written"
	} else if h.score == used {
		verb = symbol + " occurs"
	}
	return row(result, fmt.Sprintf("%s at %s:%d%s", verb, h.path, h.line, note), cite.QuoteOf(r.head, h.path, h.line, h.text))
}

// symbolRow checks a symbol that a frame or a sentence places in one of our files.
func (r *checker) symbolRow(ctx context.Context, file trackedFile, ref intake.Reference, elsewhere *symbolSearch) (*verdict.Claim, error) {
	owner, name := splitSymbol(ref.Symbol)
	if name == "" || strings.HasPrefix(ref.Symbol, "<") {
		return nil, nil
	}
	now, err := r.findIn(ctx, r.head, file.now, owner, name, ref.Line)
	if err != nil || now.score > 0 {
		return r.foundRow(verdict.True, name, now, r.renamed(file)), err
	}
	if elsewhere != nil && elsewhere.fits(elsewhere.now.best) {
		return r.foundRow(verdict.Unproven, name, elsewhere.now.best, ", not in "+ref.Path), nil
	}
	then, err := r.findIn(ctx, file.since, file.then, owner, name, ref.Line)
	switch {
	case err != nil:
		return nil, err
	case then.score > 0:
		return r.goneRow(ctx, file, then, name)
	case ref.Kind == intake.RefFrame:
		return nil, nil // the reporter's own file of the same name
	}
	return r.quoteRow(ctx, file, name, ref.Line)
}

// findIn finds name in one file. Of several definitions it takes the last one
// above line, which is the one that a frame at that line is in.
func (r *checker) findIn(ctx context.Context, commit, file, owner, name string, line int) (hit, error) {
	content, err := r.content(ctx, commit, file)
	lines, definedAt := linesOf(file, content), definitionsIn(func() []byte { return content })
	above, anywhere := ownedMatcher("", name, true), ownedMatcher(owner, name, true)
	for _, candidate := range slices.Backward(lines[:min(max(line, 0), len(lines))]) {
		if above.read([]gitrepo.Match{candidate}, definedAt); above.best.score > used {
			return above.best, err
		}
	}
	anywhere.read(lines, definedAt)
	return anywhere.best, err
}
