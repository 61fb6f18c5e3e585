package reader

import (
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/secret"
)

// notShown stands for the content of a file that is withheld.
const notShown = "the executor's own account of its work, which is no evidence, so its content is withheld"

// Withholds reports whether the content of a file is kept from the model.
func (t *Toolset) Withholds(path string) bool { return slices.Contains(t.Withheld, cleanPath(path)) }

// withholdsChange reports whether a change could show a file that is withheld. Git also
// shows what is in a folder that has replaced a file of the same name.
func (t *Toolset) withholdsChange(c gitrepo.Change) bool {
	return slices.ContainsFunc(t.Withheld, func(file string) bool { return cite.Within(file, c.Path) || cite.Within(file, c.From) })
}

// maskPatch masks the secrets in a patch. The lines of a file that is meant for
// secrets are masked as [secret.MaskFile] does.
func maskPatch(patch string) string {
	var out strings.Builder
	file, inHunk := "", false
	for line := range strings.Lines(patch) {
		if names, ok := strings.CutPrefix(line, "diff --git "); ok {
			file, inHunk = "", false
			for name := range strings.FieldsSeq(names) {
				if name = strings.Trim(name, `"`); secret.File(name) {
					file = name
				}
			}
		}
		switch {
		case file == "" || line[0] == '\\':
		case strings.HasPrefix(line, "@@ "):
			lines, _, _ := strings.Cut(line, " @@") // what follows is a line of the file
			line, inHunk = lines+" @@\n", true
		case inHunk:
			line = line[:1] + secret.MaskFile(file, line[1:])
		}
		out.WriteString(line)
	}
	return secret.Mask(out.String())
}
