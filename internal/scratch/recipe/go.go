package recipe

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/environment"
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
	Toolchains: []*environment.Toolchain{&goToolchain},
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

var goToolchain = environment.Toolchain{
	Name: "go", Program: "go", Probe: `GOTOOLCHAIN=local "$p" env GOVERSION GOROOT`, Lasting: true,
	Releases: releases("1.21 2023-08-08", "1.22 2024-02-06", "1.23 2024-08-13", "1.24 2025-02-11", "1.25 2025-08-12", "1.26 2026-02-10"),
	// Go's own download wants three numbers.
	Install: [][]string{{"sh", "-c", `r=$(GOTOOLCHAIN=go$(echo $GO_VERSION.0 | cut -d. -f-3) GOPATH="$PWD" go env GOROOT) && cp -R "$r" "$GO_ROOT"`}},
	Conda:   []string{"go-nocgo"},
}

func goScript(ctx context.Context, src Source, t Target) (Setup, error) {
	s := NewSetup("a Go module", t, "PATH="+goToolchain.Root()+"/bin:$PATH", "GOTOOLCHAIN=local", "GOCACHE="+sandbox.Work+"/"+GoCacheDir, "GOPATH="+deps+"/go")
	workDir, workspace := nearest(src.Tree, t.dir, "go.work")
	files, version, err := goManifests(ctx, src, path.Join(t.dir, "go.mod"), path.Join(workDir, "go.work"))
	if err != nil {
		return Setup{}, err
	}
	s.need(t, &goToolchain, environment.Declared{Min: version}, src)
	download := func() *verdict.Command {
		s.Files, s.Env = files, append(s.Env, "GOMODCACHE="+environment.Dependencies+"/go/pkg/mod")
		return s.add(verdict.StageDownload, "go", "mod", "download")
	}
	var flags []string
	switch {
	case !holds(src.Tree, t.dir, "go.mod"):
		s = goBeforeModules(s, src)
		flags = []string{"-gcflags=" + src.Module + "/...=-lang=go1.21"} // loop variables were shared then
	case holds(src.Tree, t.dir, "vendor/modules.txt"):
		s.Layout, s.Env = "a Go module with a vendor folder", append(s.Env, "GOFLAGS=-mod=vendor", "GOWORK=off")
	case workspace:
		s.Layout = "a Go workspace"
		download()
	default:
		// A go.mod or go.sum that is incomplete is for the build to report.
		s.Env = append(s.Env, "GOFLAGS=-mod=readonly")
		download().Optional = true
	}
	if t.Race {
		flags = append(flags, "-race")
	}
	if t.Test == "" {
		s.addWarm("./...", t.Race)
		s.add(verdict.StageBuild, slices.Concat([]string{"go", "build"}, flags, []string{"-o", "/dev/null", "./..."})...).Env = GoOffline
		return s, nil
	}
	pkg := strings.TrimSuffix("./"+path.Dir(t.inProject()), "/.")
	s.addWarm(pkg, t.Race)
	args := []string{"go", "test", "-v", "-count=1", "-vet=off", "-timeout=0"}
	s.add(verdict.StageTest, slices.Concat(args, flags, []string{"-run", "^" + t.Test + "$", pkg})...).Env = GoOffline
	return s, nil
}

var (
	goDirective = regexp.MustCompile(`(?m)^go\s+(\d\S*)`)
	// goFolder matches a module that is named by its folder, in a use or a replace.
	goFolder = regexp.MustCompile(`(?m)(?:=>|^\s*(?:use)?)\s*"?(\.[^\s"]*)`)
)

// goManifests returns the manifests given and those of the tree's other modules that they
// name, each with its sums. It also returns the oldest Go that they all allow.
func goManifests(ctx context.Context, src Source, manifests ...string) (files []string, version string, err error) {
	for i := 0; i < len(manifests); i++ {
		text, err := src.Read(ctx, manifests[i])
		if err != nil {
			return nil, "", err
		}
		files = append(files, manifests[i], strings.TrimSuffix(manifests[i], ".mod")+".sum")
		if match := goDirective.FindStringSubmatch(text); match != nil {
			version = environment.Newest(version, environment.VersionIn(match[1]))
		}
		for _, match := range goFolder.FindAllStringSubmatch(text, -1) {
			if other := path.Join(path.Dir(manifests[i]), match[1], "go.mod"); filepath.IsLocal(other) && !slices.Contains(manifests, other) {
				manifests = append(manifests, other)
			}
		}
	}
	return files, version, nil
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
	s.Notes = append(s.Notes, "A tree with no go.mod and no vendor folder gets the newest version of each dependency.")
	return s
}

// addWarm adds two commands. The first lists what packages needs from outside the tree,
// and the second compiles that into a shared cache. Since go test also vets all that a test
// imports, the second builds a test that imports it all, and does not run it.
func (s *Setup) addWarm(packages string, race bool) {
	flag := ""
	if race {
		flag = " -race"
	}
	list := s.add(verdict.StageWarm, "sh", "-c", "go list"+flag+
		` -e -deps -test -f '{{if or .Standard (and .Module .Module.Version)}}{{.ImportPath}}{{end}}' "$0" 2>/dev/null | xargs`, packages)
	list.Env, list.Optional = []string{"GOPROXY=off"}, true
	fill := s.add(verdict.StageWarm, "sh", "-c", `p=$(cat); t=$(mktemp -d)/a_test.go; `+
		`{ echo package a; printf 'import _ "%s"\n' testing $p | grep -vE '["/](internal|vendor)["/]'; } >"$t"; `+
		`go test`+flag+` -c -o "$t.out" "$t" 2>/dev/null; go list`+flag+` -e -export testing testing/internal/testdeps $p >/dev/null`)
	fill.Env, fill.Optional = []string{"GOCACHE=" + environment.SharedCache, "GOPROXY=off"}, true
}
