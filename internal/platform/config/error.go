package config

import "strings"

// KeyError is about a value that is well-formed but not allowed. Keys is the
// way to it from the top of the file, which lets the reader name its line.
type KeyError struct {
	Keys    []string
	Problem string
}

func (e *KeyError) Error() string { return strings.Join(e.Keys, ".") + ": " + e.Problem }
