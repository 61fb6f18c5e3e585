package github

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type countingTransport struct{ sent int }

func (c *countingTransport) RoundTrip(*http.Request) (*http.Response, error) {
	c.sent++
	return &http.Response{Header: http.Header{}, Body: http.NoBody}, nil
}

func TestTransportPassesOnlyReadsToItsOrigin(t *testing.T) {
	const api = "https://api.github.localhost"
	for _, tc := range []struct {
		method, url, body string
		passes            bool
	}{
		{"GET", api + "/repos/o/r", "", true},
		{"POST", api + "/graphql", `{"query":"query Q { a }","variables":{"name":"mutation"}}`, true},
		{"POST", api + "/graphql", `{"query":"mutation { a }"}`, false},
		{"POST", api + "/graphql", `{"query":"query Q { a } mutation M { b }","operationName":"M"}`, false},
		{"POST", api + "/graphql", `{"query":"query Q { a } \u006dutation M { b }"}`, false},
		{"POST", api + "/graphql", `not JSON`, false},
		{"POST", api + "/repos/o/r/issues", `{"query":"query Q { a }"}`, false},
		{"PATCH", api + "/repos/o/r/issues/1", "{}", false},
		{"PUT", api + "/repos/o/r/issues/1/lock", "", false},
		{"DELETE", api + "/repos/o/r", "", false},
		{"GET", "https://pages.github.localhost/", "", false},
		{"GET", "http://api.github.localhost/", "", false},
		{"GET", api + ":8443/", "", false},
	} {
		next := &countingTransport{}
		guard := readOnly{origin: &url.URL{Scheme: "https", Host: "api.github.localhost"}, graphQLURL: api + "/graphql", next: next}
		req, err := http.NewRequest(tc.method, tc.url, strings.NewReader(tc.body))
		require.NoError(t, err)
		resp, err := guard.RoundTrip(req)
		if err == nil {
			require.NoError(t, resp.Body.Close())
		}
		require.Equal(t, tc.passes, err == nil, "%+v", tc)
		require.Equal(t, tc.passes, next.sent == 1, "%+v", tc)
	}
}
