package reader

import (
	_ "embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

//go:embed shared.tmpl
var sharedPrompts string

// Prompts are a package's prompt templates. They may use the templates of
// shared.tmpl, and the functions data ([Data]), short ([verdict.Short]), command
// ([verdict.CommandLine]) and inc.
type Prompts struct{ templates *template.Template }

// MustPrompts parses the embedded files prompts/*.tmpl.
func MustPrompts(files fs.FS) Prompts {
	functions := template.FuncMap{"data": Data, "short": verdict.Short, "command": verdict.CommandLine, "inc": func(i int) int { return i + 1 }}
	shared := template.Must(template.New("shared").Funcs(functions).Parse(sharedPrompts))
	return Prompts{template.Must(shared.ParseFS(files, "prompts/*.tmpl"))}
}

// Render fills in the templates "<job>.system" and "<job>.task".
func (p Prompts) Render(job string, values any) (system, task string, err error) {
	var parts [2]strings.Builder
	for i, name := range []string{job + ".system", job + ".task"} {
		if err := p.templates.ExecuteTemplate(&parts[i], name, values); err != nil {
			return "", "", fmt.Errorf("writing the prompt: %w", err)
		}
	}
	return strings.TrimSpace(parts[0].String()), strings.TrimSpace(parts[1].String()), nil
}

// Digest changes whenever a prompt does.
func (p Prompts) Digest() string {
	texts := map[string]string{}
	for _, t := range p.templates.Templates() {
		texts[t.Name()] = t.Name() + "\x00" + t.Root.String()
	}
	return store.Hash([]byte(strings.Join(slices.Sorted(maps.Values(texts)), "\x00")))
}

// Data wraps untrusted text in a tag. The tag is named after the text's own hash,
// so the text cannot close it.
func Data(text string) string {
	tag := "data-" + store.Hash([]byte(text))[:12]
	return fmt.Sprintf("<%s>\n%s\n</%s>", tag, strings.TrimSpace(text), tag)
}
