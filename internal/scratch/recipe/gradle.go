package recipe

import (
	"cmp"
	"context"
	_ "embed" // for the scripts in jvm/
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/environment"
)

var (
	gradleSettings = []string{"settings.gradle", "settings.gradle.kts"}
	gradleBuilds   = []string{"build.gradle", "build.gradle.kts"}
)

var gradleRecipe = Builtin{
	Name:       "gradle",
	Manifests:  slices.Concat(gradleBuilds, gradleSettings),
	extensions: mavenRecipe.extensions,
	Programs:   []string{"gradle", "./gradlew"},
	Registry:   "maven",
	Toolchains: []*environment.Toolchain{&jdkToolchain, &gradleToolchain},
	TestFile:   jvmTestFile,
	testName:   Identifier,
	tests:      jvmTests,
	definition: jvmDefinition,
	passed:     `^SUCCESS: \S+\.NAME([(\[].*)?$`,
	failed:     `^FAILURE: \S+\.NAME([(\[].*)?$`,
	Summary:    "a download of what the build scripts ask for, then gradle classes or gradle test --tests",
	Guide:      "a file src/test/java/PACKAGE/NameTest.java in the project, with a test method for the framework that its build script lists; the test's name is the method's",
	makeScript: gradleScript,

	yieldsToConfig: true,
}

var gradleToolchain = environment.Toolchain{
	Name: "gradle", Program: "gradle", Probe: `"$p" --version | grep '^Gradle '`,
	// A build script works throughout its major version.
	Releases: releases("6 2019-11-08", "7 2021-04-09", "8 2023-02-13", "9 2025-07-31"),
	Conda:    []string{"gradle", "--no-deps"},
}

// gradleJDKs holds the JDKs that each Gradle runs on.
var gradleJDKs = map[string]environment.Declared{"6": {Below: "16"}, "7": {Below: "18"}, "8": {Below: "22"}, "9": {Min: "17"}}

var (
	//go:embed jvm/skeptic_gradle.sh
	gradleStages string
	//go:embed jvm/init.gradle
	gradleInit string
	//go:embed jvm/download.gradle
	gradleDownloader string

	gradleFile = regexp.MustCompile(`\.(gradle(\.kts)?|lockfile|versions\.toml)$|(^|/)(gradle\.properties$|(buildSrc|build-logic)/)|^gradle/|` +
		`^([^/]+\.properties|(?i:versions?)(\.\w+)?)$`)
	wrapperVersion = regexp.MustCompile(`(?m)^distributionUrl=.*gradle-(\d+)\.`)
	gradleJDK      = regexp.MustCompile(`(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)\)`)
)

// gradleProperties replace the settings that would outlive a run or bypass the init script.
const gradleProperties = `org.gradle.daemon=false
org.gradle.console=plain
org.gradle.welcome=never
org.gradle.vfs.watch=false
org.gradle.configuration-cache=false
org.gradle.unsafe.configuration-cache=false
org.gradle.unsafe.isolated-projects=false
org.gradle.dependency.verification=off
kotlin.compiler.execution.strategy=in-process
`

func gradleScript(ctx context.Context, src Source, t Target) (Setup, error) {
	top, ok := nearest(src.Tree, t.dir, gradleSettings...)
	if !ok {
		top = t.dir
	}
	files, err := src.buildFiles(ctx, top, gradleFile)
	if err != nil {
		return Setup{}, err
	}
	gradle, jdk, err := gradleVersions(ctx, src, top, files)
	if err != nil {
		return Setup{}, err
	}
	s := NewSetup("a Gradle project", Target{dir: top}, "GRADLE_USER_HOME="+deps+"/gradle")
	s.need(t, &jdkToolchain, jdk, src)
	s.need(t, &gradleToolchain, gradle, src)
	s.useJDK(t, &gradleToolchain, "gradlew")
	s.Notes = append(s.Notes, "skeptic_gradle.sh is part of skeptic. install runs the build scripts to list what they lack, and download gets that without them. "+
		"The two repeat until nothing new is listed.")
	s.Files, s.Rounds = files, 12
	s.Lists = map[string]string{
		"skeptic_gradle.sh": gradleStages, "download/build.gradle": gradleDownloader, "download/settings.gradle": "",
		"gradle/init.d/skeptic.gradle": gradleInit, "gradle/gradle.properties": gradleProperties,
	}
	if len(t.declared.Fetch) == 0 {
		s.Env = append(s.Env, "SKEPTIC_REPOSITORY="+environment.Dependencies+"/maven")
	}
	s.add(verdict.StageDownload, "sh", deps+"/skeptic_gradle.sh", "download", environment.Dependencies).Dir = DepsDir + "/download"
	// What one project lacks is for its own build to report.
	s.add(verdict.StageInstall, "sh", deps+"/skeptic_gradle.sh", "install", environment.Dependencies).Optional = true
	// A contract's command does without this stage, so git cannot tell it that nothing changed.
	s.add(verdict.StageGenerate, "sh", deps+"/skeptic_gradle.sh", "tag", environment.Tag).Optional = true
	if t.Test == "" {
		s.add(verdict.StageBuild, "gradle", "--offline", "classes")
		return s, nil
	}
	project, _, _ := strings.Cut("/"+t.File, "/src/test/")
	class := testClass(t.File)
	s.add(verdict.StageTest, "gradle", "--offline", "-Dskeptic.report=true", "test", "--tests", class+"."+t.Test, "--tests", class+"$*."+t.Test).Dir = path.Join(TreeDir, project)
	return s, nil
}

// gradleVersions returns what the project in top says of its Gradle, and of a JDK that this runs on.
func gradleVersions(ctx context.Context, src Source, top string, files []string) (gradle, jdk environment.Declared, err error) {
	text, err := src.readAll(ctx, files)
	if err != nil {
		return gradle, jdk, err
	}
	if match := wrapperVersion.FindStringSubmatch(text); match != nil {
		gradle.Pinned = environment.Newest(match[1], gradleToolchain.Releases[0].Version)
	}
	jdk, err = src.declaredJDK(ctx, top, text)
	if match := gradleJDK.FindStringSubmatch(text); match != nil {
		jdk.Pinned = match[1]
	}
	runsOn := gradleJDKs[gradleToolchain.Choose(gradle, src.Dated.Time).Wanted]
	jdk.Min = environment.Newest(jdk.Min, runsOn.Min)
	if jdk.Below == "" || environment.Newest(jdk.Below, runsOn.Below) == jdk.Below {
		jdk.Below = cmp.Or(runsOn.Below, jdk.Below)
	}
	return gradle, jdk, err
}
