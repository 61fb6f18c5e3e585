package model

import "unicode/utf8"

const (
	// asciiPerToken is below the four of English prose, since code, hashes and
	// JSON split finer.
	asciiPerToken = 3
	// reasoningPerToken allows for encryption and base64, which lengthen
	// reasoning that the server counts as plain text.
	reasoningPerToken = 5
	// framingTokens is what a chat template puts around a message, call or tool.
	framingTokens = 8
	imageTokens   = 2000
)

// Tokens estimates the size of the request's input. It has no tokenizer, and
// errs high on prose and code.
func (r Request) Tokens() int {
	total := framingTokens + textTokens(r.System)
	for _, t := range r.Tools {
		total += framingTokens + textTokens(t.Name) + textTokens(t.Description) + textTokens(string(t.Schema))
	}
	for _, m := range r.Messages {
		total += m.tokens()
	}
	return total
}

func (m Message) tokens() int {
	if m.isEmpty() {
		return 0 // it is not sent
	}
	total := framingTokens + textTokens(m.Text) + textTokens(m.CallID) +
		len(m.Images)*imageTokens + (len(m.Reasoning)+len(m.State))/reasoningPerToken
	for _, c := range m.Calls {
		total += framingTokens + textTokens(c.ID) + textTokens(c.Name) + textTokens(c.Arguments) + len(c.State)/reasoningPerToken
	}
	return total
}

// textTokens counts a token for every two bytes outside ASCII: an ideograph
// often takes more than one, and an emoji two.
func textTokens(text string) int {
	ascii := 0
	for i := range len(text) {
		if text[i] < utf8.RuneSelf {
			ascii++
		}
	}
	return (ascii+asciiPerToken-1)/asciiPerToken + (len(text)-ascii+1)/2
}
