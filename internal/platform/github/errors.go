package github

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cli/go-gh/v2/pkg/auth"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// RateLimitError says that GitHub takes no more requests for now.
type RateLimitError struct {
	// Wait is how long to leave it before asking again. It is at least a second.
	Wait time.Duration
	// remedy is set when a token would raise the limit.
	remedy string
	// guessed is set when GitHub did not say how long to wait.
	guessed bool
}

const (
	// maxGuesses is how many limits in a row are waited out when GitHub names no time. The
	// waits come to about an hour. It may ban a client that goes on asking.
	maxGuesses = 6
	// maxLimits is the same for limits of any kind.
	maxLimits = 30
)

// ErrStillLimited is wrapped by the error of [RateLimitError.Repeated] when it is time to give up.
var ErrStillLimited = errors.New("GitHub's rate limit has not lifted")

// Repeated returns the error to act on when e is the nth limit in a row. Where GitHub
// named no time, the wait doubles with each. After too many, the error is [ErrStillLimited].
func (e *RateLimitError) Repeated(n int) error {
	switch {
	case n > maxLimits, e.guessed && n > maxGuesses:
		return fmt.Errorf("%w after %d tries; stop whatever else uses this token or address, and run the command again later", ErrStillLimited, n)
	case e.guessed:
		return &RateLimitError{Wait: time.Minute << max(n-1, 0), remedy: e.remedy, guessed: true}
	}
	return e
}

func (e *RateLimitError) Error() string {
	text := fmt.Sprintf("GitHub's rate limit is reached; try again in %s", e.Wait.Round(time.Second))
	if e.remedy != "" {
		text += ", or for a higher limit " + e.remedy
	}
	return text
}

// Temporary reports whether the same request may succeed if it is simply sent
// again: after a server error, a timeout or a broken connection. A
// [RateLimitError] is not temporary in this sense, since it sets its own wait.
func Temporary(err error) bool {
	var f *failure
	return errors.As(err, &f) && f.temporary
}

// Refused reports whether a request failed in a way that no wait will mend.
func Refused(err error) bool {
	_, limited := errors.AsType[*RateLimitError](err)
	return err != nil && !limited && !Temporary(err) && !errors.Is(err, context.Canceled)
}

// failure is a request that did not succeed. It wraps nothing, so that no
// cause can carry the token into a log.
type failure struct {
	text      string
	temporary bool
	// heavy is set when a smaller request may succeed.
	heavy bool
	// incomplete is set when a search gave only some of its results.
	incomplete bool
	// denied is set when the token was refused, and notFound when it may lack access.
	denied, notFound bool
}

// Denied reports whether GitHub refused the token.
func Denied(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.denied
}

// NotFound reports whether GitHub knows nothing of what was asked for, or hides it from the token.
func NotFound(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.notFound
}

func (f *failure) Error() string { return f.text }

// Unavailable reports whether other requests are likely to fail as well for now.
func Unavailable(err error) bool {
	var f *failure
	return errors.Is(err, ErrStillLimited) || errors.As(err, &f) && f.temporary && !f.incomplete
}

func tooHeavy(err error) bool {
	var f *failure
	return errors.As(err, &f) && f.heavy
}

// quote makes outside text fit for an error: one short line without the token.
func (c *Client) quote(text string) string {
	if c.token != "" {
		text = strings.ReplaceAll(text, c.token, "[token]")
	}
	return verdict.Clip(CleanText(text), 200)
}

// login says how to give skeptic a token for this host.
func (c *Client) login() string {
	if auth.IsEnterprise(c.host) {
		return "set GH_ENTERPRISE_TOKEN or run `gh auth login -h " + c.host + "`"
	}
	return "set GH_TOKEN or run `gh auth login`"
}

func (c *Client) unexpected(subject string, err error) error {
	return &failure{text: fmt.Sprintf("the answer about %s is not what GitHub sends (%s); check GH_HOST and any proxy", subject, c.quote(err.Error()))}
}

func (c *Client) notFound(subject string) error {
	if c.token == "" {
		return &failure{notFound: true, text: fmt.Sprintf("%s was not found on %s; check the name, and if the repository is private %s", subject, c.host, c.login())}
	}
	return &failure{notFound: true, text: fmt.Sprintf("%s was not found on %s; check the name, and that the token may read the repository", subject, c.host)}
}

func (c *Client) transportError(ctx context.Context, err error) error {
	var (
		refused *failure
		cert    *tls.CertificateVerificationError
		dns     *net.DNSError
		netErr  net.Error
		request *url.Error
	)
	if errors.As(err, &request) {
		err = request.Err
	}
	cause := c.quote(err.Error())
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case errors.As(err, &refused):
		return &failure{text: cause}
	case errors.As(err, &cert):
		return &failure{text: fmt.Sprintf("the certificate of %s is not trusted (%s); install its authority, or check GH_HOST", c.host, cause)}
	case errors.As(err, &dns) && dns.IsNotFound:
		return &failure{text: fmt.Sprintf("%s has no address; check the network and GH_HOST, or pass a saved issue with --from", c.host)}
	case errors.As(err, &netErr) && netErr.Timeout():
		return &failure{temporary: true, text: c.host + " did not answer in time; try again"}
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		cause = "the connection broke"
	case strings.Contains(cause, "redirects"), strings.Contains(cause, "invalid header field"):
		// net/http gives these no type, and no retry mends them.
		return &failure{text: fmt.Sprintf("the request to %s failed (%s); check GH_HOST, the token and any proxy", c.host, cause)}
	}
	return &failure{temporary: true, text: fmt.Sprintf("%s cannot be reached (%s); check the network and try again", c.host, cause)}
}

// Cause returns a reply's status with what its body says, in one short line.
func (c *Client) Cause(status int, body []byte) string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", status, c.quote(messageIn(body))), ": ")
}

func messageIn(body []byte) string {
	var said struct {
		Message string
		Errors  []struct{ Message string }
	}
	// A proxy's page is not JSON, and then only the status is shown.
	_ = json.Unmarshal(body, &said)
	for _, detail := range said.Errors {
		said.Message += " " + detail.Message
	}
	return said.Message
}

func (c *Client) statusError(subject string, resp *http.Response, body []byte) error {
	status, cause := resp.StatusCode, c.Cause(resp.StatusCode, body)
	switch {
	case status == http.StatusTooManyRequests, status == http.StatusForbidden && isRateLimit(resp.Header, messageIn(body)):
		return c.rateLimit(resp.Header)
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		return &failure{
			temporary: true,
			heavy:     status == http.StatusBadGateway || status == http.StatusGatewayTimeout,
			text:      fmt.Sprintf("%s failed on %s (%s); try again", c.host, subject, cause),
		}
	case status == http.StatusNotFound:
		return c.notFound(subject)
	case status == http.StatusGone:
		return &failure{text: fmt.Sprintf("%s was deleted, or the repository has issues turned off (%s); pass a saved copy with --from", subject, cause)}
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return c.denied(subject, cause)
	}
	return &failure{text: fmt.Sprintf("%s refused %s (%s); check the repository's present name, and that it may be read", c.host, subject, cause)}
}

func (c *Client) denied(subject, cause string) error {
	if c.token == "" {
		return &failure{denied: true, text: fmt.Sprintf("%s needs a token (%s); %s", subject, cause, c.login())}
	}
	return &failure{denied: true, text: fmt.Sprintf("the token may not read %s (%s); for one that may, %s", subject, cause, c.login())}
}

func isRateLimit(header http.Header, message string) bool {
	return header.Get("Retry-After") != "" || header.Get("X-Ratelimit-Remaining") == "0" ||
		strings.Contains(strings.ToLower(message), "rate limit")
}

// rateLimit takes the wait from Retry-After, or else from the time when a used-up
// limit resets. With neither, it waits the minute that GitHub's manual asks for.
func (c *Client) rateLimit(header http.Header) *RateLimitError {
	limit := &RateLimitError{Wait: time.Minute}
	if c.token == "" {
		limit.remedy = c.login()
	}
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		limit.Wait = max(time.Duration(seconds)*time.Second, time.Second)
	} else if wait, ok := untilReset(header); ok && header.Get("X-Ratelimit-Remaining") == "0" {
		limit.Wait = wait
	} else {
		limit.guessed = true
	}
	return limit
}

// untilReset goes by the server's clock, since this machine's may be wrong.
func untilReset(header http.Header) (time.Duration, bool) {
	reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64)
	if err != nil {
		return 0, false
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(time.Unix(reset, 0).Sub(now), time.Second), true
}
