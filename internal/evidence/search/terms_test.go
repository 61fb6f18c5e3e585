package search

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func termsOf(text string) []term {
	var terms []term
	eachTextTerm(text, func(t term, _ string) { terms = append(terms, t) })
	return terms
}

func TestSpellingsOfOneNameAgree(t *testing.T) {
	for a, b := range map[string]string{
		"parse_http_header": "parseHTTPHeader", "parsing": "parsed", "the retries": "retry", "URLs": "url", "ÉCOLE": "école",
	} {
		require.NotEmpty(t, termsOf(a))
		require.Equal(t, termsOf(a), termsOf(b), a)
	}
	require.Subset(t, termsOf("readTimeout"), termsOf("timeout read"))
	require.Subset(t, termsOf("连接超时了"), termsOf("超时"))
	require.NotEqual(t, termsOf("reader"), termsOf("writer"))
}

func TestAnyTextSurvivesTheCacheEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")
		doc := parse(rapid.String().Draw(t, "text") + string(data))
		decoded, ok := decodeDocument(doc.encode())
		require.True(t, ok)
		require.Equal(t, doc.encode(), decoded.encode())
		require.NotPanics(t, func() { decodeDocument(data) })
	})
}
