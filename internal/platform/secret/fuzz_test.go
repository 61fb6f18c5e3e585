package secret_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/secret"
)

func FuzzMaskingKeepsLinesAndHidesAToken(f *testing.F) {
	f.Add("export A=b\r\n-----BEGIN PRIVATE KEY-----\n", "\npassword: \"aB3dE6aB3dE6aB3dE6\"")
	f.Fuzz(func(t *testing.T, before, after string) {
		text := before + " " + token + " " + after
		for _, masked := range []string{secret.Mask(text), secret.MaskFile(".env", text)} {
			require.Equal(t, strings.Count(text, "\n"), strings.Count(masked, "\n"))
			require.LessOrEqual(t, strings.Count(masked, token), strings.Count(before+after, token))
		}
	})
}
