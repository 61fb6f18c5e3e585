package evidence

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/intake"
	"github.com/skeptic/skeptic/internal/verdict"
)

const (
	symbolTerm = "(?P<symbol>`[\\w.:]+(?:\\(\\))?`|[\\w.:]+\\(\\)|\\b[A-Za-z]\\w*(?:_|[a-z][A-Z])\\w+)"
	pathTerm   = "`?(?P<path>[\\w.-]+(?:/[\\w.-]+)+\\.\\w+)(?::\\d+)?`?"
	codeNoun   = `(?:function|method|class|helper|routine|macro|struct)`
)

var (
	placings = []*regexp.Regexp{
		regexp.MustCompile(symbolTerm + `(?: ` + codeNoun + `)?,? (?:\(|\(?(?:(?:is )?(?:defined|located|declared|implemented) )?(?:in|inside|at|of|from) )(?:the )?(?:file )?` + pathTerm),
		regexp.MustCompile(`\b[Ii]n (?:the )?(?:file )?` + pathTerm + `(?:,? \(?(?:at |around )?line \d+\)?)?,? (?:the )?(?:` + codeNoun + ` )?` + symbolTerm),
		regexp.MustCompile(pathTerm + `(?:'s|:| has| defines| contains) (?:an? |the )?(?:` + codeNoun + ` )?` + symbolTerm),
	}
	// theirs marks a report that may be about the reporter's own program.
	theirs = anyOf(`my|our|mine|we|i (?:wrote|added|created|made|have|defined|put|call|use)|custom|plugin|wrapper|application|app|project|modified|vendor\w*|(?:up|down)grad\w+|updat\w+`)
	// saysAbsent marks a report that the code is missing, which its absence would confirm.
	saysAbsent = anyOf(`exists?|missing|no such|not found|(?:can ?not|can't|couldn't|could not) (?:find|be found|import)|undefined|unresolved|removed|deleted|docs?|documentation|documented|readme|mention\w*|refer\w*|should (?:be|have|live|go)|needs?|add|create|todo`)
	// blames leads up to code that is named as the reason for something else, and blamed follows it.
	blames = anyOf(`causes?|caused|because|due to|since|culprit|reason|suspect|think|believe|looks like|seems?|traced|tracked|comes? from|probably|likely|according to|(?:problem|bug|fault) (?:is|lies)`)
	blamed = anyOf(`(?:is|be) (?:the |to )?(?:root )?(?:cause|culprit|reason|blame|responsible|at fault)`)
	// follows marks a sentence on what a defect leads to, or on what was expected instead.
	follows     = regexp.MustCompile(`(?i)^\W*(?:it|this|that|which|no)\b|\b(?:attackers?|impact|leads? to|result(?:s|ing)? in|allows?|could|may|should|expected)\b`)
	buildOutput = regexp.MustCompile(`(?i)(^|/)(build|dist|out|target|gen|generated|vendor|node_modules|third_party)/|[._-](pb|pb2|gen|generated|min)[._]`)
	// everyonesFolder is a folder that the reporter's own project may have too.
	everyonesFolder = regexp.MustCompile(`^((src|lib|app|pkg|cmd|internal|tests?|examples?|scripts?|utils?|main|java|config|components|middleware|api|core|common|bin)/)+$`)
)

// placing is one sentence that puts a symbol in a file.
type placing struct{ symbol, path, sentence string }

func placingIn(sentences []string) (placing, bool) {
	var found []placing
	for _, sentence := range sentences {
		for _, form := range placings {
			for _, m := range form.FindAllStringSubmatch(sentence, -1) {
				_, name := splitSymbol(strings.Trim(m[form.SubexpIndex("symbol")], "`"))
				found = append(found, placing{name, m[form.SubexpIndex("path")], sentence})
			}
		}
	}
	if len(found) == 0 || slices.ContainsFunc(found, func(p placing) bool { return p.symbol != found[0].symbol || p.path != found[0].path }) {
		return placing{}, false
	}
	return found[len(found)-1], true
}

// neverExisted decides a report about code that no visible commit has.
func (r *reading) neverExisted(ctx context.Context) (*verdict.Claim, error) {
	p, ok := placingIn(statement(r.report))
	prose := ownWords(strings.Join(thread(r.report), "\n"))
	if !ok || !r.exact() || r.baseline.Newer || theirs.MatchString(prose) || saysAbsent.MatchString(prose) || !r.couldBeOurs(p) || r.namesRealFile(p) || p.onlyExplains(r.report) {
		return nil, nil
	}
	// A file that the build writes is named by the build, and a symbol that is
	// merely misspelled or misplaced is still real code.
	exists, err := r.occursAnywhere(ctx, append(r.otherSymbols(p), p.symbol, path.Base(p.path))...)
	if exists || err != nil {
		return nil, err
	}
	evidence := []verdict.Evidence{absenceOf(r.head, p.path, ""), absenceOf(r.head, "", p.symbol)}
	evidence[0].History, evidence[1].History = true, true
	if holds, err := r.holdsAll(ctx, evidence...); !holds {
		return nil, err
	}
	how := fmt.Sprintf("neither %s nor %s is in %s, or in any other visible commit", p.path, p.symbol, baselineName(r.baseline))
	return stated(row(verdict.False, how, evidence...), p.sentence), nil
}

// onlyExplains reports whether the thread tells of a failure that stands without
// the code placed. A wrong diagnosis does not refute that.
func (p placing) onlyExplains(report intake.Report) bool {
	before, _, _ := strings.Cut(p.sentence, p.symbol)
	if before = ownWords(before); blames.MatchString(before) || blamed.MatchString(p.sentence) {
		return true
	}
	return slices.ContainsFunc(thread(report)[1:], func(sentence string) bool {
		words := ownWords(sentence)
		fails := grave.MatchString(words) || misbehaves.MatchString(words) || failure.MatchString(words)
		return fails && !strings.Contains(sentence, p.symbol) && !follows.MatchString(words)
	})
}

// couldBeOurs reports whether the path would be handwritten source of this
// repository, and is not a real file under another folder or extension.
func (r *reading) couldBeOurs(p placing) bool {
	tree := r.view.Tree
	if !inOwnFolder(tree, p.path) || !sourceFile.MatchString(p.path) || buildOutput.MatchString(p.path) || len(p.symbol) < 5 {
		return false
	}
	stem := func(name string) string { s, _, _ := strings.Cut(path.Base(name), "."); return plainName(s) }
	return slices.ContainsFunc(tree.Under(path.Dir(p.path)), func(e gitrepo.Entry) bool { return path.Ext(e.Path) == path.Ext(p.path) }) &&
		!slices.ContainsFunc(tree.Entries, func(e gitrepo.Entry) bool { return stem(e.Path) == stem(p.path) })
}

// namesRealFile reports whether the thread blames other code as well: another
// file in its prose, or a trace that fails somewhere else.
func (r *reading) namesRealFile(p placing) bool {
	return slices.ContainsFunc(paths(thread(r.report)), func(word string) bool { return word != p.path && len(r.named(r.view.Tree, word)) > 0 }) ||
		slices.ContainsFunc(r.report.References, func(ref intake.Reference) bool {
			return ref.Kind == intake.RefFrame && ref.Depth == 0 && !strings.Contains(ref.Symbol, p.symbol) || ref.Kind == intake.RefDiff || ref.Kind == intake.RefPermalink
		})
}

// otherSymbols returns the names whose presence would show that the report is
// about real code, called from the reporter's own: those in the same sentence,
// and for a folder that anyone may have, those anywhere and the project's name.
func (r *reading) otherSymbols(p placing) []string {
	common := everyonesFolder.MatchString(path.Dir(p.path) + "/")
	var names []string
	for _, ref := range r.report.References {
		if _, name := splitSymbol(ref.Symbol); name != "" && (ref.Kind == intake.RefSymbol && ref.Sentence == p.sentence || common && ref.Kind == intake.RefSymbol) {
			names = append(names, name)
		}
	}
	for _, word := range identifier.FindAllString(strings.ReplaceAll(p.sentence, p.path, ""), -1) {
		if common && r.project.called(word) {
			names = append(names, word)
		}
	}
	return names
}
