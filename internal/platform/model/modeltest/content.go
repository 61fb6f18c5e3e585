package modeltest

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/model"
)

// function is a tool as both APIs describe it.
type function struct {
	Name, Description string
	Parameters        json.RawMessage
}

func (f function) tool() model.Tool {
	return model.Tool{Name: f.Name, Description: f.Description, Schema: f.Parameters}
}

// forcedTool returns the name in a choice of tool, in the form of the API given.
func forcedTool(choice json.RawMessage, api string) string {
	var named struct {
		Name     string
		Function struct{ Name string }
	}
	_ = json.Unmarshal(choice, &named) // It may be a string.
	if api == "chat" {
		return named.Function.Name
	}
	return named.Name
}

// decodeContent reads a message's content: nothing, a string, or a list of parts
// whose types have the names given.
func decodeContent(m *model.Message, content json.RawMessage, textType, imageType string) error {
	if len(content) == 0 || json.Unmarshal(content, &m.Text) == nil {
		return nil
	}
	var parts []struct {
		Type, Text string
		ImageURL   json.RawMessage        `json:"image_url"`
		Breakpoint *struct{ Mode string } `json:"prompt_cache_breakpoint"`
	}
	if err := json.Unmarshal(content, &parts); err != nil {
		return fmt.Errorf("content is neither a string nor a list of parts: %w", err)
	}
	for _, part := range parts {
		switch {
		case part.Type == textType:
			if m.Text += part.Text; part.Breakpoint != nil && part.Breakpoint.Mode == "explicit" {
				m.Shared = len(m.Text)
			}
		case part.Type == imageType && m.Role == model.User:
			image, err := decodeImage(part.ImageURL)
			if err != nil {
				return err
			}
			m.Images = append(m.Images, image)
		default:
			return fmt.Errorf("a %s message cannot hold a part of type %q", m.Role, part.Type)
		}
	}
	return nil
}

// decodeImage reads a data URL, bare as in Responses or in an object as in Chat.
func decodeImage(raw json.RawMessage) (model.Image, error) {
	var source struct{ URL string }
	if json.Unmarshal(raw, &source.URL) != nil && json.Unmarshal(raw, &source) != nil {
		return model.Image{}, errors.New("an image has no URL")
	}
	mediaType, encoded, _ := strings.Cut(strings.TrimPrefix(source.URL, "data:"), ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(data) == 0 || !strings.HasPrefix(mediaType, "image/") {
		return model.Image{}, errors.New("an image is not a base64 data URL of an image type")
	}
	return model.Image{MediaType: mediaType, Data: data}, nil
}
