package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const (
	// longestWait bounds a Retry-After, since a server may send any value.
	longestWait = 24 * time.Hour
	// causeLength is how many characters of the server's words are shown.
	causeLength = 300
)

// failure is what a server said in place of a reply. It may hold the key, so
// it leaves this package only through [Client.explain].
type failure struct {
	// status is 0 when no answer came.
	status                    int
	retryAfter                time.Duration
	message, code, typ, param string
	// slow is set when the timeout ended the wait.
	slow bool
}

func (f *failure) Error() string { return f.message }

// newFailure reads an error in any of its forms: an object or a string under
// "error", the same fields at the top level, either of those in a list, as from
// Gemini, or a body that is not JSON.
func newFailure(status int, header http.Header, body []byte) *failure {
	f := readError(body, true)
	f.status, f.retryAfter = status, retryAfter(header)
	// A gateway that has already sent its 200 puts the real status in the body.
	if code, err := strconv.Atoi(f.code); err == nil && status < http.StatusBadRequest && code >= 400 && code <= 599 {
		f.status = code
	}
	return f
}

// readError reads the fields of an error. If unwrap is set, it prefers those of the
// provider's own error, which OpenRouter wraps.
func readError(body []byte, unwrap bool) *failure {
	type fields struct {
		Message, Code, Type, Param looseString
		Error                      json.RawMessage
		Metadata                   struct{ Raw looseString }
	}
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var outer, inner fields
	// A body of another shape leaves the fields empty, and is shown as it is.
	_ = json.Unmarshal(body, &outer)
	if json.Unmarshal(outer.Error, &inner) != nil && inner.Message == "" {
		_ = json.Unmarshal(outer.Error, &inner.Message)
	}
	f := &failure{
		message: string(cmp.Or(outer.Message, inner.Message, looseString(body))),
		code:    string(cmp.Or(inner.Code, outer.Code)),
		typ:     string(cmp.Or(inner.Type, outer.Type)),
		param:   string(cmp.Or(inner.Param, outer.Param)),
	}
	if unwrap && inner.Metadata.Raw != "" {
		cause := readError([]byte(inner.Metadata.Raw), false)
		cause.message, cause.code = f.message+": "+cause.message, cmp.Or(cause.code, f.code)
		return cause
	}
	return f
}

// notACompletion is the failure of a successful answer that holds no reply.
func notACompletion(body []byte) *failure { return newFailure(http.StatusOK, nil, body) }

func retryAfter(header http.Header) time.Duration {
	bounded := func(d float64) time.Duration { return time.Duration(min(d, float64(longestWait))) }
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms > 0 {
		return bounded(ms * float64(time.Millisecond))
	}
	if s, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && s > 0 {
		return bounded(s * float64(time.Second))
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return bounded(float64(max(time.Until(at), 0)))
	}
	return 0
}

// mentions reports whether the message holds one of the lower-case phrases.
func (f *failure) mentions(phrases ...string) bool {
	message := strings.ToLower(f.message)
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(message, p) })
}

var quotaCodes = []string{
	"insufficient_quota", "credit_balance_exhausted", "organization_usage_limit_exceeded",
	"organization_spend_limit_exceeded", "project_spend_limit_exceeded",
}

var policyCodes = []string{
	"cyber_policy", "bio_policy", "invalid_prompt", "misalignment_policy_violation", "content_filter",
	"content_policy_violation", "image_content_policy_violation",
}

// blocked reports whether the provider's content policy stopped the request. DeepSeek
// and OpenRouter have no code for that.
func (f *failure) blocked() bool {
	return slices.Contains(policyCodes, f.code) || f.mentions("content exists risk", "your input was flagged")
}

func (f *failure) kind() ErrorKind {
	switch {
	case f.status == http.StatusPaymentRequired, slices.Contains(quotaCodes, f.code), slices.Contains(quotaCodes, f.typ),
		f.mentions("credit balance is too low"):
		return Quota
	case f.status == http.StatusTooManyRequests && f.mentions("request too large"):
		// One request is over the allowance for a minute, so waiting cannot help.
		return Overflow
	case f.status == http.StatusTooManyRequests, f.code == "rate_limit_exceeded":
		return RateLimited
	case f.overflows():
		return Overflow
	case f.status < http.StatusBadRequest, f.status >= http.StatusInternalServerError,
		f.status == http.StatusRequestTimeout, f.status == http.StatusConflict:
		return Temporary
	case f.mentions("corrupted thought signature"):
		// OpenRouter chose another of Gemini's hosts than the one that signed the last turn.
		return Temporary
	}
	return Rejected
}

func (f *failure) overflows() bool {
	return f.status == http.StatusRequestEntityTooLarge ||
		f.code == "context_length_exceeded" || f.typ == "exceed_context_size_error" ||
		f.mentions("maximum context length", "exceeds the context", "exceeds the available context",
			"maximum model length", "prompt is too long", "prompt too long", "exceed context limit",
			"exceeds the maximum number of tokens allowed")
}

// explain turns f into an error that says what happened and what to do.
func (c *Client) explain(f *failure, sent Request, api string) *Error {
	what, remedy := f.diagnose()
	if what == "" {
		what, remedy = f.diagnoseRejection(sent, api)
	}
	err := c.errorf(f.kind(), sent.Model, "%s (%s); %s", what, c.cause(f), remedy)
	err.RetryAfter = f.retryAfter
	return err
}

// cause returns the server's words, fit to be shown.
func (c *Client) cause(f *failure) string {
	cause := verdict.Clip(strings.Map(dropControl, c.redact(f.message)), causeLength)
	if f.status == 0 {
		return cause
	}
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", f.status, cause), ": ")
}

func (c *Client) errorf(kind ErrorKind, model, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf("model %q at %s ", model, c.server) + fmt.Sprintf(format, args...)}
}

// diagnose returns nothing for a [Rejected] request.
func (f *failure) diagnose() (what, remedy string) {
	switch kind := f.kind(); {
	case kind == Quota:
		return "cannot be paid for", "add credit or raise the spending limit, then run the command again"
	case kind == RateLimited:
		return "is rate-limited", "wait, or lower the concurrency"
	case kind == Overflow:
		return "was sent more than it can hold", "set SKEPTIC_MODEL_CONTEXT to the number of tokens that it takes"
	case f.slow:
		return "did not reply in time", "raise SKEPTIC_MODEL_TIMEOUT, or lower the concurrency"
	case f.status == 0:
		return "could not be reached", "check OPENAI_BASE_URL, and that the server is running"
	case f.status < http.StatusBadRequest:
		return "sent no completion", "try again, and check that OPENAI_BASE_URL is the API's address"
	case kind == Temporary:
		return "failed", "try again later"
	}
	return "", ""
}

func (f *failure) diagnoseRejection(sent Request, api string) (what, remedy string) {
	const needsTools = "check that SKEPTIC_MODEL and SKEPTIC_PANEL name models that can call tools"
	switch {
	case f.status == http.StatusUnauthorized, f.status == http.StatusForbidden, f.mentions("api key"):
		return "denied access", "set OPENAI_API_KEY to a key that may use this model"
	case f.mentions("support tool use", "does not support tools"):
		return "has no tools", needsTools
	case f.code == "model_not_found", f.code == "DeploymentNotFound", f.status == http.StatusNotFound && f.mentions("model"):
		return "is not known there", "check SKEPTIC_MODEL and SKEPTIC_PANEL against the server's list of models"
	case f.status == http.StatusNotFound, f.status == http.StatusMethodNotAllowed:
		return "has no " + api + " API at that address", "check SKEPTIC_MODEL_API, and OPENAI_BASE_URL, which usually ends in /v1"
	case api == chatAPI && (f.mentions("v1/responses") || sent.Effort == "" && f.mentions("reasoning_effort")):
		return "takes tools only through the Responses API", "set SKEPTIC_MODEL_API=responses"
	case sent.Effort != "" && (f.mentions("effort", "'"+sent.Effort+"'") || strings.HasPrefix(f.param, "reasoning")):
		return "does not take this effort", "change or unset SKEPTIC_MODEL_EFFORT"
	case f.mentions("max_tokens", "max_completion_tokens", "max_output_tokens"):
		return "does not take this cap on a reply", "set SKEPTIC_MODEL_OUTPUT to a number of tokens that it takes"
	case f.mentions("tool-call-parser"):
		return "has tools turned off", "start vLLM with --enable-auto-tool-choice and --tool-call-parser"
	}
	return "rejected the request", needsTools
}

// keyLike also matches a key that the server has masked in part.
var keyLike = regexp.MustCompile(`\bsk-[\w*.-]{6,}`)

func (c *Client) redact(text string) string {
	const mask, shortestSecret = "[key]", 8
	switch {
	case len(c.key) >= shortestSecret:
		text = strings.ReplaceAll(text, c.key, mask)
	case c.key != "":
		// A placeholder such as "x" is also a part of many words.
		word := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(c.key) + `($|\W)`)
		text = word.ReplaceAllString(text, "${1}"+mask+"${2}")
	}
	return keyLike.ReplaceAllString(text, mask)
}

func dropControl(r rune) rune {
	if unicode.In(r, unicode.Cc, unicode.Cf) {
		return ' '
	}
	return r
}
