package verdict

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Short abbreviates a commit hash or a digest for display.
func Short(hash string) string {
	return hash[:min(len(hash), 7)]
}

// Fold replaces each run of white space with one space and trims both ends.
func Fold(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

// LowerASCII puts A to Z in lower case. It keeps every byte at its offset, which
// [strings.ToLower] does not.
func LowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

// Clip folds text onto one line and cuts it to at most limit characters, the
// last of which is then an ellipsis.
func Clip(text string, limit int) string {
	text = strings.ToValidUTF8(Fold(text), "\uFFFD")
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:max(limit-1, 0)]) + "…"
}

// Abridge keeps about limit bytes of a command's output, from both its ends.
func Abridge(output string, limit int) string {
	if len(output) > limit {
		output = output[:limit/2] + "\n[…]\n" + output[len(output)-limit/2:]
	}
	return strings.ToValidUTF8(output, "")
}

// CommandLine shows an argument list on one line, quoting each argument that
// would otherwise be ambiguous. It is for reading, not for a shell.
func CommandLine(args []string) string {
	shown := make([]string, len(args))
	for i, arg := range args {
		shown[i] = arg
		if quoted := strconv.Quote(arg); arg == "" || strings.ContainsAny(arg, " '") || quoted != `"`+arg+`"` {
			shown[i] = quoted
		}
	}
	return strings.Join(shown, " ")
}
