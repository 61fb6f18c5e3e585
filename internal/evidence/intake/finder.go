package intake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxSentence = 600
	// maxLine is how much of one line or sentence is searched for references.
	maxLine = 4000
	// The bounds are by kind, so that a long log cannot crowd out the prose.
	maxFrames  = 100
	maxSymbols = 80
	maxOfKind  = 40
)

// A finder collects the references, versions and links of a thread.
type finder struct {
	host string
	// repos are the repository's names, as owner/name in lower case.
	repos []string

	refs     []Reference
	versions []Version
	unread   []string
	images   int
	seen     map[string]bool
	ofKind   map[ReferenceKind]int

	part int
	// sentence is the reporter's prose that is being read; empty elsewhere.
	sentence string
	trace    trace
	pairing  pairing
	field    field
}

func newFinder(opts Options, renamed string) *finder {
	return &finder{
		host: cmp.Or(opts.Host, "github.com"), repos: strings.Fields(strings.ToLower(opts.Repo + " " + renamed)),
		seen: map[string]bool{}, ofKind: map[ReferenceKind]int{},
	}
}

func (f *finder) read(part int, blocks []block) {
	f.part, f.pairing, f.field = part, pairing{}, field{}
	mailed := false // a reply by mail may quote all that follows this line, with no marks
	for _, b := range blocks {
		mailed = mailed || part > 0 && strings.Contains(b.text, "-Original Message-")
		b.quoted = b.quoted || mailed
		f.pairing.nextBlock()
		f.sentence = ""
		f.quotedBlock(b)
		f.diffs(b)
		links := b.links
		for _, p := range b.passages() {
			text := strings.TrimSpace(head(p.text, maxLine))
			f.sentence = ""
			if p.output {
				f.output(text)
			} else {
				if !b.quoted {
					f.sentence = clip(text, maxSentence)
				}
				links = f.linksIn(text, links)
				f.prose(text)
			}
			f.readVersions(text, p.output, b)
		}
		f.sentence = ""
		for _, l := range links {
			f.link(l)
		}
	}
	f.endTrace()
}

// output reads a line of code or of what a program printed.
func (f *finder) output(line string) {
	f.printedError(line)
	if f.frame(line) {
		return
	}
	line = f.urls(line)
	f.writtenLinks(line)
	for _, m := range pathsIn(line) {
		// A bare name in code is more often a field, or the reporter's own file.
		if m.ref.Line > 0 || strings.Contains(m.ref.Path, "/") {
			f.add(m.ref)
		}
	}
	f.commits(line, false)
}

func (f *finder) prose(sentence string) {
	sentence = f.urls(sentence)
	f.writtenLinks(sentence)
	paths := pathsIn(sentence)
	mentions := slices.Concat(paths, symbolsIn(sentence, paths))
	slices.SortStableFunc(mentions, func(a, b mention) int { return a.start - b.start })
	for _, m := range mentions {
		f.add(m.ref)
	}
	f.quotations(sentence, paths)
	f.commits(sentence, true)
	f.issues(sentence)
}

// A mention is a reference with its place in a sentence.
type mention struct {
	start, end int
	ref        Reference
}

func (f *finder) add(ref Reference) {
	ref.Part, ref.Text = f.part, clip(ref.Text, 200)
	ref.Sentence = cmp.Or(ref.Sentence, f.sentence)
	// Frames are chosen at the end, when their depths are known.
	if ref.Kind != RefFrame {
		limit := maxOfKind
		if ref.Kind == RefSymbol {
			limit = maxSymbols
		}
		if f.ofKind[ref.Kind] == limit || !f.first(ref.key()) {
			return
		}
		f.ofKind[ref.Kind]++
	}
	f.refs = append(f.refs, ref)
}

func (f *finder) first(key string) bool {
	seen := f.seen[key]
	f.seen[key] = true
	return !seen
}

func (r Reference) key() string {
	return fmt.Sprintf("%s %q %d %d %q %q %q %q %d", r.Kind, r.Path, r.Line, r.EndLine, r.Symbol, r.Quote, r.Rev, r.Lines, r.Issue)
}

// references returns what was found, with the innermost of the distinct frames.
func (f *finder) references() []Reference {
	var frames []int
	for i, ref := range f.refs {
		if ref.Kind == RefFrame {
			frames = append(frames, i)
		}
	}
	slices.SortStableFunc(frames, func(a, b int) int { return f.refs[a].Depth - f.refs[b].Depth })
	kept := map[int]bool{}
	for _, i := range frames {
		if len(kept) < maxFrames && f.first(f.refs[i].key()) {
			kept[i] = true
		}
	}
	var refs []Reference
	for i, ref := range f.refs {
		if ref.Kind != RefFrame || kept[i] {
			refs = append(refs, ref)
		}
	}
	return refs
}

// before and after return the 80 bytes next to a position. That bounds the work that
// each match in a long line can cause.
func before(text string, at int) string { return text[max(0, at-80):at] }
func after(text string, at int) string  { return text[at:min(len(text), at+80)] }
