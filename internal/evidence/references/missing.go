package references

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

var (
	// missingAfter and missingBefore match the words beside a path that say that the file itself
	// is not there, and not that it lacks something.
	missingAfter = regexp.MustCompile(`(?i)^\W*(?:file |script )?(?:(?:which|that|but (?:it|that file)) )?(?:` +
		`(?:(?:is|was|has been|went|seems to be) )?(?:now )?(?:missing|gone|deleted|removed|not found|not there)(?:$|[.,;!)]| (?:from|in|on|at|since|after)\b)|` +
		`(?:does ?n[o'’]t|no longer) exists?\b|no such file)`)
	missingBefore = regexp.MustCompile(`(?i)(?:^missing(?: file| script)?|\bnon-?existent(?: file)?|\bthere is no|\bno such file(?: or directory)?)\W*$`)
	missingWord   = anyOf(`missing|gone|deleted|removed|exists?|non-?existent|not found|not there|no such|there is no`)
)

// saysMissing reports whether the reporter says that the file of that name is not there.
func (r *checker) saysMissing(name string) bool {
	return name != "" && slices.ContainsFunc(r.ofAbsence(), func(sentence string) bool {
		before, after, found := strings.Cut(sentence, name)
		return found && !theirFile(sentence, name) && (missingAfter.MatchString(after) || missingBefore.MatchString(before))
	})
}

// Removal says which commit deleted or moved a file that the view lacks, and cites it. Both
// results are empty if no visible commit did.
func Removal(ctx context.Context, view *gitrepo.View, name string) (string, []verdict.Evidence, error) {
	head := view.Head.Hash
	last, err := view.Repo.Log(ctx, gitrepo.LogQuery{From: []string{head}, Paths: []string{name}, Max: 1})
	if err != nil || len(last) == 0 || len(last[0].Parents) == 0 || view.Tree.Has(name) {
		return "", nil, err
	}
	evidence := []verdict.Evidence{cite.CommitOf(last[0].Hash)}
	now, err := cite.Follow(ctx, view.Repo, last[0].Parents[0], head, name)
	if now == "" {
		return cite.Describe(last[0]) + " deleted it", evidence, err
	}
	return fmt.Sprintf("%s moved it, and it is now %s", cite.Describe(last[0]), now), append(evidence, existing(head, now)), err
}

func existing(commit, name string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceExists, Commit: commit, Path: name}
}

// absenceRow checks a path that is said to be missing. It returns nil unless that is one file
// of this repository, or would be.
func (r *checker) absenceRow(ctx context.Context, name string) (*verdict.Claim, error) {
	name = strings.TrimPrefix(name, "./")
	if found := r.project.Locate(r.view.Tree, name); len(found) == 1 && strings.HasSuffix("/"+found[0], "/"+name) {
		return row(verdict.Unproven, "it is said to be missing, and "+found[0]+" exists", existing(r.head, found[0])), nil
	} else if len(found) > 1 {
		return nil, nil
	}
	if then := history.EndingIn(r.then, name); len(then) == 1 {
		name = then[0]
	}
	if clean, ok := cite.CleanPath(name); !ok || clean != name || r.view.Tree.Has(name) || cite.BehindLink(r.view.Tree, name) {
		return nil, nil
	}
	removal, evidence, err := Removal(ctx, r.view, name)
	if err != nil || removal == "" && (!history.InOwnFolder(r.view.Tree, name) || path.Ext(name) == "") {
		return nil, err
	}
	how := strings.TrimSuffix(fmt.Sprintf("the tree has no %s; %s", name, removal), "; ")
	return row(verdict.True, how, append([]verdict.Evidence{cite.AbsenceOf(r.head, name, "")}, evidence...)...), nil
}

// missingFile looks up the one file that the title calls missing. It confirms the report only
// if a commit took the file away, since one that was never in git may be a build's to make.
func (r *checker) missingFile(ctx context.Context) (*verdict.Claim, error) {
	var names []string
	for _, ref := range r.report.References {
		if ref.Kind == intake.RefPath && ref.Part == 0 && r.saysMissing(ref.Path) && !slices.Contains(names, ref.Path) {
			names = append(names, ref.Path)
		}
	}
	if len(names) != 1 || otherSite.MatchString(ownWords(strings.Join(thread(r.report), "\n"))) {
		return nil, nil
	}
	about := subject{words: missingWord, file: names[0], texts: []string{names[0], path.Base(names[0])}, titled: true}
	if !about.spelledIn(r.report.Title) || !missingWord.MatchString(r.report.Title) || !about.of(r.report) {
		return nil, nil
	}
	claim, err := r.absenceRow(ctx, names[0])
	switch {
	case err != nil || claim == nil || claim.Result == verdict.True && len(claim.Evidence) == 1:
		return nil, err
	case claim.Result != verdict.True:
		claim = against(claim.How, claim.Evidence...)
	}
	return stated(claim, about.sentence(r.report, names[0])), nil
}
