// Package github reads issues from github.com or GitHub Enterprise, with gh's
// credentials or anonymously. It cannot write, and it never waits or retries:
// [RateLimitError] and [Temporary] tell the caller when to ask again.
//
// Start at [Client.Issue]. [Decode] reads a saved issue with the same code, so an
// issue is the same whichever way it arrives.
package github

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cli/go-gh/v2/pkg/api"
	"github.com/cli/go-gh/v2/pkg/auth"
	"github.com/cli/go-gh/v2/pkg/config"
)

const (
	defaultTimeout = time.Minute
	// localHost is gh's name for a development server, which speaks plain HTTP.
	localHost = "github.localhost"
)

var (
	hostPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*(:\d+)?$`)
	repoPattern = regexp.MustCompile(`^[\w-][\w.-]*/\.*[\w-][\w.-]*$`)
	nextLink    = regexp.MustCompile(`<([^>]+)>\s*;\s*rel="next"`)
)

// Client reads from one host. It is safe for concurrent use.
type Client struct {
	http       *http.Client
	host       string
	token      string
	restURL    string
	graphQLURL string
	// base carries the requests that [readOnly] passes.
	base http.RoundTripper
}

// Anonymous reports whether the client has no token.
func (c *Client) Anonymous() bool { return c.token == "" }

// Options describe a client without reference to the environment.
type Options struct {
	Host string
	// Token is empty for anonymous access.
	Token string
	// Socket is a unix socket that takes every request, as gh's http_unix_socket does.
	Socket string
	// Timeout bounds each request. The default is a minute.
	Timeout time.Duration
}

// DefaultHost returns GH_HOST, else the only host that gh is logged in to,
// else github.com.
func DefaultHost() string {
	host, _ := auth.DefaultHost()
	return host
}

// Token returns the token that gh would use for host, or "" if there is none.
func Token(host string) string {
	token, _ := auth.TokenForHost(host)
	return strings.TrimSpace(token)
}

// User returns the account that gh's configuration names for host, or "". It asks no server.
func User(host string) string {
	cfg, err := config.Read(nil)
	if err != nil {
		return ""
	}
	user, _ := cfg.Get([]string{"hosts", auth.NormalizeHostname(host), "user"}) // the only error is that it is not set
	return user
}

// CloneURL returns the address from which git clones repo. It holds no credentials.
func CloneURL(host, repo string) string {
	host = auth.NormalizeHostname(host)
	return scheme(host) + "://" + host + "/" + repo + ".git"
}

// New returns a client for host ("" for [DefaultHost]) with gh's token and
// configuration. With no token it is anonymous.
func New(host string) (*Client, error) {
	cfg, err := config.Read(nil)
	if err != nil {
		// The parser's own message can quote the file, which holds tokens.
		return nil, fmt.Errorf("gh's configuration in %s cannot be read; repair it, or set GH_CONFIG_DIR to another folder", config.ConfigDir())
	}
	// The only error is that the key is not set.
	socket, _ := cfg.Get([]string{"http_unix_socket"})
	host = cmp.Or(host, DefaultHost())
	return NewWith(Options{Host: host, Token: Token(host), Socket: socket})
}

// NewWith returns a client that uses only what opts says.
func NewWith(opts Options) (*Client, error) {
	host := auth.NormalizeHostname(opts.Host)
	if !hostPattern.MatchString(host) {
		return nil, fmt.Errorf("%q is not a host name; set GH_HOST to one such as github.example.com, without a scheme or a path", opts.Host)
	}
	c := &Client{host: host, token: opts.Token, base: baseTransport(opts.Socket)}
	origin := &url.URL{Scheme: scheme(host), Host: "api." + host}
	c.restURL, c.graphQLURL = origin.String(), origin.String()+"/graphql"
	if auth.IsEnterprise(host) {
		origin.Host = host
		c.restURL, c.graphQLURL = origin.String()+"/api/v3", origin.String()+"/api/graphql"
	}

	transport := readOnly{origin: origin, graphQLURL: c.graphQLURL, next: c.base}
	timeout := cmp.Or(opts.Timeout, defaultTimeout)
	if c.token == "" {
		c.http = &http.Client{Transport: transport, Timeout: timeout}
		return c, nil
	}
	var err error
	c.http, err = api.NewHTTPClient(api.ClientOptions{
		// Given a port, go-gh would never send the token.
		Host:               origin.Hostname(),
		AuthToken:          c.token,
		Transport:          transport,
		Timeout:            timeout,
		SkipDefaultHeaders: true,
		LogIgnoreEnv:       true,
	})
	if err != nil {
		return nil, fmt.Errorf("gh's configuration for %s: %w", host, err)
	}
	return c, nil
}

func scheme(host string) string {
	if host == localHost {
		return "http"
	}
	return "https"
}

func checkRepo(repo string) error {
	if !repoPattern.MatchString(repo) {
		return fmt.Errorf("%q is not a repository; give it as OWNER/REPO", repo)
	}
	return nil
}

// reply is a successful response, read whole.
type reply struct {
	header http.Header
	body   []byte
}

// next returns the address of the following page, or "".
func (r reply) next() string {
	if m := nextLink.FindStringSubmatch(strings.Join(r.header.Values("Link"), ",")); m != nil {
		return m[1]
	}
	return ""
}

func (c *Client) get(ctx context.Context, subject, address string) (reply, error) {
	return c.send(ctx, subject, http.MethodGet, address, nil)
}

// SetHeaders gives a request the headers that GitHub asks for, but for the token.
func SetHeaders(req *http.Request, hasBody bool) {
	req.Header.Set("Accept", "application/vnd.github+json")
	req.Header.Set("User-Agent", "skeptic")
	req.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	if hasBody {
		req.Header.Set("Content-Type", "application/json")
	}
}

// send makes one request. Subject names what is asked for, in errors.
func (c *Client) send(ctx context.Context, subject, method, address string, payload []byte) (reply, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(payload))
	if err != nil {
		return reply{}, c.unexpected(subject, err)
	}
	SetHeaders(req, payload != nil)
	resp, err := c.http.Do(req)
	if err != nil {
		return reply{}, c.transportError(ctx, err)
	}
	defer func() { _ = resp.Body.Close() }()

	body, err := io.ReadAll(io.LimitReader(resp.Body, MaxJSONBytes+1))
	switch {
	case resp.StatusCode != http.StatusOK:
		return reply{}, c.statusError(subject, resp, body)
	case err != nil:
		return reply{}, c.transportError(ctx, err)
	case len(body) > MaxJSONBytes:
		return reply{}, &failure{heavy: true, text: fmt.Sprintf(
			"the answer about %s is over the limit of %d MiB; save the part that matters and pass it with --from", subject, MaxJSONBytes>>20)}
	}
	return reply{header: resp.Header, body: body}, nil
}

// Configured reports whether host is github.com, GH_HOST or one that gh is logged
// in to. Check it before contacting a host that someone else named: once
// GH_ENTERPRISE_TOKEN is set, gh sends that token to any host.
func Configured(host string) bool {
	return slices.ContainsFunc(append(auth.KnownHosts(), "github.com", DefaultHost()), func(known string) bool {
		return auth.NormalizeHostname(known) == auth.NormalizeHostname(host)
	})
}
