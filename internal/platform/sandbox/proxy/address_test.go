package proxy

import (
	"net"
	"net/netip"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

// Nothing is dialled or looked up in these tests.

func TestWhichAddressesAreLocal(t *testing.T) {
	own := []net.Addr{&net.IPNet{IP: net.ParseIP("198.51.100.7")}, &net.IPNet{IP: net.ParseIP("10.0.0.7")}}
	for address, want := range map[string]bool{
		"127.0.0.1:443": true, "127.9.9.9:80": true, "[::1]:443": true, "0.0.0.0:443": true, "0.1.2.3:443": true, "[::]:443": true,
		"169.254.1.1:80": true, "[fe80::1]:443": true, "224.0.0.1:80": true, "198.51.100.7:443": true, "10.0.0.7:443": true,
		"172.18.0.2:7233": true, "[fd00::2]:8233": true, "100.64.0.2:7233": true, "192.168.0.8:80": true,
		"10.0.0.8:443": false, "198.51.100.8:8081": false, "[2001:db8::1]:443": false,
	} {
		to := netip.MustParseAddrPort(address)
		require.Equal(t, want, local(to.Addr(), to.Port(), own), address)
	}
}

func TestTheUsersProxyIsGivenNoOtherSpellingOfLoopback(t *testing.T) {
	for _, host := range []string{"127.1", "2130706433", "0x7f000001", "0177.0.0.1", "127.0.0.1.", "localhost.", "ui.LOCALHOST", "ｌocalhost", "", "[::ffff:7f00:1]"} {
		require.ErrorIs(t, Access{}.checkName(t.Context(), &url.URL{Scheme: "http", Host: host + ":8233"}), errLocal, host)
	}
}
