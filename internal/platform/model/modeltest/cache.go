package modeltest

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
)

// caching is how a provider finds the part of a prompt that it has seen.
type caching int

const (
	noCache caching = iota
	// byBlocks matches any prefix of an earlier prompt, in whole blocks.
	byBlocks
	// byBreakpoints matches only where an earlier prompt ended or was marked.
	byBreakpoints
)

// These are OpenAI's figures, in tokens of four bytes.
const (
	bytesPerToken = 4
	cacheMinimum  = 1024 * bytesPerToken
	cacheBlock    = 128 * bytesPerToken
)

// prompt is a request as the model reads it: the tools, the instructions and the messages.
type prompt struct {
	text []byte
	// marks are the places in text at which the request has a breakpoint.
	marks []int
	// scope is the model and the request's key. Prompts with different ones share nothing.
	scope string
}

func promptOf(e Exchange) prompt {
	req := e.Request
	p := prompt{scope: req.Model + " " + e.CacheKey}
	for _, t := range req.Tools {
		p.text = fmt.Appendf(p.text, "<tool>%s %s %s", t.Name, t.Description, t.Schema)
	}
	if p.text = fmt.Appendf(p.text, "<system>%s", req.System); e.marked {
		p.marks = append(p.marks, len(p.text))
	}
	for _, m := range req.Messages {
		if p.text = fmt.Appendf(p.text, "<%s>%s", m.Role, m.CallID); m.Shared > 0 {
			p.marks = append(p.marks, len(p.text)+m.Shared)
		}
		p.text = append(p.text, m.Text...)
		for _, c := range m.Calls {
			p.text = fmt.Appendf(p.text, "<call>%s %s %s", c.ID, c.Name, c.Arguments)
		}
	}
	return p
}

// promptCache holds the prefixes of the prompts that have been answered. It forgets none.
type promptCache struct {
	mu       sync.Mutex
	prefixes []prefix
}

type prefix struct {
	scope  string
	length int
	hash   [sha256.Size]byte
}

func (p prompt) prefix(length int) prefix {
	return prefix{p.scope, length, sha256.Sum256(p.text[:length])}
}

// tokens returns how many of the prompt's tokens are cached.
func (c *promptCache) tokens(p prompt) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	longest := 0
	for _, known := range c.prefixes {
		if known.length > longest && known.length <= len(p.text) && known == p.prefix(known.length) {
			longest = known.length
		}
	}
	return longest / bytesPerToken
}

func (c *promptCache) add(p prompt, how caching) {
	var ends []int
	switch how {
	case byBlocks:
		for end := cacheMinimum; end <= len(p.text); end += cacheBlock {
			ends = append(ends, end)
		}
	case byBreakpoints:
		ends = append(ends, len(p.text))
		ends = append(ends, p.marks...)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, end := range ends {
		if known := p.prefix(end); end >= cacheMinimum && !slices.Contains(c.prefixes, known) {
			c.prefixes = append(c.prefixes, known)
		}
	}
}
