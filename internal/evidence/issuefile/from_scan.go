package issuefile

import (
	"bytes"
	"io"
	"slices"
)

// jsonScanner finds where JSON values begin and end without decoding them.
// Unlike [encoding/json.Decoder] it counts lines, bounds what it holds, can
// look at a value before consuming it, and can step over text between values.
type jsonScanner struct {
	r io.Reader
	// ahead is what was read and is not yet consumed; it starts on line.
	ahead []byte
	line  int
	// err is why nothing more can be read.
	err error
}

func isJSONSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\r' || b == '\n' }

func endsJSONScalar(b byte) bool { return b == ',' || b == '}' || b == ']' || isJSONSpace(b) }

// has reports whether n bytes are ahead, reading as needed.
func (s *jsonScanner) has(n int) bool {
	const chunk = 64 << 10
	for len(s.ahead) < n && s.err == nil {
		if len(s.ahead) == cap(s.ahead) {
			s.ahead = slices.Grow(s.ahead, max(chunk, len(s.ahead)))
		}
		var read int
		read, s.err = s.r.Read(s.ahead[len(s.ahead):cap(s.ahead)])
		s.ahead = s.ahead[:len(s.ahead)+read]
	}
	return len(s.ahead) >= n
}

// window returns the next n bytes, or as many as there are.
func (s *jsonScanner) window(n int) []byte {
	s.has(n)
	return s.ahead[:min(n, len(s.ahead))]
}

func (s *jsonScanner) consume(n int) {
	s.line += bytes.Count(s.ahead[:n], []byte{'\n'})
	s.ahead = s.ahead[n:]
}

// peek skips white space and returns the byte after it, or false at the end.
func (s *jsonScanner) peek() (byte, bool) {
	for s.has(1) {
		if !isJSONSpace(s.ahead[0]) {
			return s.ahead[0], true
		}
		s.consume(1)
	}
	return 0, false
}

// accept consumes b if it comes next.
func (s *jsonScanner) accept(b byte) bool {
	next, ok := s.peek()
	if ok && next == b {
		s.consume(1)
	}
	return ok && next == b
}

// followed reports whether more than white space comes soon after the next n bytes.
func (s *jsonScanner) followed(n int) bool {
	return len(bytes.TrimSpace(s.window(n + 256)[n:])) > 0
}

// value returns the value that comes next, without consuming it. Of a broken
// value it returns enough for a decoder to find the fault, and of a long one
// limit+1 bytes.
func (s *jsonScanner) value(limit int) []byte {
	depth, quoted, n := 0, false, 0
	for ; n <= limit && (n < len(s.ahead) || s.has(n+1)); n++ {
		switch b := s.ahead[n]; {
		case quoted && b == '\\':
			n++
		case quoted:
			quoted = b != '"'
			if b == '\n' || !quoted && depth == 0 {
				return s.ahead[:n+1]
			}
		case b == '"':
			quoted = true
		case b == '{' || b == '[':
			depth++
		case depth == 0 && endsJSONScalar(b):
			return s.ahead[:max(n, 1)]
		case b == '}' || b == ']':
			if depth--; depth == 0 {
				return s.ahead[:n+1]
			}
		}
	}
	return s.ahead[:min(n, len(s.ahead))]
}
