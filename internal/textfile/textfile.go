// Package textfile reads text files the way people save them.
package textfile

import (
	"bufio"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns the text of r as UTF-8 without a byte order mark. It
// recognises UTF-16 by its mark or, without one, by a zero byte in the first
// character. Other bytes pass unchanged.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	fallback := encoding.Nop
	// A failed Peek is met again, and reported, by the first Read.
	if head, _ := buffered.Peek(2); len(head) == 2 {
		switch {
		case head[0] != 0 && head[1] == 0:
			fallback = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
		case head[0] == 0 && head[1] != 0:
			fallback = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
		}
	}
	return transform.NewReader(buffered, unicode.BOMOverride(fallback.NewDecoder()))
}

// ReadAll returns the text of r as [NewReader] does, and refuses more than
// limit bytes of it. The error calls the file name.
func ReadAll(name string, r io.Reader, limit int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(NewReader(r), int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > limit {
		return nil, fmt.Errorf("%s is over the limit of %d MiB; make it smaller", name, limit>>20)
	}
	return text, nil
}

// FromWindows1252 reads each byte that is not UTF-8 as Windows-1252, the
// encoding of a file that was saved as "ANSI".
func FromWindows1252(data []byte) []byte {
	if utf8.Valid(data) {
		return data
	}
	text := make([]byte, 0, len(data))
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text, data = utf8.AppendRune(text, r), data[size:]
	}
	return text
}
