package engine

import (
	"crypto/tls"
	"errors"
	"time"

	"go.temporal.io/server/common/rpc/encryption"
)

// sameTLS gives every service the same configuration, as a server and as a client.
type sameTLS struct{ config *tls.Config }

func (s sameTLS) GetInternodeServerConfig() (*tls.Config, error) { return s.config, nil }
func (s sameTLS) GetInternodeClientConfig() (*tls.Config, error) { return s.config, nil }
func (s sameTLS) GetFrontendServerConfig() (*tls.Config, error)  { return s.config, nil }
func (s sameTLS) GetFrontendClientConfig() (*tls.Config, error)  { return s.config, nil }

func (sameTLS) GetRemoteClusterClientConfig(string) (*tls.Config, error) {
	return nil, errors.New("the embedded engine joins no other cluster")
}

func (sameTLS) GetExpiringCerts(time.Duration) (expiring, expired encryption.CertExpirationMap, err error) {
	return nil, nil, nil
}
