package model_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/model"
)

func TestAnAnswerToTextThatOllamaDroppedIsNotUsed(t *testing.T) {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"system_fingerprint": "fp_ollama", "choices": [{"message": {"content": "All is well."}}]}`)
	})
	routes.HandleFunc("GET /api/ps", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"models": [{"name": "tiny:1b", "context_length": 16}, {"name": "m:latest", "context_length": 4096}]}`)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	client, err := model.New(model.Options{BaseURL: server.URL + "/v1"})
	require.NoError(t, err)

	req := question()
	_, err = client.Complete(t.Context(), req)
	require.NoError(t, err)

	req.Messages[0].Text = strings.Repeat("word ", 5000)
	_, err = client.Complete(t.Context(), req)
	var refusal *model.Error
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, model.Rejected, refusal.Kind)
	require.ErrorContains(t, err, "over 4096; start Ollama with a larger OLLAMA_CONTEXT_LENGTH")
}
