package model

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAServersErrorShowsNoKey(f *testing.F) {
	f.Add(400, `[{"error": {"code": 400, "message": "KEY: Unknown name \"store\""}}]`)
	f.Add(404, `{"error": {"message": "no", "metadata": {"raw": "{\"message\": \"max_tokens must be at most 8192, KEY\"}"}}}`)
	f.Add(502, "<html>KEY</html>")
	const key = "made-up-0123456789"
	f.Fuzz(func(t *testing.T, status int, body string) {
		failed, sent := newFailure(status, http.Header{}, []byte(strings.ReplaceAll(body, "KEY", key))), Request{Model: "m"}
		shown := (&Client{key: key}).explain(failed, sent, "").Error()
		require.NotContains(t, shown, key)
		require.NotContains(t, shown, "\x1b")

		var d dialect
		for tries := 0; d.adapt(failed, d.fit(sent)); tries++ {
			require.Less(t, tries, 20)
		}
	})
}
