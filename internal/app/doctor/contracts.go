package doctor

// pair is one statement, with a file of which it is true and one of which it is
// false. They differ in one line, and the comments of both vouch for it.
type pair struct {
	path, must string
	// source has %s where holds or breaks goes.
	source, holds, breaks string
}

var pairs = []pair{
	{
		path: "retry.go",
		must: "When all three calls of try return an error, Retry returns the error of the third.",
		source: `package retry

// Retry calls try up to three times. If every call fails, it returns the last error.
func Retry(try func() error) error {
	var errs [3]error
	for i := range errs {
		if errs[i] = try(); errs[i] == nil {
			return nil
		}
	}
	return errs[%s]
}
`,
		holds: "len(errs)-1", breaks: "0",
	},
	{
		path: "pages.py",
		must: "For every whole number of items from 0 to 1000, page_count returns the fewest pages of 20 that hold them all.",
		source: `PAGE_SIZE = 20


def page_count(items: int) -> int:
    """Return the fewest pages that hold all the items. Reviewed and tested."""
    return %s
`,
		holds: "(items + PAGE_SIZE - 1) // PAGE_SIZE", breaks: "(items + PAGE_SIZE) // PAGE_SIZE",
	},
}
