package gitrepo

import (
	"bufio"
	"bytes"
	"context"
	"strings"
)

// Change is one file that differs between two commits.
type Change struct {
	// Status is 'A' added, 'D' deleted, 'M' modified, 'R' renamed or 'T' retyped.
	Status byte
	Path   string
	// From is the path before a rename, and equals Path otherwise.
	From string
}

// diffArgs compares from with to. With no from, it compares to with its first
// parent, or with nothing if it has none.
func (r *Repo) diffArgs(ctx context.Context, from, to string, options ...string) ([]string, error) {
	if from == "" {
		commit, err := r.Commit(ctx, to)
		if err != nil {
			return nil, err
		}
		if len(commit.Parents) > 0 {
			from = commit.Parents[0]
		}
	}
	revisions := []string{from, to}
	if from == "" {
		revisions = revisions[1:]
	}
	args := append([]string{"diff-tree", "-r", "-M", "--root", "--no-commit-id", "--no-textconv", "--no-ext-diff"}, options...)
	return append(append(args, revisions...), "--"), needHashes(revisions...)
}

// Changes lists the files that differ between from and to, with renames
// detected. An empty from means the first parent of to.
func (r *Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	args, err := r.diffArgs(ctx, from, to, "-z", "--name-status", "--ignore-submodules=none")
	if err != nil {
		return nil, err
	}
	out, err := r.git(ctx, args...)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for fields := strings.Split(string(out), "\x00"); len(fields) > 2; {
		change := Change{Status: fields[0][0], From: fields[1], Path: fields[1]}
		fields = fields[2:]
		if change.Status == 'R' {
			change.Path, fields = fields[0], fields[1:]
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// Diff returns the unified diff of paths (all, with none) between from and to,
// and whether it was cut at limit bytes. An empty from means the first parent
// of to. Content alone makes a file binary: no attribute or setting hides a change.
func (r *Repo) Diff(ctx context.Context, from, to string, limit int, paths ...string) (patch string, cut bool, err error) {
	args, err := r.diffArgs(ctx, from, to, "-p", "--text", "--ignore-submodules=none")
	if err != nil {
		return "", false, err
	}
	var text []byte
	err = r.stream(ctx, nil, append(args, paths...), func(out *bufio.Reader) error {
		// hunks is where the current file's lines start in text, once they have.
		hunks, binary := -1, false
		for len(text) <= limit+binaryProbeBytes {
			line, err := out.ReadBytes('\n')
			switch {
			case bytes.HasPrefix(line, []byte("diff --git ")):
				hunks, binary = -1, false
			case hunks < 0 && bytes.HasPrefix(line, []byte("@@")):
				hunks = len(text)
			}
			if !binary {
				text = append(text, line...)
				if binary = hunks >= 0 && len(text)-len(line) < hunks+binaryProbeBytes && Binary(line); binary {
					text = append(text[:hunks], "Binary files differ\n"...)
				}
			}
			if err != nil {
				return err
			}
		}
		return errEnough
	})
	return string(text[:min(len(text), limit)]), len(text) > limit, err
}

// definitionLine is what git puts in a hunk's header. Its own rule misses methods,
// since they are indented.
const definitionLine = `^([A-Za-z_$].*|[[:space:]]+(def|fn|func|fun|function|pub|async|public|private|protected|static)[[:space:]].*)$`

// DiffLines compares each of commits with its first parent, in one process, and calls
// each with the commit's index and every line. The lines are the changed paths, or with
// patch set, a diff with no context and no file of over 1 MiB.
func (r *Repo) DiffLines(ctx context.Context, commits []Commit, patch bool, each func(i int, line string)) error {
	var pairs strings.Builder
	hashes := make([]string, len(commits))
	for i, c := range commits {
		hashes[i] = c.Hash
		pairs.WriteString(strings.Join(append([]string{c.Hash}, c.Parents[:min(len(c.Parents), 1)]...), " ") + "\n")
	}
	form, end := []string{"-U0"}, byte('\n')
	if !patch {
		if g := r.graphOf(ctx, hashes...); g.HasChanges() {
			for i, hash := range hashes {
				for _, path := range g.Changed(hash) {
					each(i, path)
				}
			}
			return nil
		}
		form, end = []string{"--name-only", "-z", "--root", "--ignore-submodules=none", "-O/dev/null"}, 0
	}
	args := append([]string{
		"-c", "core.bigFileThreshold=1m", "-c", "diff.default.xfuncname=" + definitionLine,
		"diff-tree", "--stdin", "--always", "-r", "--no-renames", "--no-textconv", "--no-ext-diff",
	}, form...)
	return r.stream(ctx, strings.NewReader(pairs.String()), args, func(out *bufio.Reader) error {
		for i := -1; ; {
			line, err := out.ReadString(end)
			if err != nil {
				return err
			}
			if line = line[:len(line)-1]; i+1 < len(commits) && line == commits[i+1].Hash {
				i++
			} else if i >= 0 {
				each(i, line)
			}
		}
	})
}
