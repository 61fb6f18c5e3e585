package references

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

var (
	linkWord = anyOf(`(?:hyper)?link(?:s|ed|ing)?|href`)
	deadWord = anyOf(`dead|broken|dangling|404(?:s|ing|'s)?|not found|no such file|non-?existent|nowhere|(?:missing|deleted|removed) (?:file|page)|(?:does|do|did) ?n[o']t (?:exist|work|open|resolve)|no longer (?:exists?|works?)|not working|(?:is ?n[o']t|not) there`)
	// bareDead is a whole clause with no subject of its own, as in ", which no longer exists".
	bareDead = regexp.MustCompile(`^\W*` + deadWord.String() + `\W*$`)
	notDead  = regexp.MustCompile(`(?i)(?:\b(?:not|no|never|longer|none|without)|n't)(?: \w+){0,2} (?:dead|broken|dangling|404)|\b(?:works?|opens?|resolves?) (?:fine|now|ok|correctly|for me)|\b(?:was|were) (?:dead|broken)|\b(?:is|are) (?:fine|ok)`)
	// otherSite marks a link that may be dead only where the file is shown or shipped.
	otherSite = anyOf(`pypi|npm\w*|crates|rubygems|nuget|maven|packagist|docker ?hub|godoc|rustdoc|javadoc|marketplace|registry|read ?the ?docs|web ?site|site|homepage|(?:github|gh).pages|wiki|` +
		`rendered|published|hosted|deployed|online|built|tarball|wheel|sdist|installed|package page|mirror|gitlab|offline|locally|preview\w*|editor|ide|vs ?code|mobile|app|checker|anchors?|fragments?`)
	linkTopic = anyOf(`(?:hyper)?link(?:s|ed|ing)?|href|urls?|404\w*|click\w*|target|(?:the|that|this|such) (?:file|page|name|path)|moved|renamed|not found|points?|leads?`)
	linkLabel = regexp.MustCompile(`(?i)\b(?:the|broken|dead) ((?:[\w-]+ ){1,3}?)link\b|\blink (?:to|for) (?:the )?((?:[\w-]+ ){1,3}?)(?:in|on|is|from|gives)\b`)
	onGitHub  = anyOf(`github`)
)

// linkReport is what a report says of a dead link.
type linkReport struct {
	sentence string
	prose    string
	// names are the paths mentioned, quotes the quoted texts, and labels the
	// words that describe the link, as in "the install guide link".
	names, quotes, labels []string
}

func (r *checker) readLinkReport() (linkReport, bool) {
	sentences := statement(r.report)
	names, ours := r.mentioned()
	report := linkReport{names: names, prose: ownWords(strings.Join(sentences, "\n"))}
	for _, sentence := range sentences {
		if words := ownWords(sentence); deadWord.MatchString(words) && linkWord.MatchString(report.prose) && (report.sentence == "" || linkWord.MatchString(words) && report.sentence == r.report.Title) {
			report.sentence = sentence
		}
		report.quotes = append(report.quotes, quotations(sentence)...)
		for _, m := range linkLabel.FindAllStringSubmatch(sentence, -1) {
			report.labels = append(report.labels, strings.ToLower(cite.Fold(m[1]+m[2])))
		}
	}
	all := ownWords(strings.Join(thread(r.report), "\n"))
	elsewhere := otherSite.MatchString(all) || slices.ContainsFunc(paths(thread(r.report)), siteName.MatchString)
	return report, ours && report.sentence != "" && !elsewhere && !notDead.MatchString(all)
}

var siteName = regexp.MustCompile(`(?i)^[\w.-]+\.(io|org|com|dev|net)(/|$)|^(docs|lib)\.rs`)

// spells reports whether a word of the report is the target or the text of l.
func spells(word string, l link, doc string) bool {
	word, _, _ = strings.Cut(word, "#")
	name := strings.TrimPrefix(path.Clean(word), "/")
	if name == path.Join(path.Dir(l.from(doc)), l.text) && l.text != "" {
		return true // the folder of the target with the name that the page shows
	}
	return l.file() != "" && (name == path.Clean(l.file()) || word == l.target || strings.HasSuffix("/"+l.from(doc), "/"+name) && l.from(doc) != doc) || strings.EqualFold(word, l.text)
}

// meant returns the links of doc that the report means. If the report only describes
// the link, the description must fit exactly one target.
func (lr linkReport) meant(doc string, links []link) []link {
	words := subset.Of(slices.Concat(lr.names, lr.quotes), func(word string) bool {
		return !strings.HasSuffix("/"+doc, "/"+word) && !strings.EqualFold(word, strings.TrimSuffix(doc, path.Ext(doc)))
	})
	found := subset.Of(links, func(l link) bool {
		return slices.ContainsFunc(words, func(word string) bool { return spells(word, l, doc) })
	})
	if len(found) > 0 {
		return found
	}
	found = subset.Of(links, lr.describes)
	if slices.ContainsFunc(found, func(l link) bool { return l.target != found[0].target }) {
		return nil
	}
	return found
}

func (lr linkReport) describes(l link) bool {
	return slices.ContainsFunc(lr.labels, func(label string) bool { return len(wordIndexes(strings.ToLower(l.text), label)) > 0 })
}

// sentenceOn returns the sentence that calls l dead. The report's first sentence about
// a dead link may be about another one, which has been fixed.
func (r *checker) sentenceOn(l link, lr linkReport) string {
	for _, sentence := range append([]string{lr.sentence}, statement(r.report)...) {
		if strings.Contains(sentence, l.file()) && deadWord.MatchString(ownWords(sentence)) {
			return sentence
		}
	}
	return lr.sentence
}

// page is a document at one commit.
type page struct {
	commit, name string
	tree         *gitrepo.Tree
	text         cite.Folded
	links, meant []link
}

func (r *checker) page(ctx context.Context, lr linkReport, commit, name string) (page, error) {
	p := page{commit: commit, name: name}
	if name == "" {
		return p, nil
	}
	content, err := r.content(ctx, commit, name)
	if err != nil {
		return p, err
	}
	p.text, p.links = cite.NewFolded(content), linksOf(name, content)
	p.meant = lr.meant(name, p.links)
	p.tree, err = r.repo.Tree(ctx, commit)
	return p, err
}

func (p page) in(state linkState, links []link) []link {
	return subset.Of(links, func(l link) bool { return l.state(p.tree, p.name) == state })
}

// targets returns the distinct paths that the links meant lead to.
func (p page) targets() []string {
	var targets []string
	for _, l := range p.meant {
		targets = append(targets, l.from(p.name))
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// cite quotes the lines of the first few links, with whether each target exists.
func (p page) cite(links []link) []verdict.Evidence {
	const most = 3
	var evidence []verdict.Evidence
	for _, l := range links[:min(len(links), most)] {
		quote := p.text.Line(l.line)
		if quote != cite.Shorten(quote) {
			quote = l.target
		}
		target := cite.AbsenceOf(p.commit, l.from(p.name), "")
		if l.state(p.tree, p.name) == alive {
			target.Type = verdict.EvidenceExists
		}
		evidence = verdict.AppendNew(evidence, cite.QuoteOf(p.commit, p.name, l.line, quote), target)
	}
	return evidence
}

// deadLink looks up a relative link that the report calls dead.
func (r *checker) deadLink(ctx context.Context) (*verdict.Claim, error) {
	lr, ok := r.readLinkReport()
	if !ok {
		return nil, nil
	}
	file, now, then, err := r.linkingPage(ctx, lr)
	if err != nil || file.now == "" {
		return nil, err
	}
	if own, err := r.handwritten(ctx, file.now); !own {
		return nil, err
	}
	broken := now.in(dead, now.meant)
	inTree := onGitHub.MatchString(lr.prose) || !onSite(now.tree, now.name)
	switch {
	case len(now.in(undecided, now.meant)) > 0 || !inTree && (len(broken) == 0 || !markdownFile.MatchString(broken[0].file())):
		return nil, nil
	case len(broken) == 0:
		claim, err := r.liveLink(ctx, lr, file, now)
		return stated(claim, lr.sentence), err
	}
	about := topic{words: linkTopic, sequel: bareDead}
	for _, l := range slices.Concat(now.meant, then.meant) {
		about.texts = append(about.texts, l.file(), l.text)
	}
	if !about.alone(r.report, false) {
		return nil, nil
	}
	how := fmt.Sprintf("%s:%d links to %s, and the tree has no %s", now.name, broken[0].line, broken[0].target, broken[0].from(now.name))
	return stated(row(verdict.True, how, now.cite(broken)...), r.sentenceOn(broken[0], lr)), nil
}

// liveLink returns a row against the report for a link that is not dead now. The row
// says where the link leads, and which commit fixed it.
func (r *checker) liveLink(ctx context.Context, lr linkReport, file trackedFile, now page) (*verdict.Claim, error) {
	var then page
	change, before, err := r.endingCommit(ctx, file, func(ctx context.Context, commit, name string) ([]verdict.Evidence, error) {
		p, err := r.page(ctx, lr, commit, name)
		if len(p.in(dead, p.meant)) > 0 {
			then = p
		}
		return p.cite(p.in(dead, p.meant)), err
	}, now.targets()...)
	if err != nil {
		return nil, err
	}
	var facts []string
	live := now.meant
	if len(before) > 0 {
		was := then.in(dead, then.meant)[0]
		facts = append(facts, fmt.Sprintf("the link to %s in %s was dead until %s", was.target, then.name, cite.Describe(change)))
		before = append(before, cite.CommitOf(change.Hash))
		if len(live) == 0 {
			live = subset.Of(now.links, func(l link) bool { return l.text == was.text })
		}
	}
	if len(now.in(alive, live)) != len(live) {
		return nil, nil
	}
	if len(live) > 0 {
		facts = append(facts, fmt.Sprintf("%s:%d links “%s” to %s, which exists", now.name, live[0].line, verdict.Clip(live[0].text, 80), live[0].from(now.name)))
	}
	return against(strings.Join(facts, "; "), append(before, now.cite(live)...)...), nil
}

// maxNamedFiles bounds how many files of one name are compared.
const maxNamedFiles = 50

// linkingPage returns the document that has or had the link meant, if the report names
// exactly one. Documents that share a name count as one if their links lead to the
// same place.
func (r *checker) linkingPage(ctx context.Context, lr linkReport) (file trackedFile, now, then page, err error) {
	files, err := r.namedFiles(ctx, lr.names)
	if err != nil || len(files) > maxNamedFiles {
		return trackedFile{}, now, then, err
	}
	for _, f := range subset.Of(files, func(f trackedFile) bool { return linkingFile.MatchString(cmp.Or(f.now, f.then)) }) {
		n, err := r.page(ctx, lr, r.head, f.now)
		if err != nil {
			return trackedFile{}, now, then, err
		}
		t, err := r.page(ctx, lr, f.since, f.then)
		if err != nil {
			return trackedFile{}, now, then, err
		}
		// The target of a link often links back, so a file that the report calls the
		// target is passed over.
		if len(n.meant)+len(t.meant) == 0 || r.calledTarget(f) {
			continue
		}
		if file != (trackedFile{}) && (!slices.Equal(n.targets(), now.targets()) || !slices.Equal(t.targets(), then.targets())) {
			return trackedFile{}, now, then, nil
		}
		if file == (trackedFile{}) || slices.Contains(lr.names, f.now) {
			file, now, then = f, n, t
		}
	}
	if linking := subset.Of(files, func(f trackedFile) bool { return linkingFile.MatchString(f.now) }); file == (trackedFile{}) && r.baseline.Commit == "" && len(linking) == 1 {
		file = linking[0] // with no baseline, only the file's history can still show the link
		now, err = r.page(ctx, lr, r.head, file.now)
	}
	return file, now, then, err
}

var leadsTo = regexp.MustCompile("(?i)\\b(?:links?|linked|points?|pointing|go(?:es)?|leads?|moved|renamed) (?:to|at) [`\"']?([\\w./-]*\\w)")

func (r *checker) calledTarget(file trackedFile) bool {
	return slices.ContainsFunc(leadsTo.FindAllStringSubmatch(strings.Join(statement(r.report), "\n"), -1), func(m []string) bool {
		return strings.HasSuffix("/"+file.now, "/"+path.Clean(m[1]))
	})
}
