package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"net/url"
	"time"
)

// authority signs for any host. Its key never leaves this process.
type authority struct {
	certificate    *x509.Certificate
	key, serverKey *ecdsa.PrivateKey
}

func template(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 1, 0),
	}
}

func newAuthority() (a *authority, err error) {
	a = &authority{}
	if a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	if a.serverKey, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	own := template("skeptic's fetch proxy")
	own.IsCA, own.KeyUsage = true, x509.KeyUsageCertSign
	der, err := x509.CreateCertificate(rand.Reader, own, own, a.key.Public(), a.key)
	if err == nil {
		a.certificate, err = x509.ParseCertificate(der)
	}
	return a, err
}

// needsOtherName reports whether a registry needs a certificate from the proxy. Behind
// a proxy, npm checks the certificate of an IP address against the name localhost.
func needsOtherName(registry *url.URL) bool {
	return registry.Scheme == "https" && net.ParseIP(registry.Hostname()) != nil
}

func (a *authority) issue(host string) (*tls.Certificate, error) {
	server := template("a registry, through skeptic")
	server.KeyUsage, server.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if ip := net.ParseIP(host); ip != nil {
		server.IPAddresses, server.DNSNames = []net.IP{ip}, []string{"localhost"}
	} else {
		server.DNSNames = []string{host}
	}
	der, err := x509.CreateCertificate(rand.Reader, server, a.certificate, a.serverKey.Public(), a.key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.serverKey}, err
}
