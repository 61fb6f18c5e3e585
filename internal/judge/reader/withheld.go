package reader

import (
	"context"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/secret"
)

// notShown stands for the content of a file that is withheld.
const notShown = "the executor's own account of its work, which is no evidence, so its content is withheld"

// Withholds reports whether the content of a file is kept from the model.
func (t *Toolset) Withholds(path string) bool { return slices.Contains(t.Withheld, cleanPath(path)) }

// maxDiffPaths is more files than one result could show.
const maxDiffPaths = 300

// patch returns a change without secrets and without the files that are withheld.
func (t *Toolset) patch(ctx context.Context, from, to, path string) (patch, remark string, err error) {
	repo := t.Source.View.Repo
	var paths []string
	if path != "" {
		paths = []string{path}
	}
	if len(t.Withheld) > 0 {
		changes, err := repo.Changes(ctx, from, to)
		if err != nil {
			return "", "", err
		}
		if shown, some := t.shownPaths(changes, path); some {
			paths, remark = shown, "\n[Left out: files that are "+notShown+". The list tool shows their names.]"
			if len(paths) == 0 {
				return "", remark, nil
			}
		}
	}
	patch, cut, err := repo.Diff(ctx, from, to, t.MaxResultBytes, paths...)
	if cut {
		// Drop the last word: half a secret would not be recognised and masked.
		if end := strings.LastIndexAny(patch, " \t\n"); end >= 0 {
			patch = patch[:end+1]
		}
		remark += "\n[Cut here. Give a path.]"
	}
	return maskPatch(patch), remark, err
}

// shownPaths lists the changed files at or below path that may be shown, and reports
// whether there are others.
func (t *Toolset) shownPaths(changes []gitrepo.Change, path string) (shown []string, others bool) {
	for _, change := range changes {
		for _, file := range slices.Compact([]string{change.From, change.Path}) {
			switch {
			case path != "" && !strings.HasPrefix(file+"/", path+"/"):
			case t.Withholds(file):
				others = true
			case len(shown) < maxDiffPaths:
				shown = append(shown, file)
			}
		}
	}
	return shown, others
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
