package textfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/textfile"
)

func TestMarkedTextReadsAsUTF8(t *testing.T) {
	for _, saved := range []string{"é\n", "\uFEFFé\n", "\xff\xfe\xe9\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		text, err := textfile.ReadAll("f", strings.NewReader(saved), 1<<20)
		require.NoError(t, err)
		require.Equal(t, "é\n", string(text))
		require.Equal(t, "é\n", string(textfile.Decode([]byte(saved))))
	}
}

func TestNoEncodingIsGuessed(t *testing.T) {
	for saved, place := range map[string]string{"a\ncaf\xe9\n": "f:2: ", "\uFEFFcaf\xe9": "f:1: ", "a\x00b\x00": "f holds zero bytes"} {
		_, err := textfile.ReadAll("f", strings.NewReader(saved), 1<<20)
		require.ErrorIs(t, err, textfile.ErrEncoding)
		require.ErrorContains(t, err, place)
	}
	require.Equal(t, "caf\xe9", string(textfile.Decode([]byte("caf\xe9"))))
}
