package scratch

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/sandbox"
	"github.com/skeptic/skeptic/internal/verdict"
)

// goCacheDir is the attempt's own build cache, below the scratch folder.
const goCacheDir = depsDir + "/go-build"

var goOffline = []string{"GOPROXY=off", "GOSUMDB=off"}

var goRecipe = builtin{
	name:       "go",
	manifests:  []string{"go.mod"},
	extensions: []string{".go"},
	programs:   []string{"go"},
	testFile:   regexp.MustCompile(`_test\.go$`),
	testName:   regexp.MustCompile(`^(Test|Example|Fuzz)\w{0,199}$`),
	definition: `^func NAME\(`,
	passed:     `--- PASS: NAME \(`,
	failed:     `--- FAIL: NAME \(`,
	died:       `^=== RUN +NAME$`,
	summary:    "go mod download, then go build or go test -run",
	guide: "a file NAME_test.go in the folder of the package under test, with func TestName(t *testing.T). Declare that same " +
		"package and import only the standard library where you can, since import paths change between versions. Set race for a data race",
	script: goScript,
}

// importPath returns the path under which the repository was imported before
// it had a go.mod.
func (p Project) importPath(ctx context.Context, head string) (string, error) {
	tree, err := p.Repo.Tree(ctx, head)
	if err != nil {
		return "", err
	}
	manifest, err := source{Tree: tree, repo: p.Repo}.read(ctx, "go.mod")
	declared := modfile.ModulePath([]byte(manifest))
	if prefix, major, _ := module.SplitPathVersion(declared); strings.HasPrefix(major, "/") {
		declared = prefix
	}
	for _, name := range []string{declared, p.Name} {
		if module.CheckImportPath(name) == nil {
			return name, err
		}
	}
	return "project", err
}

func goScript(_ context.Context, src source, t target) (setup, error) {
	s := newSetup("a Go module", t, "GOTOOLCHAIN=local", "GOCACHE="+sandbox.Work+"/"+goCacheDir, "GOPATH="+deps+"/go")
	var flags []string
	switch _, workspace := nearest(src.Tree, t.dir, "go.work"); {
	case !holds(src.Tree, t.dir, "go.mod"):
		s = goBeforeModules(s, src)
		flags = []string{"-gcflags=" + src.module + "/...=-lang=go1.21"} // loop variables were shared then
	case holds(src.Tree, t.dir, "vendor/modules.txt"):
		s.Layout, s.Env = "a Go module with a vendor folder", append(s.Env, "GOFLAGS=-mod=vendor", "GOWORK=off")
	case workspace:
		s.Layout = "a Go workspace"
		s.add(verdict.StageFetch, "go", "mod", "download")
	default:
		// A go.mod or go.sum that is incomplete is for the build to report.
		s.Env = append(s.Env, "GOFLAGS=-mod=readonly")
		s.add(verdict.StageFetch, "go", "mod", "download").Optional = true
		s.add(verdict.StageFetch, "go", "list", "-e", "-deps", "-test", "-f", `{{with .Error}}{{.}}{{end}}`, "./...").Optional = true
	}
	if t.race {
		flags = append(flags, "-race")
	}
	s.addWarm(t.race)
	if t.test == "" {
		s.add(verdict.StageBuild, slices.Concat([]string{"go", "build"}, flags, []string{"-o", "/dev/null", "./..."})...).Env = goOffline
		return s, nil
	}
	pkg := strings.TrimSuffix("./"+path.Dir(t.inProject()), "/.")
	args := []string{"go", "test", "-v", "-count=1", "-vet=off", "-timeout=0"}
	s.add(verdict.StageTest, slices.Concat(args, flags, []string{"-run", "^" + t.test + "$", pkg})...).Env = goOffline
	return s, nil
}

// goBeforeModules builds a vendored tree in GOPATH, and gives any other a go.mod.
func goBeforeModules(s setup, src source) setup {
	if slices.ContainsFunc(src.Under("vendor"), func(e gitrepo.Entry) bool { return path.Ext(e.Path) == ".go" }) {
		s.Layout, s.Env = "Go before modules, with a vendor folder", append(s.Env, "GO111MODULE=off")
		s.Tree = path.Join(depsDir, "go/src", src.module)
		s.dir = s.Tree
		return s
	}
	s.Layout, s.Env = "Go before modules", append(s.Env, "GOFLAGS=-mod=mod")
	s.add(verdict.StageFetch, "go", "mod", "init", src.module)
	s.add(verdict.StageFetch, "go", "mod", "tidy", "-e")
	s.notes = []string{"A tree with no go.mod and no vendor folder gets the newest version of each dependency."}
	return s
}
