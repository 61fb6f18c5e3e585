package github

import "fmt"

const (
	// pageSize is the most that GitHub lists at once.
	pageSize = 100
	// growAfter is how many pages must fit before a larger one is tried. Without that, a
	// few long threads would slow all the rest of a listing.
	growAfter = 20
)

// position is how far a GraphQL listing has got. It keeps the size of page that GitHub
// could answer, because a query that times out is charged to the rate limit too.
type position struct {
	// after is GitHub's cursor, or empty at the start.
	after string
	// size is how many issues to ask for, and fitted counts the pages of that size so far.
	size, fitted int
}

func (p position) String() string { return fmt.Sprintf("%s %d %d", p.after, p.size, p.fitted) }

// parsePosition reads what [position.String] wrote, or GitHub's cursor alone.
func parsePosition(text string) position {
	p := position{size: pageSize}
	_, _ = fmt.Sscan(text, &p.after, &p.size, &p.fitted) // what is missing keeps its default
	p.size = min(max(p.size, 1), pageSize)
	return p
}

// next returns the position after a page of size issues that ended at cursor.
func (p position) next(size int, cursor string) position {
	switch {
	case size != p.size:
		return position{cursor, size, 1}
	case p.fitted+1 < growAfter:
		return position{cursor, size, p.fitted + 1}
	}
	return position{cursor, min(2*size, pageSize), 0}
}
