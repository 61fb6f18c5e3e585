//go:build linux

package netns

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Where the sandbox shows this program and what it is linked with.
const (
	ownDir = "/.skeptic-bin"
	self   = ownDir + "/listen"
	loader = ownDir + "/loader"
)

var mappedLibrary = regexp.MustCompile(`(?m) (/.*\.so[.\d]*)(?: \(deleted\))?$`)

// Command returns the arguments that listen on addresses and then run args. The
// first address must be free; any other that cannot be bound is left out. The
// sandbox must show, at each key of files, the host's file that is its value.
func Command(addresses, args []string) (command []string, files map[string]string, err error) {
	program, err := os.Executable()
	if err == nil {
		files, err = libraries(program)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("a fetch starts skeptic's own program, which cannot be read; start skeptic again: %w", err)
	}
	files[self] = program
	if files[loader] != "" {
		command = []string{loader, "--library-path", ownDir}
	}
	return slices.Concat(command, []string{self, strings.Join(addresses[:min(len(addresses), maxListeners)], " ")}, args), files, nil
}

// libraries finds what the running program is linked with, since an image may
// have another C library or none.
func libraries(program string) (map[string]string, error) {
	files := map[string]string{}
	binary, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer func() { _ = binary.Close() }()
	i := slices.IndexFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	if i < 0 {
		return files, nil
	}
	interpreter, err := io.ReadAll(binary.Progs[i].Open())
	if err != nil {
		return nil, err
	}
	files[loader] = strings.TrimRight(string(interpreter), "\x00")
	mapped, err := os.ReadFile("/proc/self/maps")
	for _, match := range mappedLibrary.FindAllStringSubmatch(string(mapped), -1) {
		if library, err := elf.Open(match[1]); err == nil { // the loader names one that it misses
			names, _ := library.DynString(elf.DT_SONAME)
			for _, name := range names {
				files[ownDir+"/"+name] = match[1]
			}
			_ = library.Close()
		}
	}
	return files, err
}
