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
	wordTopic = anyOf(`typos?|mis-?spel\w+|spel(?:l|ls|led|t|ling)|misprint|mistyped|gramma\w+|word(?:s|ing)?|sentence|letter|should (?:\w+ly )?(?:say|read)`)
	// everyday words are right in most places, so finding one shows nothing.
	everyday = anyOf(`an|and|are|as|be|for|form|from|in|is|it|its|it's|of|off|on|or|than|that|the|their|then|there|they|this|to|too|use|was|were|where|with|you|your`)
)

// wrongWord looks up the words or sentences that the report calls wrong in a file
// that it names.
func (r *checker) wrongWord(ctx context.Context) (*verdict.Claim, error) {
	sentences := statement(r.report)
	all := corrections(sentences, func(word string) bool {
		return pathWord.FindString(word) == word && len(r.named(r.view.Tree, word))+len(r.named(r.then, word)) > 0
	})
	names, ours := r.mentioned()
	prose := ownWords(strings.Join(thread(r.report), "\n"))
	if len(all) == 0 || !ours || slices.ContainsFunc(thread(r.report), func(s string) bool { return notTypo.MatchString(ownWords(s)) }) {
		return nil, nil
	}
	about := topic{words: wordTopic}
	for _, c := range all {
		if about.texts = append(about.texts, c.wrong); everyday.FindString(c.right) != c.right {
			about.texts = append(about.texts, c.right)
		}
	}
	files, err := r.namedFiles(ctx, subset.Of(names, func(name string) bool { return !slices.Contains(about.texts, name) }))
	if err != nil || len(files) > maxNamedFiles {
		return nil, err
	}
	var first *verdict.Claim
	for _, c := range all {
		file, err := r.fileWith(ctx, files, c)
		if err != nil || file.now == "" || !c.aboutWording(file.now, prose) {
			return nil, err
		}
		claim, err := r.checkWord(ctx, file, c)
		if claim == nil || first != nil && claim.Against != first.Against {
			return nil, err
		}
		if first == nil {
			first = stated(claim, c.sentence)
		} else {
			first.Evidence = verdict.AppendNew(first.Evidence, claim.Evidence...)
		}
	}
	if !first.Against && !about.alone(r.report, false) {
		return nil, nil
	}
	return first, nil
}

// aboutWording tells a typo from a diagnosis such as "`min` should be `max`". Finding
// the text in the file proves a typo, but not a diagnosis.
func (c correction) aboutWording(file, prose string) bool {
	if proseFile.MatchString(file) {
		return typoWord.MatchString(prose) || saysWord.MatchString(prose) || c.spelledAlike()
	}
	return typoWord.MatchString(prose) && (c.right == "" || c.spelledAlike() || strings.Contains(c.wrong, " ") && !strings.ContainsAny(c.wrong, "=<>()[]+*&|"))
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

func (r *checker) checkWord(ctx context.Context, file trackedFile, c correction) (*verdict.Claim, error) {
	now, then, err := r.texts(ctx, file)
	if err != nil {
		return nil, err
	}
	lines := c.in(now)
	if len(lines) == 0 {
		return r.missingWord(ctx, file, now, c)
	}
	// A text that came or went since the reporter looked may not be the one meant.
	if file.then != "" && len(lines) != len(c.in(then)) || len(lines) > 1 && everyday.FindString(c.wrong) == c.wrong {
		return nil, nil
	}
	if corrected, err := r.respelledAs(ctx, file.now, c.wrong); corrected || err != nil {
		return nil, err
	}
	return row(verdict.True, fmt.Sprintf("%s:%d says “%s”", file.now, lines[0], verdict.Clip(c.wrong, 80)), c.cite(r.head, file.now, now)...), nil
}

// respelledAs reports whether word replaced a word of similar spelling in a file. If
// so, word may be the corrected spelling, whatever the report seemed to say.
func (r *checker) respelledAs(ctx context.Context, name, word string) (bool, error) {
	commits, err := r.repo.Log(ctx, gitrepo.LogQuery{From: []string{r.head}, Paths: []string{name}, Text: strings.ReplaceAll(word, "\x00", ""), Max: 1})
	if len(commits) == 0 || len(commits[0].Parents) == 0 {
		return false, err
	}
	now, before, err := r.texts(ctx, trackedFile{now: name, then: name, since: commits[0].Parents[0]})
	return slices.ContainsFunc(strings.FieldsFunc(before.Text, func(r rune) bool { return !cite.IsWordRune(r) }), func(old string) bool {
		return correction{wrong: old, right: word}.spelledAlike() && len(wordIndexes(now.Text, old)) == 0
	}), err
}

// missingWord returns a row against the report for a text that the file does not have.
// The row says which commit took it out, and where the file has the right text.
func (r *checker) missingWord(ctx context.Context, file trackedFile, now cite.Folded, c correction) (*verdict.Claim, error) {
	change, evidence, err := r.endingCommit(ctx, file, func(ctx context.Context, commit, name string) ([]verdict.Evidence, error) {
		text, err := r.text(ctx, commit, name)
		return c.cite(commit, name, text), err
	})
	right := correction{wrong: c.right, right: c.wrong}.cite(r.head, file.now, now)
	if err != nil || len(evidence)+len(right) == 0 {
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
	holds, err := r.holdsAll(ctx, gone)
	if holds { // it does not where the text is part of a longer word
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
