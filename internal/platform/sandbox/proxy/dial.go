package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	socks "golang.org/x/net/proxy"
)

const dialTimeout = 30 * time.Second

func (p *Proxy) transport(unverified bool) *http.Transport {
	return &http.Transport{
		DisableCompression: true, MaxIdleConnsPerHost: 16, TLSHandshakeTimeout: dialTimeout,
		Proxy: func(r *http.Request) (*url.URL, error) { return p.route(r.Context(), r.URL) },
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			if p.isUpstream(address) {
				return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
			}
			return p.dial(ctx, address)
		},
		TLSClientConfig: p.access.tlsConfig(unverified),
	}
}

func (a Access) tlsConfig(unverified bool) *tls.Config {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM(a.Authorities)
	return &tls.Config{RootCAs: roots, Certificates: a.Identities, InsecureSkipVerify: unverified}
}

func (a Access) unverified(target *url.URL) bool {
	return slices.ContainsFunc(a.Unverified, func(pattern string) bool {
		host, _ := path.Match(pattern, target.Hostname())
		return host || pattern == addressOf(target)
	})
}

// route returns the user's proxy for target, or nil if it is reached directly.
func (p *Proxy) route(ctx context.Context, target *url.URL) (*url.URL, error) {
	if p.isUpstream(addressOf(target)) && !p.access.isRegistry(addressOf(target)) {
		return nil, errLocal // spoken to directly, it would fetch anything
	}
	upstream, err := p.upstream(target)
	if err != nil || upstream == nil {
		return nil, err
	}
	return upstream, p.access.checkName(ctx, target)
}

func (p *Proxy) isUpstream(address string) bool {
	return slices.ContainsFunc(p.proxies, func(upstream *url.URL) bool { return strings.EqualFold(addressOf(upstream), address) })
}

// proxies returns the user's proxies, whatever hosts are excepted from them.
func (a Access) proxies() (all []*url.URL) {
	a.Upstream.NoProxy = ""
	for scheme := range defaultPorts {
		if upstream, _ := a.Upstream.ProxyFunc()(&url.URL{Scheme: scheme, Host: "any.invalid"}); upstream != nil {
			all = append(all, upstream)
		}
	}
	return all
}

// dial checks each address as it connects to it, so no answer of DNS gets round the check.
func (p *Proxy) dial(ctx context.Context, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	if !p.access.isRegistry(address) {
		dialer.ControlContext = p.access.control
	}
	return dialer.DialContext(ctx, "tcp", address)
}

// connect opens a stream to address, through the user's proxy if there is one.
func (p *Proxy) connect(ctx context.Context, address string) (net.Conn, error) {
	upstream, err := p.route(ctx, &url.URL{Scheme: "https", Host: address})
	if err != nil {
		return nil, err
	}
	direct := &net.Dialer{Timeout: dialTimeout}
	var dialer socks.ContextDialer = direct
	switch {
	case upstream == nil:
		return p.dial(ctx, address)
	case strings.HasPrefix(upstream.Scheme, "socks"):
		through, err := socks.FromURL(upstream, direct)
		if err != nil {
			return nil, err
		}
		return through.(socks.ContextDialer).DialContext(ctx, "tcp", address)
	case upstream.Scheme == "https":
		dialer = &tls.Dialer{NetDialer: direct, Config: p.verified.TLSClientConfig}
	}
	conn, err := dialer.DialContext(ctx, "tcp", addressOf(upstream))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	reader := bufio.NewReader(conn)
	if err := askForTunnel(conn, reader, upstream, address); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("the proxy %s: %w", upstream.Host, err)
	}
	return buffered{conn, reader}, nil
}

func askForTunnel(conn net.Conn, reader *bufio.Reader, upstream *url.URL, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if password, _ := upstream.User.Password(); upstream.User != nil {
		request.Header["Proxy-Authorization"] = Basic(upstream.User.Username(), password)["Authorization"]
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // what follows is the tunnel, which the caller closes
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return err
}
