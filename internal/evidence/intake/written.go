package intake

import (
	"slices"
	"strings"
)

// fromForm reports whether an issue form supplied the block: an item of a checklist, or
// the mark of a field that was left empty.
func (b block) fromForm() bool {
	return b.text == "_No response_" || slices.ContainsFunc([]string{"[ ] ", "[x] ", "[X] "}, func(box string) bool { return strings.HasPrefix(b.text, box) })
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
