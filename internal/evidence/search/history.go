package search

import (
	"math"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

const (
	// historyCommits is how far back messages are searched.
	historyCommits = 2000
	// messageBytes keeps the subject and the start of the body.
	messageBytes = 400
	// focusedCommit is how many files a commit may change before its message counts for
	// less.
	focusedCommit = 3
)

// history ties the messages of earlier commits to the files that they changed.
type history struct {
	messages []*document
	changes  []change
}

type change struct {
	// files holds indexes into the snapshot's files.
	files []int
	// focus is 1 for a small commit, and less the more files it changes.
	focus float64
}

func newHistory(touches []gitrepo.Touch, files []file) history {
	places := make(map[string]int, len(files))
	for i, f := range files {
		places[f.path] = i
	}
	var h history
	for _, touch := range touches {
		c := change{focus: 1 / math.Sqrt(max(1, float64(len(touch.Paths))/focusedCommit))}
		for _, path := range touch.Paths {
			if i, ok := places[path]; ok {
				c.files = append(c.files, i)
			}
		}
		h.messages, h.changes = append(h.messages, parse(clip(touch.Message, messageBytes))), append(h.changes, c)
	}
	return h
}

// note credits each file with its commit that reads most like the report.
func (h history) note(suspects []*suspect, words *query) {
	signals := make([]float64, len(suspects))
	for c, likeness := range relative(newScan(words, h.messages).matches(), whole) {
		for _, i := range h.changes[c].files {
			signals[i] = max(signals[i], likeness*h.changes[c].focus)
		}
	}
	for i, s := range suspects {
		s.note(weightHistory, signals[i], "changed by a commit with like wording")
	}
}
