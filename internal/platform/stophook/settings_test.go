package stophook

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const theirs = "{\n\t\"zeta\": [1.50, 2],\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"a && b hook stop\"}, {\"command\": \"skeptic hook stop old.md\"}]}],\n" +
	"\t\"SubagentStop\": [{\"hooks\": [{\"command\": \"skeptic hook stop old.md\"}]}]},\n\t\"alpha\": \"é\"\n}"

var ours = Handler{"command", "skeptic hook stop DONE.md", 600}

func TestInstallKeepsTheRest(t *testing.T) {
	once, err := Install([]byte("\uFEFF"+strings.ReplaceAll(theirs, "\n", "\r\n")), ours, Stop)
	require.NoError(t, err)
	twice, err := Install(once, ours, Stop)
	require.NoError(t, err)

	require.Equal(t, string(once), string(twice))
	require.Regexp(t, `(?s)^\{\r\n\t"zeta": \[1\.50, 2\],.*"a && b hook stop".*DONE\.md.*"alpha": "é"\r\n\}\r\n$`, string(once))
	require.NotContains(t, string(once), "old.md")
}

func TestInstallRefusesWhatItCannotKeep(t *testing.T) {
	for _, settings := range []string{`{"hooks": {},}`, `[]`, `{"hooks": {"Stop": {}}}`, `{"disableAllHooks": true}`} {
		_, err := Install([]byte(settings), ours, Stop)
		require.Error(t, err, settings)
	}
}

func TestOwnSettingsChangeOnlyWithTheHook(t *testing.T) {
	installed, err := Install(nil, ours, Stop)
	require.NoError(t, err)
	with := func(key string) string { return strings.TrimSuffix(string(installed), "}\n") + "," + key + "}" }
	for settings, same := range map[string]bool{
		with(`"permissions": {"allow": ["Read"]}`):          true,
		with(`"env": {"EDITOR": "ed"}`):                     true,
		with(`"env": {"SKEPTIC_HOME": "/tmp/new"}`):         false,
		with(`"disableAllHooks": true`):                     false,
		with(`"hooks": {}`):                                 false,
		with(``):                                            false,
		strings.Replace(string(installed), "600", "1", 1):   false,
		strings.Replace(string(installed), "DONE", "MY", 1): false,
		"": false,
	} {
		require.Equal(t, same, OwnSettings(settings) == OwnSettings(string(installed)), settings)
	}
}
