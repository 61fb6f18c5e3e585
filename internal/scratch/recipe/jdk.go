package recipe

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/environment"
)

var jdkToolchain = environment.Toolchain{
	Name: "jdk", Program: "javac", Folders: []string{`"$JAVA_HOME"`, "/usr/lib/jvm/*", `"$ASDF_DATA_DIR"/installs/java/*`, `"$MISE_DATA_DIR"/installs/java/*`},
	// Java 8 calls itself 1.8.
	Probe:    `h=$(readlink -f "$p") && h=${h%/bin/javac} && v=$(grep '^JAVA_VERSION=' "$h/release") && v=${v#*\"} && echo "${v#1.}" && echo "$h"`,
	Releases: releases("8 2014-03-18", "11 2018-09-25", "17 2021-09-14", "21 2023-09-19", "25 2025-09-16"),
	Conda:    []string{"openjdk"},
}

var (
	// javaLevel matches where a pom or a Gradle script names the version of the language.
	javaLevel = regexp.MustCompile(`(?i)(?:<(?:source|release|[\w.]*(?:compiler\.(?:source|release)|(?:java|jdk)[.-]?(?:version|level)|src\.version))>|` +
		`(?:sourceCompatibility|options\.release)[ =(]*(?:\.set\()?['"]?(?:JavaVersion\.VERSION_)?)(?:1[._])?([5-9]|[1-9]\d)\b[^.]`)
	travisJDK = regexp.MustCompile(`\b(?:open|oracle)jdk(\d+)`)
	// droppedBy holds the first JDK that cannot compile an old version of the language.
	droppedBy = map[int]string{5: "9", 6: "12", 7: "20"}
)

// declaredJDK returns what the tree says of its JDK, given the text of its build files.
func (s Source) declaredJDK(ctx context.Context, dir, buildFiles string) (d environment.Declared, err error) {
	var levels []int
	for _, match := range javaLevel.FindAllStringSubmatch(buildFiles, -1) {
		level, _ := strconv.Atoi(match[1]) // only digits
		levels = append(levels, level)
	}
	if len(levels) > 0 { // higher ones are often for optional parts
		d.Min, d.Below = strconv.Itoa(slices.Min(levels)), droppedBy[slices.Min(levels)]
	}
	pinned, pinnedErr := s.pinnedVersion(ctx, dir, "java", ".java-version")
	tested, testedErr := s.testedVersions(ctx, `(java|jdk)([-_.]version)?s?`)
	travis, err := s.Read(ctx, ".travis.yml")
	for _, match := range travisJDK.FindAllStringSubmatch(travis, -1) {
		tested = append(tested, match[1])
	}
	d.Pinned = strings.TrimPrefix(pinned, "1.")
	for _, version := range tested {
		d.Tested = append(d.Tested, strings.TrimPrefix(version, "1."))
	}
	return d, cmp.Or(err, pinnedErr, testedErr)
}

// useJDK puts the JDK and a build tool on PATH, and has the tool stand in for the tree's
// wrapper, which would download it from a host that is no registry.
func (s *Setup) useJDK(t Target, tool *environment.Toolchain, wrapper string) {
	s.Env = append(s.Env, "PATH="+jdkToolchain.Root()+"/bin:"+tool.Root()+"/bin:$PATH")
	if len(t.declared.Fetch) == 0 || t.Pins.Toolchain != "" { // else the script has no toolchain
		s.Env = append(s.Env, "JAVA_HOME="+jdkToolchain.Root())
	}
	s.add(verdict.StageLink, "sh", "-c", `[ ! -e "$1" ] || ln -sf "$0" "$1"`, tool.Root()+"/bin/"+tool.Program, wrapper)
}

// buildFiles returns the paths below dir that match, those in submodules too.
func (s Source) buildFiles(ctx context.Context, dir string, match *regexp.Regexp) (files []string, err error) {
	entries := s.Entries
	if slices.ContainsFunc(entries, gitrepo.Entry.Submodule) {
		checkout, err := s.Repo.Checkout(ctx, s.Tree)
		if err != nil {
			return nil, err
		}
		entries = checkout.Entries
	}
	for _, entry := range entries {
		if below, ok := strings.CutPrefix(entry.Path, dir+"/"); (ok || dir == ".") && match.MatchString(below) {
			files = append(files, entry.Path)
		}
	}
	return files, nil
}

// readAll returns the texts of some files, one after the other.
func (s Source) readAll(ctx context.Context, names []string) (string, error) {
	var ids []string
	for _, name := range names {
		if entry, ok := s.Lookup(name); ok && entry.Regular() {
			ids = append(ids, entry.ID)
		}
	}
	var all strings.Builder
	err := s.Repo.Blobs(ctx, ids, maxSourceBytes, func(_ string, data []byte) error {
		all.Write(data)
		all.WriteByte('\n')
		return nil
	})
	return all.String(), err
}

const jvmDefinition = `\b(void|fun)\s+NAME\s*\(`

var (
	jvmTestFile = regexp.MustCompile(`(?:^|/)src/test/(?:java|kotlin)/((?:\w+/)*\w+)\.(?:java|kt)$`)
	// jvmMethod matches a method, with what precedes it in its declaration.
	jvmMethod = regexp.MustCompile(`((?:@[\w.]+(?:\s*\((?:"(?:\\.|[^"\\])*"|\([^()]*\)|[^"()])*\))?\s+|//.*\s+|(?:public|protected|private|internal|static|final|synchronized)\s+)*)` +
		`\b(?:void|fun)\s+(\w+)\s*\(`)
	testAnnotation = regexp.MustCompile(`@[\w.]*(Test|Theory|Property)`)
	otherHook      = regexp.MustCompile(`@[\w.]*(Before|After|Override)|\b(private|static)\b`)
)

// jvmTests lists the methods that may be tests, first those that surely are. The others
// may be tests by an annotation of their class or of the project's own.
func jvmTests(_, text string) []string {
	var sure, others []string
	for _, match := range jvmMethod.FindAllStringSubmatch(text, -1) {
		switch before, name := match[1], match[2]; {
		case otherHook.MatchString(before) && !testAnnotation.MatchString(before):
		case testAnnotation.MatchString(before) || strings.HasPrefix(name, "test"):
			sure = append(sure, name)
		default:
			others = append(others, name)
		}
	}
	return append(sure, others...)
}

// testClass returns the name of the class in a test's file. A Kotlin class need not be in
// its package's folder, so it gets its simple name.
func testClass(file string) string {
	if match := jvmTestFile.FindStringSubmatch(file); match != nil && path.Ext(file) == ".java" {
		return strings.ReplaceAll(match[1], "/", ".")
	}
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}
