package references

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

const (
	symbolTerm = "(?P<symbol>`[\\w.:]+(?:\\(\\))?`|[\\w.:]+\\(\\)|\\b[A-Za-z]\\w*(?:_|[a-z][A-Z])\\w+)"
	pathTerm   = "`?(?P<path>[\\w.-]+(?:/[\\w.-]+)+\\.\\w+)(?::\\d+)?`?"
	codeNoun   = `(?:function|method|class|helper|routine|macro|struct)`
)

var (
	symbolClaimForms = []*regexp.Regexp{
		regexp.MustCompile(symbolTerm + `(?: ` + codeNoun + `)?,? (?:\(|\(?(?:(?:is )?(?:defined|located|declared|implemented) )?(?:in|inside|at|of|from) )(?:the )?(?:file )?` + pathTerm),
		regexp.MustCompile(`\b[Ii]n (?:the )?(?:file )?` + pathTerm + `(?:,? \(?(?:at |around )?line \d+\)?)?,? (?:the )?(?:` + codeNoun + ` )?` + symbolTerm),
		regexp.MustCompile(pathTerm + `(?:'s|:| has| defines| contains) (?:an? |the )?(?:` + codeNoun + ` )?` + symbolTerm),
	}
	buildOutput = regexp.MustCompile(`(?i)(^|/)(build|dist|out|target|gen|generated|vendor|node_modules|third_party)/|[._-](pb|pb2|gen|generated|min)[._]`)
)

// symbolClaim is one sentence that puts a symbol in a file.
type symbolClaim struct{ symbol, path, sentence string }

func symbolClaimIn(sentences []string) (symbolClaim, bool) {
	var found []symbolClaim
	for _, sentence := range sentences {
		for _, form := range symbolClaimForms {
			for _, m := range form.FindAllStringSubmatch(sentence, -1) {
				_, name := splitSymbol(strings.Trim(m[form.SubexpIndex("symbol")], "`"))
				found = append(found, symbolClaim{name, m[form.SubexpIndex("path")], sentence})
			}
		}
	}
	if len(found) == 0 || slices.ContainsFunc(found, func(p symbolClaim) bool { return p.symbol != found[0].symbol || p.path != found[0].path }) {
		return symbolClaim{}, false
	}
	return found[len(found)-1], true
}

// neverExisted returns a row against the report if it places a symbol in a file, and
// no visible commit has either of them.
func (r *checker) neverExisted(ctx context.Context) (*verdict.Claim, error) {
	p, ok := symbolClaimIn(statement(r.report))
	if !ok || !r.exact() || r.baseline.Newer || theirFile(p.sentence, p.path) || !r.couldBeOurs(p) {
		return nil, nil
	}
	// Any mention of either name ends the check. A generated file is named by the build
	// that writes it, and a symbol in another file is still real code.
	if found, err := r.treeMentions(ctx, p.symbol, path.Base(p.path)); found || err != nil {
		return nil, err
	}
	evidence := []verdict.Evidence{cite.AbsenceOf(r.head, p.path, ""), cite.AbsenceOf(r.head, "", p.symbol)}
	evidence[0].History, evidence[1].History = true, true
	if holds, err := r.holdsAll(ctx, evidence...); !holds {
		return nil, err
	}
	how := fmt.Sprintf("neither %s nor %s is in %s, or in any other visible commit", p.path, p.symbol, history.BaselineName(r.baseline))
	return stated(against(how, evidence...), p.sentence), nil
}

// treeMentions reports whether any file holds one of words, in any case.
func (r *checker) treeMentions(ctx context.Context, words ...string) (bool, error) {
	found, err := r.repo.Grep(ctx, r.head, gitrepo.Search{Patterns: words, IgnoreCase: true, Word: true, Max: 1})
	if len(found) > 0 || err != nil {
		return len(found) > 0, err
	}
	marked, err := r.repo.Grep(ctx, r.head, gitrepo.Search{Patterns: utf16Marks, PerFile: 1})
	for _, file := range subset.Of(marked, startsUTF16) {
		content, err := r.content(ctx, r.head, file.Path)
		text := strings.ToLower(string(content))
		if err != nil || slices.ContainsFunc(words, func(word string) bool { return len(wordIndexes(text, strings.ToLower(word))) > 0 }) {
			return err == nil, err
		}
	}
	return false, err
}

// couldBeOurs reports whether the path would be handwritten source of this
// repository, and is not a real file under another folder or extension.
func (r *checker) couldBeOurs(p symbolClaim) bool {
	tree := r.view.Tree
	if !history.InOwnFolder(tree, p.path) || !cite.SourceFile.MatchString(p.path) || buildOutput.MatchString(p.path) || len(p.symbol) < 5 {
		return false
	}
	stem := func(name string) string { s, _, _ := strings.Cut(path.Base(name), "."); return history.PlainName(s) }
	return slices.ContainsFunc(tree.Under(path.Dir(p.path)), func(e gitrepo.Entry) bool { return path.Ext(e.Path) == path.Ext(p.path) }) &&
		!slices.ContainsFunc(tree.Entries, func(e gitrepo.Entry) bool { return stem(e.Path) == stem(p.path) })
}
