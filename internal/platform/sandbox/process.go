package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/system"
)

// threadsPerProcess scales the cap on processes to one on threads.
const threadsPerProcess = 16

type process struct {
	pid, parent, group, threads int
	resident                    int64
}

// processTree returns root, its process group and their descendants. In
// bubblewrap that is every process, since orphans go to the sandbox's own init.
func processTree(root int) []process {
	var tree []process
	children := map[int][]process{}
	for _, p := range listProcesses() {
		if p.group == root {
			tree = append(tree, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(tree); i++ {
		tree = append(tree, children[tree[i].pid]...)
		delete(children, tree[i].pid)
	}
	return tree
}

func killTree(root int) {
	tree := processTree(root)
	system.Kill(-root)
	for _, p := range tree {
		system.Kill(p.pid)
	}
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func listProcesses() []process {
	if runtime.GOOS != "linux" {
		return listByPS()
	}
	var all []process
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid := number(entry.Name())
		if pid == 0 {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The fields of proc_pid_stat(5) that follow the name, which may hold anything.
		if f := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(f) > 21 {
			all = append(all, process{pid, number(f[1]), number(f[2]), number(f[17]), int64(number(f[21])) * int64(os.Getpagesize())})
		}
	}
	return all
}

func listByPS() []process {
	var all []process
	out, _ := exec.Command("/bin/ps", "-axo", "pid=,ppid=,pgid=,rss=").Output()
	for line := range strings.Lines(string(out)) {
		if f := strings.Fields(line); len(f) == 4 {
			all = append(all, process{number(f[0]), number(f[1]), number(f[2]), 1, int64(number(f[3])) << 10})
		}
	}
	return all
}

var pssLine = regexp.MustCompile(`(?m)^Pss:\s+(\d+) kB`)

// proportionalUse counts shared pages once, which is exact but slow to read.
func proportionalUse(tree []process) (total int64) {
	for _, p := range tree {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", p.pid))
		if match := pssLine.FindSubmatch(rollup); match != nil {
			total += int64(number(string(match[1]))) << 10
		} else {
			total += p.resident
		}
	}
	return total
}

// tmpfsUse returns the bytes held in the sandbox's own dirs.
func tmpfsUse(tree []process, dirs []string) (total int64) {
	// The first two processes are bwrap and its init, which see the host's
	// folders. A third exists only once the sandbox has been set up.
	for _, p := range tree[min(len(tree), 2):] {
		for _, dir := range dirs {
			used, _ := system.DiskSpace(fmt.Sprintf("/proc/%d/root%s", p.pid, dir))
			total += used
		}
		if total > 0 {
			break
		}
	}
	return total
}
