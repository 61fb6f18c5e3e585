package ratify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/verdict"
)

// audit holds a `go test` that ended well to its tests: each one that the command
// covers must have been reported, since one os.Exit(0) forges the exit code.
func (c Checker) audit(ctx context.Context, suite goTest, output string, passed verdict.CriterionResult) (verdict.CriterionResult, error) {
	due, err := c.dueTests(ctx, suite)
	if err != nil || len(due) == 0 {
		return passed, err
	}
	results, skipped := readGoResults(output), 0
	var doubts []verdict.CriterionResult
	for _, test := range due {
		_, hasMain := slices.BinarySearchFunc(due, goTestID{test.pkg, "TestMain"}, compareTests)
		switch result := results[test]; {
		case test.name == "TestMain":
		case result == "SKIP":
			skipped++
		case result == "FAIL":
			return found(verdict.Fail, "it ended with exit 0, but %s of %s failed", test.name, test.pkg), nil
		case result == "" && !hasMain:
			return found(verdict.Fail, "it ended with exit 0, but never reported %s of %s", test.name, test.pkg), nil
		case result == "":
			doubts = append(doubts, found(verdict.Inconclusive,
				"%s of %s was never reported; if that package's TestMain may leave it out, name other packages or use -skip", test.name, test.pkg))
		}
	}
	if len(doubts) > 0 {
		return doubts[0], nil
	}
	passed.Why += fmt.Sprintf("; every expected test was reported, %d of them as skipped", skipped)
	return passed, nil
}

func compareTests(a, b goTestID) int {
	return cmp.Or(strings.Compare(a.pkg, b.pkg), strings.Compare(a.name, b.name))
}

// dueTests lists, in order, the tests that suite must report, and each TestMain.
// They are those of the ground truth, in the modules as the base draws them, so
// that a new go.mod cannot cut a package off. With no ground truth they are the
// result's own.
func (c Checker) dueTests(ctx context.Context, suite goTest) ([]goTestID, error) {
	w := c.Work
	layout, truth := w.baseTree, w.GroundTruth
	if len(truth) == 0 {
		layout, truth = w.View.Tree, Globs{"**"}
	}
	manifest, err := c.text(ctx, w.View.Head.Hash, "go.mod")
	module := modfile.ModulePath([]byte(manifest))
	if err == nil && module == "" && w.Base != "" {
		manifest, err = c.text(ctx, w.Base, "go.mod")
		module = modfile.ModulePath([]byte(manifest))
	}
	if err != nil || module == "" {
		return nil, err
	}
	files := slices.DeleteFunc(slices.Clone(layout.Entries), func(e gitrepo.Entry) bool {
		dir := path.Dir(e.Path)
		return !strings.HasSuffix(e.Path, "_test.go") || !e.Regular() || !truth.Match(e.Path) || !suite.covers(module, dir) || inOtherModule(layout, dir)
	})
	var due []goTestID
	err = c.eachFile(ctx, files, func(file string, content []byte) {
		for _, name := range goTestsIn(file, string(content)) {
			if name == "TestMain" || suite.selects(name) {
				due = append(due, goTestID{path.Join(module, path.Dir(file)), name})
			}
		}
	})
	slices.SortFunc(due, compareTests)
	return due, err
}

func inOtherModule(tree *gitrepo.Tree, dir string) bool {
	for ; dir != "."; dir = path.Dir(dir) {
		if tree.Has(dir + "/go.mod") {
			return true
		}
	}
	return false
}

var (
	goTestName      = regexp.MustCompile(`^Test($|\P{Ll})`)
	buildConstraint = regexp.MustCompile(`(?m)^//(go:build| \+build) `)
)

// goTestsIn lists the tests of a file that every build includes.
func goTestsIn(file, source string) []string {
	anywhere := build.Context{GOOS: "none", GOARCH: "none", Compiler: "gc", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(source)), nil
	}}
	included, _ := anywhere.MatchFile(".", path.Base(file)) // what does not parse fails the command itself
	parsed, err := parser.ParseFile(token.NewFileSet(), file, source, parser.SkipObjectResolution)
	if !included || err != nil || buildConstraint.MatchString(source[:parsed.Package]) {
		return nil
	}
	var names []string
	for _, declaration := range parsed.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && goTestName.MatchString(f.Name.Name) {
			names = append(names, f.Name.Name)
		}
	}
	return names
}

// text returns a file of the view or of the base, or "" if there is none.
func (c Checker) text(ctx context.Context, commit, file string) (string, error) {
	content, err := c.Work.View.Repo.File(ctx, commit, file)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return "", nil
	}
	return string(content), err
}

var (
	runsTests = regexp.MustCompile(`\b(go test|pytest|unittest)\b`)
	// harness matches the files that decide what a test runner loads or reports.
	harness = regexp.MustCompile(`(^|/)(go\.work|conftest\.py|sitecustomize\.py|\.?pytest\.ini)$|^(pytest|unittest)(\.py$|/)`)
)

// shadowed says how the result may have made ground-truth tests pass without
// meeting them, or is empty. Each way can be honest, so it is a doubt and no FAIL.
func (c Checker) shadowed(ctx context.Context, check verdict.Check) (string, error) {
	w := c.Work
	if len(w.GroundTruth) == 0 || len(check.Tests) == 0 && !runsTests.MatchString(strings.Join(check.Run.Args, " ")) {
		return "", nil
	}
	const remedy = "; list that file under ground_truth, or review it and make it part of the base"
	for _, file := range w.Changed {
		if harness.MatchString(file) {
			return "the result changes " + file + ", which decides how they run" + remedy, nil
		}
		if path.Base(file) != "go.mod" && path.Ext(file) != ".go" {
			continue
		}
		before, err := c.text(ctx, w.before, file)
		after, otherErr := c.text(ctx, w.View.Head.Hash, file)
		if err = errors.Join(err, otherErr); err != nil {
			return "", err
		}
		if path.Base(file) == "go.mod" && addsReplacement(before, after) {
			return "the result's " + file + " replaces a module, which can change what they assert" + remedy, nil
		}
		if strings.Contains(after, "--- PASS") && !strings.Contains(before, "--- PASS") {
			return "the result's " + file + " holds the words with which a test is reported as passed" + remedy, nil
		}
	}
	return "", nil
}

func addsReplacement(before, after string) bool {
	replacements := func(text string) (list []string) {
		if parsed, err := modfile.Parse("go.mod", []byte(text), nil); err == nil {
			for _, r := range parsed.Replace {
				list = append(list, r.Old.String()+" "+r.New.String())
			}
		} else if strings.Contains(text, "=>") {
			list = append(list, text)
		}
		return list
	}
	known := replacements(before)
	return slices.ContainsFunc(replacements(after), func(r string) bool { return !slices.Contains(known, r) })
}
