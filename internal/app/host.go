package app

import (
	"context"
	"encoding/json"
	"errors"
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
// process's life, and returns its address and its UI's URL. The starter supplies
// it, so that nothing else has to link the server.
type Engine func(dir string, attributes map[string]enumspb.IndexedValueType, uiPort int) (address, ui string, err error)

const electionPoll = 25 * time.Millisecond

// Addresses say where a Temporal server is.
type Addresses struct {
	GRPC string `json:"grpc"`
	// UI is empty for a server that skeptic did not start.
	UI string `json:"ui"`
}

// host finds the embedded server of one SKEPTIC_HOME. Whichever process holds the
// lock runs it, and the system frees the lock however that process ends.
type host struct {
	dir    string
	start  Engine
	uiPort int

	mu   sync.Mutex
	lock *flock.Flock
	own  *Addresses
}

// dial connects to the server. gRPC calls it again whenever the connection
// breaks, which is how a process takes over from a host that has exited.
func (h *host) dial(ctx context.Context, _ string) (net.Conn, error) {
	_, conn, err := h.connect(ctx)
	return conn, err
}

// addresses returns where the server is now.
func (h *host) addresses(ctx context.Context) (Addresses, error) {
	found, conn, err := h.connect(ctx)
	if err != nil {
		return found, err
	}
	return found, conn.Close()
}

func (h *host) connect(ctx context.Context) (Addresses, net.Conn, error) {
	for {
		found, err := h.elect()
		if err != nil {
			return found, nil, err
		}
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", found.GRPC); err == nil {
			return found, conn, nil
		}
		select {
		case <-ctx.Done():
			return found, nil, ctx.Err()
		case <-time.After(electionPoll):
		}
	}
}

// elect starts the server if no process runs it. It returns no addresses while
// another process is still starting it.
func (h *host) elect() (Addresses, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.own != nil {
		return *h.own, nil
	}
	if err := os.MkdirAll(h.dir, 0o700); err != nil {
		return Addresses{}, err
	}
	if err := checkDisk(h.dir); err != nil {
		return Addresses{}, err
	}
	file := filepath.Join(h.dir, "address.json")
	if h.lock == nil {
		h.lock = flock.New(filepath.Join(h.dir, "lock"))
	}
	won, err := h.lock.TryLock()
	if err != nil {
		return Addresses{}, err
	}
	var found Addresses
	if !won {
		if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &found) != nil {
			return Addresses{}, nil // not written yet
		}
		return found, nil
	}

	if err := os.WriteFile(file, nil, 0o600); err != nil {
		return found, errors.Join(err, h.lock.Unlock())
	}
	if found.GRPC, found.UI, err = h.start(h.dir, workflows.SearchAttributes(), h.uiPort); err != nil {
		return found, errors.Join(err, h.lock.Unlock())
	}
	h.own = &found
	hosted.Store(h, true)
	data, err := json.Marshal(found)
	if err != nil {
		return found, err
	}
	return found, os.WriteFile(file, data, 0o600)
}

// hosted keeps each lock reachable while its server runs. The garbage collector
// would otherwise close the file, and a second server would open the database.
var hosted sync.Map
