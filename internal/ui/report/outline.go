package report

import (
	"cmp"
	"strings"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// outline is one issue's findings as data for the web page's script. The script
// inserts every string as text. The JSON names are short, since a page may hold
// 10,000 outlines.
type outline struct {
	// Before and After are the fields around the claim table.
	Before []outlineField                     `json:"before,omitempty"`
	Claims [][render.ClaimColumns][][]webSpan `json:"claims,omitempty"`
	After  []outlineField                     `json:"after,omitempty"`
	// Plan is all of a plan that waits, and Approve the command that releases it.
	Plan    string `json:"plan,omitempty"`
	Approve string `json:"approve,omitempty"`

	src     render.Links
	current *[]outlineField
}

type outlineField struct {
	Label string      `json:"l"`
	Items [][]webSpan `json:"i"`
}

// webSpan is a [markup.Span] as the web page shows it.
type webSpan struct {
	Text string `json:"t"`
	// Class is a class of the style sheet.
	Class string `json:"c,omitempty"`
	// Path makes the span a link. It is relative to the repository's address.
	Path string `json:"p,omitempty"`
}

var (
	kindClasses  = map[markup.SpanKind]string{markup.ExactSpan: "code", markup.QuoteSpan: "quote"}
	colorClasses = map[markup.Color]string{markup.Bold: "strong", markup.Faint: "faint", markup.Red: "bad", markup.Green: "good", markup.Yellow: "open", markup.Cyan: "noted"}
)

func outlineOf(e Entry, src render.Links) *outline {
	o := &outline{src: src}
	o.current = &o.Before
	p := &markup.Page{Outline: o}
	p.Field("Decision", markup.Join(": ", Decided(e.Decision), markup.Prose(cmp.Or(e.Decision, &verdict.TriageDecision{}).Because)))
	p.Field("Error", markup.Prose(e.Error))
	if e.record.Commit == "" {
		p.Field("Run", markup.Prose(e.Run))
		return o
	}
	p.Field("Checked at", markup.Concat(markup.Code(verdict.Short(e.Commit)).To(src.CommitURL(e.Commit)), carriedNote(e.record)))
	render.AddFindings(p, *e.record)
	p.Field("Why it ran", markup.Prose(e.Why))
	if plan := e.record.Layer2.Plan; e.Action == ActionApprove && plan != nil {
		o.Plan, o.Approve = render.PlanText(*plan, plan.Digest(), render.PlanWidth), markup.Plain(approveLine(e))
	}
	return o
}

func carriedNote(r *verdict.Record) markup.Phrase {
	if r.Carried == nil {
		return nil
	}
	note := markup.Concat(markup.Around(" on ", moment(r.Carried.CheckedAt), ""), markup.Own(", and carried over"))
	if r.Carried.To == r.Commit {
		return note
	}
	return markup.Concat(note, markup.Own(" to "), render.Short(r.Carried.To))
}

// Field adds a field, unless its only item is "none" or "no".
func (o *outline) Field(label string, items ...markup.Phrase) {
	if only := items[0]; len(items) == 1 && len(only) == 1 && (only[0] == markup.Span{Text: "none"} || only[0] == markup.Span{Text: "no"}) {
		return
	}
	*o.current = append(*o.current, outlineField{Label: label, Items: o.items(items)})
}

// Bullet adds an item to the last field.
func (o *outline) Bullet(item markup.Phrase) {
	last := &(*o.current)[len(*o.current)-1]
	last.Items = append(last.Items, o.spans(item))
}

// Row adds a row to the claim table. The fields that follow go after the table.
func (o *outline) Row(row [][]markup.Phrase) {
	var cells [render.ClaimColumns][][]webSpan
	for i, items := range row {
		cells[i] = o.items(items)
	}
	o.Claims, o.current = append(o.Claims, cells), &o.After
}

func (o *outline) items(phrases []markup.Phrase) [][]webSpan {
	items := make([][]webSpan, len(phrases))
	for i, p := range phrases {
		items[i] = o.spans(p)
	}
	return items
}

// spans converts a phrase, and joins neighbouring spans of plain text. It drops
// the word of a [markup.Link], and makes the phrase's first span the link instead.
func (o *outline) spans(p markup.Phrase) []webSpan {
	spans := []webSpan{}
	for _, s := range p {
		m := webSpan{Text: s.Text, Class: kindClasses[s.Kind] + colorClasses[s.Color]}
		if path, inside := strings.CutPrefix(s.URL, o.src.URL+"/"); inside {
			m.Path = "/" + path
		}
		last := len(spans) - 1
		switch {
		case s.Kind == markup.LinkSpan:
			spans[0].Path = m.Path
		case last > 0 && m == (webSpan{Text: m.Text}) && spans[last] == (webSpan{Text: spans[last].Text}):
			spans[last].Text += m.Text
		default:
			spans = append(spans, m)
		}
	}
	return spans
}
