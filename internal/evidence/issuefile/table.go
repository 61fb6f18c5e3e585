package issuefile

import (
	"encoding/csv"
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const formsRead = "give JSON or JSON Lines, as from `gh issue list --json number,title,body`, or one report as Markdown or text that begins with a '# Title' line"

var (
	errTable = errors.New("this is a table, which is not read; " + formsRead)
	errYAML  = errors.New("this is YAML, which is not read; " + formsRead)
)

var (
	// wholeFence matches a text that is one code block, as when it was copied from a chat.
	wholeFence = regexp.MustCompile("(?s)^```\\w*\n(.*)\n```$")
	// exportComments are lines such as "# Exported: 2026-01-02" right above a header.
	exportComments = regexp.MustCompile(`^(?:#.*\n)+([^\s#|].*)`)
	// yamlSpaces mends the white space that is typed by mistake, and that YAML refuses.
	yamlSpaces = strings.NewReplacer("\t", "  ", "\u00a0", " ")
)

// refuseList catches issues that were saved as a table or as YAML.
func refuseList(text string) error {
	if m := wholeFence.FindStringSubmatch(text); m != nil {
		text = m[1]
	}
	if isYAML(yamlSpaces.Replace(text)) {
		return errYAML
	}
	for _, separator := range ",;\t|" {
		if isTable(text, separator) {
			return errTable
		}
	}
	return nil
}

func isTitleField(name string) bool { return strings.EqualFold(strings.TrimSpace(name), "title") }

// isTable reports whether text starts as a table does. Either a header has a column
// called title, perhaps under a caption, or the first two rows have equally many cells.
func isTable(text string, separator rune) bool {
	isHeader := func(cells []string) bool { return len(cells) > 1 && slices.ContainsFunc(cells, isTitleField) }
	// A report may well show a Markdown table under its title.
	isLowerHeader := func(cells []string) bool { return separator != '|' && isHeader(cells) && !isProse(cells) }
	if m := exportComments.FindStringSubmatch(text); m != nil {
		return isLowerHeader(firstRows(m[1], separator)[0])
	}
	first, _, _ := strings.Cut(text, "\n")
	if heading.MatchString(first) || frontMatter.MatchString(text) {
		return false
	}
	text, _, _ = strings.Cut(text, "\n```")
	rows := firstRows(text, separator)
	return isHeader(rows[0]) || slices.ContainsFunc(rows[1:], isLowerHeader) || len(rows[0]) > 2 && len(rows[0]) == len(rows[1]) && !isProse(rows[0])
}

// firstRows gives no cells for a row that cannot be read.
func firstRows(text string, separator rune) (rows [3][]string) {
	r := csv.NewReader(strings.NewReader(text[:min(len(text), 1<<20)]))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes = separator, -1, true
	for i := range rows {
		rows[i], _ = r.Read()
	}
	return rows
}

// isProse reports whether a space follows a separator, as it does in a sentence.
func isProse(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, " ") })
}

// isYAML reports whether text holds issues as YAML. That is a list of issues, bare
// or under a key, or several documents, or one issue whose first field is not its title.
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
	case frontMatter.MatchString(text):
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
