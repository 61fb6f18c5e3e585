package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
)

const sample = "max_tokens: 5000\ndecisions: [notes/**]\ncritical:\n  money:\n    labels: [Zahlungsprüfung]\n"

func TestParseReadsAFileHoweverItWasSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(sample, "\n", "\r\n"))
		require.NoError(t, err)
		return text
	}
	want := config.Config{
		MaxTokens: 5000, Decisions: []string{"notes/**"},
		Critical: map[verdict.Domain]protocol.Signs{verdict.Money: {Labels: []string{"Zahlungsprüfung"}}},
	}
	for name, text := range map[string]string{
		"plain": sample, "BOM": "\uFEFF" + sample, "markers": "---\n" + sample + "---\n", "null": sample + "hooks:\n",
		"PowerShell": utf16(unicode.LittleEndian, unicode.UseBOM), "big-endian": utf16(unicode.BigEndian, unicode.UseBOM),
	} {
		got, err := config.Parse("c.yaml", strings.NewReader(text))
		require.NoError(t, err, name)
		require.Equal(t, want, got, name)
	}
	empty, err := config.Parse("c.yaml", strings.NewReader("# nothing yet\n"))
	require.NoError(t, err)
	require.Equal(t, config.DefaultMaxTokens, empty.Tokens())
}

func TestParseNamesTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"max_tokens: 1\nmax_token: 2\n":          `c.yaml:2: unknown key "max_token"; the keys here are`,
		"critical:\n  money:\n    path: [a]\n":   `c.yaml:3: unknown key "path"; the keys here are labels, paths`,
		"maintainers:\n  - ana\n  - acme/core\n": "c.yaml:3: maintainers.1: must be one person's login",
		"critical:\n  cash:\n    paths: [a]\n":   "c.yaml:2: critical.cash: unknown key",
		"\ndecisions: docs\n":                    `c.yaml:2: "decisions" must hold a list`,
		"decisions:\n  - ok\n  - \"a[\"\n":       `c.yaml:3: decisions.1: "a[" is not a glob`,
		"max_tokens: 1\nmax_tokens: 2\n":         "c.yaml:2: mapping key \"max_tokens\" already defined",
		"\n\nmax_tokens: lots\n":                 `c.yaml:3: "max_tokens" must hold a whole number`,
		"max_tokens: 1.5\n":                      `c.yaml:1: "max_tokens" must hold a whole number`,
		"max_tokens: -1\n":                       "c.yaml:1: max_tokens: must be a positive number",
		"max_tokens: 1\n---\nmax_tokens: 2\n":    "c.yaml:2: a second document",
		"critical:\n\tmoney: {}\n":               "c.yaml:2: found character that cannot start any token; check the indentation",
		strings.Repeat("# padding\n", 1<<20/9+1): "c.yaml is over the limit of 1 MiB",
	} {
		_, err := config.Parse("c.yaml", strings.NewReader(text))
		require.ErrorContains(t, err, want)
	}
}

func TestFromEnv(t *testing.T) {
	for _, name := range []string{"SKEPTIC_HOME", "SKEPTIC_STORE", "SKEPTIC_MODEL", "SKEPTIC_PANEL", "SKEPTIC_MODEL_API", "SKEPTIC_MODEL_CONTEXT", "SKEPTIC_MODEL_TIMEOUT", "SKEPTIC_MODEL_OUTPUT", "SKEPTIC_MODEL_EFFORT"} {
		t.Setenv(name, "")
	}
	t.Setenv("XDG_STATE_HOME", "/state")
	t.Setenv("OPENAI_API_KEY", "key")
	bare, err := config.FromEnv()
	require.NoError(t, err)
	require.Equal(t, "/state/skeptic/store", bare.Store)
	require.Zero(t, bare.Models, "a key alone sets no model")

	t.Setenv("SKEPTIC_MODEL", "big")
	one, err := config.FromEnv()
	require.NoError(t, err)
	require.Equal(t, []string{"big"}, one.Models.Panel)
	require.ErrorContains(t, one.Models.Differs(bare.Models), "SKEPTIC_MODEL is")

	t.Setenv("SKEPTIC_PANEL", "a, b,")
	panel, err := config.FromEnv()
	require.NoError(t, err)
	require.Equal(t, []string{"a", "b"}, panel.Models.Panel)
	require.ErrorContains(t, panel.Models.Differs(one.Models), "SKEPTIC_PANEL is")

	for _, timeout := range []string{"600", "0s", "-1m"} {
		t.Setenv("SKEPTIC_MODEL_TIMEOUT", timeout)
		_, err = config.FromEnv()
		require.ErrorContains(t, err, "SKEPTIC_MODEL_TIMEOUT")
	}
	t.Setenv("SKEPTIC_MODEL_TIMEOUT", "1h")
	patient, err := config.FromEnv()
	require.NoError(t, err)
	require.Equal(t, time.Hour, patient.ModelTimeout)
	require.NoError(t, patient.Models.Differs(panel.Models), "a run can be resumed with more patience")

	t.Setenv("SKEPTIC_MODEL_CONTEXT", "32k")
	_, err = config.FromEnv()
	require.ErrorContains(t, err, "SKEPTIC_MODEL_CONTEXT")
}

func TestTheSettingsOfAReply(t *testing.T) {
	t.Setenv("SKEPTIC_MODEL", "m")
	t.Setenv("SKEPTIC_MODEL_CONTEXT", "100000")
	for _, c := range []struct{ output, effort, fault string }{
		{"50000", "high", ""}, {"50001", "", "from 500 to 50000"}, {"32k", "", "SKEPTIC_MODEL_OUTPUT"}, {"", "hard", "SKEPTIC_MODEL_EFFORT"},
	} {
		t.Setenv("SKEPTIC_MODEL_OUTPUT", c.output)
		t.Setenv("SKEPTIC_MODEL_EFFORT", c.effort)
		env, err := config.FromEnv()
		if c.fault != "" {
			require.ErrorContains(t, err, c.fault)
			continue
		}
		require.NoError(t, err)
		unset := env.Models
		unset.Output = 0
		require.ErrorContains(t, unset.Differs(env.Models), `SKEPTIC_MODEL_OUTPUT is "" here, but the run was started with "50000"`)
		unset.Output, unset.Effort = 50000, ""
		require.ErrorContains(t, unset.Differs(env.Models), "SKEPTIC_MODEL_EFFORT")
	}
}
