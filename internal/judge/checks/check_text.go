package checks

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// checkText looks for a text in a file, whatever its line ends. If the text is not
// found and the file's encoding is unknown, the result is INCONCLUSIVE.
func checkText(file verdict.Evidence, content []byte, sought string, wanted bool) verdict.CriterionResult {
	text, needle := content, []byte(sought)
	if sought != "\uFEFF" {
		text = textfile.Decode(content)
	}
	if strings.Trim(sought, "\r\n") != "" { // else the line ends are what is sought
		text, needle = canonical(text), canonical(needle)
	}
	shown := secret.MaskFile(file.Path, sought)
	before, _, holds := bytes.Cut(text, needle)
	switch {
	case holds:
		file.Line, file.Quote = 1+bytes.Count(before, []byte("\n")), verdict.Clip(secret.Before(shown), 200)
		return citing(found(passIf(wanted), "%s holds %q", file.Path, verdict.Clip(shown, 120)), file)
	case gitrepo.Binary(text) || !ascii(sought) && !utf8.Valid(text):
		return found(verdict.Inconclusive, "%s may or may not hold %q: %v", file.Path, verdict.Clip(shown, 120), textfile.ErrEncoding)
	case file.Type == verdict.EvidenceQuote:
		file.Type, file.Quote = verdict.EvidenceAbsent, verdict.Clip(shown, 200)
	}
	return citing(found(passIf(!wanted), "%s lacks %q", file.Path, verdict.Clip(shown, 120)), file)
}

// canonical gives one spelling to line ends and to accented letters. It copies
// only a text that it changes.
func canonical(text []byte) []byte {
	for _, end := range []string{"\r\n", "\r"} {
		if bytes.Contains(text, []byte(end)) {
			text = bytes.ReplaceAll(text, []byte(end), []byte("\n"))
		}
	}
	return norm.NFC.Bytes(text)
}

func ascii(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}
