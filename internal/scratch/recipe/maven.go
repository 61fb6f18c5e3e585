package recipe

import (
	"context"
	_ "embed" // for the script in jvm/
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/environment"
)

// surefire is named with its version, so that every project reports its tests in one way.
const surefire = "org.apache.maven.plugins:maven-surefire-plugin:3.5.4"

var mavenRecipe = Builtin{
	Name:       "maven",
	Manifests:  []string{"pom.xml"},
	extensions: []string{".java", ".kt"},
	Programs:   []string{"mvn", "./mvnw"},
	Toolchains: []*environment.Toolchain{&jdkToolchain, &mavenToolchain},
	TestFile:   jvmTestFile,
	testName:   Identifier,
	tests:      jvmTests,
	definition: jvmDefinition,
	passed:     `^\[INFO\] \S+\.NAME([(\[].*)? -- Time elapsed: [\d.,]+ s$`,
	failed:     `^\[ERROR\] \S+\.NAME([(\[].*)? -- Time elapsed: .* <<< (FAILURE|ERROR)!`,
	Summary:    "mvn dependency:go-offline, then mvn compile or one test with Surefire",
	Guide:      "a file src/test/java/PACKAGE/NameTest.java in the module, with a test method for the framework that pom.xml lists; the test's name is the method's",
	makeScript: mavenScript,

	SteersFetch: regexp.MustCompile(`(?i)(^|/)(pom\.xml$|\.mvn(/|$))`),
}

var mavenToolchain = environment.Toolchain{
	Name: "maven", Program: "mvn", Probe: `"$p" -B --version 2>&1 | grep -o 'Apache Maven [0-9.]*'`, Lasting: true, Conda: []string{"maven", "--no-deps"},
}

var (
	//go:embed jvm/skeptic_maven.sh
	mavenDownloader string
	mavenFile       = regexp.MustCompile(`(^|/)[\w.-]*pom[\w.-]*\.xml$|^\.mvn/[^/]+\.(xml|config)$`)
	// mavenChecks turns off the plugins that judge a tree's style or need its history.
	mavenChecks = []string{"-Denforcer.skip", "-Dcheckstyle.skip", "-Dspotless.check.skip", "-Drat.skip", "-Dlicense.skip", "-Dmaven.gitcommitid.skip", "-Dmaven.buildNumber.skip"}
)

func mavenScript(ctx context.Context, src Source, t Target) (Setup, error) {
	top, poms, err := outermostPom(ctx, src, t.dir)
	if err != nil {
		return Setup{}, err
	}
	declared, err := src.declaredJDK(ctx, t.dir, poms)
	if err != nil {
		return Setup{}, err
	}
	// Offline, Maven would distrust what it tracked as a mirror's.
	s := NewSetup("a Maven project", Target{dir: top}, "MAVEN_ARGS=-o", "MAVEN_OPTS=-Dmaven.repo.local="+deps+"/maven "+
		"-Daether.enhancedLocalRepository.trackingFilename=untracked -Djansi.passthrough=false -Djansi.strip=true")
	s.need(t, &jdkToolchain, declared, src)
	s.need(t, &mavenToolchain, environment.Declared{Min: "3.6.3"}, src)
	s.useJDK(t, &mavenToolchain, "mvnw")
	s.Notes = append(s.Notes, "skeptic_maven.sh is part of skeptic. It downloads the dependencies and plugins that the poms name, and takes the release "+
		"for a snapshot that cannot be had. Maven cannot turn off the extensions that they name, so those may run with network.")
	// A parent may be anywhere in the tree.
	if s.Files, err = src.buildFiles(ctx, ".", mavenFile); err != nil {
		return Setup{}, err
	}
	s.Files = slices.DeleteFunc(s.Files, func(file string) bool { return strings.Contains("/"+file, "/src/test/") })
	for _, name := range []string{"extensions.xml", "maven.config", "jvm.config"} {
		s.Files = append(s.Files, path.Join(top, ".mvn", name))
	}
	s.Lists = map[string]string{"skeptic_maven.sh": mavenDownloader}
	var modules []string
	if top != t.dir {
		modules = []string{"-pl", "./" + strings.TrimPrefix(t.dir, top+"/"), "-am"}
	}
	// All modules share one environment. What one of them lacks is for its own build to report.
	s.add(verdict.StageDownload, "sh", deps+"/skeptic_maven.sh", environment.Dependencies+"/maven", surefire).Optional = true
	// Maven writes to its repository, so each export has one of links.
	s.add(verdict.StageLink, "cp", "-Rs", environment.Dependencies+"/maven", deps)
	s.add(verdict.StageLink, "find", environment.Dependencies, "-maxdepth", "2", "-name", "replaced.txt", "-exec", "cat", "{}", "+")
	mvn := slices.Concat([]string{"mvn", "-B", "-ntp", "-o"}, modules)
	if t.Test == "" {
		s.add(verdict.StageBuild, append(mvn, "compile")...)
		return s, nil
	}
	class, method := testClass(t.File), "#"+t.Test+"+"+t.Test+"[*]"
	s.add(verdict.StageTest, slices.Concat(mvn, mavenChecks, []string{"process-test-classes", surefire + ":test", "-Dtest=" + class + method + "," + class + "$*" + method,
		"-Dsurefire.failIfNoSpecifiedTests=false", "-Dsurefire.useFile=false", "-Dsurefire.reportFormat=plain"})...)
	return s, nil
}

// outermostPom returns the folder to run Maven in, since modules depend on each other. It
// also returns the text of the poms from dir up to there.
func outermostPom(ctx context.Context, src Source, dir string) (top, poms string, err error) {
	for at, ok := dir, true; ok && top != "."; at, ok = nearest(src.Tree, path.Dir(at), "pom.xml") {
		pom, err := src.Read(ctx, path.Join(at, "pom.xml"))
		if err != nil {
			return "", "", err
		}
		if at == dir || listsModule(pom, strings.TrimPrefix(top, at+"/")) {
			top, poms = at, poms+pom
		}
		if at == "." {
			break
		}
	}
	return top, poms, nil
}

func listsModule(pom, folder string) bool {
	return regexp.MustCompile(`<(module|subproject)>\s*(\./)?` + regexp.QuoteMeta(folder) + `(/|/pom\.xml)?\s*<`).MatchString(pom)
}
