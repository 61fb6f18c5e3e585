package intake

import (
	"cmp"
	"fmt"
	"regexp"
	"sort"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const (
	// margin starts each line of a body or a comment, so none can pass for a header.
	margin  = "| "
	cutMark = "\n[cut for length]"
	// A quotation needs minSaid characters in all, and minFragment in each piece between
	// ellipses.
	minSaid     = 6
	minFragment = 3
)

var (
	notInName  = regexp.MustCompile(`[^\w.\[\]-]+`)
	lineMarks  = regexp.MustCompile(`(?m)^(?:[ \t]*(?:[>|]|[-+#]+ |\d+\. ))+`)
	quotedLine = regexp.MustCompile(`(?m)^ *>.*`)
	ellipsis   = regexp.MustCompile(`\[(?:…|\.\.\.)\]|…|\.{3,}`)
)

// Thread returns the issue as a model sees it, in at most limit bytes. Headers
// start at the left edge, and every line that a person wrote starts with "| ".
// To fit, the longest parts are shortened first. cut reports that something is
// missing, for length or because the report is partial.
func (r Report) Thread(limit int) (text string, cut bool) {
	top := "Title: " + verdict.Fold(r.Title) + "\n"
	if len(r.Labels) > 0 {
		top += "Labels: " + verdict.Fold(strings.Join(r.Labels, ", ")) + "\n"
	}
	if !r.CreatedAt.IsZero() {
		top += "Opened: " + r.CreatedAt.UTC().Format(time.DateOnly) + "\n"
	}
	headers, bodies := make([]string, len(r.Parts)), make([]string, len(r.Parts))
	fixed, longest := len(top), 0
	for i, part := range r.Parts {
		headers[i] = "\n" + part.header(i) + "\n"
		bodies[i] = margin + strings.ReplaceAll(part.Text, "\n", "\n"+margin)
		fixed, longest = fixed+len(headers[i])+len("\n"), max(longest, len(bodies[i]))
	}
	// share is the most bytes that any one part may take.
	share := sort.Search(longest+1, func(share int) bool {
		size := fixed
		for _, body := range bodies {
			size += min(len(body), share)
		}
		return size > limit
	}) - 1
	// With too many comments to show a useful piece of each, the last ones go.
	share = max(share, min(limit/4, 400), len(cutMark))

	var out strings.Builder
	out.WriteString(top)
	for i, body := range bodies {
		if len(body) > share {
			body, cut = head(body, share-len(cutMark))+cutMark, true
		}
		out.WriteString(headers[i] + body + "\n")
	}
	if out.Len() > limit {
		return head(head(out.String(), limit-len(cutMark))+cutMark, limit), true
	}
	return out.String(), cut || r.Partial
}

func (p Part) header(index int) string {
	header := "Body"
	if index > 0 {
		header = fmt.Sprintf("Comment %d", index)
	}
	name := func(text string) string { return head(notInName.ReplaceAllString(text, ""), 60) }
	header += " by " + cmp.Or(name(p.Author), "unknown")
	if association := name(p.Association); association != "" {
		header += " (" + association + ")"
	}
	if !p.CreatedAt.IsZero() {
		header += " on " + p.CreatedAt.UTC().Format(time.DateOnly)
	}
	return header + ":"
}

// Text returns all the visible text, title first, without headers.
func (r Report) Text() string {
	texts := []string{r.Title}
	for _, part := range r.Parts {
		texts = append(texts, part.Text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n\n"))
}

// Says reports whether the thread holds words. It ignores case, white space,
// backticks, emphasis, quotation marks and end punctuation. An ellipsis joins
// fragments that must appear in that order. Words that are too short never match.
func (r Report) Says(words string) bool {
	text, said := bare(r.Text()), 0
	if whole := fragment(words); utf8.RuneCountInString(whole) >= minSaid && strings.Contains(text, whole) {
		return true
	}
	for _, piece := range ellipsis.Split(words, -1) {
		if piece = fragment(piece); piece == "" {
			continue
		}
		_, rest, found := strings.Cut(text, piece)
		length := utf8.RuneCountInString(piece)
		if !found || length < minFragment {
			return false
		}
		text, said = rest, said+length
	}
	return said >= minSaid
}

// PartsSaying returns the index of each part that holds words, as [Report.Says] judges
// that. What a comment quotes does not count as its own.
func (r Report) PartsSaying(words string) []int {
	var found []int
	for i := range r.Parts {
		if (Report{Title: r.OwnText(i)}).Says(words) {
			found = append(found, i)
		}
	}
	return found
}

// OwnText returns the title with the body, or a comment without what it quotes.
func (r Report) OwnText(part int) string {
	if part == 0 {
		return r.Title + "\n" + r.Parts[0].Text
	}
	return quotedLine.ReplaceAllString(r.Parts[part].Text, "")
}

func fragment(words string) string {
	return strings.Trim(bare(words), ".,;:!?…。！？")
}

// bare drops from text all that [Report.Says] ignores.
func bare(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("`*_~\"'‘’“”«»", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, lineMarks.ReplaceAllString(text, ""))
}
