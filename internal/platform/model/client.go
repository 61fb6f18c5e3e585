package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const (
	openAIHost = "api.openai.com"
	// defaultTimeout is the SDK's own. A reply is not streamed, so its headers
	// come only once the model has finished.
	defaultTimeout = 10 * time.Minute
	// maxErrorBytes is how much of a failure's body is examined.
	maxErrorBytes = 64 << 10

	responsesAPI = "responses"
	chatAPI      = "chat"
)

// Options says which server to ask. An empty field is never filled from the
// environment.
type Options struct {
	// BaseURL ends before "/chat/completions". Empty means OpenAI.
	BaseURL string
	// APIKey may be empty for any server but OpenAI's.
	APIKey string
	// API is "responses" or "chat". Empty means "responses" on OpenAI's own host and
	// for a model whose server asks for it, and "chat" elsewhere.
	API string
	// Timeout bounds each request, its time in the server's queue included. The
	// default is ten minutes.
	Timeout time.Duration
}

// Client is a [Completer] for one server. It is safe for concurrent use.
type Client struct {
	// server is the base URL without anything that could be a secret.
	server string
	key    string
	// api is empty if the client may choose.
	api      string
	isOpenAI bool
	options  []option.RequestOption
	// dialects maps a model's name to the dialect that last worked for it.
	dialects sync.Map
}

// New checks opts and returns a client, without sending anything.
//
// OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS apply on OpenAI's
// own host and nowhere else. OPENAI_ADMIN_KEY is never sent.
func New(opts Options) (*Client, error) {
	return newClient(opts, &http.Client{Timeout: cmp.Or(opts.Timeout, defaultTimeout)})
}

// Server returns a [Options.BaseURL] without anything that could be a secret, or ""
// for one that is no URL.
func Server(baseURL string) string {
	base, err := parseBase(baseURL)
	if err != nil {
		return ""
	}
	return base.Scheme + "://" + base.Host + strings.TrimSuffix(base.Path, "/")
}

func parseBase(baseURL string) (*url.URL, error) {
	base, err := url.Parse(cmp.Or(strings.TrimSpace(baseURL), "https://"+openAIHost+"/v1"))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("OPENAI_BASE_URL is not an http or https URL; set it to one such as http://localhost:11434/v1")
	}
	return base, nil
}

func newClient(opts Options, transport *http.Client) (*Client, error) {
	base, err := parseBase(opts.BaseURL)
	if err != nil {
		return nil, err
	}
	host := strings.TrimSuffix(strings.ToLower(base.Hostname()), ".")
	c := &Client{
		server:   Server(opts.BaseURL),
		key:      strings.TrimSpace(opts.APIKey),
		api:      opts.API,
		isOpenAI: host == openAIHost || strings.HasSuffix(host, "."+openAIHost),
	}
	if c.isOpenAI {
		c.options = openai.DefaultClientOptions()
	}
	c.options = append(c.options, option.WithBaseURL(base.String()), option.WithAPIKey(c.key),
		option.WithHTTPClient(transport), option.WithMaxRetries(0))

	switch {
	case c.api != "" && c.api != responsesAPI && c.api != chatAPI:
		return nil, fmt.Errorf("SKEPTIC_MODEL_API is %q; set it to %q or %q", c.api, responsesAPI, chatAPI)
	case c.isOpenAI && c.key == "":
		return nil, errors.New("OpenAI needs a key; set OPENAI_API_KEY, or point OPENAI_BASE_URL at a local server")
	case c.isOpenAI && base.Scheme != "https":
		return nil, errors.New("OPENAI_BASE_URL would send the key to OpenAI unencrypted; start it with https://")
	case strings.ContainsFunc(c.key, func(r rune) bool { return r < ' ' || r > '~' }):
		return nil, errors.New("OPENAI_API_KEY holds a line break or another character that no key has; copy it again")
	}
	return c, nil
}

// Complete implements [Completer]. If the server rejects an optional parameter,
// Complete asks again without it, and remembers that for the model. A request that
// the provider's content policy blocks gets a [Refused] reply, and no error.
func (c *Client) Complete(ctx context.Context, req Request) (Reply, error) {
	before := c.dialectOf(req.Model)
	for d := before; ; {
		sent := d.fit(req)
		reply, err := c.ask(ctx, sent, &d)
		if err == nil {
			if d != before {
				c.dialects.Store(req.Model, d)
			}
			return reply.finish(req), nil
		}
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		var f *failure
		switch {
		case !errors.As(err, &f):
			return Reply{}, c.errorf(Rejected, req.Model, "cannot be sent this request: %v", err)
		case f.blocked():
			return Reply{Message: Message{Role: Assistant, Text: c.cause(f)}, Stop: Refused, Usage: verdict.Usage{ModelCalls: 1, Blocked: 1}}, nil
		case !d.adapt(f, sent):
			return Reply{}, c.explain(f, sent, d.api)
		}
	}
}

func (c *Client) dialectOf(model string) dialect {
	if known, ok := c.dialects.Load(model); ok {
		return known.(dialect)
	}
	d := dialect{api: cmp.Or(c.api, chatAPI), apiChosen: c.api != "", isOpenAI: c.isOpenAI, newCapName: c.isOpenAI}
	if c.isOpenAI {
		d.api = cmp.Or(c.api, responsesAPI)
	}
	return d
}

// ask sends req once, and notes in d what the reply tells of the server. Its error is
// a [*failure] unless req itself is at fault.
func (c *Client) ask(ctx context.Context, req Request, d *dialect) (Reply, error) {
	if d.api == responsesAPI {
		return c.askResponses(ctx, req, *d)
	}
	return c.askChat(ctx, req, d)
}

// exchange runs one call of the SDK and returns the body of a successful answer.
// It bypasses the SDK's decoding, which knows only OpenAI's form of an error and
// takes any JSON for a completion.
func exchange(call func(...option.RequestOption) error) ([]byte, error) {
	var body []byte
	var res *http.Response
	err := call(option.WithResponseBodyInto(&body), option.WithResponseInto(&res))
	switch {
	case err == nil:
		return body, nil
	case res == nil || res.StatusCode < http.StatusBadRequest:
		return nil, &failure{message: connectionCause(err), slow: tooSlow(err)}
	}
	// The SDK has buffered the body, and the status decides even without it.
	body, _ = io.ReadAll(io.LimitReader(res.Body, maxErrorBytes))
	return nil, newFailure(res.StatusCode, res.Header, body)
}

// tooSlow reports whether a connection was made but the reply did not come in time.
func tooSlow(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	return errors.Is(err, context.DeadlineExceeded) && !network
}

// connectionCause leaves out the URL, which may hold a secret.
func connectionCause(err error) string {
	var wrapper *url.Error
	if errors.As(err, &wrapper) {
		return wrapper.Err.Error()
	}
	return err.Error()
}
