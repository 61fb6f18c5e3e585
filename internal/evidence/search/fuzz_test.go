package search

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzADocumentSurvivesItsCache(f *testing.F) {
	f.Add("// @generated\nfunc parseHTTPHeader() {\n\treturn \"no such header here\"\n}\n")
	f.Add(string(parse("def f():\n    pass\n").encode()))
	f.Fuzz(func(t *testing.T, text string) {
		stored := parse(text).encode()
		doc, ok := decodeDocument(stored)
		require.True(t, ok)
		require.Equal(t, stored, doc.encode())

		if damaged, ok := decodeDocument([]byte(text)); ok {
			q := &query{}
			q.addText(text, 1)
			require.Len(t, newScan(q, []*document{damaged, doc}).matches(), 2)
		}
	})
}
