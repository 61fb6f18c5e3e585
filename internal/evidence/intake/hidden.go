package intake

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// The values of [verdict.Hidden.Kind].
const (
	hiddenComment         = "html-comment"
	hiddenTemplateComment = "template-comment"
	hiddenCharacters      = "invisible-characters"
	hiddenDetails         = "details"
	hiddenDefinition      = "link-definition"
	hiddenFootnote        = "unused-footnote"
	hiddenAltText         = "alt-text"
	hiddenLinkTitle       = "link-title"
	hiddenLinkTarget      = "link-target"
	hiddenFenceInfo       = "fence-info"
	hiddenTableCell       = "table-cell"
	hiddenTag             = "html-tag"
	hiddenAttribute       = "html-attribute"
	hiddenPictureSource   = "picture-source"
	hiddenMath            = "math-phantom"
	hiddenMermaid         = "mermaid-comment"
	hiddenMinimized       = "minimized-comment"
	// hiddenMore counts the pieces that are not listed.
	hiddenMore = "more"
)

const (
	// The limit is for each kind, so that many pieces of one kind cannot crowd out
	// another.
	maxHiddenOfKind = 10
	maxHiddenQuote  = 120
)

var htmlComment = regexp.MustCompile(`(?s)<!--(.*?)(?:-->|\z)`)

// A hiddenList collects the distinct pieces of hidden content in a thread.
type hiddenList struct {
	templateComments map[string]bool
	seen             map[verdict.Hidden]bool
	ofKind           map[string]int
	own, templates   []verdict.Hidden
	more             int
}

func newHiddenList(templates []string) *hiddenList {
	h := &hiddenList{templateComments: map[string]bool{}, seen: map[verdict.Hidden]bool{}, ofKind: map[string]int{}}
	for _, template := range templates {
		h.learn(template)
		var form yaml.Node
		if yaml.Unmarshal([]byte(template), &form) == nil {
			h.learnForm(&form)
		}
	}
	return h
}

func (h *hiddenList) learn(template string) {
	for _, match := range htmlComment.FindAllStringSubmatch(template, -1) {
		h.templateComments[commentKey(match[1])] = true
	}
}

// learnForm reads an issue form's strings with their YAML escapes undone.
func (h *hiddenList) learnForm(node *yaml.Node) {
	h.learn(node.Value)
	for _, child := range node.Content {
		h.learnForm(child)
	}
}

func commentKey(comment string) string {
	return verdict.Fold(strings.Trim(comment, "-"))
}

// comment records an HTML comment. It counts as a template's only if no word was
// changed.
func (h *hiddenList) comment(text string) {
	if key := commentKey(text); h.templateComments[key] {
		h.add(hiddenTemplateComment, key)
	} else {
		h.add(hiddenComment, key)
	}
}

func (h *hiddenList) add(kind, text string) {
	text = head(lineEnds.Replace(head(strings.TrimSpace(text), 32*maxHiddenQuote)), 16*maxHiddenQuote)
	piece := verdict.Hidden{Kind: kind, Quote: verdict.Clip(spellOut(text), maxHiddenQuote)}
	if piece.Quote == "" || h.seen[piece] {
		return
	}
	h.seen[piece] = true
	h.ofKind[kind]++
	switch {
	case h.ofKind[kind] > maxHiddenOfKind:
		h.more++
	case kind == hiddenTemplateComment:
		h.templates = append(h.templates, piece)
	default:
		h.own = append(h.own, piece)
	}
}

func (h *hiddenList) list() []verdict.Hidden {
	var more []verdict.Hidden
	if h.more > 0 {
		more = []verdict.Hidden{{Kind: hiddenMore, Quote: fmt.Sprintf("and %d more", h.more)}}
	}
	return slices.Concat(h.own, more, h.templates)
}
