package runner

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// Recognised is a claim for which code found a run, with no model.
type Recognised struct {
	// Sentence is the reporter's own.
	Sentence string
	Kind     verdict.Kind
	Request  Request
}

// maxTestLookups bounds the names of one report that are looked for in the tree.
const maxTestLookups = 8

var (
	doesNotBuild = regexp.MustCompile(`(?i)\b((does ?n[o'’]t|do ?n[o'’]t|won['’]t|will not|no longer|fail(s|ed|ing)? to) (even )?(build|compile)s?|` +
		`(can ?not|can['’]t|unable to) (build|compile)( (it|this|the (project|repo|repository|package|library|module)|master|main|from source|v?\d\S*)\b|\W*$)|` +
		`(build|compilation)( \S*\./\.\.\.)?` + "`?" + ` (is |has )?(fails|failed|failing|failure|broken|errors?)|broken build|compile error)\b`)
	failing = regexp.MustCompile(`(?i)\b(fail(s|ed|ing|ure)?|panics|is broken|flak(y|es)|does ?n[o'’]t pass|no longer passes)\b`)
	// notAsserted marks a sentence that denies the failure, supposes it, or is about something else.
	notAsserted = regexp.MustCompile(`(?i)\b((not|never|no longer|without)|\w+n['’]t) (fail|broken|flak)|\bno (build|compil\w+) (fail|error)|` +
		`\b(if|should|would|used to|unless)\b|\b(my|our) (own )?(\w+ )?(app|application|code|project|program|service|fork|build)\b|` +
		`\b(docs?|documentation|docker\w*|examples?|snippets?|generated|readme)\b`)
	// otherPlatform names a platform that a run here says nothing about.
	otherPlatform = regexp.MustCompile(`(?i)\b(windows|mac ?os|os ?x|darwin|\w+bsd|solaris|aix|android|ios|wasm\w*|arm\w*|aarch64|s390x?|ppc\w*|riscv\w*|mips\w*|i?386|32-bit|musl|alpine|cross-compil\w+)\b`)
	sometimes     = regexp.MustCompile(`(?i)\b(flak\w+|sometimes|intermittent\w*|occasional\w*|random(ly)?|sporadic\w*|race)\b`)
	raceDetector  = regexp.MustCompile(`-race\b|DATA RACE`)
	testLike      = regexp.MustCompile("\\b((?:Test[A-Z_]|test[A-Z_])\\w*)|`(?:[^`]*(?:::|#))?(\\w[\\w .,-]*)`")
	errorLine     = regexp.MustCompile(`(?m)^\s*(?:\S+\.(?:go|rs|java|py|[cm]?[jt]sx?)[:(]\[?[\d:,]+[\])]?:? +(?:- )?(.+)|error(?:\[\w+\])?: (.+)|E {3}(\w+: .+))`)
)

// Recognise finds "it does not build" or "this existing test fails" in the
// title or the body of a report, with no model. It returns nil if neither is
// there, or if the tree at commit has no such test or no way to build.
func (p Project) Recognise(ctx context.Context, commit string, report *intake.Report) (*Recognised, error) {
	src, err := p.source(ctx, commit, commit)
	if err != nil || otherPlatform.MatchString(report.Title) {
		return nil, err
	}
	var body intake.Part
	if len(report.Parts) > 0 {
		body = report.Parts[0]
	}
	sentences := slices.DeleteFunc(append([]string{report.Title}, body.Sentences...), func(s string) bool {
		return notAsserted.MatchString(s) || otherPlatform.MatchString(s)
	})
	for _, found := range append(failingTests(sentences, report.Title+"\n"+body.Text), brokenBuilds(sentences)...) {
		found.Request.Expect = printedError(body.Code, found.Request)
		t, err := p.check(ctx, src, found.Request)
		var s recipe.Setup
		if err == nil {
			s, err = recipe.SetUp(ctx, p.Config.Recipes, src, "", t)
		}
		if err != nil && !recipe.Refused(err) {
			return nil, err
		}
		if err == nil && s.Decides(t) {
			found.Request.Race = found.Request.Race && s.Like == &recipe.Go
			return &found, nil
		}
	}
	return nil, nil
}

func failingTests(sentences []string, text string) (found []Recognised) {
	kind := verdict.KindRuntime
	if sometimes.MatchString(text) {
		kind = verdict.KindBehavior
	}
	for _, sentence := range sentences {
		// A clause at a time, so that "TestA passes, but TestB fails" names TestB.
		for _, clause := range clauseEnd.Split(sentence, -1) {
			for _, match := range testLike.FindAllStringSubmatch(clause, -1) {
				if failing.MatchString(clause) && len(found) < maxTestLookups {
					request := Request{Kind: verdict.PlanTest, Test: match[1] + match[2], Race: raceDetector.MatchString(text)}
					found = append(found, Recognised{sentence, kind, request})
				}
			}
		}
	}
	return found
}

var clauseEnd = regexp.MustCompile(`; | (but|while|whereas|although|though) |\bpass(es)?,? and `)

func brokenBuilds(sentences []string) []Recognised {
	if i := slices.IndexFunc(sentences, doesNotBuild.MatchString); i >= 0 {
		return []Recognised{{sentences[i], verdict.KindTemplate, Request{Kind: verdict.PlanBuild}}}
	}
	return nil
}

// printedError returns the first message in the pasted output, without the
// file and line, which differ from one version to the next.
func printedError(blocks []string, r Request) string {
	for _, match := range errorLine.FindAllStringSubmatch(strings.Join(blocks, "\n"), -1) {
		if r.Expect = verdict.Fold(match[1] + match[2] + match[3]); r.Expect != "" && checkExpect(r) == nil {
			return r.Expect
		}
	}
	return ""
}
