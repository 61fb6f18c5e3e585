package model

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// dialect is how one model's server departs from the usual request.
type dialect struct {
	api string
	// apiChosen is set if the user named the API, which then never changes.
	apiChosen bool
	isOpenAI  bool

	// newCapName sends Chat Completions' cap as max_completion_tokens. OpenAI's
	// reasoning models take no other name, and Ollama ignores this one.
	newCapName bool
	capRenamed bool
	// ceiling is the highest cap that the server takes, or 0.
	ceiling int

	noToolChoice bool
	// noNamedChoice is set for a server that can demand a call, but not of a given tool.
	noNamedChoice bool
	noInclude     bool
	noCacheKey    bool
	noBreakpoints bool
	// noState is set for a server that rejects the reasoning which it sent itself.
	noState bool
}

// fit returns req as far as the server can take it.
func (d dialect) fit(req Request) Request {
	req.Messages = sendable(req.Messages)
	if d.ceiling > 0 {
		req.MaxOutput = min(req.MaxOutput, d.ceiling)
	}
	if only := req.Force; only != "" && (d.noToolChoice || d.noNamedChoice) {
		req.Tools, req.Force = slices.DeleteFunc(slices.Clone(req.Tools), func(t Tool) bool { return t.Name != only }), ""
	}
	return req
}

// takesCacheHints reports whether to send a key and breakpoints for the prompt cache.
// Many servers of Chat Completions reject every field that they do not know.
func (d dialect) takesCacheHints() bool { return d.isOpenAI || d.api == responsesAPI }

func (d dialect) marksPrefixes() bool { return d.takesCacheHints() && !d.noBreakpoints }

// adapt changes what f blames in the request sent, and reports whether it did. Each
// field of d changes at most once, so a loop over adapt ends.
func (d *dialect) adapt(f *failure, sent Request) bool {
	// OpenRouter answers 404 when none of a model's hosts takes a parameter.
	if f.kind() != Rejected || !slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity}, f.status) {
		return false
	}
	if f.blames("max_tokens") || f.blames("max_completion_tokens") || f.blames("max_output_tokens") {
		return d.adaptCap(f, sent.MaxOutput)
	}
	if d.api == chatAPI && !d.apiChosen && f.mentions("v1/responses") {
		d.api = responsesAPI
		return true
	}
	for _, optional := range []struct {
		dropped *bool
		blamed  bool
	}{
		{&d.noNamedChoice, sent.Force != "" && f.blames("tool_choice")},
		{&d.noToolChoice, f.blames("tool_choice")},
		{&d.noInclude, f.blames("include") || f.mentions("encrypted content is not supported", "reasoning.encrypted_content")},
		{&d.noCacheKey, f.blames("prompt_cache_key")},
		{&d.noBreakpoints, f.blames("prompt_cache_breakpoint")},
		{&d.noState, f.blames("reasoning_content")},
	} {
		if optional.blamed && !*optional.dropped {
			*optional.dropped = true
			return true
		}
	}
	return false
}

// number matches a number, or a whole word, so that the year in a model's name is none.
var number = regexp.MustCompile(`[A-Za-z][\w.-]*|\d{4,}`)

// adaptCap takes the largest number in f that is below the cap sent for the server's
// ceiling. Without one, it tries the cap's other name.
func (d *dialect) adaptCap(f *failure, sent int) bool {
	ceiling := 0
	for _, digits := range number.FindAllString(f.message, -1) {
		if n, err := strconv.Atoi(digits); err == nil && n >= 1000 && n < sent {
			ceiling = max(ceiling, n)
		}
	}
	switch {
	case ceiling > 0 && d.ceiling == 0:
		d.ceiling = ceiling
	case d.api == chatAPI && !d.capRenamed:
		d.newCapName, d.capRenamed = !d.newCapName, true
	default:
		return false
	}
	return true
}

// blames reports whether f names the parameter. A name that is also an ordinary word
// counts only in quotes or at the end, as in "unknown field: store".
func (f *failure) blames(param string) bool {
	if strings.Contains(param, "_") {
		return f.param == param || f.mentions(param)
	}
	return f.param == param || f.mentions(`"`+param+`"`, "'"+param+"'", "`"+param+"`") ||
		strings.HasSuffix(f.message, ": "+param)
}
