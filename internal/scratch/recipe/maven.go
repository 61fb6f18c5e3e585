package recipe

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Surefire picks its provider only when tests run, too late to fetch it. Naming
// the version lets the fetch get the providers beforehand.
const (
	surefireVersion = "3.5.2"
	surefire        = "org.apache.maven.plugins:maven-surefire-plugin:" + surefireVersion
	dependencyGoal  = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:"
	// surefirePlatform is the JUnit Platform of that Surefire. Fetching the provider
	// gets other versions of its parts than Surefire looks for, so it is named too.
	surefirePlatform = "1.9.3"
)

var mavenRecipe = Builtin{
	Name:       "maven",
	Manifests:  []string{"pom.xml"},
	extensions: []string{".java"},
	Programs:   []string{"mvn"},
	TestFile:   regexp.MustCompile(`(^|/)src/test/java/(\w+/)*\w+\.java$`),
	testName:   Identifier,
	definition: `\bvoid NAME\(`,
	passed:     `^\[INFO\] \S+\.NAME([(\[].*)? -- Time elapsed: [\d.,]+ s$`,
	failed:     `^\[ERROR\] \S+\.NAME([(\[].*)? -- Time elapsed: .* <<< (FAILURE|ERROR)!`,
	Summary:    "mvn dependency:go-offline, then mvn compile or one test with Surefire",
	Guide:      "a file src/test/java/PACKAGE/NameTest.java in the module, with a test method for the framework that pom.xml lists; the test's name is the method's",
	makeScript: mavenScript,

	SteersFetch: regexp.MustCompile(`(?i)(^|/)(pom\.xml$|\.mvn(/|$))`),
}

var junitVersion = regexp.MustCompile(`(?is)(?:<artifactId>junit-(?:jupiter[\w-]*|bom)</artifactId>\s*<version>|<[\w.-]*(?:junit|jupiter)[\w.-]*>)([56])(\.\d+\.\d+)<`)

func mavenScript(ctx context.Context, src Source, t Target) (Setup, error) {
	// Modules depend on each other, so Maven runs from the outermost project.
	top := t
	var poms string
	for dir, ok := t.dir, true; ok; dir, ok = nearest(src.Tree, path.Dir(dir), "pom.xml") {
		pom, err := src.Read(ctx, path.Join(dir, "pom.xml"))
		if err != nil {
			return Setup{}, err
		}
		if dir != t.dir && !strings.Contains(pom, "<module>") {
			break
		}
		if top.dir, poms = dir, poms+pom; dir == "." {
			break
		}
	}
	s := NewSetup("a Maven project", top, "MAVEN_ARGS=-o", "MAVEN_OPTS=-Dmaven.repo.local="+deps+"/maven "+
		"-Daether.enhancedLocalRepository.trackingFilename=untracked -Djansi.passthrough=false -Djansi.strip=true")
	s.Notes = []string{"Maven cannot turn off the extensions and plugins that pom.xml names: they may run, with network, while dependencies are fetched."}
	mvn := []string{"mvn", "-B", "-ntp"}
	if top.dir != t.dir {
		mvn = append(mvn, "-pl", "./"+strings.TrimPrefix(t.dir, top.dir+"/"), "-am")
	}
	fetch := func(args ...string) *verdict.Command {
		c := s.add(verdict.StageFetch, slices.Concat(mvn, []string{"-q"}, args)...)
		// Offline, Maven would distrust what it tracked as a mirror's.
		c.Env = []string{"MAVEN_ARGS=", "MAVEN_OPTS=-Dmaven.repo.local=" + deps + "/maven"}
		return c
	}
	fetch(dependencyGoal+"go-offline", surefire+":help")
	for _, artifact := range testProviders(poms) {
		fetch(dependencyGoal+"get", "-Dartifact="+artifact).Optional = true
	}
	if t.Test == "" {
		s.add(verdict.StageBuild, slices.Concat(mvn, []string{"-o", "compile"})...)
		return s, nil
	}
	class := strings.TrimSuffix(path.Base(t.File), ".java")
	s.add(verdict.StageTest, slices.Concat(mvn, []string{"-o", "test-compile", surefire + ":test", "-Dtest=" + class + "#" + t.Test,
		"-Dsurefire.failIfNoSpecifiedTests=false", "-Dsurefire.useFile=false", "-Dsurefire.reportFormat=plain"})...)
	return s, nil
}

// testProviders lists what Surefire will look for, given the text of the project's poms.
func testProviders(poms string) []string {
	provider := func(name string) string { return "org.apache.maven.surefire:surefire-" + name + ":" + surefireVersion }
	switch match := junitVersion.FindStringSubmatch(poms); {
	case match != nil:
		platform := strings.Replace(match[1], "5", "1", 1) + match[2]
		const launcher = "org.junit.platform:junit-platform-launcher:"
		return []string{provider("junit-platform"), launcher + surefirePlatform, launcher + platform,
			"org.junit.jupiter:junit-jupiter-engine:" + match[1] + match[2]}
	case strings.Contains(poms, "testng"):
		return []string{provider("testng")}
	}
	return []string{provider("junit4")}
}
