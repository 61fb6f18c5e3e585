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

// Prompt is the texts of a [Job].
type Prompt struct{ System, Shared, Task string }

// Render fills in the templates "<job>.system", "<job>.task" and, if there is one, "<job>.shared".
func (p Prompts) Render(job string, values any) (Prompt, error) {
	var prompt Prompt
	for name, text := range map[string]*string{".system": &prompt.System, ".shared": &prompt.Shared, ".task": &prompt.Task} {
		if name == ".shared" && p.templates.Lookup(job+name) == nil {
			continue
		}
		var filled strings.Builder
		if err := p.templates.ExecuteTemplate(&filled, job+name, values); err != nil {
			return Prompt{}, fmt.Errorf("writing the prompt: %w", err)
		}
		*text = strings.TrimSpace(filled.String())
	}
	if prompt.Shared != "" {
		prompt.Shared += "\n\n"
	}
	return prompt, nil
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
