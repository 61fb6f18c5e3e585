package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const temporalKey = "key-of-the-cluster"

// certificate is for 127.0.0.1, and is its own authority.
type certificate struct {
	pair              tls.Certificate
	pool              *x509.CertPool
	certFile, keyFile string
}

func (w *world) newCertificate() certificate {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(w.t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(w.t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(w.t, err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	c := certificate{
		pair: tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: private}, pool: x509.NewCertPool(),
		certFile: w.file("cert.pem", string(certPEM)),
		keyFile:  w.file("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))),
	}
	require.True(w.t, c.pool.AppendCertsFromPEM(certPEM))
	return c
}

// startProxy listens with creds in front of a world's engine, and passes on the calls
// that allow has no error for. It returns its address.
func startProxy(host *world, creds credentials.TransportCredentials, allow func(method string, header metadata.MD) error) string {
	t, engine := host.t, host.engineOptions()
	upstream, err := grpc.NewClient(engine.HostPort, grpc.WithTransportCredentials(credentials.NewTLS(engine.ConnectionOptions.TLS)))
	require.NoError(t, err)
	t.Cleanup(func() { _ = upstream.Close() })
	proxy := grpc.NewServer(grpc.Creds(creds), grpc.UnknownServiceHandler(func(_ any, call grpc.ServerStream) error {
		method, _ := grpc.MethodFromServerStream(call)
		header, _ := metadata.FromIncomingContext(call.Context())
		if err := allow(method, header); err != nil {
			return err
		}
		var request, response emptypb.Empty // which keeps every field that it does not know
		if err := call.RecvMsg(&request); err != nil {
			return err
		}
		if err := upstream.Invoke(metadata.NewOutgoingContext(call.Context(), header), method, &request, &response); err != nil {
			return err
		}
		return call.SendMsg(&response)
	}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go func() { _ = proxy.Serve(listener) }() // it ends when the proxy is stopped
	t.Cleanup(proxy.Stop)
	return listener.Addr().String()
}

// keyHolders allows whoever has the key all but the operator's calls, as a hosted cluster does.
func keyHolders(method string, header metadata.MD) error {
	switch {
	case !slices.Contains(header.Get("authorization"), "Bearer "+temporalKey):
		return status.Error(codes.Unauthenticated, "not a known key")
	case strings.Contains(method, "OperatorService"):
		return status.Error(codes.PermissionDenied, "not an operator")
	}
	return nil
}

func TestAClusterBehindTLSAndAnAPIKey(t *testing.T) {
	t.Parallel()
	host := idleEngine(t)
	w := newWorld(t)
	server, client := w.newCertificate(), w.newCertificate()
	address := startProxy(host, credentials.NewTLS(&tls.Config{
		Certificates: []tls.Certificate{server.pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: client.pool,
	}), keyHolders)
	w = w.with("TEMPORAL_ADDRESS="+address, "SKEPTIC_STORE="+t.TempDir())
	key, authority := "TEMPORAL_API_KEY="+temporalKey, "TEMPORAL_TLS_SERVER_CA_CERT_PATH="+server.certFile
	known := w.with(authority, "TEMPORAL_TLS_CLIENT_CERT_PATH="+client.certFile, "TEMPORAL_TLS_CLIENT_KEY_PATH="+client.keyFile)
	host.createNamespace("bare")

	for remedy, lacking := range map[string]*world{
		"set TEMPORAL_TLS=true":                         w,
		"set TEMPORAL_TLS=false":                        w.with(key, "TEMPORAL_ADDRESS="+startProxy(host, insecure.NewCredentials(), keyHolders)),
		"set TEMPORAL_TLS_SERVER_CA_CERT_PATH":          w.with(key),
		"set TEMPORAL_TLS_CLIENT_CERT_PATH":             w.with(key, authority),
		"check TEMPORAL_API_KEY":                        known.with("TEMPORAL_API_KEY=not-" + temporalKey),
		"check TEMPORAL_NAMESPACE":                      known.with(key, "TEMPORAL_NAMESPACE=missing"),
		"have an administrator add SkepticIssue (Int),": known.with(key, "TEMPORAL_NAMESPACE=bare"),
	} {
		said := lacking.refusedWorker(4)
		require.Contains(t, said, remedy)
		require.NotContains(t, said, temporalKey)
	}

	w, _ = known.with(key).withModel("careful", honest)
	w.joinWorker()
	require.Equal(t, verdict.Confirmed, w.run(w.meanCommand("--json")...).exits(0).record().Verdict)
}
