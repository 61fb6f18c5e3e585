package evidence

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/verdict"
)

var (
	proseFile = regexp.MustCompile(`(?i)\.(md|markdown|mdx|rst|txt|adoc|html?|[1-9])$|(^|/)(readme|license|notice|changelog|contributing)$`)
	wordTopic = anyOf(`typos?|mis-?spel\w+|spel(?:l|ls|led|t|ling)|misprint|mistyped|gramma\w+|word(?:s|ing)?|sentence|letter|should (?:\w+ly )?(?:say|read)`)
	// everyday words are right in most places, so finding one shows nothing.
	everyday = anyOf(`an|and|are|as|be|for|form|from|in|is|it|its|it's|of|off|on|or|than|that|the|their|then|there|they|this|to|too|use|was|were|where|with|you|your`)
)

// wrongWord decides a report that a word or a sentence of a named file is wrong.
func (r *reading) wrongWord(ctx context.Context) (*verdict.Claim, error) {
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
	files, err := r.namedFiles(ctx, filter(names, func(name string) bool { return !slices.Contains(about.texts, name) }))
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
		if claim == nil || len(all) > 1 && claim.Result != verdict.True || !about.alone(r.report, claim.Result != verdict.True) {
			return nil, err
		}
		if first == nil {
			first = stated(claim, c.sentence)
		} else {
			first.Evidence = append(first.Evidence, claim.Evidence...)
		}
	}
	return first, nil
}

// aboutWording tells a slip of the pen from a diagnosis such as "`min` should be
// `max`", which the text's presence does not prove.
func (c correction) aboutWording(file, prose string) bool {
	if proseFile.MatchString(file) {
		return typoWord.MatchString(prose) || saysWord.MatchString(prose) || c.slip()
	}
	return typoWord.MatchString(prose) && (c.right == "" || c.slip() || strings.Contains(c.wrong, " ") && !strings.ContainsAny(c.wrong, "=<>()[]+*&|"))
}

// in returns the lines on which the wrong text starts. Case is ignored unless it
// is what the report corrects, and the right text does not count as holding it.
func (c correction) in(text folded) []int {
	body, wrong, right := text.text, c.wrong, c.right
	if !strings.EqualFold(wrong, right) {
		body, wrong, right = lowerASCII(body), lowerASCII(wrong), lowerASCII(right)
	}
	// Markup may wrap a word in underscores.
	if !strings.Contains(wrong+right, "_") {
		body = strings.ReplaceAll(body, "_", "*")
	}
	var lines []int
	for _, at := range wordIndexes(body, wrong) {
		if offset := strings.Index(right, wrong); offset < 0 || at < offset || !strings.HasPrefix(body[at-offset:], right) {
			lines = append(lines, text.lineAt(at))
		}
	}
	return lines
}

// lowerASCII keeps every byte at its offset, which [strings.ToLower] does not.
func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, text)
}

// fileWith returns the only file named, or the only one that has or had the text.
func (r *reading) fileWith(ctx context.Context, files []place, c correction) (place, error) {
	var with []place
	for _, file := range files {
		now, then, err := r.texts(ctx, file)
		if err != nil {
			return place{}, err
		}
		if len(files) == 1 || len(c.in(now))+len(c.in(then)) > 0 {
			with = append(with, file)
		}
	}
	if len(with) != 1 {
		return place{}, nil
	}
	if own, err := r.handwritten(ctx, with[0].now); !own {
		return place{}, err
	}
	return with[0], nil
}

func (r *reading) checkWord(ctx context.Context, file place, c correction) (*verdict.Claim, error) {
	now, then, err := r.texts(ctx, file)
	if err != nil {
		return nil, err
	}
	if lines := c.in(now); len(lines) > 0 {
		if len(lines) < len(c.in(then)) || len(lines) > 1 && everyday.FindString(c.wrong) == c.wrong {
			return nil, nil
		}
		return row(verdict.True, fmt.Sprintf("%s:%d says “%s”", file.now, lines[0], verdict.Clip(c.wrong, 80)), c.cite(r.head, file.now, now)...), nil
	}
	// The reporter may have quoted the page as rendered, without its markup.
	if bare := letters(c.wrong); !strings.Contains(letters(c.right), bare) && strings.Contains(letters(now.text), bare) && len(bare) > 5 {
		return nil, nil
	}
	fix, before, err := r.ending(ctx, file, func(ctx context.Context, commit, name string) ([]verdict.Evidence, error) {
		text, err := r.text(ctx, commit, name)
		return c.cite(commit, name, text), err
	})
	switch {
	case err != nil:
		return nil, err
	case len(before) == 0 && len(c.in(then)) == 0:
		return r.neverWrong(ctx, file.now, now, c)
	case len(before) == 0 || r.baseline.Commit != "" && len(c.in(then)) == 0:
		return nil, nil
	case r.baseline.Commit != "":
		before = c.cite(file.since, file.then, then)
	}
	// The report may speak of a second place in words that name no file.
	if left, err := r.repo.Grep(ctx, r.head, c.search()); len(left) > 0 || err != nil {
		return nil, err
	}
	after, err := r.mendedWord(ctx, file.now, now, before[0], c)
	if len(after) == 0 {
		return nil, err
	}
	return r.fixedRow(ctx, fix, fmt.Sprintf("%s said “%s”", before[0].Path, verdict.Clip(c.wrong, 80)), append(before, after...))
}

// search finds the wrong text, in any case unless that is what the report corrects.
func (c correction) search() gitrepo.Search {
	return gitrepo.Search{Patterns: []string{c.wrong}, IgnoreCase: !strings.EqualFold(c.wrong, c.right), Word: true, Max: 1}
}

func (c correction) cite(commit, name string, text folded) []verdict.Evidence {
	lines := c.in(text)
	if len(lines) == 0 {
		return nil
	}
	if line := text.line(lines[0]); line != shorten(line) && text.startsOn(c.wrong, lines[0]) && !trivial(c.wrong) {
		return []verdict.Evidence{quoteOf(commit, name, lines[0], c.wrong)}
	}
	return quoteFrom(commit, name, text, lines[0])
}

func letters(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == '_' || !isWordRune(r) }), "")
}

// mendedWord shows that the text was put right, or else that a slip is gone from
// the whole tree. A wrong sentence that was only reworded may be wrong still.
func (r *reading) mendedWord(ctx context.Context, name string, now folded, was verdict.Evidence, c correction) ([]verdict.Evidence, error) {
	then, err := r.text(ctx, was.Commit, was.Path)
	if err != nil {
		return nil, err
	}
	right := correction{wrong: c.right, right: c.wrong}
	if lines := right.in(now); len(lines) > len(right.in(then)) {
		line := slices.MinFunc(lines, func(a, b int) int { return distance(a, was.Line) - distance(b, was.Line) })
		return quoteFrom(r.head, name, now, line), nil
	}
	gone := absenceOf(r.head, "", c.wrong)
	if holds, err := r.holdsAll(ctx, gone); !holds || strings.Contains(c.wrong, " ") && !c.slip() {
		return nil, err
	}
	return []verdict.Evidence{gone}, nil
}

// neverWrong needs the file to have the right word, and the wrong one to be
// nowhere: else the reporter may have named the wrong file or misquoted it.
func (r *reading) neverWrong(ctx context.Context, name string, now folded, c correction) (*verdict.Claim, error) {
	right := correction{wrong: c.right, right: c.wrong}.cite(r.head, name, now)
	if len(right) == 0 || !c.slip() {
		return nil, nil
	}
	if elsewhere, err := r.occursAnywhere(ctx, c.wrong); elsewhere || err != nil {
		return nil, err
	}
	never := absenceOf(r.head, name, c.wrong)
	never.History = true
	if holds, err := r.holdsAll(ctx, never); !holds {
		return nil, err
	}
	return row(verdict.False, fmt.Sprintf("%s says “%s”, and no version of it says “%s”", name, c.right, c.wrong), append(right, never)...), nil
}
