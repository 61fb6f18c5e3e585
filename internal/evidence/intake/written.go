package intake

import (
	"slices"
	"strings"
)

// fromForm reports whether an issue form supplied the block: an item of a checklist, or
// the mark of a field that was left empty.
func (b block) fromForm() bool {
	return b.text == "_No response_" || ticked(b.text) || unticked(b.text)
}

// Written returns the sentences that the reporter wrote in the body. An issue form's
// headings, checklists and empty fields are not among them.
func (r Report) Written() []string {
	if len(r.Parts) == 0 {
		return nil
	}
	return slices.Clone(r.Parts[0].written)
}

// OnlyImages reports whether the thread shows its problem in pictures, and has too little
// text to check without them.
func (r Report) OnlyImages() bool {
	const caption = 120 // bytes
	size := 0
	for i, part := range r.Parts {
		if r.ByReporter(i) {
			size += len(bareURL.ReplaceAllString(strings.Join(slices.Concat(part.written, part.Code), " "), ""))
		}
	}
	printed := func(ref Reference) bool { return ref.Kind == RefError || ref.Kind == RefFrame }
	return r.Images > 0 && size <= caption && !slices.ContainsFunc(r.References, printed)
}

// Statements returns the visible text without the lines that a form supplies and that state
// nothing of the problem: headings, unticked boxes, and boxes such as "I have read the policy".
func (r Report) Statements() string {
	var text strings.Builder
	text.WriteString(r.Title + "\n")
	for _, part := range r.Parts {
		for line := range strings.Lines(part.Text + "\n") {
			item := strings.TrimLeft(line, " -")
			pledge := ticked(item) && (strings.HasPrefix(item[len("[x] "):], "I ") || strings.HasPrefix(item[len("[x] "):], "I'"))
			if !strings.HasPrefix(line, "##") && !unticked(item) && !pledge {
				text.WriteString(line)
			}
		}
	}
	return text.String()
}

func ticked(text string) bool {
	return strings.HasPrefix(text, "[x] ") || strings.HasPrefix(text, "[X] ")
}

func unticked(text string) bool {
	return strings.HasPrefix(text, "[ ] ") || strings.HasPrefix(text, "[] ") || strings.HasPrefix(text, "☐")
}
