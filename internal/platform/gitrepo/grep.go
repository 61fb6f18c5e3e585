package gitrepo

import (
	"bufio"
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Search describes a search of one commit's files.
type Search struct {
	// Patterns are single lines; a line that matches any of them is found.
	Patterns []string
	// Regexp reads patterns as POSIX extended expressions, not as plain text.
	Regexp     bool
	IgnoreCase bool
	// Word matches whole words only.
	Word bool
	// Paths limits the search to these files and folders.
	Paths []string
	// Skip, if set, leaves out the files that it reports.
	Skip func(path string) bool
	// PerFile and Max limit the matches in one file and in all; 0 is no limit.
	PerFile, Max int
}

// Match is one line that a search found.
type Match struct {
	Path string
	Line int
	Text string
}

// Grep searches the files of commit, binary ones too, in path order.
func (r *Repo) Grep(ctx context.Context, commit string, s Search) ([]Match, error) {
	if err := needHashes(commit); err != nil || len(s.Patterns) == 0 {
		return nil, err
	}
	args := []string{"grep", "-n", "-z", "-a", "--no-color", "--no-textconv", "--no-recurse-submodules", "-F"}
	if s.Regexp {
		args = append(args, "-E")
	}
	if s.IgnoreCase {
		args = append(args, "-i")
	}
	if s.Word {
		args = append(args, "-w")
	}
	for _, pattern := range s.Patterns {
		if pattern == "" || strings.ContainsAny(pattern, "\x00\n") {
			return nil, fmt.Errorf("search pattern %q must be one non-empty line", pattern)
		}
		args = append(args, "-e", pattern)
	}
	args = append(append(args, commit, "--"), s.Paths...)

	var matches []Match
	inFile := map[string]int{}
	err := r.stream(ctx, nil, args, func(out *bufio.Reader) error {
		for s.Max == 0 || len(matches) < s.Max {
			match, err := readMatch(out, commit)
			if err != nil {
				return err
			}
			if s.Skip != nil && s.Skip(match.Path) {
				continue
			}
			if inFile[match.Path]++; s.PerFile == 0 || inFile[match.Path] <= s.PerFile {
				matches = append(matches, match)
			}
		}
		return errEnough
	})
	if exitCode(err) == 1 {
		return nil, nil
	}
	return matches, err
}

// readMatch reads "<commit>:<path>\0<line>\0<text>\n".
func readMatch(out *bufio.Reader, commit string) (Match, error) {
	var fields [3]string
	for i, end := range []byte{0, 0, '\n'} {
		field, err := out.ReadString(end)
		if err != nil {
			return Match{}, err
		}
		fields[i] = field[:len(field)-1]
	}
	line, err := strconv.Atoi(fields[1])
	return Match{strings.TrimPrefix(fields[0], commit+":"), line, strings.TrimSuffix(fields[2], "\r")}, err
}
