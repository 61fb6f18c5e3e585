package render

import (
	"strings"

	"github.com/skeptic/skeptic/internal/verdict"
)

// outline is one issue's findings as data for the web page's script, which
// inserts every string as text. Its names are short since there may be 10,000.
type outline struct {
	// Before and After are the fields around the claim table.
	Before []outlineField      `json:"before,omitempty"`
	Claims [][columns][][]mark `json:"claims,omitempty"`
	After  []outlineField      `json:"after,omitempty"`
	// Plan is all of a plan that waits, and Approve the command that releases it.
	Plan    string `json:"plan,omitempty"`
	Approve string `json:"approve,omitempty"`

	src     source
	current *[]outlineField
}

type outlineField struct {
	Label string   `json:"l"`
	Items [][]mark `json:"i"`
}

// mark is a span of a web page.
type mark struct {
	Text string `json:"t"`
	// Class is a class of the style sheet.
	Class string `json:"c,omitempty"`
	// Path follows the repository's address in a link.
	Path string `json:"p,omitempty"`
}

var (
	kindClasses  = map[spanKind]string{exactSpan: "code", quoteSpan: "quote"}
	colorClasses = map[color]string{bold: "strong", faint: "faint", red: "bad", green: "good", yellow: "open", cyan: "noted"}
)

func outlineOf(e Entry, src source) *outline {
	o := &outline{src: src}
	o.current = &o.Before
	p := &page{outline: o}
	p.field("Error", prose(e.Error))
	if e.record.Commit == "" {
		p.field("Run", prose(e.Run))
		return o
	}
	p.field("Checked at", cat(code(verdict.Short(e.Commit)).to(src.commitURL(e.Commit)), carriedNote(e.record.Carried)))
	p.findings(*e.record)
	p.field("Why it ran", prose(e.Why))
	if plan := e.record.Layer2.Plan; e.Action == ActionApprove && plan != nil {
		o.Plan, o.Approve = planText(*plan, plan.Digest(), planWidth), Plain(approveLine(e))
	}
	return o
}

func carriedNote(c *verdict.Carried) phrase {
	if c == nil {
		return nil
	}
	return cat(around(" on ", moment(c.CheckedAt), ""), own(", and carried over to "), short(c.To))
}

// field leaves out a field that only says that there is nothing.
func (o *outline) field(label string, items ...phrase) {
	if only := items[0]; len(items) == 1 && len(only) == 1 && (only[0] == span{text: "none"} || only[0] == span{text: "no"}) {
		return
	}
	*o.current = append(*o.current, outlineField{Label: label, Items: o.items(items)})
}

// bullet adds an item to the last field.
func (o *outline) bullet(item phrase) {
	last := &(*o.current)[len(*o.current)-1]
	last.Items = append(last.Items, o.marks(item))
}

func (o *outline) claims(rows []row) {
	for _, r := range rows {
		var cells [columns][][]mark
		for i, items := range r {
			cells[i] = o.items(items)
		}
		o.Claims = append(o.Claims, cells)
	}
	o.current = &o.After
}

func (o *outline) items(phrases []phrase) [][]mark {
	items := make([][]mark, len(phrases))
	for i, p := range phrases {
		items[i] = o.marks(p)
	}
	return items
}

// marks joins plain neighbours. A link's word is left out, and the start of the
// phrase becomes the link.
func (o *outline) marks(p phrase) []mark {
	marks := []mark{}
	for _, s := range p {
		m := mark{Text: s.text, Class: kindClasses[s.kind] + colorClasses[s.color]}
		if path, inside := strings.CutPrefix(s.url, o.src.url+"/"); inside {
			m.Path = "/" + path
		}
		last := len(marks) - 1
		switch {
		case s.kind == linkSpan:
			marks[0].Path = m.Path
		case last > 0 && m == (mark{Text: m.Text}) && marks[last] == (mark{Text: marks[last].Text}):
			marks[last].Text += m.Text
		default:
			marks = append(marks, m)
		}
	}
	return marks
}
