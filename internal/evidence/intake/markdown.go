package intake

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

var (
	// GitHub shows these tags as text.
	filteredTag = regexp.MustCompile(`(?i)<(/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)(?:[\s/>]|$))`)
	language    = regexp.MustCompile(`^[\w+#.-]{1,16}$`)
)

// renderMarkdown returns the HTML that GitHub makes of source. Only the HTML shows how
// far an unclosed comment or tag reaches. Hidden content that the HTML no longer holds
// is recorded in hidden. Bare URLs and task boxes stay text.
func renderMarkdown(source string, budget *budget, hidden *hiddenList) string {
	r := &markdownRenderer{source: []byte(source), hidden: hidden, budget: budget, usedLabels: map[string]bool{}}
	markdown := goldmark.New(
		goldmark.WithExtensions(extension.Table),
		goldmark.WithParserOptions(
			parser.WithBlockParsers(util.Prioritized(extension.NewFootnoteBlockParser(), 999)),
			parser.WithInlineParsers(util.Prioritized(extension.NewFootnoteParser(), 101)),
			parser.WithASTTransformers(util.Prioritized(r, 1)),
		),
		goldmark.WithRendererOptions(html.WithUnsafe(), renderer.WithNodeRenderers(util.Prioritized(r, 1))),
	)
	var out strings.Builder
	if err := markdown.Convert(r.source, &out); err != nil {
		budget.exceeded = true
	}
	return out.String()
}

type markdownRenderer struct {
	source     []byte
	hidden     *hiddenList
	budget     *budget
	usedLabels map[string]bool
}

// Transform notes what links and table rows hide, before anything is rendered.
func (r *markdownRenderer) Transform(doc *ast.Document, _ text.Reader, _ parser.Context) {
	_ = ast.Walk(doc, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Link:
			r.link(n.Reference, &n.Destination, &n.Title)
		case *ast.Image:
			r.link(n.Reference, &n.Destination, &n.Title)
		case *gfm.TableRow:
			r.surplusCells(n)
		}
		return ast.WalkContinue, nil
	})
}

func (r *markdownRenderer) link(reference *ast.ReferenceLink, target, title *[]byte) {
	if reference != nil {
		r.usedLabels[util.ToLinkReference(reference.Value)] = true
	}
	if r.budget.targets -= len(*target) + len(*title); r.budget.targets < 0 {
		*target, *title, r.budget.exceeded = nil, nil, true
	}
}

func (r *markdownRenderer) surplusCells(row *gfm.TableRow) {
	last := row.LastChild()
	if last == nil || last.Lines().Len() == 0 {
		return
	}
	rest, _, _ := bytes.Cut(r.source[last.Lines().At(0).Stop:], []byte("\n"))
	r.hidden.add(hiddenTableCell, strings.Trim(string(rest), " \t|"))
}

// RegisterFuncs replaces goldmark's rendering where GitHub's differs, or where
// it would lose the reporter's characters.
func (r *markdownRenderer) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	register := func(kind ast.NodeKind, render func(node ast.Node, entering bool) string) {
		registry.Register(kind, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			_, err := w.WriteString(render(node, entering))
			return ast.WalkContinue, err
		})
	}
	leaf := func(kind ast.NodeKind, render func(node ast.Node) string) {
		register(kind, func(node ast.Node, entering bool) string {
			if !entering {
				return ""
			}
			return render(node)
		})
	}
	register(ast.KindEmphasis, r.emphasis)
	leaf(ast.KindFencedCodeBlock, r.fence)
	leaf(ast.KindHTMLBlock, r.rawHTML)
	leaf(ast.KindRawHTML, r.rawHTML)
	leaf(ast.KindLinkReferenceDefinition, r.definition)
	leaf(gfm.KindFootnoteList, func(ast.Node) string { return "<hr>" })
	leaf(gfm.KindFootnoteLink, func(node ast.Node) string { return fmt.Sprintf("[^%d]", node.(*gfm.FootnoteLink).Index) })
	registry.Register(gfm.KindFootnote, r.footnote)
}

// emphasis keeps the marks, which in __init__.py are part of a name.
func (r *markdownRenderer) emphasis(node ast.Node, _ bool) string {
	mark := "*"
	if at := node.Pos(); at >= 0 && at < len(r.source) && r.source[at] == '_' {
		mark = "_"
	}
	return strings.Repeat(mark, node.(*ast.Emphasis).Level)
}

func (r *markdownRenderer) fence(node ast.Node) string {
	var lang string
	if info := node.(*ast.FencedCodeBlock).Info; info != nil {
		rest := verdict.Fold(string(info.Segment.Value(r.source)))
		if first, after, _ := strings.Cut(rest, " "); language.MatchString(first) {
			lang, rest = first, after
		}
		r.hidden.add(hiddenFenceInfo, rest)
	}
	return fmt.Sprintf("<pre lang=%q>%s</pre>\n", lang, util.EscapeHTML(node.Lines().Value(r.source)))
}

func (r *markdownRenderer) rawHTML(node ast.Node) string {
	var raw []byte
	switch n := node.(type) {
	case *ast.RawHTML:
		raw = n.Segments.Value(r.source)
	case *ast.HTMLBlock:
		raw = n.Lines().Value(r.source)
		if n.HasClosure() {
			raw = append(raw, n.ClosureLine.Value(r.source)...)
		}
	}
	// A comment is left as it is, so that a template's own is still recognised.
	if bytes.HasPrefix(raw, []byte("<!--")) && bytes.Index(raw, []byte("-->")) == len(bytes.TrimSpace(raw))-len("-->") {
		return string(raw)
	}
	return filteredTag.ReplaceAllString(string(raw), "&lt;$1")
}

// definition records a link definition that no link uses as hidden. One that is in use
// is checked with its link.
func (r *markdownRenderer) definition(node ast.Node) string {
	n := node.(*ast.LinkReferenceDefinition)
	label := util.ToLinkReference(n.Label)
	if !r.usedLabels[label] {
		r.hidden.add(hiddenDefinition, fmt.Sprintf("[%s]: %s %s", n.Label, n.Destination, n.Title))
	}
	delete(r.usedLabels, label)
	return ""
}

func (r *markdownRenderer) footnote(_ util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	n := node.(*gfm.Footnote)
	if !entering || n.Index >= 0 {
		return ast.WalkContinue, nil
	}
	quote := fmt.Sprintf("[^%s]: ", n.Ref)
	if first := n.FirstChild(); first != nil {
		quote += string(first.Lines().Value(r.source))
	}
	r.hidden.add(hiddenFootnote, quote)
	return ast.WalkSkipChildren, nil
}
