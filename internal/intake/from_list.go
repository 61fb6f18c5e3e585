package intake

import (
	"encoding/csv"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const formsRead = "give JSON or JSON Lines, as from `gh issue list --json number,title,body`, or one report as Markdown or text that begins with a '# Title' line"

var (
	errTable = errors.New("this is a table, which is not read; " + formsRead)
	errYAML  = errors.New("this is YAML, which is not read; " + formsRead)
)

func isTitleField(name string) bool { return strings.EqualFold(strings.TrimSpace(name), "title") }

// isTable reports whether text starts as a table does: with a header that has a
// title, perhaps under a caption, or with two rows of as many cells.
func isTable(text string) bool {
	for _, separator := range ",;\t|" {
		r := csv.NewReader(strings.NewReader(text[:min(len(text), 1<<20)]))
		r.Comma, r.FieldsPerRecord, r.LazyQuotes = separator, -1, true
		var rows [3][]string
		for i := range rows {
			rows[i], _ = r.Read() // a row that cannot be read has no cells
			// A report may well show a Markdown table under its title.
			if len(rows[i]) > 1 && slices.ContainsFunc(rows[i], isTitleField) && (i == 0 || separator != '|' && !isProse(rows[i])) {
				return true
			}
		}
		if len(rows[0]) > 2 && len(rows[0]) == len(rows[1]) && !isProse(rows[0]) {
			return true
		}
	}
	return false
}

// isProse reports whether a space follows a separator, as it does in a sentence.
func isProse(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, " ") })
}

// isYAML reports whether text holds issues as YAML: a list of them, bare or under
// a key, several documents, or one whose first line is a field other than its title.
func isYAML(text string) bool {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var first, second yaml.Node
	if decoder.Decode(&first) != nil || len(first.Content) == 0 {
		return false
	}
	root := first.Content[0]
	switch {
	case isIssueList(root):
		return true
	case savedFrontMatter.MatchString(text):
		return isIssueNode(root) && decoder.Decode(&second) == nil && slices.ContainsFunc(second.Content, isIssueNode)
	case strings.HasPrefix(text, "#"):
		// To YAML a heading is a comment, and a report may hold fields under it.
		return false
	case isIssueNode(root):
		return !isTitleField(root.Content[0].Value) || decoder.Decode(&second) == nil && slices.ContainsFunc(second.Content, isIssueNode)
	}
	return slices.ContainsFunc(root.Content, isIssueList)
}

func isIssueList(node *yaml.Node) bool {
	return node.Kind == yaml.SequenceNode && slices.ContainsFunc(node.Content, isIssueNode)
}

// isIssueNode reports whether node has a title and another field.
func isIssueNode(node *yaml.Node) bool {
	if node.Kind != yaml.MappingNode || len(node.Content) < 4 {
		return false
	}
	for field := range slices.Chunk(node.Content, 2) {
		if isTitleField(field[0].Value) {
			return true
		}
	}
	return false
}
