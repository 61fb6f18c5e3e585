package proxy

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

var errLocal = errors.New("a fetch reaches this machine, or a private network beyond port 443, " +
	"only at a registry that your own settings name")

var (
	defaultPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}
	thisNetwork  = netip.MustParsePrefix("0.0.0.0/8")
	carrierGrade = netip.MustParsePrefix("100.64.0.0/10")
	// plainName is a host name that no resolver reads as a number, as some do 127.1 and 0x7f000001.
	plainName = regexp.MustCompile(`^([\w-]+\.)*[a-z][\w-]*$`)
)

// addressOf returns HOST:PORT in lower case.
func addressOf(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

func (a Access) isRegistry(address string) bool {
	return slices.ContainsFunc(a.Registries, func(u *url.URL) bool { return strings.EqualFold(addressOf(u), address) })
}

// Loopback lists the addresses of the registries on the host's loopback.
func (a Access) Loopback() (addresses []string) {
	for _, u := range a.Registries {
		if address := loopbackAddress(u); address != "" && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func loopbackAddress(u *url.URL) string {
	address, err := netip.ParseAddrPort(strings.Replace(addressOf(u), "localhost:", "127.0.0.1:", 1))
	if err != nil || !address.Addr().IsLoopback() {
		return ""
	}
	return address.String()
}

// registryAt returns an address of [Access.Loopback] as the user wrote it.
func (a Access) registryAt(address string) string {
	if i := slices.IndexFunc(a.Registries, func(u *url.URL) bool { return loopbackAddress(u) == address }); i >= 0 {
		return addressOf(a.Registries[i])
	}
	return address
}

func (a Access) control(ctx context.Context, _, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return a.check(ctx, to)
}

// check refuses a local address, unless a registry's name leads to it.
func (a Access) check(ctx context.Context, to netip.AddrPort) error {
	ip := to.Addr().Unmap().WithZone("")
	own, err := net.InterfaceAddrs()
	if err != nil || !local(ip, to.Port(), own) {
		return err
	}
	for _, u := range a.Registries {
		if strings.HasSuffix(addressOf(u), ":"+strconv.Itoa(int(to.Port()))) {
			ips, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", u.Hostname()) // a name that leads nowhere allows nothing
			if slices.ContainsFunc(ips, func(other netip.Addr) bool { return other.Unmap() == ip }) {
				return nil
			}
		}
	}
	return errLocal
}

// local reports whether an address is this machine's, is link-local, or is on a
// private network, where containers and a Temporal cluster may run. Port 443 of a
// private network does not count, since a company's DNS may send any registry's name
// to a mirror there.
func local(ip netip.Addr, port uint16, own []net.Addr) bool {
	isOwn := slices.ContainsFunc(own, func(address net.Addr) bool {
		network, ok := address.(*net.IPNet)
		return ok && network.IP.Equal(ip.AsSlice())
	})
	private := ip.IsPrivate() || carrierGrade.Contains(ip)
	return isOwn || !ip.IsGlobalUnicast() || thisNetwork.Contains(ip) || private && port != 443
}

// checkName is [Access.check] for a target that the user's proxy will dial. That proxy
// may be on this machine, and may know names that this machine does not.
func (a Access) checkName(ctx context.Context, target *url.URL) error {
	if a.isRegistry(addressOf(target)) {
		return nil
	}
	host, port, _ := net.SplitHostPort(addressOf(target))
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return err
	}
	name := strings.TrimRight(host, ".")
	if _, err := netip.ParseAddr(host); err != nil && !plainName.MatchString(name) || strings.HasSuffix("."+name, ".localhost") {
		return errLocal
	}
	ips, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	for _, ip := range ips {
		if err := a.check(ctx, netip.AddrPortFrom(ip, uint16(number))); err != nil {
			return err
		}
	}
	return nil
}
