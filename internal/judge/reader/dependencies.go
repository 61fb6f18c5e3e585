package reader

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// Limits on one file of the dependencies, and on all that one search reads.
const (
	maxDependencyBytes = 2 << 20
	maxSearchedBytes   = 256 << 20
)

type dependencyArgs struct {
	Path string `json:"path"           jsonschema:"a whole path to read, or a piece such as werkzeug/urls.py to find files by"`
	Text string `json:"text,omitempty" jsonschema:"find the lines with this text in those files"`
	From int    `json:"from,omitempty"`
	To   int    `json:"to,omitempty"`
}

// DependencyTool returns the tool that reads the source of installed dependencies. Their
// own code has written to files, which must therefore confine links, as an os.Root does.
// Nothing that it shows can be cited.
func (t *Toolset) DependencyTool(files fs.FS) Tool {
	description := "Find, search or read the source of the dependencies, as installed for the checked commit."
	return NewTool("dependencies", description, func(ctx context.Context, args dependencyArgs) (string, error) {
		name := cleanPath(args.Path)
		if content, ok := dependencyFile(files, name); ok && args.Text == "" {
			text, _, _ := excerpt(name, textfile.Decode(content), args.From, args.To, t.MaxResultBytes)
			return name + ", " + text, nil
		}
		found, cut := findInDependencies(ctx, files, name, args.Text, t.MaxResultBytes)
		if cut {
			found = append(found, "[Cut. Give more of the path.]")
		}
		if len(found) == 0 {
			return "No file of the dependencies matches.", ctx.Err()
		}
		return strings.Join(found, "\n"), ctx.Err()
	})
}

// dependencyFile reads a regular file that is neither hidden, as settings are, nor large.
func dependencyFile(files fs.FS, name string) ([]byte, bool) {
	if info, err := fs.Stat(files, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxDependencyBytes || strings.HasPrefix(path.Base(name), ".") {
		return nil, false
	}
	content, err := fs.ReadFile(files, name)
	return content, err == nil
}

// findInDependencies lists the files whose path holds piece or, given a text, their lines
// that hold it.
func findInDependencies(ctx context.Context, files fs.FS, piece, text string, maxBytes int) (found []string, cut bool) {
	shown, searched := 0, 0
	add := func(line string) { found, shown = append(found, line), shown+len(line) }
	// What cannot be read is passed over.
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.Contains(name, piece) {
			return ctx.Err()
		}
		if cut = len(found) >= maxMatches || shown > maxBytes || searched > maxSearchedBytes; cut {
			return fs.SkipAll
		}
		if text == "" {
			add(name)
			return nil
		}
		content, _ := dependencyFile(files, name)
		if searched += len(content); !bytes.Contains(content, []byte(text)) || gitrepo.Binary(content) {
			return nil
		}
		before := len(found)
		for i, line := range gitrepo.Lines(content) {
			if strings.Contains(line, text) && len(found) < before+maxInFile {
				add(fmt.Sprintf("%s:%d|%s", name, i+1, cutLine(secret.MaskFile(name, line[:min(len(line), 4*maxLineChars)]), maxLineChars)))
			}
		}
		return nil
	})
	return found, cut
}
