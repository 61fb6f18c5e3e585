package commitgraph

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A history with more commits or messages than this is left to git. With more changes,
// only the questions about files are.
const (
	maxGraphCommits = 200_000
	maxMessageBytes = 32 << 20
	maxChanges      = 1_000_000
)

var errTooLarge = errors.New("too large to keep in memory")

// record is all that was read from git. A commit comes after its parents. It has few
// pointers, so that it is quick to decode and costs the collector little.
type record struct {
	Hashes, Messages strs
	Parents          lists[int32]
	Times            []int64
	// Changes has what each commit did to its first parent's files, unless NoChanges is set.
	Changes   lists[change]
	NoChanges bool
	// A version is a file's mode and id, with a space between. Version 0 is a missing file.
	Paths, Versions strs
	// TooLarge is set, with nothing else, for a history that is left to git.
	TooLarge bool
}

// change holds the index of a path, and that of its new version.
type change uint64

func (c change) path() int32    { return int32(c >> 32) }
func (c change) version() int32 { return int32(c) }

// lists holds many short lists in one.
type lists[T any] struct {
	Items []T
	Ends  []int32
}

func span(ends []int32, i int32) (start, end int32) {
	if i > 0 {
		start = ends[i-1]
	}
	return start, ends[i]
}

func (l lists[T]) at(i int32) []T {
	start, end := span(l.Ends, i)
	return l.Items[start:end:end]
}

// with returns l and more, and leaves l as it is.
func (l lists[T]) with(more [][]T) lists[T] {
	all := lists[T]{slices.Concat(append([][]T{l.Items}, more...)...), slices.Clone(l.Ends)}
	end := len(l.Items)
	for _, list := range more {
		end += len(list)
		all.Ends = append(all.Ends, int32(end))
	}
	return all
}

// strs holds many strings in one.
type strs struct {
	Text string
	Ends []int32
}

func (s strs) at(i int32) string {
	start, end := span(s.Ends, i)
	return s.Text[start:end]
}

// with returns s and more, and leaves s as it is.
func (s strs) with(more []string) strs {
	all, end := strs{s.Text + strings.Join(more, ""), slices.Clone(s.Ends)}, len(s.Text)
	for _, text := range more {
		end += len(text)
		all.Ends = append(all.Ends, int32(end))
	}
	return all
}

func (s strs) indexes() map[string]int32 {
	indexes := make(map[string]int32, len(s.Ends))
	for i := range int32(len(s.Ends)) {
		indexes[s.at(i)] = i
	}
	return indexes
}

// numbering gives each new string the index that it will have in a [strs].
type numbering struct {
	indexes map[string]int32
	added   []string
}

func (n *numbering) of(text string) int32 {
	i, ok := n.indexes[text]
	if !ok {
		i = int32(len(n.indexes))
		n.indexes[text], n.added = i, append(n.added, text)
	}
	return i
}

// tips returns the commits that have no child.
func (r *record) tips() (hashes []string) {
	hasChild := make([]bool, len(r.Times))
	for _, parent := range r.Parents.Items {
		hasChild[parent] = true
	}
	for c, has := range hasChild {
		if !has {
			hashes = append(hashes, r.Hashes.at(int32(c)))
		}
	}
	return hashes
}

// extended returns r with the history of tips. It returns r itself if that adds nothing.
func (r *record) extended(ctx context.Context, source Source, tips []string) (*record, error) {
	hashes, size := numbering{indexes: r.Hashes.indexes()}, len(r.Messages.Text)
	var messages []string
	var parents [][]int32
	times := slices.Clone(r.Times)
	err := source.Commits(ctx, tips, r.tips(), func(c Commit) error {
		if _, known := hashes.indexes[c.Hash]; known {
			return nil
		}
		positions := make([]int32, len(c.Parents))
		for i, parent := range c.Parents {
			var known bool
			if positions[i], known = hashes.indexes[parent]; !known {
				return fmt.Errorf("git listed %s before its parent", c.Hash)
			}
		}
		hashes.of(c.Hash)
		messages, parents, times = append(messages, c.Message), append(parents, positions), append(times, c.Time.Unix())
		if size += len(c.Message); len(times) > maxGraphCommits || size > maxMessageBytes {
			return errTooLarge
		}
		return nil
	})
	if errors.Is(err, errTooLarge) {
		return &record{TooLarge: true}, nil
	}
	if err != nil || len(messages) == 0 {
		return r, err
	}
	more := &record{Hashes: r.Hashes.with(hashes.added), Messages: r.Messages.with(messages), Parents: r.Parents.with(parents), Times: times, NoChanges: r.NoChanges}
	if !r.NoChanges {
		err = more.readChanges(ctx, source, r, hashes.indexes)
	}
	if errors.Is(err, errTooLarge) {
		more.NoChanges, err = true, nil
	}
	return more, err
}

// readChanges gives r the changes of earlier, and asks git for those of its other commits.
func (r *record) readChanges(ctx context.Context, source Source, earlier *record, positions map[string]int32) error {
	first := int32(len(earlier.Times))
	var pairs strings.Builder
	for c := int32(len(r.Times)) - 1; c >= first; c-- { // packs are quickest to read newest first
		if pairs.WriteString(r.Hashes.at(c)); len(r.Parents.at(c)) > 0 {
			pairs.WriteString(" " + r.Hashes.at(r.Parents.at(c)[0]))
		}
		pairs.WriteByte('\n')
	}
	paths, versions := numbering{indexes: earlier.Paths.indexes()}, numbering{indexes: earlier.Versions.indexes()}
	missing := versions.of("")
	changes := make([][]change, len(r.Times)-int(first))
	args := []string{"diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none", "-O/dev/null"}
	// Git prints a commit's hash, and then ":<mode> <mode> <id> <id> <status>" and a path for each change.
	err := source.Git(ctx, strings.NewReader(pairs.String()), args, func(out *bufio.Reader) error {
		for commit, count := first, len(earlier.Changes.Items); count < maxChanges; {
			line, err := out.ReadString(0)
			if err != nil {
				return err
			}
			if position, ok := positions[line[:len(line)-1]]; ok && position >= first {
				commit = position
				continue
			}
			fields := strings.Fields(line)
			name, err := out.ReadString(0)
			if err != nil || len(fields) != 5 {
				return fmt.Errorf("git diff-tree printed %q", line)
			}
			version := missing
			if fields[1] != "000000" {
				version = versions.of(fields[1] + " " + fields[3])
			}
			changes[commit-first] = append(changes[commit-first], change(paths.of(name[:len(name)-1]))<<32|change(version))
			count++
		}
		return errTooLarge
	})
	if err == nil {
		r.Changes, r.Paths, r.Versions = earlier.Changes.with(changes), earlier.Paths.with(paths.added), earlier.Versions.with(versions.added)
	}
	return err
}
