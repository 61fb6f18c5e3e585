package model

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/openai/openai-go/v3"
)

// checkOllama fails if the answer in body is Ollama's, and req may not have fitted
// the context in which it runs the model. Ollama drops what does not fit and
// answers all the same; only its list of loaded models tells the size.
func (c *Client) checkOllama(ctx context.Context, req Request, body []byte) error {
	var answer struct {
		Fingerprint string `json:"system_fingerprint"`
	}
	if json.Unmarshal(body, &answer) != nil || answer.Fingerprint != "fp_ollama" {
		return nil
	}
	var loaded struct {
		Models []struct {
			Name    string
			Context int `json:"context_length"`
		}
	}
	// A proxy may not pass this on, and then nothing tells.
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
