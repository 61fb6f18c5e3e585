package model

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/openai/openai-go/v3"
)

// checkOllama fails if req may have been too large for the model's context. Ollama
// silently drops what does not fit. Only its list of loaded models tells the size of
// the context.
func (c *Client) checkOllama(ctx context.Context, req Request) error {
	var body []byte
	var loaded struct {
		Models []struct {
			Name    string
			Context int `json:"context_length"`
		}
	}
	// A proxy may not pass this request on, and then the check is skipped.
	if (&openai.Client{Options: c.options}).Get(ctx, "../api/ps", nil, &body) == nil {
		_ = json.Unmarshal(body, &loaded)
	}
	for _, m := range loaded.Models {
		same := strings.EqualFold(m.Name, req.Model) || strings.EqualFold(m.Name, req.Model+":latest")
		if same && m.Context > 0 && req.Tokens() > m.Context {
			return fmt.Errorf("it has about %d tokens, and Ollama drops what is over %d; start Ollama with a larger OLLAMA_CONTEXT_LENGTH, and give SKEPTIC_MODEL_CONTEXT the same", req.Tokens(), m.Context)
		}
	}
	return nil
}
