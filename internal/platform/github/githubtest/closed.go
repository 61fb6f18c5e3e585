package githubtest

import (
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/platform/github"
)

type commitNode struct {
	OID string `json:"oid"`
}

// closerNode is a commit or a pull request.
type closerNode struct {
	OID         string      `json:"oid,omitempty"`
	Number      int         `json:"number,omitempty"`
	MergeCommit *commitNode `json:"mergeCommit,omitempty"`
}

type closedEvent struct {
	Closer *closerNode `json:"closer"`
}

type closedNode struct {
	issueNode
	ClosedAt time.Time               `json:"closedAt"`
	Timeline connection[closedEvent] `json:"timelineItems"`
}

// Close closes an issue that was put, or closes it again. A zero closer is a person.
func (s *Server) Close(repo string, number int, at time.Time, by github.Closer) {
	s.change(repo, func(r *repository) {
		var event closedEvent
		if by.Pull != 0 {
			event.Closer = &closerNode{Number: by.Pull, MergeCommit: &commitNode{by.Commit}}
		} else if by.Commit != "" {
			event.Closer = &closerNode{OID: by.Commit}
		}
		earlier := r.issues[number]
		e := s.put(r, earlier.Issue)
		e.State, e.closed, e.closings = "closed", at, earlier.closings
		e.closings = append(e.closings, event)
	})
}

func closedPage(repo *repository, vars variables) connection[closedNode] {
	entries := slices.DeleteFunc(repo.changed(time.Time{}), func(e *entry) bool {
		return e.pull || e.State != "closed" || vars.After != "" && e.cursor() >= vars.After
	})
	slices.Reverse(entries)
	return pageOf(entries, vars.First, func(e *entry) closedNode {
		return closedNode{nodeOf(e), e.closed, connection[closedEvent]{Nodes: e.closings}}
	})
}
