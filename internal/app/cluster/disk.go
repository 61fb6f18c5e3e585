package cluster

import (
	"fmt"

	"github.com/skeptic/skeptic/internal/platform/system"
)

// leastFree is what the engine's database may need for its next writes.
const leastFree = 8 << 20

// CheckDisk fails if the embedded engine's disk is as good as full. The server
// itself would try its writes again for ever, and say nothing.
func (c *Conn) CheckDisk() error {
	if c.host == nil {
		return nil
	}
	return checkDisk(c.host.dir)
}

func checkDisk(dir string) error {
	if used, free := system.DiskSpace(dir); used == 0 || free >= leastFree {
		return nil // or the file system does not say
	}
	return fmt.Errorf("the disk that holds %s is full; free some space and run the same command again. Stored verdicts are kept, and a run goes on where it stopped", dir)
}
