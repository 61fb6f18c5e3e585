package contractfile

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tasks "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

var (
	checkbox    = regexp.MustCompile(`(?m)^\s*([-*+]|\d+[.)])\s+\[[ xX]\]\s`)
	yamlTop     = regexp.MustCompile(`(?m)^criteria:`)
	frontMatter = regexp.MustCompile(`(?s)\A(\s*---[ \t]*\r?\n(?:.*?\n)??)(?:---|\.\.\.)[ \t]*(?:\r?\n|\z)`)
	ownBox      = regexp.MustCompile(`^\[[ xX]\]\s*`)
	// oddBox matches an item that looks like a task and is none to Markdown.
	oddBox      = regexp.MustCompile(`^\[\s*\S?\s*\]($|[^(\[:])`)
	waveHeading = regexp.MustCompile(`(?i)^\W*(wave|onda)\b`)
	// shownAsSpace matches what a word processor or a terminal leaves in pasted text.
	shownAsSpace = regexp.MustCompile(`\x{a0}|` + escaped.String())
)

// isMarkdown goes by the name, or for a text with no such name by its checklist.
func isMarkdown(name string, content []byte) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown":
		return true
	case ".yaml", ".yml", ".json":
		return false
	}
	return checkbox.Match(content) && !yamlTop.Match(content)
}

// splitMarkdown returns the front matter, and the rest with each line in its place.
func splitMarkdown(content []byte) (front, body []byte) {
	match := frontMatter.FindSubmatch(content)
	if match == nil {
		return nil, content
	}
	return match[1], slices.Concat(bytes.Repeat([]byte("\n"), bytes.Count(match[0], []byte("\n"))), content[len(match[0]):])
}

// checklist reads a definition of done.
type checklist struct {
	source   []byte
	contract *verdict.Contract
	// lines has the line of each criterion that an item gave, by its index.
	lines map[int]int
	// about is the text before the first item.
	about []string
	// wave is the heading of the wave that is being read, and level that heading's.
	wave  string
	level int
}

// readChecklist adds a criterion to c for each item, ticked or not.
func readChecklist(name string, body []byte, c *verdict.Contract) (lines map[int]int, err error) {
	body = shownAsSpace.ReplaceAll(body, []byte(" "))
	list := checklist{source: body, contract: c, lines: map[int]int{}}
	document := goldmark.New(goldmark.WithExtensions(extension.TaskList)).Parser().Parse(text.NewReader(body))
	err = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		return ast.WalkContinue, list.visit(node)
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s:%w", name, err)
	case len(c.Criteria) == 0:
		return nil, fmt.Errorf("%s has no checklist; write each thing that must hold as an item, such as - [ ] `make test` passes", name)
	}
	c.Claim = cmp.Or(c.Claim, strings.Join(list.about, "\n"))
	return list.lines, nil
}

func (l *checklist) visit(node ast.Node) error {
	if line := l.lostBox(node); line > 0 {
		return fmt.Errorf("%d: this looks like an item and would not be judged; start it with - [ ] or - [x], after an empty line", line)
	}
	heading, isHeading := node.(*ast.Heading)
	switch {
	case isHeading && waveHeading.MatchString(l.text(node)):
		l.wave, l.level = l.text(node), heading.Level
	case isHeading && heading.Level <= l.level:
		l.wave, l.level = "", 0
	case isTask(node):
		l.addItem(node)
	case len(l.lines) == 0 && node.Parent() != nil && node.Parent().Kind() == ast.KindDocument && (isHeading || node.Kind() == ast.KindParagraph):
		l.about = append(l.about, l.text(node))
	}
	return nil
}

// unlisted matches a box at the start of a line or of a table's cell.
var unlisted = regexp.MustCompile(`(^\s*([-*+]|\d+[.)])?|\|)\s*(\[[ xX]\]\s|[☐☑☒])`)

// lostBox returns the line of a box in a block that Markdown takes for no task, or 0.
// Fenced code and comments may show one.
func (l *checklist) lostBox(node ast.Node) int {
	html, isHTML := node.(*ast.HTMLBlock)
	if node.Type() != ast.TypeBlock || node.Kind() == ast.KindFencedCodeBlock || isHTML && html.HTMLBlockType == ast.HTMLBlockType2 {
		return 0
	}
	for i := range node.Lines().Len() {
		line := node.Lines().At(i)
		startsItem := i == 0 && node.PreviousSibling() == nil && node.Parent().Kind() == ast.KindListItem
		if startsItem && isTask(node.Parent()) {
			continue
		}
		if text := line.Value(l.source); unlisted.Match(text) || startsItem && oddBox.Match(text) {
			return 1 + bytes.Count(l.source[:line.Start], []byte("\n"))
		}
	}
	return 0
}

func isTask(node ast.Node) bool {
	return node.Kind() == ast.KindListItem && node.HasChildren() && node.FirstChild().HasChildren() && node.FirstChild().FirstChild().Kind() == tasks.KindTaskCheckBox
}

// addItem takes all of an item but the tasks within it, which are items of their own.
func (l *checklist) addItem(item ast.Node) {
	var parts []string
	_ = ast.Walk(item, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // it returns no error
		if node != item && isTask(node) || node.Type() != ast.TypeBlock {
			return ast.WalkSkipChildren, nil
		}
		if words := l.text(node); entering && words != "" {
			parts = append(parts, words)
		}
		return ast.WalkContinue, nil
	})
	must := ownBox.ReplaceAllString(strings.Join(parts, "\n"), "")
	c := l.contract
	l.lines[len(c.Criteria)] = l.line(item)
	c.Criteria = append(c.Criteria, verdict.Criterion{ID: fmt.Sprint("item-", len(l.lines)), Must: must, Check: checkIn(must, c.Commands), Wave: l.wave})
}

// text returns a block's own lines as one.
func (l *checklist) text(node ast.Node) string {
	var lines []string
	for line := range strings.Lines(string(node.Lines().Value(l.source))) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, " ")
}

func (l *checklist) line(node ast.Node) int {
	if node.Lines().Len() == 0 {
		node = node.FirstChild()
	}
	return 1 + bytes.Count(l.source[:node.Lines().At(0).Start], []byte("\n"))
}
