package references

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// maxStatement is how many sentences a report of one simple fact may have.
const maxStatement = 40

// TreeFact looks up the one fact about the tree that a report seems to be about. That
// is a relative link, a missing file, a word in a file that it names, or code that it places in a
// file. TreeFact cannot tell all that the reporter meant, so it may confirm a report
// and never dismisses one.
//
// If the report is about that fact and the tree agrees, it returns a true row
// for the core symptom. If the tree says the opposite, it returns an unproven row that
// is marked [verdict.Claim.Against]. Otherwise it returns nil.
func TreeFact(ctx context.Context, view *gitrepo.View, repo string, report intake.Report, baseline verdict.Baseline) (*verdict.Claim, error) {
	if report.Type == verdict.Feature || len(report.Parts) == 0 || len(statement(report)) > maxStatement {
		return nil, nil
	}
	r, err := newChecker(ctx, view, repo, report, baseline)
	if err != nil {
		return nil, err
	}
	var lead *verdict.Claim
	for _, check := range []func(context.Context) (*verdict.Claim, error){r.deadLink, r.missingFile, r.wrongWord, r.neverExisted} {
		claim, err := check(ctx)
		switch {
		case gitrepo.Unreadable(err):
			return nil, nil
		case err != nil:
			return nil, err
		case claim == nil || len(claim.Evidence) == 0:
		case !claim.Against && !report.Partial:
			claim.Core, claim.Symptom = true, true
			return claim, nil
		case claim.Against && lead == nil && report.Type == verdict.Bug && !baseline.Newer: // this tree says nothing of a later one
			lead = claim
		}
	}
	return lead, nil
}

// against returns the row of a fact that speaks against the report.
func against(how string, evidence ...verdict.Evidence) *verdict.Claim {
	claim := row(verdict.Unproven, how, evidence...)
	claim.Against, claim.Needs = true, "whether that is what the reporter means, and all of it"
	return claim
}

// stated gives a row, if there is one, the reporter's sentence as its text.
func stated(claim *verdict.Claim, sentence string) *verdict.Claim {
	if claim != nil {
		claim.Text = cite.Shorten(cite.Fold(sentence))
	}
	return claim
}

var (
	blobAddress   = regexp.MustCompile(`(?i)^https?://[^/]+/([^/]+/[^/]+)/(?:blob|tree)/[^/]+/([^#?]+)`)
	generatedMark = regexp.MustCompile(`(?i)\b(auto-?generated|generated (by|from|with|file|code)|do not (edit|modify))\b|@generated`)
	// testData matches the path of what a test reads, which may be wrong on purpose.
	testData = regexp.MustCompile(`(?i)(?:^|/)(?:(?:test_?data|_*fixtures?_*|_*snapshots_*)/|tests?/.*\.(?:txt|json|csv|html?|xml|golden|snap|out)$)`)
)

// named returns the files of tree that a word of the report may name: "README"
// is the root's, and a bare file name is any file of that name.
func (r *checker) named(tree *gitrepo.Tree, word string) []string {
	word, _, _ = strings.Cut(r.local(word), "#")
	if word = strings.TrimPrefix(path.Clean(word), "/"); strings.ContainsAny(word, "./") {
		if found := history.EndingIn(tree, word); len(found) > 0 {
			return found
		}
	}
	var found []string
	for _, entry := range tree.Entries {
		if !strings.Contains(entry.Path, "/") && (strings.EqualFold(entry.Path, word) || strings.EqualFold(strings.TrimSuffix(entry.Path, path.Ext(entry.Path)), word)) {
			found = append(found, entry.Path)
		}
	}
	return found
}

// local turns the address of a file of this repository into its path.
func (r *checker) local(word string) string {
	if m := blobAddress.FindStringSubmatch(word); m != nil && strings.EqualFold(m[1], r.project.Slug) {
		return m[2]
	}
	return word
}

// said returns the title and all of the body, its code and its tables too.
func (r *checker) said() string {
	const most = 16 << 10
	body := r.report.Parts[0].Text
	return spaced(r.report.Title + "\n" + body[:min(len(body), most)])
}

// mentioned returns the paths and addresses in the title and the body. It returns false
// if the reporter calls one of them their own.
func (r *checker) mentioned() (words []string, ours bool) {
	texts := []string{r.said()}
	for _, ref := range r.report.References {
		if ref.Part == 0 && (ref.Kind == intake.RefPermalink || ref.Kind == intake.RefLink) {
			texts = append(texts, ref.Path)
		}
	}
	for _, word := range paths(texts) {
		if slices.ContainsFunc(statement(r.report), func(s string) bool { return theirFile(s, word) }) {
			return nil, false
		}
		words = append(words, r.local(word))
	}
	return words, true
}

// external reports whether a word is the address of something outside this repository.
func external(word string) bool {
	host, _, _ := strings.Cut(word, "/")
	return strings.Contains(word, "://") || host == "docs.rs" || slices.Contains([]string{".com", ".dev", ".io", ".net", ".org"}, path.Ext(host))
}

// impliedFiles returns the documents that a report may mean if it names none. They are
// the README, and those whose name is one of its words, as in "the usage page".
func (r *checker) impliedFiles() (files []trackedFile) {
	words := firstDistinct(wordsOf(r.said()))
	for _, entry := range r.view.Tree.Entries {
		stem := strings.ToLower(strings.TrimSuffix(path.Base(entry.Path), path.Ext(entry.Path)))
		if (stem == "readme" && path.Dir(entry.Path) == "." || stem != "readme" && slices.Contains(words, stem)) && proseFile.MatchString(entry.Path) {
			files = append(files, trackedFile{now: entry.Path})
		}
	}
	return files
}

// maxNamedFiles bounds how many files are compared.
const maxNamedFiles = 50

// namedFiles returns the files that words may name, at the view's commit or at
// the baseline.
func (r *checker) namedFiles(ctx context.Context, words []string) ([]trackedFile, error) {
	var files []trackedFile
	for _, word := range words[:min(len(words), maxNamedFiles)] {
		for _, name := range r.named(r.then, word) {
			file, err := r.track(ctx, r.baseline.Commit, name)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
		for _, name := range r.named(r.view.Tree, word) {
			if !slices.ContainsFunc(files, func(f trackedFile) bool { return f.now == name }) {
				files = append(files, trackedFile{now: name})
			}
		}
	}
	return files, nil
}

// handwritten reports whether a file at the view's commit is the project's own
// source, and is not generated, copied in or a test's data.
func (r *checker) handwritten(ctx context.Context, name string) (bool, error) {
	const header = 600
	entry, ok := r.view.Tree.Lookup(name)
	if !ok || !entry.Regular() || history.Dependency.MatchString(name) || testData.MatchString(name) {
		return false, nil
	}
	content, err := r.content(ctx, r.head, name)
	return !gitrepo.Binary(content) && !generatedMark.Match(content[:min(len(content), header)]), err
}

// symptom returns the citations that show a symptom in the file name at commit,
// or none if it does not show there.
type symptom func(ctx context.Context, commit, name string) ([]verdict.Evidence, error)

// maxSteps bounds how many changes of one file are read in search of a fix.
const maxSteps = 60

// endingCommit finds the newest commit since the baseline that ended the symptom in
// file. It also returns the citations that showed the symptom in that commit's parent.
// It looks at the commits that changed file or one of others. If none ended the
// symptom, the citations are nil.
func (r *checker) endingCommit(ctx context.Context, file trackedFile, shows symptom, others ...string) (gitrepo.Commit, []verdict.Evidence, error) {
	if r.baseline.Commit == r.head {
		return gitrepo.Commit{}, nil, nil
	}
	query := gitrepo.LogQuery{From: []string{r.head}, Max: maxSteps, Paths: subset.Of(append(others, file.now, file.then), func(p string) bool { return p != "" })}
	if r.baselineDiffers() {
		query.Not = []string{r.baseline.Commit}
	}
	commits, err := r.repo.Log(ctx, query)
	if err != nil {
		return gitrepo.Commit{}, nil, err
	}
	at := func(commit string) ([]verdict.Evidence, error) {
		name, err := cite.Follow(ctx, r.repo, r.head, commit, file.now)
		if name == "" {
			return nil, err
		}
		return shows(ctx, commit, name)
	}
	for _, commit := range subset.Of(commits, func(c gitrepo.Commit) bool { return len(c.Parents) == 1 }) {
		before, err := at(commit.Parents[0])
		if err != nil {
			return gitrepo.Commit{}, nil, err
		}
		if len(before) == 0 {
			continue
		}
		if after, err := at(commit.Hash); len(after) == 0 {
			return commit, before, err
		}
	}
	return gitrepo.Commit{}, nil, nil
}

// holdsAll reports whether every citation holds at its source.
func (r *checker) holdsAll(ctx context.Context, evidence ...verdict.Evidence) (bool, error) {
	for _, e := range evidence {
		if read, err := (cite.Source{View: r.view}).Verify(ctx, e); read.Standing != verdict.Holds {
			return false, err
		}
	}
	return true, nil
}
