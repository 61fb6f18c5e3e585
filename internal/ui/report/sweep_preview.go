package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// SweepPreview writes how many issues a sweep would verify, and why.
func SweepPreview(w io.Writer, issues []verdict.Swept) error {
	reasons, carried := map[string]int{}, 0
	for _, issue := range issues {
		if issue.Status == verdict.StatusCarried {
			carried++
		} else {
			reasons[issue.Why]++
		}
	}
	text := fmt.Sprintf("Of %d issues, %d would be verified and %d carried over.\n", len(issues), len(issues)-carried, carried)
	for _, why := range slices.SortedFunc(maps.Keys(reasons), func(a, b string) int { return cmp.Or(reasons[b]-reasons[a], strings.Compare(a, b)) }) {
		text += fmt.Sprintf("- %d: %s\n", reasons[why], why)
	}
	_, err := io.WriteString(w, text)
	return err
}
