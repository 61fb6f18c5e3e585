package references

import (
	"cmp"
	"html"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// link is one link of a document. Its line is the one that holds the target.
type link struct {
	text, target string
	line         int
	// base is the folder that target starts from, if that is not the document's.
	base string
}

var (
	markdownFile = regexp.MustCompile(`(?i)\.(md|markdown|mdx)$`)
	linkingFile  = regexp.MustCompile(`(?i)\.(md|markdown|mdx|rst|html?)$`)
	htmlLink     = regexp.MustCompile(`(?is)<(?:a|img)\s[^>]*?\b(?:href|src)\s*=\s*["']?([^"'\s>]+)[^>]*>([^<]*)`)
	htmlComment  = regexp.MustCompile(`(?s)<!--.*?-->`)
	rstInline    = regexp.MustCompile("`([^`<]*)<([^`>]+)>`__?")
	rstTarget    = regexp.MustCompile(`(?m)^\s*\.\. (?:_([^:\n]+):|(?:image|figure)::) +(\S*[^\s_])\s*$`)
	scheme       = regexp.MustCompile(`^[A-Za-z][\w+.-]*:`)
)

// linksOf returns the links of a Markdown, reStructuredText or HTML file. What
// only looks like one, in a code block or a comment, is left out.
func linksOf(name string, content []byte) []link {
	var links []link
	switch {
	case markdownFile.MatchString(name):
		links = markdownLinks(content)
	case strings.HasSuffix(name, ".rst"):
		for _, m := range slices.Concat(rstInline.FindAllSubmatch(content, -1), rstTarget.FindAllSubmatch(content, -1)) {
			links = append(links, link{text: string(m[1]), target: string(m[2])})
		}
	case linkingFile.MatchString(name):
		links = htmlLinks(content)
	}
	lines, from := gitrepo.Lines(content), map[string]int{}
	for i, l := range links {
		links[i].text = cite.Fold(l.text)
		links[i].line = lineOfTarget(lines, l.target, from[l.target])
		from[l.target] = links[i].line
	}
	return links
}

// lineOfTarget returns the next line after line that links to target, else the
// first, as for a reference that is defined once and used twice; or 0.
func lineOfTarget(lines []string, target string, line int) int {
	for i := range lines {
		n := (line + i) % len(lines)
		for _, at := range wordIndexes(lines[n], target) {
			before := strings.TrimRight(lines[n][:at], " ")
			if before == "" || strings.ContainsAny(before[len(before)-1:], `(<:="'`) {
				return n + 1
			}
		}
	}
	return 0
}

func markdownLinks(content []byte) []link {
	var links []link
	var walk func(node ast.Node) string
	walk = func(node ast.Node) string {
		var label strings.Builder
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			label.WriteString(walk(child))
		}
		switch n := node.(type) {
		case *ast.Text:
			if label.Write(n.Value(content)); n.SoftLineBreak() {
				label.WriteByte(' ')
			}
		case *ast.Link:
			links = append(links, link{text: label.String(), target: string(n.Destination)})
		case *ast.Image:
			links = append(links, link{text: label.String(), target: string(n.Destination)})
		case *ast.HTMLBlock:
			links = append(links, htmlLinks(n.Lines().Value(content))...)
		case *ast.RawHTML:
			tag := n.Segments.Value(content)
			if next, ok := n.NextSibling().(*ast.Text); ok {
				tag = slices.Concat(tag, next.Value(content))
			}
			links = append(links, htmlLinks(tag)...)
		}
		return label.String()
	}
	walk(goldmark.DefaultParser().Parse(text.NewReader(content)))
	return links
}

func htmlLinks(content []byte) []link {
	var links []link
	for _, m := range htmlLink.FindAllSubmatch(htmlComment.ReplaceAll(content, nil), -1) {
		links = append(links, link{text: html.UnescapeString(string(m[2])), target: string(m[1])})
	}
	return links
}

// file returns the target as a path, without its fragment or query.
func (l link) file() string {
	name, _, _ := strings.Cut(l.target, "#")
	name, _, _ = strings.Cut(name, "?")
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

// from returns the path that the link leads to from the document doc.
func (l link) from(doc string) string { return path.Join(cmp.Or(l.base, path.Dir(doc)), l.file()) }

// linkState is what a tree says of a link.
type linkState int

const (
	undecided linkState = iota // not a relative link, or one that a site generator or GitHub may resolve
	alive
	dead
)

func (l link) state(tree *gitrepo.Tree, doc string) linkState {
	target := l.from(doc)
	switch {
	case l.file() == "" || l.line == 0 || scheme.MatchString(l.target) || strings.HasPrefix(l.target, "/") || strings.ContainsAny(l.target, `{}$\&`):
		return undecided
	case cite.Within(target, "..") || cite.BehindLink(tree, target):
		return undecided
	case tree.Has(target):
		return alive
	}
	if ext := path.Ext(target); ext == "" || ext == ".html" || ext == ".htm" {
		stem := strings.TrimSuffix(strings.TrimSuffix(target, ext), "/index")
		page := func(e gitrepo.Entry) bool {
			return linkingFile.MatchString(e.Path) && strings.Contains("/"+e.Path, "/"+path.Base(stem)+".")
		}
		if ext != "" && !strings.HasSuffix(doc, ext) || slices.ContainsFunc(tree.Entries, page) {
			return undecided
		}
	}
	return dead
}

var siteConfig = regexp.MustCompile(`(^|/)(mkdocs\.ya?ml|_config\.ya?ml|conf\.py|book\.toml|hugo\.\w+|docusaurus\.config\.\w+|\.v(ite|ue)press/config\.\w+)$`)

// onSite reports whether doc is probably a page of a generated site, where links
// do not resolve as they do in the tree.
func onSite(tree *gitrepo.Tree, doc string) bool {
	dir := path.Dir(doc)
	return dir != "." && slices.ContainsFunc(tree.Entries, func(e gitrepo.Entry) bool {
		root := path.Dir(e.Path)
		return siteConfig.MatchString(e.Path) && (cite.Within(dir, root) || root == "." && siteFolder.MatchString(dir) || cite.Within(dir, path.Dir(root)))
	})
}

var siteFolder = regexp.MustCompile(`^(docs?|site|website|content|src|_\w+)(/|$)`)
