package app

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnotherProjectsCloneDoesNotStandIn(t *testing.T) {
	for url, may := range map[string]bool{
		"https://github.com/acme/widget.git":     true,
		"git@work-alias:acme/widget.git":         true,
		"/srv/mirrors/widget.git":                true,
		"https://github.com/other/widget":        false,
		"https://git.example.com/acme/other.git": false,
	} {
		require.Equal(t, may, mayBeCloneOf("acme/widget", []string{url}), url)
	}
	require.True(t, mayBeCloneOf("acme/widget", nil))
}
