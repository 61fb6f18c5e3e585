package model

import (
	"net/http"
	"strings"
)

// dialect is how one model's server departs from the usual request.
type dialect struct {
	// newCapName sends Chat Completions' cap as max_completion_tokens. OpenAI's
	// reasoning models take no other name, and Ollama ignores this one.
	newCapName bool
	capRenamed bool

	noToolChoice bool
	noInclude    bool
	// noStore applies to Chat Completions only, where not storing is the default.
	noStore bool
}

// adapt drops or renames a parameter that f blames, and reports whether it did. Each
// parameter changes at most once, so a loop over adapt ends.
func (d *dialect) adapt(f *failure) bool {
	if f.kind() != Rejected || f.status != http.StatusBadRequest && f.status != http.StatusUnprocessableEntity {
		return false
	}
	switch {
	case !d.noToolChoice && f.blames("tool_choice"):
		d.noToolChoice = true
	case !d.capRenamed && (f.blames("max_tokens") || f.blames("max_completion_tokens")):
		d.newCapName, d.capRenamed = !d.newCapName, true
	case !d.noInclude && (f.blames("include") || f.mentions("encrypted content is not supported", "reasoning.encrypted_content")):
		d.noInclude = true
	case !d.noStore && f.blames("store"):
		d.noStore = true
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
