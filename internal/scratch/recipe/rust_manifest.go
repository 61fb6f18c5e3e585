package recipe

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/skeptic/skeptic/internal/scratch/environment"
)

// crate is what the recipe reads of a Cargo.toml.
type crate struct {
	Package *struct {
		cratePackage
		Name, Links string
		Autotests   *bool
		DefaultRun  string `toml:"default-run"`
	}
	Workspace *struct {
		Exclude []string
		Package cratePackage
	}
	Features                  map[string][]string
	Lib                       crateTarget
	Bin, Test, Example, Bench []crateTarget
}

type cratePackage struct {
	Edition     inheritable
	RustVersion inheritable `toml:"rust-version"`
}

// inheritable is a value of a package. It is empty where the workspace gives it.
type inheritable string

func (i *inheritable) UnmarshalTOML(value any) error {
	text, _ := value.(string)
	*i = inheritable(text)
	return nil
}

type crateTarget struct {
	Name, Path string
	Features   []string `toml:"required-features"`
}

func (t crateTarget) file(folder string) string {
	return path.Clean(cmp.Or(t.Path, path.Join(folder, t.Name+".rs")))
}

// crates holds each Cargo.toml of a tree, by its folder.
type crates map[string]crate

func readCrates(ctx context.Context, src Source) (crates, error) {
	found := crates{}
	return found, src.eachNamed(ctx, "Cargo.toml", func(dir, text string) {
		var c crate
		_, _ = toml.Decode(text, &c) // a broken manifest is for Cargo to report
		found[dir] = c
	})
}

// workspace returns the folder of the workspace that the crate in dir belongs to, or dir.
func (all crates) workspace(dir string) string {
	for root := dir; ; root = path.Dir(root) {
		if w := all[root].Workspace; w != nil && !slices.ContainsFunc(w.Exclude, func(other string) bool { return inside(dir, path.Join(root, other)) }) {
			return root
		}
		if root == "." {
			return dir
		}
	}
}

// oldestRust returns the first version that can build the crate in dir, or "".
func (all crates) oldestRust(dir, root string) string {
	var own, shared cratePackage
	if p := all[dir].Package; p != nil {
		own = p.cratePackage
	}
	if w := all[root].Workspace; w != nil {
		shared = w.Package
	}
	editions := map[inheritable]string{"2021": "1.56", "2024": "1.85"}
	return environment.Newest(editions[cmp.Or(own.Edition, shared.Edition)], environment.VersionIn(string(cmp.Or(own.RustVersion, shared.RustVersion))))
}

func (all crates) manifests() (files []string) {
	for _, dir := range slices.Sorted(maps.Keys(all)) {
		files = append(files, path.Join(dir, "Cargo.toml"))
	}
	return files
}

var rustFile = regexp.MustCompile(`^\w[\w ./+-]*\.rs$`)

// targetFiles lists, a line each, the source files without which Cargo would refuse the
// manifests. Every package gets a library, so that there is one to compile for.
func (all crates) targetFiles() string {
	var lines []string
	for dir, c := range all {
		if c.Package == nil {
			continue
		}
		files := []string{cmp.Or(c.Lib.Path, "src/lib.rs")}
		if c.Package.Links != "" {
			files = append(files, "build.rs")
		}
		if run := c.Package.DefaultRun; run != "" && !slices.ContainsFunc(c.Bin, func(t crateTarget) bool { return t.Name == run }) {
			files = append(files, "src/bin/"+run+".rs")
		}
		for folder, targets := range map[string][]crateTarget{"src/bin": c.Bin, "tests": c.Test, "examples": c.Example, "benches": c.Bench} {
			for _, target := range targets {
				files = append(files, target.file(folder))
			}
		}
		for _, file := range files {
			if file = path.Join(dir, file); rustFile.MatchString(file) {
				lines = append(lines, file+"\n")
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// testPlace says how Cargo compiles the tests of one file.
type testPlace struct {
	// options choose the targets, which need features.
	options, features []string
	// module starts the full names of the file's tests, such as "parse::lexer::".
	module string
	// undeclared is set for a new file that Cargo would not find.
	undeclared bool
}

var integrationTest = regexp.MustCompile(`^tests/(\w[\w-]*)(\.rs$|/)`)

// locate places a file of the crate. has reports whether the crate has a file.
func (c crate) locate(file string, has func(string) bool) testPlace {
	for _, test := range c.Test {
		if test.file("tests") == file {
			return testPlace{options: []string{"--test=" + test.Name}, features: test.Features}
		}
	}
	found := c.Package == nil || c.Package.Autotests == nil || *c.Package.Autotests
	if match := integrationTest.FindStringSubmatch(file); match != nil {
		own, main := []string{"--test=" + match[1]}, "tests/"+match[1]+"/main.rs"
		switch {
		case match[2] == ".rs" && (found || !has(file)):
			// In the edition of 2015, one declared test hides the others.
			return testPlace{options: own, undeclared: !found || len(c.Test) > 0 && !has(file)}
		case found && has(main):
			return testPlace{options: own, module: moduleOf(file, main)}
		}
		return testPlace{options: []string{"--tests"}, module: moduleOf(file, "tests/main.rs")}
	}
	return c.locateInSource(file, has)
}

func (c crate) locateInSource(file string, has func(string) bool) testPlace {
	lib, mains := path.Clean(cmp.Or(c.Lib.Path, "src/lib.rs")), []string{"src/main.rs"}
	for _, bin := range c.Bin {
		mains = append(mains, bin.file("src/bin"))
	}
	if rest, ok := strings.CutPrefix(file, "src/bin/"); ok {
		first, _, _ := strings.Cut(rest, "/")
		mains = append(mains, "src/bin/"+first, "src/bin/"+first+"/main.rs")
	}
	// The file belongs to the targets whose first files are nearest above it.
	roots := slices.DeleteFunc(append(mains, lib), func(root string) bool { return path.Ext(root) != ".rs" || !has(root) || !inside(file, path.Dir(root)) })
	if slices.Contains(roots, file) {
		roots = []string{file}
	}
	if len(roots) == 0 {
		return testPlace{options: []string{"--tests"}}
	}
	nearest := slices.MaxFunc(roots, func(a, b string) int { return len(path.Dir(a)) - len(path.Dir(b)) })
	place := testPlace{module: moduleOf(file, nearest)}
	for _, root := range roots {
		if option := map[bool]string{true: "--lib", false: "--bins"}[root == lib]; path.Dir(root) == path.Dir(nearest) {
			place.options = slices.Compact(append(place.options, option))
		}
	}
	return place
}

// moduleOf returns the module of a file, in the target whose first file is root.
func moduleOf(file, root string) string {
	if file == root {
		return ""
	}
	name := strings.TrimSuffix(strings.TrimPrefix(file, path.Dir(root)+"/"), ".rs")
	return strings.ReplaceAll(strings.TrimSuffix(name, "/mod"), "/", "::") + "::"
}
