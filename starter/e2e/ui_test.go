package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/workflows"
)

func approvalOf(parked verdict.Record, by string) string {
	return fmt.Sprintf(`{"plan": %q, "approve": true, "by": %q}`, parked.Layer2.PlanDigest, by)
}

// uiCaller is someone who sends the UI requests. An empty host is the URL's.
type uiCaller struct{ url, host, origin string }

// send returns the status and the body, as in "200 {}".
func (c uiCaller) send(t *testing.T, method, path, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, c.url+path, strings.NewReader(body))
	require.NoError(t, err)
	request.Host = c.host
	request.Header.Set("Cookie", "_csrf=any")
	request.Header.Set("X-CSRF-Token", "any")
	if c.origin != "" {
		request.Header.Set("Origin", c.origin)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	require.Empty(t, response.Cookies(), "a browser would send it to every port")
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return fmt.Sprintf("%d %s", response.StatusCode, answer)
}

func TestTheUIAnswersOnlyItsUser(t *testing.T) {
	t.Parallel()
	w := newWorld(t).with("SKEPTIC_DEBUG=1")
	command := w.buildCommand(brokenBuild, "")
	host, _ := w.startServe()
	printed := host.printed("Temporal UI: ")
	ui, err := url.Parse(printed)
	require.NoError(t, err)
	site, token := "http://"+ui.Host, strings.TrimPrefix(ui.Path, "/")
	parked := w.run(command...).exits(5).record()
	run := "/api/v1/namespaces/default/workflows/" + parked.Run
	approve := func(c uiCaller, by string) string {
		return c.send(t, http.MethodPost, run+"/signal/"+workflows.ApprovalSignal, `{"input": {"payloads": [{"metadata": {"encoding": "anNvbi9wbGFpbg=="}, "data": "`+
			base64.StdEncoding.EncodeToString([]byte(approvalOf(parked, by)))+`"}]}}`)
	}

	for name, stranger := range map[string]uiCaller{
		"no token":            {url: site},
		"another token":       {url: site + "/" + strings.Repeat("A", len(token))},
		"a longer token":      {url: printed + "A"},
		"a foreign Host":      {url: printed, host: "other.example:" + ui.Port()},
		"a Host that is like": {url: printed, host: "127.0.0.1.other.example:" + ui.Port()},
		"a foreign Origin":    {url: printed, origin: "http://other.example"},
		"another port's page": {url: printed, origin: "http://127.0.0.1:1"},
		"a sandboxed page":    {url: printed, origin: "null"},
	} {
		for _, answer := range []string{stranger.send(t, http.MethodGet, "/", ""), stranger.send(t, http.MethodGet, run, ""), approve(stranger, name)} {
			require.Regexp(t, "^403 ", answer, name)
			require.NotContains(t, answer, token, name)
		}
	}

	user := uiCaller{url: printed, origin: site}
	require.Regexp(t, "^200 <!doctype html>", user.send(t, http.MethodGet, "", ""))
	require.Contains(t, uiCaller{url: printed, host: "localhost:9000"}.send(t, http.MethodGet, run, ""), parked.Run, "through a tunnel")
	require.Regexp(t, "^200 ", approve(user, "ana"))
	eventually(t, "serve stores a verdict", func() bool { return len(w.storedVerdicts()) > 0 })
	record := w.run(command...).exits(0).record()
	require.Equal(t, "ana", record.Layer2.ApprovedBy)
	require.Len(t, record.Layer2.Answers, 1)

	guest, _ := w.startServe()
	require.Equal(t, printed, guest.printed("Temporal UI: "))
	require.NotContains(t, host.stderr.String(), token)
	for path, content := range filesUnder(t, w.home) {
		require.Equal(t, path == "engine/address.json", strings.Contains(content, token), path)
		require.Equal(t, path == "engine/temporal.toml", strings.Contains(content, "PRIVATE KEY"), path)
	}

	host.kill()
	eventually(t, "the guest prints its own address", func() bool { return strings.Count(guest.stdout.String(), "To connect") == 2 })
	require.Equal(t, 1, strings.Count(guest.stdout.String(), token), "a token ends with its host")
}
