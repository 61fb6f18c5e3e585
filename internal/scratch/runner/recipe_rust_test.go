package runner_test

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestACargoWorkspaceRunsExactlyOneTestWithItsFeatures(t *testing.T) {
	needsProgram(t, "cargo")
	const fails = "#[test]\nfn parse() { panic!() }\n"
	repo := gittest.New(t)
	repo.Now = time.Date(2025, 6, 1, 0, 0, 0, 0, time.UTC)
	head := repo.Commit("Start", gittest.Files{
		"Cargo.toml":      "[workspace]\nmembers = ['a', 'b']\n",
		"a/Cargo.toml":    "[package]\nname = 'a'\nversion = '1.0.0'\n[features]\nfull = []\nextra = []\nbroken = []\n[dependencies]\nb = {path = '../b'}\n",
		"a/src/lib.rs":    "#[cfg(feature = \"broken\")]\ncompile_error!(\"no\");\nmod other;\n#[test]\nfn parse() {}\n#[test]\nfn parse_empty() { panic!() }\n",
		"a/src/other.rs":  fails,
		"a/tests/gate.rs": "#![cfg(all(\n  feature = \"full\", feature = \"extra\", not(feature = \"broken\")))]\nextern crate b;\n#[test]\nfn gated() { assert_eq!(b::TWO, 2) }\n",
		"b/Cargo.toml":    "[package]\nname = 'b'\nversion = '1.0.0'\nautotests = false\n[features]\ninner = []\n",
		"b/src/lib.rs":    "pub const TWO: i32 = 2;\n#[cfg(feature = \"inner\")]\nmod inner;\n",
		"b/src/inner.rs":  "#[test]\nfn hidden() {}\n",
	})
	r := newRunner(t, repo)
	passTests(t, r, head, "a/src/lib.rs::parse", "gated", "hidden")
	expect(t, r, head, reproduction("b/tests/new.rs", "new", "two is even", "#[test]\nfn new() { panic!(\"two is even\") }\n"), protocol.FailedAsClaimed)
}

func TestCratesOfTheCommitsDayFromTheRegistries(t *testing.T) {
	needsRegistries(t)
	repo := gittest.New(t)
	// Every futures-task from before 0.3.31 has been yanked since.
	head := repo.Commit("Start", gittest.Files{
		"Cargo.toml": "[package]\nname = 'a'\nversion = '1.0.0'\n[dependencies]\nfutures-task = '0.3'\n# " + rand.Text(),
		"src/lib.rs": "extern crate futures_task;\n#[test]\nfn wakes() { futures_task::noop_waker().wake() }\n",
	})
	r := newRunner(t, repo)
	require.Contains(t, passTests(t, r, head, "wakes"), "Compiling futures-task v0.3.30")
	again := passTests(t, r, head, "wakes")
	require.NotContains(t, again, "skeptic_rust.sh download")
	require.NotContains(t, again, "Compiling futures-task")
}
