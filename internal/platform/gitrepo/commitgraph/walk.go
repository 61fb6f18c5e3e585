package commitgraph

import (
	"math"
	"slices"
)

// walk goes through a graph in the order of git log. It follows git's algorithm step
// by step, because where commit times are wrong or merges are simplified, the result
// depends on the order of the steps.
type walk struct {
	*Graph
	query Query
	// versions has, for each path of the query, its version at each commit.
	versions [][]int32
	// counted has how often the query's text occurs in each version that was read, and content the last of those.
	counted map[int32]int
	content []byte
	marks   []mark
	// followed has the one parent that is left to a simplified merge.
	followed map[int32][]int32
	// queue has the next commit last.
	queue []int32
}

type mark uint8

const (
	queued mark = 1 << iota
	// opened is a commit whose parents git would have read by now.
	opened
	excluded
	// boundary is a commit that the query itself excludes.
	boundary
	// unchanged is a commit that left the paths as they were.
	unchanged
)

// extraCommits is how many more commits git reads once only excluded ones are left.
const extraCommits = 5

func (g *Graph) newWalk(q Query) *walk {
	w := &walk{Graph: g, query: q, marks: make([]mark, len(g.Times)), followed: map[int32][]int32{}, counted: map[int32]int{0: 0}}
	from, not := g.positionsOf(q.From), g.positionsOf(q.Not)
	for _, c := range not {
		w.marks[c] |= excluded | boundary
	}
	for _, c := range slices.Concat(from, not) {
		w.enqueue(c)
	}
	for _, c := range not {
		w.excludeParents(c)
	}
	return w
}

// enqueue puts a commit behind all that are at least as new.
func (w *walk) enqueue(c int32) {
	if w.marks[c]&queued != 0 {
		return
	}
	w.marks[c] |= queued | opened
	at := len(w.queue)
	w.queue = append(w.queue, c)
	for ; at > 0 && w.time(w.queue[at-1]) >= w.time(c); at-- {
		w.queue[at] = w.queue[at-1]
	}
	w.queue[at] = c
}

func (w *walk) parentsOf(c int32) []int32 {
	if len(w.Parents.at(c)) > 1 {
		if one, ok := w.followed[c]; ok {
			return one
		}
	}
	return w.Parents.at(c)
}

// excludeParents excludes the ancestors of c, as far as they have been opened.
func (w *walk) excludeParents(c int32) {
	for pending := append(make([]int32, 0, 16), c); len(pending) > 0; {
		c, pending = pending[len(pending)-1], pending[:len(pending)-1]
		for _, parent := range w.parentsOf(c) {
			if w.marks[parent]&(excluded|opened) == opened {
				pending = append(pending, parent)
			}
			w.marks[parent] |= excluded
		}
	}
}

// next takes the newest commit off the queue, and puts its parents on.
func (w *walk) next() int32 {
	c := w.queue[len(w.queue)-1]
	w.queue = w.queue[:len(w.queue)-1]
	if w.marks[c]&excluded != 0 {
		for _, parent := range w.Parents.at(c) {
			w.marks[parent] |= excluded
			w.enqueue(parent)
			w.excludeParents(parent)
		}
		return c
	}
	parents := w.Parents.at(c)
	if w.versions != nil {
		parents = w.simplify(c)
	}
	if w.query.FirstParent {
		parents = parents[:min(len(parents), 1)]
	}
	for _, parent := range parents {
		w.enqueue(parent)
	}
	return c
}

// simplify marks c if it left the paths unchanged, and returns the parents to follow.
// If a parent in the range has the same version of every path, only the first such
// parent is followed.
func (w *walk) simplify(c int32) []int32 {
	parents := w.Parents.at(c)
	inRange, differsInRange, differs := false, false, false
	for i, parent := range parents {
		relevant := w.marks[parent]&(excluded|boundary) != excluded
		if inRange = inRange || relevant; i > 0 && w.query.FirstParent {
			break
		}
		w.marks[parent] |= opened
		same := !slices.ContainsFunc(w.versions, func(at []int32) bool { return at[c] != at[parent] })
		if same && relevant {
			if w.marks[c] |= unchanged; len(parents) > 1 {
				w.followed[c] = parents[i : i+1]
			}
			return parents[i : i+1]
		}
		differsInRange, differs = differsInRange || !same && relevant, differs || !same
	}
	if len(parents) == 0 {
		differs = slices.ContainsFunc(w.versions, func(at []int32) bool { return at[c] != 0 })
	}
	if inRange && !differsInRange || !differs {
		w.marks[c] |= unchanged
	}
	return parents
}

func (w *walk) tooNew(c int32) bool {
	return !w.query.Before.IsZero() && w.time(c) > w.query.Before.Unix()
}

// commits yields those in the query's range and time that change its paths.
func (w *walk) commits(yield func(int32) bool) {
	if len(w.query.Not) == 0 {
		for len(w.queue) > 0 {
			if c := w.next(); w.marks[c]&unchanged == 0 && !w.tooNew(c) && !yield(c) {
				return
			}
		}
		return
	}
	for _, c := range w.candidates() {
		if w.marks[c]&excluded == 0 && !yield(c) {
			return
		}
	}
}

// candidates walks a range to its end. A later step may have excluded some of what it
// returns.
func (w *walk) candidates() (found []int32) {
	last, left := int64(math.MaxInt64), extraCommits
	wanted := func(c int32) bool { return w.marks[c]&excluded == 0 }
	for len(w.queue) > 0 && left > 0 {
		switch c := w.next(); {
		case wanted(c) && w.tooNew(c):
		case wanted(c):
			if last = w.time(c); w.marks[c]&unchanged == 0 {
				found = append(found, c)
			}
		case len(w.queue) > 0 && (last <= w.time(w.queue[len(w.queue)-1]) || slices.ContainsFunc(w.queue, wanted)):
			left = extraCommits
		default:
			left--
		}
	}
	return found
}
