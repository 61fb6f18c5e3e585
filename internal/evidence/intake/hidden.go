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
	HiddenComment         = "html-comment"
	HiddenTemplateComment = "template-comment"
	HiddenCharacters      = "invisible-characters"
	HiddenDetails         = "details"
	HiddenDefinition      = "link-definition"
	HiddenFootnote        = "unused-footnote"
	HiddenAltText         = "alt-text"
	HiddenLinkTitle       = "link-title"
	HiddenLinkTarget      = "link-target"
	HiddenFenceInfo       = "fence-info"
	HiddenTableCell       = "table-cell"
	HiddenTag             = "html-tag"
	HiddenAttribute       = "html-attribute"
	HiddenPictureSource   = "picture-source"
	HiddenMath            = "math-phantom"
	HiddenMermaid         = "mermaid-comment"
	HiddenMinimized       = "minimized-comment"
	// HiddenMore counts the pieces that are not listed.
	HiddenMore = "more"
)

const (
	// The bound is for each kind, so that a flood of one cannot bury another.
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

// comment records an HTML comment. One edited word makes it the reporter's own.
func (h *hiddenList) comment(text string) {
	if key := commentKey(text); h.templateComments[key] {
		h.add(HiddenTemplateComment, key)
	} else {
		h.add(HiddenComment, key)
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
	case kind == HiddenTemplateComment:
		h.templates = append(h.templates, piece)
	default:
		h.own = append(h.own, piece)
	}
}

func (h *hiddenList) list() []verdict.Hidden {
	var more []verdict.Hidden
	if h.more > 0 {
		more = []verdict.Hidden{{Kind: HiddenMore, Quote: fmt.Sprintf("and %d more", h.more)}}
	}
	return slices.Concat(h.own, more, h.templates)
}
