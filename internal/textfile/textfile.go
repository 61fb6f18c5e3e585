// Package textfile reads text files the way people save them.
package textfile

import (
	"bufio"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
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
