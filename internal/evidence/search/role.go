package search

import (
	"path"
	"regexp"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/memo"
)

// role is what a file is for, judged by its path.
type role int

const (
	roleSource role = iota
	roleTest
	// roleAuxiliary is code that is not the product: examples, benchmarks, and what is
	// vendored or generated.
	roleAuxiliary
	roleDoc
	// roleOther is configuration, data and the rest.
	roleOther
)

var (
	sourceExtensions = wordSet(`.go .py .pyx .js .jsx .mjs .cjs .ts .tsx .mts .vue .svelte .rs .java .kt .scala .groovy .c .h
		.cc .cpp .cxx .hpp .hh .m .mm .cs .fs .swift .rb .php .pl .pm .lua .r .jl .dart .ex .exs .erl .hs .ml .clj .zig .nim
		.sh .bash .zsh .ps1 .sql .proto .tf .css .scss .less .el .vim .cu .f90 .sol .tmpl`)
	docExtensions = wordSet(`.md .mdx .markdown .rst .adoc .asciidoc .txt .org .rdoc .pod`)
	// skippedExtensions are not worth reading from git.
	skippedExtensions = wordSet(`.png .jpg .jpeg .gif .ico .svg .webp .pdf .zip .gz .bz2 .xz .jar .woff .woff2 .ttf .eot .mp3
		.mp4 .wasm .so .dll .exe .bin .map .lock .sum`)
	testFolders      = wordSet(`test tests __tests__ spec specs testdata fixtures __fixtures__ __mocks__ __snapshots__ e2e`)
	auxiliaryFolders = wordSet(`example examples sample samples demo demos bench benches benchmark benchmarks doc docs vendor
		third_party thirdparty node_modules dist`)
	testName      = regexp.MustCompile(`^test_|^(conftest|tests?)\.|[._-](tests?|spec)\.|[a-z0-9](Tests?|IT)\.`)
	auxiliaryName = regexp.MustCompile(`\.(min|pb|generated|d)\.|_pb2\.|^zz_generated`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func extension(file string) string { return strings.ToLower(path.Ext(file)) }

var roleOf = memo.Func(func(file string) role {
	dir, name := path.Split(file)
	under := func(folders map[string]bool) bool {
		for folder := range strings.SplitSeq(strings.ToLower(dir), "/") {
			if folders[folder] {
				return true
			}
		}
		return false
	}
	switch ext := extension(name); {
	case docExtensions[ext] && !under(dataFolders) || strings.EqualFold(name, "README"):
		return roleDoc
	case !sourceExtensions[ext]:
		return roleOther
	case under(testFolders) || testName.MatchString(name):
		return roleTest
	case under(auxiliaryFolders) || auxiliaryName.MatchString(name):
		return roleAuxiliary
	}
	return roleSource
})

var dataFolders = wordSet(`test tests testdata fixtures vendor node_modules`)

// IsSource reports whether a path is of the product's own code.
func IsSource(file string) bool { return roleOf(file) == roleSource }

// IsTest reports whether a path is of a test's code.
func IsTest(file string) bool { return roleOf(file) == roleTest }
