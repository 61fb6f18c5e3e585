package stophook

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzInstallingGivesSettingsWithTheHook(f *testing.F) {
	f.Add("")
	f.Add("{\r\n\t\"env\": {\"A\": \"b\"}\r\n}")
	f.Add(`{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "lint"}, {"command": "skeptic hook stop old.md"}]}]}}`)
	f.Add(`{"hooks": null, "hooks": {"Stop": null}}`)
	f.Add(`{"hooks": {"Stop": null}}`)
	f.Add(`{"hooks": null}`)
	handler := Handler{Type: "command", Command: "skeptic hook stop DONE.md", Timeout: 60}
	f.Fuzz(func(t *testing.T, settings string) {
		installed, err := Install([]byte(settings), handler, Stop)
		if err != nil {
			return
		}
		require.True(t, json.Valid(installed), "%s", installed)
		require.Contains(t, OwnSettings(string(installed)), `Stop{"command":"skeptic hook stop DONE.md"`, "%s", installed)
		again, err := Install(installed, handler, Stop)
		require.NoError(t, err)
		require.Equal(t, OwnSettings(string(installed)), OwnSettings(string(again)))
	})
}
