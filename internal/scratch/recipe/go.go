package recipe

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
)

// GoCacheDir is the attempt's own build cache, below the scratch folder.
const GoCacheDir = DepsDir + "/go-build"

// GoOffline holds the variables that keep the go command off the network.
var GoOffline = []string{"GOPROXY=off", "GOSUMDB=off"}

// Go is the recipe for Go projects.
var Go = Builtin{
	Name:       "go",
	Manifests:  []string{"go.mod"},
	extensions: []string{".go"},
	Programs:   []string{"go"},
	TestFile:   regexp.MustCompile(`_test\.go$`),
	testName:   regexp.MustCompile(`^(Test|Example|Fuzz)\w{0,199}$`),
	definition: `^func NAME\(`,
	passed:     `--- PASS: NAME \(`,
	failed:     `--- FAIL: NAME \(`,
	died:       `^=== RUN +NAME$`,
	Summary:    "go mod download, then go build or go test -run",
	Guide: "a file NAME_test.go in the folder of the package under test, with func TestName(t *testing.T). Declare that same " +
		"package and import only the standard library where you can, since import paths change between versions. Set race for a data race",
	makeScript: goScript,

	needsNoManifest: true,
}

func goScript(_ context.Context, src Source, t Target) (Setup, error) {
	s := NewSetup("a Go module", t, "GOTOOLCHAIN=local", "GOCACHE="+sandbox.Work+"/"+GoCacheDir, "GOPATH="+deps+"/go")
	var flags []string
	switch _, workspace := nearest(src.Tree, t.dir, "go.work"); {
	case !holds(src.Tree, t.dir, "go.mod"):
		s = goBeforeModules(s, src)
		flags = []string{"-gcflags=" + src.Module + "/...=-lang=go1.21"} // loop variables were shared then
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
	if t.Race {
		flags = append(flags, "-race")
	}
	s.addWarm(t.Race)
	if t.Test == "" {
		s.add(verdict.StageBuild, slices.Concat([]string{"go", "build"}, flags, []string{"-o", "/dev/null", "./..."})...).Env = GoOffline
		return s, nil
	}
	pkg := strings.TrimSuffix("./"+path.Dir(t.inProject()), "/.")
	args := []string{"go", "test", "-v", "-count=1", "-vet=off", "-timeout=0"}
	s.add(verdict.StageTest, slices.Concat(args, flags, []string{"-run", "^" + t.Test + "$", pkg})...).Env = GoOffline
	return s, nil
}

// goBeforeModules builds a vendored tree in GOPATH, and gives any other a go.mod.
func goBeforeModules(s Setup, src Source) Setup {
	if slices.ContainsFunc(src.Under("vendor"), func(e gitrepo.Entry) bool { return path.Ext(e.Path) == ".go" }) {
		s.Layout, s.Env = "Go before modules, with a vendor folder", append(s.Env, "GO111MODULE=off")
		s.Tree = path.Join(DepsDir, "go/src", src.Module)
		s.dir = s.Tree
		return s
	}
	s.Layout, s.Env = "Go before modules", append(s.Env, "GOFLAGS=-mod=mod")
	s.add(verdict.StageFetch, "go", "mod", "init", src.Module)
	s.add(verdict.StageFetch, "go", "mod", "tidy", "-e")
	s.Notes = []string{"A tree with no go.mod and no vendor folder gets the newest version of each dependency."}
	return s
}

// addWarm adds two commands. The first lists the standard packages that the tree
// needs, and the second compiles them into the shared cache.
func (s *Setup) addWarm(race bool) {
	flag := ""
	if race {
		flag = " -race"
	}
	list := s.add(verdict.StageWarm, "sh", "-c", "go list"+flag+" -e -deps -test -f '{{if .Standard}}{{.ImportPath}}{{end}}' ./... 2>/dev/null | xargs")
	list.Env, list.Optional = []string{"GOPROXY=off"}, true
	fill := s.add(verdict.StageWarm, "sh", "-c", "cd / && xargs go build"+flag+" testing testing/internal/testdeps")
	fill.Dir, fill.Env, fill.Optional = "", []string{"GOCACHE=" + sandbox.Cache, "GOPROXY=off"}, true
}
