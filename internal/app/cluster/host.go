package cluster

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	enumspb "go.temporal.io/api/enums/v1"

	"github.com/skeptic/skeptic/workflows"
)

// Engine starts a Temporal server over the database in dir, for the rest of the
// process's life, and returns its address and its UI's URL. Each of its services
// takes mutual as its TLS configuration. The starter supplies it, so that nothing
// else has to link the server.
type Engine func(dir string, attributes map[string]enumspb.IndexedValueType, mutual *tls.Config, uiPort int, schedules bool, queried func(run string)) (address, ui string, err error)

const (
	electionPoll = 25 * time.Millisecond
	// hostSilence is how long a host may take to answer before the cause is looked for.
	hostSilence = 3 * time.Second
)

// Addresses say where a Temporal server is. Only GRPC is set for one that skeptic
// did not start.
type Addresses struct {
	GRPC string `json:"grpc"`
	// UI holds the token that opens it, so it is for the user's eyes only.
	UI string `json:"ui"`
	// ConfigFile is the TEMPORAL_CONFIG_FILE with which other programs connect.
	ConfigFile string `json:"config_file"`
	// NoSchedules is set while the engine's host is a command that runs none.
	NoSchedules bool `json:"no_schedules,omitempty"`
}

// announcement is what the holder of the lock tells other processes. It has no
// addresses until the server is up.
type announcement struct {
	PID int `json:"pid"`
	Addresses
}

// host finds the embedded server of one SKEPTIC_HOME. Whichever process holds the
// lock runs it, and the system frees the lock however that process ends.
type host struct {
	dir     string
	options Options

	mu   sync.Mutex
	lock *flock.Flock
	// own and ownKey are set once this process runs the server.
	own    *announcement
	ownKey hostKey
}

func (h *host) addressFile() string { return filepath.Join(h.dir, "address.json") }
func (h *host) configFile() string  { return filepath.Join(h.dir, "temporal.toml") }

// dial connects to the server. gRPC calls it again whenever the connection
// breaks, which is how a process takes over from a host that has exited. The
// connection is already encrypted, since each host has a key of its own.
func (h *host) dial(ctx context.Context, _ string) (net.Conn, error) {
	_, conn, err := h.connect(ctx)
	return conn, err
}

// addresses returns where the server is now.
func (h *host) addresses(ctx context.Context) (Addresses, error) {
	found, conn, err := h.connect(ctx)
	if err == nil {
		_ = conn.Close() // it fails if the host has just ended, which the next dial deals with
	}
	return found.Addresses, err
}

func (h *host) connect(ctx context.Context) (announcement, net.Conn, error) {
	for began := time.Now(); ; {
		found, key, err := h.elect()
		if err != nil {
			return found, nil, err
		}
		if conn, err := handshake(ctx, found.GRPC, key); err == nil {
			return found, conn, nil
		}
		if time.Since(began) >= hostSilence {
			if err := h.obstacle(); err != nil {
				return found, nil, err
			}
		}
		select {
		case <-ctx.Done():
			return found, nil, ctx.Err()
		case <-time.After(electionPoll):
		}
	}
}

// handshake fails unless whoever listens at address holds the key, and is awake.
func handshake(ctx context.Context, address string, key hostKey) (net.Conn, error) {
	mutual, err := key.mutualTLS()
	if err != nil {
		return nil, err
	}
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: hostSilence}, Config: mutual}
	return dialer.DialContext(ctx, "tcp", address)
}

// elect starts the server if no process runs it. It returns no address or no key
// while another process is still starting it.
func (h *host) elect() (announcement, hostKey, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.own != nil {
		return *h.own, h.ownKey, nil
	}
	if err := errors.Join(os.MkdirAll(h.dir, 0o700), checkDisk(h.dir)); err != nil {
		return announcement{}, hostKey{}, err
	}
	if h.lock == nil {
		h.lock = flock.New(filepath.Join(h.dir, "lock"))
	}
	won, err := h.lock.TryLock()
	if err != nil {
		return announcement{}, hostKey{}, err
	}
	if !won {
		key, _ := readHostKey(h.configFile()) // it may not be written yet
		return h.announced(), key, nil
	}

	own, key, err := h.startServer()
	if err != nil {
		return own, key, errors.Join(err, h.lock.Unlock())
	}
	h.own, h.ownKey = &own, key
	hosted.Store(h, true)
	return own, key, errors.Join(key.write(own.ConfigFile, own.GRPC), h.announce(own))
}

// hosted keeps each lock reachable while its server runs. The garbage collector
// would otherwise close the file, and a second server would open the database.
var hosted sync.Map

func (h *host) startServer() (own announcement, key hostKey, err error) {
	own.PID = os.Getpid()
	if err := h.announce(own); err != nil {
		return own, key, err
	}
	if key, err = newHostKey(); err != nil {
		return own, key, err
	}
	mutual, err := key.mutualTLS()
	if err != nil {
		return own, key, err
	}
	own.ConfigFile, own.NoSchedules = h.configFile(), !h.options.Schedules
	own.GRPC, own.UI, err = h.options.Engine(h.dir, workflows.SearchAttributes(), mutual, h.options.UIPort, h.options.Schedules, h.options.Queried)
	return own, key, err
}

func (h *host) announce(own announcement) error {
	data, err := json.Marshal(own)
	if err != nil {
		return err
	}
	return os.WriteFile(h.addressFile(), data, 0o600)
}

// announced returns the latest announcement, or an empty one while it is being written.
func (h *host) announced() announcement {
	var found announcement
	if data, err := os.ReadFile(h.addressFile()); err != nil || json.Unmarshal(data, &found) != nil {
		return announcement{}
	}
	return found
}

// obstacle returns why waiting will not make the host answer, if that is known.
func (h *host) obstacle() error {
	switch found := h.announced(); {
	case found.PID == 0 && found.GRPC != "":
		return fmt.Errorf("an older skeptic runs the engine in %s, open to every account on this machine; stop that command, and its runs go on under this one", h.dir)
	case suspended(found.PID):
		return fmt.Errorf("process %[1]d runs the engine in %[2]s and is suspended; resume it with `fg` or `kill -CONT %[1]d`, or end it", found.PID, h.dir)
	}
	return nil
}

// watch reports an obstacle that arises once this process is connected, where calls
// would only wait. It does so once each time that one arises, until ctx ends.
func (h *host) watch(ctx context.Context, report func(error)) {
	told := false
	for ticks := time.Tick(hostSilence); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		err := h.obstacle()
		if err != nil && !told {
			report(err)
		}
		told = err != nil
	}
}

// suspended reports whether a signal or a debugger has stopped the process. It is
// false on a system with no /proc.
func suspended(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return bytes.Contains(status, []byte("\nState:\tT")) || bytes.Contains(status, []byte("\nState:\tt"))
}
