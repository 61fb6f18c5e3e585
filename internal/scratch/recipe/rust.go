package recipe

import (
	"context"
	_ "embed" // for the script in rust/
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/environment"
)

var rustRecipe = Builtin{
	Name:        "rust",
	Manifests:   []string{"Cargo.toml"},
	extensions:  []string{".rs"},
	Programs:    []string{"cargo"},
	Toolchains:  []*environment.Toolchain{&rustToolchain, &cargoToolchain},
	TestFile:    regexp.MustCompile(`(^|/)tests/\w+\.rs$`),
	testName:    Identifier,
	inlineTests: true,
	definition:  `#\[(\w+::)?test\b.*\]\s*(#\[.*\]\s*)*(pub )?(async )?fn NAME\(`,
	passed:      `^test (\S+::)?NAME( - should panic)? \.\.\. ok$`,
	failed:      `^test (\S+::)?NAME( - should panic)? \.\.\. FAILED$`,
	died:        `^thread '(\S+::)?NAME'.* has overflowed its stack`,
	withheld:    []string{".cargo", "rust-toolchain", "rust-toolchain.toml"},
	Summary:     "cargo vendor, then cargo build or cargo test",
	Guide: "a file tests/NAME.rs in the crate, with #[test] fn name(), using the crate's public API. " +
		`It gets the default features, "full" if there is one, and any that it names in #![cfg(feature = "NAME")]`,
	makeScript: rustScript,
}

var (
	rustToolchain = rustInstallation("rust")
	// cargoToolchain downloads. An old Cargo knows neither dates nor today's registries.
	cargoToolchain = rustInstallation("cargo")

	//go:embed rust/skeptic_rust.sh
	rustSteps string
)

func rustInstallation(name string) environment.Toolchain {
	return environment.Toolchain{
		Name: name, Program: "rustc", Folders: []string{`"$RUSTUP_HOME"/toolchains/[0-9s]*`},
		Probe: `"$p" --version && "$p" --print sysroot`, Conda: []string{"rust"},
	}
}

func rustScript(ctx context.Context, src Source, t Target) (Setup, error) {
	crates, err := readCrates(ctx, src)
	if err != nil {
		return Setup{}, err
	}
	root, own := crates.workspace(t.dir), crates[t.dir]
	s := NewSetup("a Rust crate", t, "PATH="+rustToolchain.Root()+"/bin:$PATH", "CARGO_HOME="+deps+"/cargo", "CARGO_NET_OFFLINE=true",
		"CARGO_INCREMENTAL=0", "CARGO_PROFILE_DEV_DEBUG=0", "CARGO_PROFILE_TEST_DEBUG=0")
	if err := s.needRust(ctx, src, t, crates.oldestRust(t.dir, root)); err != nil {
		return Setup{}, err
	}
	s.need(t, &cargoToolchain, environment.Declared{}, src)
	s.Toolchains[1] = s.Toolchains[1].Preferring(environment.AnyVersion, "1.93", "")
	s.Notes = append(s.Notes, "skeptic_rust.sh is part of skeptic. download runs cargo vendor, and install compiles the dependencies. "+
		"run has cargo test run the one test, with the features that its file asks for, or else with all.")
	s.Files = append(crates.manifests(), path.Join(root, "Cargo.lock"))
	s.Lists = map[string]string{"skeptic_rust.sh": rustSteps, "targets.txt": crates.targetFiles()}

	step := func(stage verdict.Stage, args ...string) *verdict.Command {
		return s.add(stage, append([]string{"sh", deps + "/skeptic_rust.sh"}, args...)...)
	}
	var features []string
	if _, ok := own.Features["full"]; ok && t.Test != "" {
		features = []string{"full"}
	}
	download := step(verdict.StageDownload, "download", environment.Dependencies)
	download.Dir, download.Env = path.Join(TreeDir, root), []string{"PATH=" + cargoToolchain.Root() + "/bin:$PATH"}
	if !holds(src.Tree, root, "Cargo.lock") {
		download.Args = append(download.Args, environment.AsOf)
	}
	step(verdict.StageInstall, "install", environment.Dependencies, strings.Join(features, " "))
	step(verdict.StageLink, "link", environment.Dependencies).Dir = path.Join(TreeDir, root)
	if t.Test == "" {
		s.add(verdict.StageBuild, "cargo", "build")
		return s, nil
	}
	place := own.locate(t.inProject(), func(file string) bool { return holds(src.Tree, t.dir, file) })
	run := "run"
	if place.undeclared {
		run = "declared"
	}
	step(verdict.StageTest, append([]string{run, t.inProject(), t.Test, place.module, strings.Join(append(features, place.features...), " ")}, place.options...)...)
	return s, nil
}

var rustChannel = regexp.MustCompile(`(?m)^\s*(?:channel\s*=\s*["'])?(1\.\d+|nightly)\b`)

// yearEnds lists the minor version of Rust at the end of each year. Only these are
// downloaded for a date, so that a range of commits needs few.
var yearEnds = []int{41, 49, 57, 66, 75, 83, 92}

// needRust asks for the version that the tree pins, else for one of the commit's time.
func (s *Setup) needRust(ctx context.Context, src Source, t Target, oldest string) error {
	pinned, err := src.pinnedVersion(ctx, t.dir, "rust")
	if err != nil {
		return err
	}
	for _, name := range []string{"rust-toolchain.toml", "rust-toolchain"} {
		dir, _ := nearest(src.Tree, t.dir, name)
		text, err := src.Read(ctx, path.Join(dir, name))
		switch match := rustChannel.FindStringSubmatch(text); {
		case err != nil:
			return err
		case match == nil:
		case match[1] == "nightly":
			s.Env = append(s.Env, "RUSTC_BOOTSTRAP=1")
		default:
			pinned = match[1]
		}
	}
	// A release has come out every six weeks since 1.1.
	current := 1 + int(src.Dated.Time.Sub(time.Date(2015, 6, 25, 0, 0, 0, 0, time.UTC))/(42*24*time.Hour))
	// A compiler builds the code of the three years before it, and most of the next nine months.
	wanted, from, below := max(current-3, rustMinor(oldest)), current-6, max(current, rustMinor(oldest))+26
	if i := slices.IndexFunc(yearEnds, func(minor int) bool { return minor >= max(current, wanted) }); i >= 0 {
		wanted = yearEnds[i]
	}
	if minor := rustMinor(pinned); minor >= max(yearEnds[0], rustMinor(oldest)) {
		wanted, from, below = minor, minor, minor+1
	}
	version := func(minor int) string { return fmt.Sprint("1.", minor) }
	s.need(t, &rustToolchain, environment.Declared{Min: oldest}, src)
	s.Toolchains[0] = s.Toolchains[0].Preferring(version(wanted), version(from), version(max(below, wanted+1)))
	return nil
}

// rustMinor returns 70 for 1.70.1, and 0 for no version.
func rustMinor(version string) int {
	minor, _ := strconv.Atoi(strings.Split(version+"..", ".")[1])
	return minor
}
