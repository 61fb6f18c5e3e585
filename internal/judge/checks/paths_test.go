package checks

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestACountMatchesAtAnyDepth(t *testing.T) {
	b := newFixture(t, branched(t, nil, gittest.Files{"sub/b.pem": ""}))
	require.Equal(t, fail, b.check(`{count: {files: "*.pem", max: 0}}`).Verdict)
	require.Equal(t, pass, b.check(`{count: {files: "/*.pem", max: 0}}`).Verdict)
	require.Equal(t, pass, b.check(`{count: {files: "*.key", max: 0}}`).Verdict)
}

func TestACriticalFolderMayBeSpelledAnyWay(t *testing.T) {
	for _, pattern := range []string{"checkout", "checkout/", "/checkout", "./checkout/**", "checkout/*"} {
		critical := protocol.Critical{verdict.Money: {Paths: []string{pattern}}}
		require.Equal(t, verdict.Money, protocol.PathDomain(critical, []verdict.Evidence{{Path: "checkout/cart/a.py"}}).Domain, pattern)
		require.Equal(t, verdict.Ordinary, protocol.PathDomain(critical, []verdict.Evidence{{Path: "checkouts/a.py"}}).Domain, pattern)
	}
}
