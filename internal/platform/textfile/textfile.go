// Package textfile turns bytes into text. It reads UTF-8, and UTF-16 with a byte order
// mark, and guesses no other encoding. Start at [NewReader].
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEncoding is about bytes that are not such text.
var ErrEncoding = errors.New("it is not text in UTF-8, or in UTF-16 with a byte order mark; if its encoding is Latin-1, Windows-1252 or another, save it as UTF-8")

// NewReader returns the text of r as UTF-8 without a byte order mark. It fails
// with [ErrEncoding] at the first byte that is not text.
func NewReader(r io.Reader) io.Reader {
	return reader{transform.NewReader(r, transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator))}
}

type reader struct{ io.Reader }

func (r reader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = ErrEncoding
	}
	return n, err
}

// ReadAll returns the text of r as [NewReader] does, and refuses more than
// limit bytes of it. Errors start with name.
func ReadAll(name string, r io.Reader, limit int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(NewReader(r), int64(limit)+1))
	switch {
	case len(text) > limit:
		return nil, fmt.Errorf("%s is over the limit of %d MiB; make it smaller", name, limit>>20)
	case bytes.IndexByte(text, 0) >= 0:
		return nil, fmt.Errorf("%s holds zero bytes: %w", name, ErrEncoding)
	case err != nil:
		return nil, fmt.Errorf("%s:%d: %w", name, 1+bytes.Count(text, []byte("\n")), err)
	}
	return text, nil
}

// Decode returns content as UTF-8 without a byte order mark. What is in no known
// encoding comes back as it is, and what is UTF-8 already is not copied.
func Decode(content []byte) []byte {
	if utf8.Valid(content) {
		return bytes.TrimPrefix(content, []byte("\uFEFF"))
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return content
	}
	return text
}
