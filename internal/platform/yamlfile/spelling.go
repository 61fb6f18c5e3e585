package yamlfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Scalar is a single value, with how the file spells it.
type Scalar struct {
	*yaml.Node
	// Keys lead to it from the top of the file. Indexes of lists are left out.
	Keys []string
	// Rest is what follows an unquoted value on its line.
	Rest string
}

// Key is the name of the value, or of the list that it is in.
func (s Scalar) Key() string { return s.Keys[len(s.Keys)-1] }

// Plain reports whether the value has no quotes and is no block.
func (s Scalar) Plain() bool { return s.Style == 0 }

// Rule may refuse a value, or change it before it is decoded.
type Rule func(Scalar) error

// Quote is the remedy for a value that YAML does not read as it is written.
const Quote = "put it in 'single quotes'"

// spelling finds the values that YAML silently reads differently from how they look.
type spelling struct {
	file    string
	lines   []string
	rules   []Rule
	aliased map[*yaml.Node]bool
}

var lineEnd = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)

func checkSpelling(file, text string, root *yaml.Node, rules []Rule) error {
	s := spelling{file, lineEnd.Split(text, -1), rules, map[*yaml.Node]bool{}}
	s.findAliases(root)
	return s.walk(root, nil, false)
}

func (s spelling) findAliases(node *yaml.Node) {
	s.aliased[node.Alias] = true
	for _, item := range node.Content {
		s.findAliases(item)
	}
}

func (s spelling) walk(node *yaml.Node, keys []string, listed bool) error {
	if node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.ScalarNode {
		node = node.Alias
	}
	if node.Kind == yaml.ScalarNode && len(keys) > 0 {
		value := Scalar{node, keys, s.rest(node)}
		if err := s.check(value, listed); err != nil {
			return fmt.Errorf("%s:%d: %q %w", s.file, node.Line, value.Key(), err)
		}
	}
	for i, item := range node.Content {
		var err error
		if node.Kind == yaml.SequenceNode {
			err = s.walk(item, keys, true)
		} else if i%2 == 1 {
			err = s.walk(item, append(keys[:len(keys):len(keys)], node.Content[i-1].Value), false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var (
	curlyQuoted = regexp.MustCompile(`^([“”„«][^“”„«»"]*[“”»"]|[‘’‚][^‘’‚']*[‘’'])$`)
	unseenEnd   = regexp.MustCompile(`^[\p{Zs}\x{200b}\x{2060}\x{feff}]|[\p{Zs}\x{200b}\x{2060}\x{feff}]$`)
)

func (s spelling) check(v Scalar, listed bool) error {
	switch {
	case v.Style&yaml.TaggedStyle != 0 && v.Tag != "!!str":
		return fmt.Errorf("starts with %s, which YAML reads as a tag; %s", v.Tag, Quote)
	case v.Anchor != "" && !s.aliased[v.Node]:
		return fmt.Errorf("starts with &%s, which YAML reads as an anchor; %s", v.Anchor, Quote)
	case listed && v.Plain() && v.Value == "":
		return errors.New("has an empty item; remove it, or if it starts with #, " + Quote)
	case v.Plain() && curlyQuoted.MatchString(v.Value):
		return errors.New("is in curly quotes, which YAML takes as part of the value; use straight ones")
	case v.Plain() && unseenEnd.MatchString(v.Value):
		return fmt.Errorf("starts or ends with a no-break or invisible space (%+q); remove that", v.Value)
	case listed && v.Tag == "!!null":
		v.Tag = "!!str" // the decoder would drop an argument such as null or ~
	}
	for _, rule := range s.rules {
		if err := rule(v); err != nil {
			return err
		}
	}
	return nil
}

// rest returns what follows an unquoted value on its last line. The value may be
// wrapped over several lines.
func (s spelling) rest(node *yaml.Node) string {
	if node.Style != 0 || node.Line > len(s.lines) {
		return ""
	}
	line, next := []rune(s.lines[node.Line-1]), s.lines[node.Line:]
	rest := string(line[min(node.Column-1, len(line)):])
	for word := range strings.FieldsSeq(node.Value) {
		for !strings.Contains(rest, word) && len(next) > 0 {
			rest, next = next[0], next[1:]
		}
		_, rest, _ = strings.Cut(rest, word)
	}
	return rest
}

// pasted are what copying from a page or a chat leaves in a file. YAML fails on
// them with a message about something else.
var pasted = []struct {
	sign    *regexp.Regexp
	problem string
}{
	{regexp.MustCompile("(?m)^(```|~~~)"), "a Markdown fence is no part of YAML; keep only what is between the fences"},
	{
		regexp.MustCompile(`(?m)(^[ -]*|(^[ -]*|[{,] *)"?\w+"?:)[\x{a0}\x{2007}\x{202f}\x{3000}]`),
		"YAML does not take a no-break space for a space; replace those in the file with ordinary ones",
	},
	{regexp.MustCompile(`(?m)(^[ -]*|[{,] *)[“”]\w+[“”] *:`), "a key is in curly quotes; use straight ones"},
	{regexp.MustCompile(`(?m)(^[ -]*- |\w: +|[\[,] *)\*[*./]`), "a value that starts with * is an alias to YAML; " + Quote},
}

// explain returns the cause of a failure to read text, if it is one of [pasted].
func explain(file string, text []byte) error {
	for _, p := range pasted {
		if at := p.sign.FindIndex(text); at != nil {
			return fmt.Errorf("%s:%d: %s", file, 1+strings.Count(string(text[:at[0]]), "\n"), p.problem)
		}
	}
	return nil
}
