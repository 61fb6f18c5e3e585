package recipe

import (
	"context"
	"regexp"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

var rustRecipe = Builtin{
	Name:        "rust",
	Manifests:   []string{"Cargo.toml"},
	extensions:  []string{".rs"},
	Programs:    []string{"cargo"},
	TestFile:    regexp.MustCompile(`(^|/)tests/\w+\.rs$`),
	testName:    Identifier,
	inlineTests: true,
	definition:  `#\[(\w+::)?test\b.*\]\s*(#\[.*\]\s*)*(pub )?(async )?fn NAME\(`,
	passed:      `^test (\S+::)?NAME( - should panic)? \.\.\. ok$`,
	failed:      `^test (\S+::)?NAME( - should panic)? \.\.\. FAILED$`,
	died:        `^thread '(\S+::)?NAME'.* has overflowed its stack`,
	withheld:    []string{".cargo", "rust-toolchain", "rust-toolchain.toml"},
	Summary:     "cargo vendor, then cargo build or cargo test",
	Guide:       "a file tests/NAME.rs in the crate, with #[test] fn name(), using the crate's public API",
	makeScript:  rustScript,
}

var integrationTest = regexp.MustCompile(`^tests/(\w[\w-]*)\.rs$`)

func rustScript(_ context.Context, _ Source, t Target) (Setup, error) {
	s := NewSetup("a Rust crate", t, "CARGO_HOME="+deps+"/cargo", "CARGO_NET_OFFLINE=true")
	// Vendored crates build without the user's mirror and token. Cargo prints the config that points to them.
	s.add(verdict.StageFetch, "sh", "-c", `unset CARGO_HOME CARGO_NET_OFFLINE; mkdir -p "$0" && `+
		`cargo vendor --respect-source-config "$0/vendor" > "$0/config.toml"`, deps+"/cargo")
	switch match := integrationTest.FindStringSubmatch(t.inProject()); {
	case t.Test == "":
		s.add(verdict.StageBuild, "cargo", "build")
	case match != nil:
		s.add(verdict.StageTest, "cargo", "test", "--test", match[1], "--", t.Test)
	default:
		s.add(verdict.StageTest, "cargo", "test", "--tests", "--", t.Test)
	}
	return s, nil
}
