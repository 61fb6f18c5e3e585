package search

import (
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/evidence/definition"
)

// posting is a term with, in its low bits, how often it occurs.
type posting uint32

const maxCount = 15

func (p posting) term() term { return term(p) &^ maxCount }
func (p posting) count() int { return int(p & maxCount) }

// tally sorts terms and appends one posting for each distinct one.
func tally(to []posting, terms []term) []posting {
	slices.Sort(terms)
	for i, t := range terms {
		if i == 0 || t != terms[i-1] {
			to = append(to, posting(t))
		}
		if last := &to[len(to)-1]; last.count() < maxCount {
			*last++
		}
	}
	return to
}

// document is what the index keeps of one blob. It depends on the content
// alone, never on the path.
type document struct {
	chunks   []chunk
	postings []posting
}

// chunk is a run of lines, where possible one definition.
type chunk struct {
	// line is where the chunk starts.
	line uint32
	// end is where its postings end in the document's.
	end uint32
	// length counts its words.
	length uint32
}

const (
	// A definition starts a new chunk, unless the current one is shorter than
	// minChunkLines.
	minChunkLines = 8
	maxChunkLines = 60
	// maxLineBytes leaves out most of a minified or encoded line.
	maxLineBytes = 2000
)

// parse indexes a text.
func parse(text string) *document {
	doc := &document{}
	var terms []term
	current := chunk{line: 1}
	add := func(t term) { terms = append(terms, t) }
	addWord := func(t term, _ string) { add(t); current.length++ }
	finish := func(next uint32) {
		doc.postings = tally(doc.postings, terms)
		current.end = uint32(len(doc.postings))
		doc.chunks = append(doc.chunks, current)
		terms, current = terms[:0], chunk{line: next}
	}
	text = strings.TrimPrefix(text, "\uFEFF")
	if head := clip(text, maxLineBytes/2); strings.Contains(head, "DO NOT EDIT") || strings.Contains(head, "@generated") {
		add(generatedMark)
	}
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		lines[i] = line[:min(len(line), maxLineBytes)]
	}
	defined := definition.All(lines)
	for i, line := range lines {
		number, name := uint32(i+1), ""
		if len(defined) > 0 && defined[0].Line == i+1 {
			name, defined = defined[0].Name, defined[1:]
		}
		if size := number - current.line; size >= maxChunkLines || name != "" && size >= minChunkLines {
			finish(number)
		}
		if name != "" {
			add(hash(asDefinition, name))
		}
		eachTextTerm(line, addWord)
		eachPhrase(quoted(line), add)
	}
	finish(0)
	doc.postings = slices.Clone(doc.postings)
	return doc
}

// generatedMark is a term of the first chunk of a file that a program wrote.
var generatedMark = hash(asDefinition, "@generated")

func (d *document) generated() bool {
	return len(d.chunks) > 0 && slices.Contains(d.postings[:d.chunks[0].end], posting(generatedMark)+1)
}

// quoted returns what lies between the first and the last quotation mark.
func quoted(line string) string {
	const marks = "\"'`"
	from, to := strings.IndexAny(line, marks), strings.LastIndexAny(line, marks)
	if from == to {
		return ""
	}
	return line[from:to]
}
