package references

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/harness"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

var (
	// linkWord matches a text that is about a link. Many languages borrow the English word.
	linkWord = regexp.MustCompile(`(?i)\b(?:(?:hyper)?link\w{0,3}|href|urls?|404|click\w*|not found|(?:leads?|goes|points?) nowhere|liens?|enlaces?)\b|сылк|链接|連結|リンク|링크`)
	deadWord = regexp.MustCompile(`(?i)\b(?:dead|broken|dangling|404|missing|nowhere|no such|no longer|non-?exist)|(?:not|n't) (?:found|exist|work|open|there)`)
	// otherSite marks a link that may be dead only where the file is shown or shipped.
	otherSite = anyOf(`pypi|npm\w*|crates|\w+doc|registry|(?:web ?)?site|wiki|rendered|published|hosted|installed|anchors?`)
)

// linkReport is what a report says that may point at a link.
type linkReport struct {
	// names are the paths mentioned, and quotes the quoted texts.
	names, quotes []string
	// sentences are those about a link, without their paths.
	sentences []string
	// places are the lines of files that the report points at.
	places []intake.Reference
	// calledDead is set if the report says, in English or by a 404, that a link is dead.
	calledDead bool
	// ofSkill is set if it names a skill and calls a path missing. The paths in the skill's
	// text then count as links.
	ofSkill bool
}

func callsLinkDead(text string) bool {
	words := ownWords(text)
	return linkWord.MatchString(words) && deadWord.MatchString(words)
}

func (r *checker) readLinkReport(names []string) linkReport {
	said := append(opening(r.report), spaced(r.report.Title))
	lr := linkReport{names: names, calledDead: callsLinkDead(strings.Join(said, "\n"))}
	if slices.ContainsFunc(names, r.saysMissing) || lr.calledDead {
		for _, skill := range harness.Of(r.view).Skills(r.said()) {
			lr.names = append(lr.names, skill.Path)
		}
		lr.ofSkill = slices.ContainsFunc(lr.names, harness.IsSkill)
		lr.calledDead = lr.calledDead || lr.ofSkill
	}
	for _, sentence := range said {
		lr.quotes = append(lr.quotes, quotations(sentence)...)
		if words := pathWord.ReplaceAllString(sentence, " "); linkWord.MatchString(words) {
			lr.sentences = append(lr.sentences, words)
		}
	}
	lr.places = subset.Of(r.report.References, func(ref intake.Reference) bool { return ref.Part == 0 && ref.Line > 0 })
	return lr
}

// spells reports whether a path in the report is the target or the text of l.
func spells(word string, l link, doc string) bool {
	word, _, _ = strings.Cut(word, "#")
	name := strings.TrimPrefix(path.Clean(word), "/")
	if name == path.Join(path.Dir(l.from(doc)), l.text) && l.text != "" {
		return true // the folder of the target with the name that the page shows
	}
	return l.file() != "" && (name == path.Clean(l.file()) || word == l.target || strings.HasSuffix("/"+l.from(doc), "/"+name) && l.from(doc) != doc) || strings.EqualFold(word, l.text)
}

// meant returns the links of doc that the report means. A target is enough. Anything else
// counts only in a report about a link, and must fit exactly one target.
func (lr linkReport) meant(doc string, links []link) []link {
	names := subset.Of(lr.names, func(name string) bool {
		return !strings.HasSuffix("/"+doc, "/"+name) && !strings.EqualFold(name, strings.TrimSuffix(doc, path.Ext(doc)))
	})
	found := subset.Of(links, func(l link) bool {
		return slices.ContainsFunc(names, func(name string) bool { return spells(name, l, doc) })
	})
	if len(found) > 0 || len(lr.sentences) == 0 {
		return found
	}
	onLine := func(l link) bool {
		return slices.ContainsFunc(lr.places, func(ref intake.Reference) bool { return ref.Line == l.line && strings.HasSuffix("/"+doc, "/"+ref.Path) })
	}
	// A page with one link leaves no doubt, if the report names it and no other path.
	only := func(link) bool { return lr.calledDead && len(names) == 0 && len(lr.names) > 0 }
	for _, fits := range []func(link) bool{lr.quotesLink, onLine, lr.describes, only} {
		if found = subset.Of(links, fits); len(found) > 0 {
			break
		}
	}
	if slices.ContainsFunc(found, func(l link) bool { return l.target != found[0].target }) {
		return nil
	}
	return found
}

func (lr linkReport) quotesLink(l link) bool {
	return slices.ContainsFunc(lr.quotes, func(quote string) bool { return strings.EqualFold(quote, l.text) || quote == l.target })
}

// describes reports whether a sentence about a link holds the text of l, or the name of its target.
func (lr linkReport) describes(l link) bool {
	name := strings.Join(wordsOf(strings.TrimSuffix(path.Base(l.file()), path.Ext(l.file()))), " ")
	return slices.ContainsFunc(lr.sentences, func(sentence string) bool {
		return slices.ContainsFunc([]string{l.text, name}, func(label string) bool {
			return len(label) > 2 && !linkWord.MatchString(label) && holds(sentence, label)
		})
	})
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
	if p.tree, err = r.repo.Tree(ctx, commit); err != nil {
		return p, err
	}
	p.text, p.links = cite.NewFolded(content), linksOf(name, content)
	if lr.ofSkill && harness.IsSkill(name) {
		p.links = append(p.links, skillPaths(p.tree, name, content, p.links)...)
	}
	p.meant = lr.meant(name, p.links)
	return p, nil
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

// deadLink looks up a relative link that the report points at.
func (r *checker) deadLink(ctx context.Context) (*verdict.Claim, error) {
	names, ours := r.mentioned()
	lr := r.readLinkReport(names)
	if !ours || len(lr.names)+len(lr.sentences) == 0 {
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
	if len(now.in(undecided, now.meant)) > 0 || !r.readInTree(now) && (len(broken) == 0 || !markdownFile.MatchString(broken[0].file())) {
		return nil, nil
	}
	about := subject{words: linkWord, file: now.name, titled: callsLinkDead(r.report.Title)}
	for _, l := range slices.Concat(now.meant, then.meant) {
		// One plain word, such as "install", may be used of anything.
		about.texts = append(about.texts, subset.Of([]string{l.file(), path.Base(l.file()), l.text}, func(text string) bool { return strings.ContainsAny(text, " ./") })...)
	}
	switch {
	case len(broken) > 0 && about.of(r.report):
		claim, err := r.brokenLink(ctx, now, broken)
		return stated(claim, about.sentence(r.report, path.Base(broken[0].file()))), err
	case len(broken) > 0 || slices.ContainsFunc(names, external) || otherSite.MatchString(ownWords(strings.Join(thread(r.report), "\n"))):
		return nil, nil
	case !lr.calledDead && (len(then.in(dead, then.meant)) == 0 || !about.of(r.report)):
		return nil, nil
	}
	claim, err := r.liveLink(ctx, lr, file, now)
	return stated(claim, about.sentence(r.report, "")), err
}

// readInTree reports whether a page's links resolve as they do in the tree.
func (r *checker) readInTree(p page) bool {
	return holds(r.said(), "github") || harness.IsSkill(p.name) || !onSite(p.tree, p.name)
}

// brokenLink returns the row for dead links, with the commit that took the first one's target.
func (r *checker) brokenLink(ctx context.Context, now page, broken []link) (*verdict.Claim, error) {
	first := broken[0]
	how := fmt.Sprintf("%s:%d links to %s, and the tree has no %s", now.name, first.line, first.target, first.from(now.name))
	removal, evidence, err := Removal(ctx, r.view, first.from(now.name))
	return row(verdict.True, strings.TrimSuffix(how+"; "+removal, "; "), append(now.cite(broken), evidence...)...), err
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

// linkingPage returns the document that has or had the link meant, if the report names
// exactly one. Documents that share a name count as one if their links lead to the
// same place.
func (r *checker) linkingPage(ctx context.Context, lr linkReport) (file trackedFile, now, then page, err error) {
	files, err := r.linkingFiles(ctx, lr)
	if err != nil || len(files) > maxNamedFiles {
		return trackedFile{}, now, then, err
	}
	for _, f := range files {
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
	if file == (trackedFile{}) && lr.calledDead && r.baseline.Commit == "" && len(files) == 1 {
		file = files[0] // with no baseline, only the file's history can still show the link
		now, err = r.page(ctx, lr, r.head, file.now)
	}
	return file, now, then, err
}

// linkingFiles returns the documents that the report names, or else those that it implies.
func (r *checker) linkingFiles(ctx context.Context, lr linkReport) ([]trackedFile, error) {
	linking := func(f trackedFile) bool { return linkingFile.MatchString(f.now) }
	files, err := r.namedFiles(ctx, subset.Of(lr.names, func(name string) bool {
		name, _, _ = strings.Cut(name, "#")
		return path.Ext(name) == "" || linkingFile.MatchString(name)
	}))
	if files = subset.Of(files, linking); len(files) == 0 && (len(lr.sentences) > 0 || slices.ContainsFunc(lr.names, linkingFile.MatchString)) {
		files = subset.Of(r.impliedFiles(), linking)
	}
	return files, err
}

var leadsTo = regexp.MustCompile("(?i)\\b(?:links?|linked|points?|pointing|goes|(?:links|they) go|leads?|moved|renamed) (?:to|at) [`\"']?([\\w./-]*\\w)")

func (r *checker) calledTarget(file trackedFile) bool {
	return slices.ContainsFunc(leadsTo.FindAllStringSubmatch(strings.Join(statement(r.report), "\n"), -1), func(m []string) bool {
		return strings.HasSuffix("/"+file.now, "/"+path.Clean(m[1]))
	})
}
