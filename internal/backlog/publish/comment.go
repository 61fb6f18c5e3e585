package publish

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/github"
)

// marker is a line of every comment that is published. A verdict that someone has
// pasted lacks it, and is left alone.
const marker = "<!-- published by skeptic -->"

//go:embed comment.tmpl
var usualText string

var usual = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(usualText)) })

// Opening returns the part of a verdict's comment that a template or a maintainer may replace.
func Opening(r verdict.Record, settings config.Publish) (string, error) {
	name := string(r.Conclusion())
	chosen := usual().Lookup(name)
	var text strings.Builder
	var err error
	if own, ok := settings.Templates[r.Conclusion()]; ok {
		chosen, err = template.New(name).Parse(own)
	}
	if err == nil {
		err = chosen.Execute(&text, render.ReplyOf(r))
	}
	opening := strings.TrimSpace(github.CleanText(text.String()))
	if err == nil && (opening == "" || !markup.Closed(opening)) {
		err = fmt.Errorf("for #%d it gives no text, or leaves a code block or an HTML comment open", r.Issue)
	}
	if err != nil {
		return "", badinput.Errorf("publish.templates.%s in the config: %w; docs/reference/publishing.md lists the fields", name, err)
	}
	return opening, nil
}

// Ending returns the part of every comment that cannot be replaced: the claims, how to
// contest the verdict, and who is behind it.
func Ending(r verdict.Record, by string) string {
	var text strings.Builder
	if table := render.LinkedTable(r); table != "" {
		text.WriteString("<details>\n<summary>What was checked</summary>\n\n" + table + "\n</details>\n\n")
	}
	how := "from the code, with no AI model"
	switch {
	case r.Model != "" && r.Basis == verdict.Ran:
		how = "from an AI model's reading of the code, and from running it"
	case r.Model != "":
		how = "from an AI model's reading of the code"
	case r.Basis == verdict.Ran:
		how = "from running the code, with no AI model"
	}
	if r.Verdict != verdict.NeedsEvidence {
		text.WriteString("If this is wrong, please reply here with your version and a case that shows it.\n\n")
	} else {
		text.WriteString("Please reply here with anything that adds to this or corrects it.\n\n")
	}
	text.WriteString("<sub>The tool skeptic wrote this, " + how + ". Accepted by " + markup.Markdown(cmp.Or(by, "a maintainer")) + ".</sub>")
	return text.String()
}

// wholeComment adds the marks by which skeptic knows its comment, and that no one changed it.
func wholeComment(opening, ending string) string {
	return strings.TrimSpace(verdict.Marked(opening + "\n\n" + ending + "\n\n" + marker))
}

func hasMarker(body string) bool { return slices.Contains(strings.Split(body, "\n"), marker) }

// unedited reports whether a comment is as [wholeComment] made it.
func unedited(body string) bool {
	body = strings.TrimSpace(body)
	end := strings.LastIndex(body, marker)
	return end >= 0 && body == strings.TrimSpace(verdict.Marked(body[:end+len(marker)]))
}
