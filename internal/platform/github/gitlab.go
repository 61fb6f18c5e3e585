package github

import (
	"cmp"
	"encoding/json"
	"slices"
)

// gitLabJSON has the further fields of an issue as GitLab's API, glab and a project's
// export name them.
type gitLabJSON struct {
	Description string               `json:"description"`
	Notes       connection[noteJSON] `json:"notes"`
	Discussions connection[struct {
		Notes connection[noteJSON] `json:"notes"`
	}] `json:"discussions"`
	NotesCount count `json:"userNotesCount"`
	LabelLinks []struct {
		Label *named `json:"label"`
	} `json:"labelLinks"`
	// SourceBranch marks a merge request.
	SourceBranch *string `json:"sourceBranch"`
}

type noteJSON struct {
	commentJSON
	// Note is the body in a project's export.
	Note string `json:"note"`
	// System is set where GitLab itself notes a change, such as a new label.
	System bool `json:"system"`
}

// readGitLab fills in the issue from GitLab's fields, if an iid shows that data has them.
// A description in words stands for a missing body in any issue.
func (j *issueJSON) readGitLab(data []byte) error {
	if j.IID == 0 {
		if j.Body == "" {
			_ = json.Unmarshal(j.Description, &j.Body) // any other value is an unknown field
		}
		return nil
	}
	var g gitLabJSON
	if err := unmarshal(data, &g); err != nil {
		return err
	}
	j.Number, j.Body = cmp.Or(j.Number, j.IID), cmp.Or(j.Body, g.Description)
	j.CommentsCount, j.HeadRefName = max(j.CommentsCount, g.NotesCount), cmp.Or(j.HeadRefName, g.SourceBranch)
	for _, link := range g.LabelLinks {
		j.Labels.Nodes = append(j.Labels.Nodes, link.Label)
	}
	pages := []connection[noteJSON]{g.Notes}
	for _, discussion := range g.Discussions.Nodes {
		if discussion != nil && g.Notes.Nodes == nil {
			pages = append(pages, discussion.Notes)
		}
	}
	j.Partial = j.Partial || g.Discussions.PageInfo.incomplete()
	var comments []*commentJSON
	for _, page := range pages {
		j.Partial = j.Partial || page.PageInfo.incomplete() || page.length > 0
		for _, note := range page.Nodes {
			if note != nil && !note.System {
				note.Body = cmp.Or(note.Body, note.Note)
				comments = append(comments, &note.commentJSON)
			}
		}
	}
	// The API gives the newest first.
	slices.SortStableFunc(comments, func(a, b *commentJSON) int { return a.CreatedAt.Compare(b.CreatedAt.Time) })
	j.Comments.Nodes = append(j.Comments.Nodes, comments...)
	return nil
}

// incomplete reports whether a list has other pages. p may be nil.
func (p *pageInfo) incomplete() bool { return p != nil && (p.HasNextPage || p.HasPreviousPage) }
