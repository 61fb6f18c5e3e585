package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"os"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
)

// engineName is what the engine's certificate calls it.
const engineName = "skeptic-engine"

// hostKey is a private key and its self-signed certificate, in PEM. The engine and
// its clients each prove that they hold it, and neither ever sends it. Every start
// of the engine has a new one.
type hostKey struct{ certificate, private []byte }

func newHostKey() (hostKey, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return hostKey{}, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: engineName}, DNSNames: []string{engineName},
		// The key ends with its process, whatever the clock does.
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	if err != nil {
		return hostKey{}, err
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	return hostKey{
		certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		private:     pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}),
	}, err
}

// mutualTLS serves a server and a client alike: each accepts only a holder of the key.
func (k hostKey) mutualTLS() (*tls.Config, error) {
	pair, err := tls.X509KeyPair(k.certificate, k.private)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(pair.Leaf)
	return &tls.Config{
		Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS13, NextProtos: []string{"h2"},
		RootCAs: trusted, ServerName: engineName,
		ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert,
	}, nil
}

// write saves the key and the server's address as the configuration file that the
// temporal command and Temporal's SDKs read.
func (k hostKey) write(file, address string) error {
	config := envconfig.ClientConfig{Profiles: map[string]*envconfig.ClientConfigProfile{
		envconfig.DefaultConfigFileProfile: {
			Address: address, Namespace: client.DefaultNamespace,
			TLS: &envconfig.ClientConfigTLS{
				ClientCertData: k.certificate, ClientKeyData: k.private, ServerCACertData: k.certificate, ServerName: engineName,
			},
		},
	}}
	data, err := config.ToTOML(envconfig.ClientConfigToTOMLOptions{})
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}

func readHostKey(file string) (hostKey, error) {
	config, err := envconfig.LoadClientConfig(envconfig.LoadClientConfigOptions{ConfigFilePath: file})
	if err != nil {
		return hostKey{}, err
	}
	profile := config.Profiles[envconfig.DefaultConfigFileProfile]
	if profile == nil || profile.TLS == nil {
		return hostKey{}, fmt.Errorf("%s holds no key", file)
	}
	return hostKey{profile.TLS.ClientCertData, profile.TLS.ClientKeyData}, nil
}
