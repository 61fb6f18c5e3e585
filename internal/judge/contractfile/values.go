package contractfile

import (
	"cmp"
	"math"
	"regexp"
	"strconv"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Bounds returns the least and the most that a count allows.
func Bounds(c verdict.Count) (least, most int) {
	return *cmp.Or(c.Equals, c.Min, new(0)), *cmp.Or(c.Equals, c.Max, new(math.MaxInt))
}

// MustExist reports whether a file check wants its file to exist, as it does by default.
func MustExist(check verdict.Check) bool { return check.Exists == nil || *check.Exists }

// ReadsContent reports whether a file check is about what the file holds.
func ReadsContent(check verdict.Check) bool {
	return check.Holds+check.Lacks+check.Schema+check.SHA256 != ""
}

// UseCountHint is the advice for a file check whose path was meant as a pattern.
const UseCountHint = "file takes one path, so for a pattern write {count: {files: PATTERN, max: 0}}, or min: 1"

var lineRange = regexp.MustCompile(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`)

// SplitRange takes PATH, PATH:LINE or PATH:FIRST-LAST apart.
func SplitRange(reference string) (path string, first, last int) {
	match := lineRange.FindStringSubmatch(Relative(reference))
	if match == nil {
		return Relative(reference), 0, 0
	}
	first, _ = strconv.Atoi(match[2]) // the pattern admits only digits
	if last = first; match[3] != "" {
		last, _ = strconv.Atoi(match[3])
	}
	return match[1], first, last
}
