// Package yamlfile reads a YAML or JSON file strictly into a struct, with errors that
// name the file, the line and the remedy. Start at [Decode].
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// MaxBytes limits a file.
const MaxBytes = 1 << 20

// File is a parsed file.
type File struct {
	name string
	root *yaml.Node // nil when the file is empty
	// followed keeps an alias from being followed twice, since it may hold itself.
	followed map[use]bool
}

// use is an anchored value, read as one type.
type use struct {
	node *yaml.Node
	as   reflect.Type
}

// Decode reads r into the struct that into points at, by its yaml tags. An
// empty file leaves it as it is. Every value passes through the rules first.
func Decode(name string, r io.Reader, into any, rules ...Rule) (File, error) {
	file := File{name: name, followed: map[use]bool{}}
	text, err := textfile.ReadAll(name, r, MaxBytes)
	if err != nil {
		return file, err
	}
	if file.root, err = file.parse(text); file.root != nil {
		err = file.checkShape(file.root, reflect.TypeOf(into), "the file")
	}
	if err != nil {
		return file, cmp.Or(explain(name, text), err)
	}
	if file.root == nil {
		return file, nil
	}
	if err := checkSpelling(name, string(text), file.root, rules); err != nil {
		return file, err
	}
	return file, file.describe(file.root.Decode(into))
}

// parse returns the file's one document, or nil if it has none.
func (f File) parse(text []byte) (*yaml.Node, error) {
	var document, another yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil && strings.Contains(err.Error(), "escape character") {
		return nil, fmt.Errorf("%w; double the backslash in that value, or %s", f.describe(err), Quote)
	} else if err != nil {
		return nil, fmt.Errorf("%w; check the indentation (spaces, not tabs), quotes and brackets there", f.describe(err))
	}
	if err := decoder.Decode(&another); err == nil && another.Content[0].Tag != "!!null" {
		return nil, fmt.Errorf("%s:%d: a second document starts here; keep one document in the file", f.name, another.Line)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, f.describe(err)
	}
	return document.Content[0], nil
}

// describe turns "yaml: line 3: x" into "file:3: x".
func (f File) describe(err error) error {
	if err == nil {
		return nil
	}
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		text = mismatch.Errors[0]
	}
	if rest, ok := strings.CutPrefix(text, "line "); ok {
		return fmt.Errorf("%s:%s", f.name, rest)
	}
	return fmt.Errorf("%s: %s", f.name, text)
}

// checkShape finds unknown keys, and lists or mappings where none belongs. The
// decoder would do both, but in terms of Go's types.
func (f File) checkShape(node *yaml.Node, t reflect.Type, place string) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if node.Kind == yaml.AliasNode {
		return f.checkAlias(node, t, place)
	}
	if node.Tag == "!!null" || reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]()) {
		return nil
	}
	want, shape := yaml.ScalarNode, "a single value"
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		want, shape = yaml.MappingNode, "keys with values"
	case reflect.Slice:
		want, shape = yaml.SequenceNode, "a list, such as [a, b]"
	case reflect.Int:
		shape = "a whole number"
	case reflect.Bool:
		shape = "true or false"
	}
	// The decoder would silently round a fraction.
	fits := want != yaml.ScalarNode || node.Decode(reflect.New(t).Interface()) == nil && (t.Kind() != reflect.Int || node.Tag == "!!int")
	if node.Kind != want || !fits {
		return fmt.Errorf("%s:%d: %s must hold %s", f.name, node.Line, place, shape)
	}
	if want == yaml.MappingNode {
		return f.checkKeys(node, t)
	}
	for _, item := range node.Content {
		if err := f.checkShape(item, t.Elem(), "an item of "+place); err != nil {
			return err
		}
	}
	return nil
}

func (f File) checkAlias(node *yaml.Node, t reflect.Type, place string) error {
	if f.followed[use{node.Alias, t}] {
		return nil
	}
	f.followed[use{node.Alias, t}] = true
	return f.checkShape(node.Alias, t, place)
}

// checkMerged checks what "<<" brings into a mapping: another, or a list of them.
func (f File) checkMerged(node *yaml.Node, t reflect.Type) error {
	if node.Kind == yaml.SequenceNode {
		t = reflect.SliceOf(t)
	}
	return f.checkShape(node, t, `"<<"`)
}

func (f File) checkKeys(node *yaml.Node, t reflect.Type) error {
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if key.Tag == "!!merge" {
			if err := f.checkMerged(value, t); err != nil {
				return err
			}
			continue
		}
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		var inner reflect.Type
		if t.Kind() == reflect.Map {
			inner = t.Elem()
		} else if inner = fields(t)[key.Value]; inner == nil {
			known := strings.Join(slices.Sorted(maps.Keys(fields(t))), ", ")
			return fmt.Errorf("%s:%d: unknown key %q; the keys here are %s", f.name, key.Line, key.Value, known)
		}
		if err := f.checkShape(value, inner, strconv.Quote(key.Value)); err != nil {
			return err
		}
	}
	return nil
}

func fields(t reflect.Type) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for field := range t.Fields() {
		switch name, options, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case options == "inline":
			maps.Copy(types, fields(field.Type))
		case name != "" && name != "-":
			types[name] = field.Type
		}
	}
	return types
}

// At adds to err the file and the line of the value that keys lead to. If that value
// is missing, the line is that of the last key found. A key into a list is an index.
func (f File) At(keys []string, err error) error {
	if f.root == nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	node, line := f.root, f.root.Line
	for _, key := range keys {
		next, at := child(node, key)
		if next == nil {
			break
		}
		node, line = next, at
	}
	return fmt.Errorf("%s:%d: %w", f.name, line, err)
}

func child(node *yaml.Node, key string) (value *yaml.Node, line int) {
	for i, item := range node.Content {
		if node.Kind == yaml.SequenceNode && strconv.Itoa(i) == key {
			return item, item.Line
		}
		if node.Kind == yaml.MappingNode && i%2 == 0 && item.Value == key {
			return node.Content[i+1], item.Line
		}
	}
	return nil, 0
}
