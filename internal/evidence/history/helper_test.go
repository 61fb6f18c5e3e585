package history

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

type files = gittest.Files

const (
	broken = "package q\n\nfunc Pop(q []int) int {\n\tlast := len(q)\n\treturn q[last]\n}\n"
	fixed  = "package q\n\nfunc Pop(q []int) int {\n\tlast := len(q) - 1\n\treturn q[last]\n}\n"
)

const repo = "acme/widget"

func read(title, body string) intake.Report {
	return intake.Read(verdict.Issue{Number: 7, Title: title, Body: body}, intake.Options{Host: "github.com", Repo: repo})
}

func resolve(t *testing.T, view *gitrepo.View, report intake.Report, readings ...Reading) verdict.Baseline {
	t.Helper()
	b, err := ResolveVersions(t.Context(), view, repo, report, readings)
	require.NoError(t, err)
	return b
}
