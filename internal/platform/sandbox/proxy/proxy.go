// Package proxy is a sandboxed command's only way to the network. It keeps the command
// away from this machine's own ports. It also adds the user's credentials to requests
// for the user's registries, so that the command never holds them. Start at
// [Proxy.Serve].
//
// With no credentials to add, it passes TLS through. Otherwise it terminates every TLS
// connection itself, with a certificate authority that only this one command trusts.
package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/netutil"
)

const (
	maxConnections = 256
	maxProblems    = 5
	// tlsRecord is the first byte that a TLS client sends.
	tlsRecord = 0x16
)

// Access is what the user's settings say about reaching the network.
type Access struct {
	// Registries may be reached at any address, this machine's own included.
	Registries []*url.URL
	Logins     []Login
	// Upstream names the user's own proxies.
	Upstream httpproxy.Config
	// Authorities are PEM certificates to trust beside the system's.
	Authorities []byte
	// Identities are client certificates.
	Identities []tls.Certificate
	// Unverified holds patterns of hosts whose certificates are not checked.
	Unverified []string
}

// Proxy serves one command.
type Proxy struct {
	access   Access
	upstream func(*url.URL) (*url.URL, error)
	proxies  []*url.URL
	// authority is nil where TLS is passed through.
	authority *authority
	// Of these transports to the registries, the second checks no certificate.
	verified, unverified *http.Transport

	mu       sync.Mutex
	problems []string
}

// New returns a proxy that is not yet serving.
func New(access Access) (p *Proxy, err error) {
	p = &Proxy{access: access, upstream: access.Upstream.ProxyFunc(), proxies: access.proxies()}
	p.verified, p.unverified = p.transport(false), p.transport(true)
	if len(access.Logins)+len(access.Identities) > 0 || slices.ContainsFunc(access.Registries, needsOtherName) {
		p.authority, err = newAuthority()
	}
	return p, err
}

// Authority returns the certificate that the command must trust, or nil if it
// sees the registries' own.
func (p *Proxy) Authority() *x509.Certificate {
	if p.authority == nil {
		return nil
	}
	return p.authority.certificate
}

// Problems says what was refused or not reached, which tools seldom pass on.
func (p *Proxy) Problems() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.problems)
}

func (p *Proxy) report(problem string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.problems) < maxProblems && !slices.Contains(p.problems, problem) {
		p.problems = append(p.problems, problem)
	}
}

// Serve answers until ctx ends, then closes every connection. The first listener
// speaks the proxy protocol. Each other one stands in for its own address on the
// host, for tools that never send a loopback address to a proxy.
func (p *Proxy) Serve(ctx context.Context, listeners []net.Listener) {
	defer p.verified.CloseIdleConnections()
	defer p.unverified.CloseIdleConnections()
	var serving sync.WaitGroup
	defer serving.Wait()
	for i, listener := range listeners {
		listener = netutil.LimitListener(listener, maxConnections)
		context.AfterFunc(ctx, func() { _ = listener.Close() })
		serving.Go(func() {
			for {
				conn, err := listener.Accept()
				if err != nil {
					return
				}
				serving.Go(func() {
					defer func() { _ = conn.Close() }()
					defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
					if i == 0 {
						serveHTTP(ctx, conn, p.answer)
					} else {
						p.tunnel(ctx, conn, p.access.registryAt(listener.Addr().String()), "")
					}
				})
			}
		})
	}
}

func (p *Proxy) answer(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		p.forward(w, r)
		return
	}
	conn, buffer, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = conn.Close() }()
	// Reading on through buffer would end the request's context at the first deadline.
	ahead := io.LimitReader(buffer, int64(buffer.Reader.Buffered()))
	p.tunnel(r.Context(), buffered{conn, io.MultiReader(ahead, conn)}, r.URL.Host, "HTTP/1.1 200 OK\r\n\r\n")
}

// tunnel connects client to address. It sends the client greeting first.
func (p *Proxy) tunnel(ctx context.Context, client net.Conn, address, greeting string) {
	if p.authority != nil {
		_, _ = io.WriteString(client, greeting) // a client that left fails the next read
		p.intercept(ctx, client, address)
		return
	}
	server, err := p.connect(ctx, address)
	if err != nil {
		status := p.failed(ctx, address, err)
		_, _ = fmt.Fprintf(client, "HTTP/1.1 %d %s\r\nContent-Length: 0\r\n\r\n", status, http.StatusText(status))
		return
	}
	defer func() { _ = server.Close() }()
	_, _ = io.WriteString(client, greeting)
	go func() {
		_, _ = io.Copy(server, client) // however either side ends, the tunnel does
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// intercept acts as the server at address, and forwards each request to the real one.
func (p *Proxy) intercept(ctx context.Context, client net.Conn, address string) {
	reader := bufio.NewReader(client)
	first, err := reader.Peek(1)
	if err != nil {
		return
	}
	client = buffered{client, reader}
	scheme := "http"
	if first[0] == tlsRecord {
		host, _, _ := net.SplitHostPort(address)
		scheme, client = "https", tls.Server(client, &tls.Config{
			GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
				return p.authority.issue(cmp.Or(hello.ServerName, host))
			},
		})
	}
	serveHTTP(ctx, client, func(w http.ResponseWriter, r *http.Request) {
		r.URL.Scheme, r.URL.Host = scheme, address
		p.forward(w, r)
	})
}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request) {
	target, login := r.URL, p.access.login(r)
	transport := p.verified
	if p.access.unverified(target) {
		transport = p.unverified
	}
	(&httputil.ReverseProxy{
		Transport: transport, ErrorLog: quiet,
		Rewrite: func(r *httputil.ProxyRequest) {
			// The command's own Host could send a login to another site at the same address.
			r.Out.Host = strings.TrimSuffix(target.Host, ":"+defaultPorts[target.Scheme])
			maps.Copy(r.Out.Header, login)
		},
		ModifyResponse: func(response *http.Response) error {
			if login != nil {
				response.Header.Del("Set-Cookie") // a session is as good as the login
			} else if response.StatusCode == http.StatusUnauthorized {
				p.report(target.Host + " asks for a login, and your own settings have none for a registry at that address")
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			http.Error(w, err.Error(), p.failed(r.Context(), target.Host, err))
		},
	}).ServeHTTP(w, r)
}

// failed reports err, and returns the status that tells the command.
func (p *Proxy) failed(ctx context.Context, address string, err error) int {
	switch {
	case errors.Is(err, errLocal):
		p.report(fmt.Sprintf("%s was refused: %v", address, errLocal))
		return http.StatusForbidden
	case ctx.Err() == nil:
		p.report(fmt.Sprintf("%s was not reached: %v", address, err))
	}
	return http.StatusBadGateway
}

var quiet = log.New(io.Discard, "", 0)

// serveHTTP answers the requests of one connection, and returns when that is
// closed or taken over by handler.
func serveHTTP(ctx context.Context, conn net.Conn, handler http.HandlerFunc) {
	listener := &single{next: make(chan net.Conn, 1), address: conn.LocalAddr()}
	listener.next <- conn
	var handling sync.WaitGroup
	defer handling.Wait()
	server := http.Server{
		ErrorLog: quiet, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx },
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handling.Add(1)
			defer handling.Done()
			handler(w, r)
		}),
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed || state == http.StateHijacked {
				close(listener.next)
			}
		},
	}
	_ = server.Serve(listener) // always fails, when the listener has no more
}

// single is a listener that has one connection.
type single struct {
	next    chan net.Conn
	address net.Addr
}

func (s *single) Accept() (net.Conn, error) {
	if conn, ok := <-s.next; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (s *single) Close() error   { return nil }
func (s *single) Addr() net.Addr { return s.address }

// buffered is a connection of which some bytes may have been read ahead.
type buffered struct {
	net.Conn
	reader io.Reader
}

func (b buffered) Read(p []byte) (int, error) { return b.reader.Read(p) }
