package intake

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const filledForm = "### Checks\n\n- [x] I searched. Nothing came up.\n- [ ] I will send a fix\n\n### Logs\n\n_No response_\n\n### What happened?\n\n"

func TestAFormsOwnTextIsNotTheReporters(t *testing.T) {
	require.Equal(t, []string{"It hangs."}, Read(verdict.Issue{Title: "Stuck", Body: filledForm + "It hangs."}, Options{}).Written())
}

func TestOnlyImages(t *testing.T) {
	const image = "![screenshot](https://example.com/1.png)"
	for body, want := range map[string]bool{
		image:                             true,
		filledForm + image:                true,
		"Beim Start kommt das:\n" + image: true,
		`<img width="500" src="https://example.com/a1b2">`:          true,
		"See https://example.com/shot.PNG":                          true,
		"https://github.com/user-attachments/assets/0a1b-2c3d-4e5f": true,
		"":                             false,
		"See https://example.com/page": false,
		image + "\n\n```\nValueError: the queue has no room\n```": false,
		image + strings.Repeat(" The last row is cut off.", 6):    false,
	} {
		require.Equal(t, want, Read(verdict.Issue{Title: "Error on start", Body: body}, Options{}).OnlyImages(), body)
	}
}
