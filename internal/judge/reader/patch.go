package reader

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// filePatch is one file's change, with numbered lines and without secrets.
type filePatch struct {
	gitrepo.Change
	lines []patchLine
	// cut is set if git had more to show.
	cut bool
}

// patchLine is a line as the model sees it.
type patchLine struct {
	text string
	// sign is ' ', '+' or '-' for a line of the file, and 0 for a remark of git's.
	sign byte
	// shows is the place of a line of the file.
	shows span
}

var (
	hunkHeader = regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)\S* @@(.*)`)
	// gitRemark matches the lines outside a hunk that tell a reader something.
	gitRemark = regexp.MustCompile(`^((old|new|new file|deleted file) mode|rename from|Binary files|\\) `)
)

func readPatch(ctx context.Context, repo *gitrepo.Repo, q diffQuery, change gitrepo.Change) (filePatch, error) {
	// Git's headers and some of its context are dropped, so read more than can be shown.
	patch, cut, err := repo.Diff(ctx, q.from, q.to, 2*q.maxBytes+1000, change.From, change.Path)
	if cut {
		// Drop the last word: half a secret would not be recognised and masked.
		patch = patch[:strings.LastIndexAny(patch, " \t\n")+1]
	}
	return filePatch{change, trimContext(numberLines(maskPatch(patch), q, change), q.around), cut}, err
}

// numberLines reads the patch of one file.
func numberLines(patch string, q diffQuery, change gitrepo.Change) (lines []patchLine) {
	header, _, _ := strings.Cut(patch, "\n")
	before, after, inHunk := 0, 0, false
	add := func(sign byte, commit, path string, n int, text string) {
		prefix := strings.TrimSpace(string(sign))
		lines = append(lines, patchLine{fmt.Sprintf("%s%d|%s", prefix, n, cutLine(text, maxLineChars)), sign, span{commit, path, n, n}})
	}
	for line := range strings.Lines(patch) {
		sign, line := line[0], strings.TrimRight(line, "\r\n")
		switch hunk := hunkHeader.FindStringSubmatch(line); {
		case line == header: // a file whose type changed has two
			inHunk = false
		case strings.HasPrefix(line, "diff --git "): // the files of a folder that has this file's name
			return lines
		case hunk != nil:
			before, _ = strconv.Atoi(hunk[1]) // the pattern admits only digits
			after, _ = strconv.Atoi(hunk[2])
			lines, inHunk = append(lines, patchLine{text: "@@" + hunk[3]}), true
		case gitRemark.MatchString(line):
			lines = append(lines, patchLine{text: line})
		case !inHunk:
		case sign == '-':
			add(sign, q.from, change.From, before, line[1:])
			before++
		case sign == '+':
			add(sign, q.to, change.Path, after, line[1:])
			after++
		case sign == ' ':
			add(sign, q.to, change.Path, after, line[1:])
			before, after = before+1, after+1
		}
	}
	return lines
}

// trimContext drops the unchanged lines that are more than around lines from a change.
func trimContext(lines []patchLine, around int) (kept []patchLine) {
	changed := func(l patchLine) bool { return l.sign == '+' || l.sign == '-' }
	for i, line := range lines {
		if line.sign != ' ' || slices.ContainsFunc(lines[max(i-around, 0):min(i+around+1, len(lines))], changed) {
			kept = append(kept, line)
		}
	}
	return kept
}

func (p filePatch) size() (bytes int) {
	for _, line := range p.lines {
		bytes += len(line.text) + 1
	}
	return bytes
}

// write adds lines to out until they have taken maxBytes, and records them in log.
func (p filePatch) write(out *strings.Builder, maxBytes int, log *ReadLog) {
	end := out.Len() + maxBytes
	fmt.Fprintf(out, "== %s\n", p.Path)
	for _, line := range p.lines {
		if out.Len() >= end {
			p.cut = true
			break
		}
		out.WriteString(line.text + "\n")
		if line.sign != 0 {
			log.spans = append(log.spans, line.shows)
		}
	}
	if p.cut {
		out.WriteString("[Cut. For more, diff this path alone, or read the file.]\n")
	}
}
