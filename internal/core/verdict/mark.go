package verdict

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

// Marked adds a last line to Markdown, to show that skeptic wrote it. That line is
// an HTML comment with the [LineID] of every other line. The ids tell skeptic's
// lines from those that a person adds or changes.
func Marked(markdown string) string {
	var ids strings.Builder
	for line := range strings.Lines(markdown) {
		ids.WriteString(LineID(line))
	}
	return markdown + "\n<!-- skeptic:" + ids.String() + " -->\n"
}

const idLength = 6

// LineID identifies a line, however it is indented or quoted. It is empty for a
// blank one.
func LineID(line string) string {
	if line = Fold(strings.TrimLeft(line, "> \t")); line == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(line))
	return hex.EncodeToString(sum[:idLength/2])
}

var mark = regexp.MustCompile(`^[> \t]*<!-- skeptic:([0-9a-f]+) -->\s*$`)

// MarkedLines returns the ids in a line that [Marked] added, or nil for any other.
func MarkedLines(line string) (ids []string) {
	if m := mark.FindStringSubmatch(line); m != nil {
		for id := range slices.Chunk([]byte(m[1]), idLength) {
			ids = append(ids, string(id))
		}
	}
	return ids
}
