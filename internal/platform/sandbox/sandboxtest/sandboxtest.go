// Package sandboxtest gives tests the real sandbox.
package sandboxtest

import (
	"os"
	"os/exec"
	"testing"

	"github.com/skeptic/skeptic/internal/platform/sandbox"
)

// New returns the sandbox, which hides the folders given. Where none works it
// skips the test, or fails it when CI=true and bubblewrap is installed.
func New(t testing.TB, hide ...string) *sandbox.Sandbox {
	t.Helper()
	box, err := sandbox.Detect(t.Context(), sandbox.Options{Hide: hide})
	if err == nil {
		return box
	}
	if _, missing := exec.LookPath("bwrap"); missing == nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	}
	t.Skip(err)
	return nil
}
