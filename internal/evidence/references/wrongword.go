package references

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

var (
	proseFile = regexp.MustCompile(`(?i)\.(md|markdown|mdx|rst|txt|adoc|html?|[1-9])$|(^|/)(readme|license|notice|changelog|contributing)$`)
	// wordTopic matches a text that is about how something is written.
	wordTopic = regexp.MustCompile(typoWord.String() + `|\b(?:word(?:s|ing)?|letters?|says|reads)\b`)
	// keptMark matches a note that a spelling is known to be wrong.
	keptMark = anyOf(`sic|mis-?spel\w+|typos?|codespell|cspell|backwards?.compat\w*|on purpose|intentional\w*`)
	// standardSpelling matches the names that HTTP and POSIX spell in their own way.
	standardSpelling = regexp.MustCompile(`(?i)^(?:\w*referer|(?:o_)?creat|umount)$`)
)

// wrongWord looks up the texts that the report corrects, in the files that it names. One
// that is still there confirms the report, even if others are gone.
func (r *checker) wrongWord(ctx context.Context) (*verdict.Claim, error) {
	names, ours := r.mentioned()
	names = subset.Of(names, func(name string) bool {
		return external(name) || proseFile.MatchString(name) || len(r.named(r.view.Tree, name)) > 0
	})
	wr := r.readWordReport(names)
	all := wr.corrections()
	if len(all) == 0 || len(all) > maxCorrections || !ours {
		return nil, nil
	}
	files, err := r.namedFiles(ctx, names)
	if len(names) == 0 {
		files = r.impliedFiles()
	}
	if err != nil || len(files) > maxNamedFiles {
		return nil, err
	}
	about := r.wordSubject(all)
	var first *verdict.Claim
	for _, c := range all {
		claim, err := r.checkWord(ctx, files, wr, c, about)
		switch {
		case err != nil:
			return nil, err
		case claim == nil || claim.Against && (len(names) == 0 || slices.ContainsFunc(names, external)):
		case first == nil || first.Against && !claim.Against:
			first = stated(claim, about.sentence(r.report, c.wrong))
		case first.Against == claim.Against:
			first.Evidence = verdict.AppendNew(first.Evidence, claim.Evidence...)
		}
	}
	return first, nil
}

func (r *checker) wordSubject(all []correction) subject {
	about := subject{words: wordTopic, titled: typoWord.MatchString(ownWords(r.report.Title))}
	for _, c := range all {
		// The right word shows nothing if it is a short one, or if the title uses it.
		if about.texts = append(about.texts, c.wrong); len(c.right) > len("than") && !holds(r.report.Title, c.right) {
			about.texts = append(about.texts, c.right)
		}
	}
	return about
}

// maxCorrections bounds how many texts of one report are looked up.
const maxCorrections = 20

// aboutWording tells a typo in code from a name that a report quotes, and from a diagnosis
// such as "`>=` should be `>`". Finding the text in the file proves only a typo.
func (wr wordReport) aboutWording(c correction, file string) bool {
	return proseFile.MatchString(file) || wr.typo && !strings.ContainsAny(c.wrong, "=<>()[]+*&|") || c.known && wr.contrasts(c)
}

// in returns the lines on which the wrong text starts. Case is ignored unless that is
// what the report corrects. Where the wrong text is only a part of the right one, it
// does not count.
func (c correction) in(text cite.Folded) []int {
	body, wrong, right := text.Text, c.wrong, c.right
	if !strings.EqualFold(wrong, right) {
		body, wrong, right = verdict.LowerASCII(body), verdict.LowerASCII(wrong), verdict.LowerASCII(right)
	}
	// Markup may wrap a word in underscores.
	if !strings.Contains(wrong+right, "_") {
		body = strings.ReplaceAll(body, "_", "*")
	}
	var lines []int
	for _, at := range wordIndexes(body, wrong) {
		if offset := strings.Index(right, wrong); offset < 0 || at < offset || !strings.HasPrefix(body[at-offset:], right) {
			lines = append(lines, text.LineAt(at))
		}
	}
	return lines
}

// fileWith returns the only file named, or the only one that has or had the text.
func (r *checker) fileWith(ctx context.Context, files []trackedFile, c correction) (trackedFile, error) {
	var with []trackedFile
	for _, file := range files {
		now, then, err := r.texts(ctx, file)
		if err != nil {
			return trackedFile{}, err
		}
		if len(files) == 1 || len(c.in(now))+len(c.in(then)) > 0 {
			with = append(with, file)
		}
	}
	if len(with) != 1 {
		return trackedFile{}, nil
	}
	if own, err := r.handwritten(ctx, with[0].now); !own {
		return trackedFile{}, err
	}
	return with[0], nil
}

// checkWord returns the row of one correction, if the report is about it.
func (r *checker) checkWord(ctx context.Context, files []trackedFile, wr wordReport, c correction, about subject) (*verdict.Claim, error) {
	file, err := r.fileWith(ctx, files, c)
	if about.file = file.now; file.now == "" || !wr.aboutWording(c, file.now) || !about.of(r.report) {
		return nil, err
	}
	now, err := r.text(ctx, r.head, file.now)
	if err != nil {
		return nil, err
	}
	lines := c.in(now)
	if len(lines) == 0 {
		return r.missingWord(ctx, file, now, c)
	}
	if !slices.ContainsFunc(lines, func(line int) bool { return !c.deliberate(now, line) }) {
		return nil, nil
	}
	if doubt, err := r.mayBeRight(ctx, file.now, now, c); doubt || err != nil {
		return nil, err
	}
	return row(verdict.True, fmt.Sprintf("%s:%d says “%s”", file.now, lines[0], verdict.Clip(c.wrong, 80)), c.cite(r.head, file.now, now)...), nil
}

// deliberate reports whether the wrong text seems to be meant on a line. It does if a standard
// spells it so, if a note there or just above says so, or if a short line pairs it with the
// right text, as an alias or a table of corrections does.
func (c correction) deliberate(text cite.Folded, line int) bool {
	const shortLine = 60
	own := text.Line(line)
	paired := len(own) <= shortLine && long(c.wrong) && !holds(c.wrong, c.right) && !holds(c.right, c.wrong) && holds(own, c.right)
	return paired || standardSpelling.MatchString(c.wrong) || keptMark.MatchString(own) || line > 1 && keptMark.MatchString(text.Line(line-1))
}

// mayBeRight reports whether a text that is not a known misspelling may be right where it
// stands. It may if it is short and the file repeats it, if other files use it too, or if
// it took the place of the other spelling.
func (r *checker) mayBeRight(ctx context.Context, name string, text cite.Folded, c correction) (bool, error) {
	const mostFiles = 2
	switch {
	case english().corrected[c.wrong] != "":
		return false, nil
	case len(c.in(text)) > 1 && !long(c.wrong), strings.ContainsRune(c.wrong+c.right, 0):
		return true, nil
	}
	used, err := r.repo.Grep(ctx, r.head, gitrepo.Search{Patterns: []string{c.wrong}, Word: true, PerFile: 1, Max: mostFiles + 1})
	if common := len(used) > mostFiles; common || err != nil || c.known || strings.Contains(text.Text, c.right) {
		return common, err
	}
	commits, err := r.repo.Log(ctx, gitrepo.LogQuery{From: []string{r.head}, Paths: []string{name}, Text: c.right, Max: 1})
	return len(commits) > 0, err
}

// missingWord returns a row against the report for a text that the file does not have.
// The row says which commit took it out, and where the file has the right text.
func (r *checker) missingWord(ctx context.Context, file trackedFile, now cite.Folded, c correction) (*verdict.Claim, error) {
	change, evidence, err := r.endingCommit(ctx, file, func(ctx context.Context, commit, name string) ([]verdict.Evidence, error) {
		text, err := r.text(ctx, commit, name)
		return c.cite(commit, name, text), err
	})
	right := c.reversed().cite(r.head, file.now, now)
	// With neither history nor the dictionary, the text that is there may be the wrong one.
	if err != nil || len(evidence) == 0 && (len(right) == 0 || !c.known) {
		return nil, err
	}
	how := fmt.Sprintf("%s does not say “%s”", file.now, verdict.Clip(c.wrong, 80))
	if len(evidence) > 0 {
		how, evidence = how+", as it did until "+cite.Describe(change), append(evidence, cite.CommitOf(change.Hash))
	}
	if len(right) > 0 {
		how += fmt.Sprintf("; line %d says “%s”", right[0].Line, verdict.Clip(c.right, 80))
	}
	gone := cite.AbsenceOf(r.head, file.now, c.wrong)
	absent, err := r.holdsAll(ctx, gone)
	if absent { // it does not where the text is part of a longer word
		evidence = append(evidence, gone)
	}
	return against(how, append(evidence, right...)...), err
}

func (c correction) cite(commit, name string, text cite.Folded) []verdict.Evidence {
	lines := c.in(text)
	if len(lines) == 0 {
		return nil
	}
	if line := text.Line(lines[0]); line != cite.Shorten(line) && text.StartsOn(c.wrong, lines[0]) && !cite.Trivial(c.wrong) {
		return []verdict.Evidence{cite.QuoteOf(commit, name, lines[0], c.wrong)}
	}
	return quoteFrom(commit, name, text, lines[0])
}
