package publish

import (
	"fmt"
	"strings"
)

// Steps says what the post does, in the order in which it does it.
func (p Post) Steps() (steps []string) {
	add := func(wanted bool, step string) {
		if wanted {
			steps = append(steps, step)
		}
	}
	add(p.Security, "make public that a security problem is open")
	add(p.Reopen, "reopen")
	add(p.Comment != "" && !p.Replaces, "comment")
	add(p.Comment != "" && p.Replaces, "edit skeptic's comment")
	add(len(p.Labels) > 0, "label "+quoted(p.Labels))
	add(len(p.Unlabel) > 0, "remove the label "+quoted(p.Unlabel))
	add(p.Comment == "" && p.Replaces, "delete skeptic's comment")
	add(p.Close == "duplicate", fmt.Sprintf("close as a duplicate of #%d", p.Original))
	add(p.Close != "duplicate" && p.Close != "", "close as "+strings.ReplaceAll(p.Close, "_", " "))
	return steps
}

func quoted(labels []string) string { return "“" + strings.Join(labels, "”, “") + "”" }

// Count returns how many of the posts have that status.
func Count(posts []Post, status Status) (n int) {
	for _, post := range posts {
		if post.Status == status {
			n++
		}
	}
	return n
}
