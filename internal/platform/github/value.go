package github

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// FieldError is a field of an issue that holds the wrong kind of value.
type FieldError struct {
	// Offset is where the field is in the JSON.
	Offset int
	text   string
}

func (e *FieldError) Error() string { return e.text }

// source is the JSON of one issue. It keeps the first error, so that decoding
// reads as a plain list of fields.
type source struct {
	data []byte
	err  error
}

// value is a piece of a source. Its readers give the zero value for null.
type value struct {
	source *source
	// path and key are spelled as in the source.
	path, key string
	raw       json.RawMessage
}

// object finds its fields whatever their case and separators.
type object struct {
	source *source
	fields map[string]value
}

var (
	separators = strings.NewReplacer("_", "", "-", "", " ", "")
	// Dates without a zone are UTC. Forms such as 01/02/2026 are ambiguous.
	dateLayouts = []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04",
		"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05 Z0700", "2006-01-02 15:04:05 Z0700 MST",
		"2006-01-02 15:04:05 UTC", time.DateTime, "2006-01-02 15:04", time.DateOnly, "2006/01/02",
		time.RFC1123Z, "Mon, 02 Jan 2006 15:04:05 GMT",
	}
)

func isNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

func parseObject(data []byte) (object, error) {
	v := value{source: &source{data: data}, raw: data}
	o := v.object()
	return o, v.source.err
}

// get returns the first of names that is not null. Names are in lower case,
// without separators.
func (o object) get(names ...string) value {
	for _, name := range names {
		if v, ok := o.fields[name]; ok {
			return v
		}
	}
	return value{source: o.source}
}

func (v value) absent() bool { return isNull(v.raw) }

// kind returns the value's first byte, or 0.
func (v value) kind() byte {
	if raw := bytes.TrimSpace(v.raw); len(raw) > 0 {
		return raw[0]
	}
	return 0
}

func (v value) reject(want string) {
	if v.source.err != nil {
		return
	}
	shown := v.raw[:min(len(v.raw), 200)]
	name := "the issue"
	if v.path != "" {
		name = strconv.Quote(v.path)
	}
	e := &FieldError{text: fmt.Sprintf("%s is %s; make it %s", name, verdict.Clip(CleanText(string(shown)), 40), want)}
	for _, key := range regexp.MustCompile(regexp.QuoteMeta(strconv.Quote(v.key))+`\s*:\s*`).FindAllIndex(v.source.data, -1) {
		if bytes.HasPrefix(v.source.data[key[1]:], shown) {
			e.Offset = key[0]
			break
		}
	}
	v.source.err = e
}

// into decodes the value, which is rejected unless it is what want describes.
func (v value) into(target any, want string) {
	if v.absent() {
		return
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal(v.raw, target); errors.As(err, &syntax) && v.source.err == nil {
		v.source.err = syntax
	} else if err != nil {
		v.reject(want)
	}
}

func (v value) object() object {
	var fields map[string]json.RawMessage
	v.into(&fields, "an object")
	o := object{source: v.source, fields: make(map[string]value, len(fields))}
	// Sorted, so that of two spellings of a field the same one always wins.
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if raw := fields[key]; !isNull(raw) {
			path := strings.TrimPrefix(v.path+"."+key, ".")
			o.fields[separators.Replace(strings.ToLower(key))] = value{v.source, path, key, raw}
		}
	}
	return o
}

// items returns the members of a list or of a GraphQL connection, without nulls.
func (v value) items() []value {
	if v.kind() == '{' {
		o := v.object()
		if o.get("nodes", "edges", "totalcount", "pageinfo").absent() && len(o.fields) > 0 {
			// PowerShell and XML converters write a list of one as its member.
			return []value{v}
		}
		if nodes := o.get("nodes"); !nodes.absent() {
			return nodes.items()
		}
		var items []value
		for _, edge := range o.get("edges").items() {
			if node := edge.object().get("node"); !node.absent() {
				items = append(items, node)
			}
		}
		return items
	}
	var list []json.RawMessage
	v.into(&list, "a list")
	var items []value
	for i, raw := range list {
		if !isNull(raw) {
			items = append(items, value{v.source, fmt.Sprintf("%s[%d]", v.path, i), v.key, raw})
		}
	}
	return items
}

func (v value) text() string {
	var text string
	v.into(&text, "a string")
	return CleanText(text)
}

// title is text that may be all digits, which converters write as a number.
func (v value) title() string {
	if kind := v.kind(); kind >= '0' && kind <= '9' {
		return string(v.raw)
	}
	return v.text()
}

// hint is text from a field that is otherwise unknown, and so is never rejected.
func (v value) hint() string {
	if v.kind() != '"' {
		return ""
	}
	return v.text()
}

// word returns the name of a constant in lower case, its parts joined by separator.
func (v value) word(separator string) string {
	parts := strings.FieldsFunc(strings.ToLower(v.text()), func(r rune) bool { return r == '_' || r == '-' || r == ' ' })
	return strings.Join(parts, separator)
}

func (v value) isTrue() bool { return strings.EqualFold(strings.Trim(string(v.raw), `"`), "true") }

func (v value) count() int { return v.countOr("a whole number such as 12") }

func (v value) countOr(want string) int {
	digits := string(v.raw)
	if v.kind() == '"' {
		digits = strings.TrimPrefix(strings.TrimSpace(v.text()), "#")
	}
	if v.absent() || digits == "" {
		return 0
	}
	n, err := strconv.ParseFloat(digits, 64)
	// "1.000" is a thousand in much of the world.
	if err != nil || n < 0 || n > math.MaxInt32 || n != math.Trunc(n) || strings.HasSuffix(digits, ".000") {
		v.reject(want)
		return 0
	}
	return int(n)
}

func (v value) date() time.Time {
	text := strings.ToUpper(strings.TrimSpace(v.hint()))
	if v.absent() || v.kind() == '"' && text == "" {
		return time.Time{}
	}
	// Counts of seconds and of milliseconds do not overlap between 2001 and 2286.
	switch n, _ := strconv.ParseFloat(strings.Trim(string(v.raw), `"`), 64); {
	case n >= 1e9 && n < 1e10:
		return time.Unix(int64(n), 0).UTC()
	case n >= 1e12 && n < 1e13:
		return time.UnixMilli(int64(n)).UTC()
	}
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC()
		}
	}
	v.reject("a date such as 2026-01-02T15:04:05Z")
	return time.Time{}
}
