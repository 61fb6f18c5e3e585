package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

var (
	//go:embed web/report.html
	pageSource string
	//go:embed web/report.css
	pageStyle string
	//go:embed web/report.js
	pageScript string
	//go:embed web/parts.css
	partsStyle string
	//go:embed web/parts.js
	partsScript string
)

// Assets are a page's style sheet and script, and the policy that allows only those.
type Assets struct {
	Policy string
	Style  template.CSS
	Script template.JS
}

// WithParts puts the parts that skeptic's pages share before a page's own style sheet and script.
func WithParts(style, script string) Assets {
	// A browser hashes what it parsed, and it parses CRLF as LF.
	style, script = strings.ReplaceAll(partsStyle+style, "\r\n", "\n"), strings.ReplaceAll(partsScript+script, "\r\n", "\n")
	return Assets{
		fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
			hashSource(style), hashSource(script)),
		template.CSS(style), template.JS(script),
	}
}

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(template.FuncMap{
		"text":      func(text string) string { return markup.Prose(text).Plain() },
		"short":     func(hash string) string { return render.Short(hash).Plain() },
		"moment":    func(t time.Time) string { return moment(t).Plain() },
		"amount":    func(n int, noun string) string { return amount(n, noun).Plain() },
		"thousands": thousands,
		"only":      only,
		"spans":     func(text string) []webSpan { return codeSpans(markup.Prose(text)) },
	}).Parse(pageSource))
})

// HTML writes a sweep as one web page that loads nothing.
func HTML(w io.Writer, r verdict.Report) error {
	return pageTemplate().Execute(w, newWebPage(Summarize(r)))
}

// webPage is what web/report.html shows.
type webPage struct {
	Summary
	Assets

	RepoURL, CommitURL string
	Handle, Tokens     string
	Carried            int
	Bars, RequestBars  []bar
	Steps              []actionStep
	Changed            []Row
	Failures, Suspects []webGroup
	// Data is for the script, which draws the table of all issues.
	Data struct {
		RepoURL string   `json:"repo"`
		Columns []string `json:"columns"`
		Rows    []Row    `json:"rows"`
	}
}

// Row is an issue with its text made plain, for the script of a page.
type Row struct {
	Issue   int      `json:"issue"`
	Title   string   `json:"title"`
	Labels  []string `json:"labels,omitempty"`
	Opened  string   `json:"opened,omitempty"`
	Outcome string   `json:"outcome"`
	// Request is the state of a feature request. The filter by verdict selects by it too.
	Request string    `json:"request,omitempty"`
	Grounds string    `json:"grounds,omitempty"`
	Action  Action    `json:"action"`
	Next    []webSpan `json:"next"`
	// Tags are what the third filter selects by: the status and the change.
	Tags   []string `json:"tags"`
	Was    string   `json:"was,omitempty"`
	Detail *outline `json:"detail,omitempty"`
}

type bar struct {
	Outcome string
	Count   int
	// Percent is of the longest bar.
	Percent float64
}

// actionStep is an action with the first of the issues that need it.
type actionStep struct {
	Advice
	Count int
	First []Row
}

// webGroup is issues that share a cause or a file.
type webGroup struct {
	Shared string
	Issues []int
}

func newWebPage(sum Summary) webPage {
	src := sum.source(sum.Commit)
	p := webPage{
		Summary: sum, Handle: sum.handle, Assets: WithParts(pageStyle, pageScript),
		RepoURL: src.URL, CommitURL: src.CommitURL(sum.Commit), Bars: bars(sum), RequestBars: requestBars(sum), Carried: sum.Statuses[verdict.StatusCarried],
		Failures: webGroups(sum.failures(), func(e Entry) string { return e.Error }),
		Suspects: webGroups(first(sum.suspects(), render.MaxLeadsShown), func(e Entry) string { return e.Leads[0] }),
	}
	if sum.Usage.ModelCalls > 0 {
		p.Tokens = amount(sum.Usage.Tokens(), "token").Plain() + render.Cached(sum.Usage.CachedTokens, sum.Usage.Tokens())
	}
	p.Data.RepoURL, p.Data.Columns, p.Data.Rows = src.URL, render.ClaimHeadings(), make([]Row, len(sum.Issues))
	for i, e := range sum.Issues {
		p.Data.Rows[i] = sum.RowWithDetail(e)
		if e.Change == ChangeVerdict && len(p.Changed) < render.MaxLeadsShown {
			p.Changed = append(p.Changed, p.Data.Rows[i])
		}
	}
	p.Steps = actionSteps(p.Data.Rows)
	return p
}

// namedOnPage is how many issues all the steps together name.
const namedOnPage = 12

// actionSteps groups rows, which have the most pressing first, by action. A step
// only counts its issues if the page has no room to name them, or if they need
// nothing but another sweep, or nothing at all.
func actionSteps(rows []Row) []actionStep {
	var steps []actionStep
	for start := 0; start < len(rows); {
		end := start + 1
		for end < len(rows) && rows[end].Action == rows[start].Action {
			end++
		}
		steps = append(steps, actionStep{Advice: actionOrder[rows[start].Action.rank()], Count: end - start, First: rows[start:end]})
		start = end
	}
	room := namedOnPage
	for i, step := range steps {
		share := min(room, max(perListShown, room/(len(steps)-i)))
		if step.Action == ActionRetry || step.Action == ActionWait || step.Action.settled() {
			share = 0
		}
		steps[i].First = first(step.First, share)
		room -= len(steps[i].First)
	}
	return steps
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// RowWithDetail is [Entry.Row] with all of the issue's findings.
func (sum Summary) RowWithDetail(e Entry) Row {
	row := e.Row()
	row.Detail = outlineOf(e, sum.source(sum.Commit))
	return row
}

// Row returns the issue as a page lists it.
func (e Entry) Row() Row {
	row := Row{
		Issue: e.Issue, Title: markup.OrElse(markup.Prose(e.Title), "(no title)").Plain(), Opened: day(e.CreatedAt), Outcome: markup.Plain(e.outcome()), Grounds: grounds(e).Plain(),
		Action: e.Action, Next: codeSpans(markup.Prose(e.Next)), Tags: []string{string(e.Status)}, Was: markup.Plain(e.Was),
		Request: markup.Plain(string(e.request())),
	}
	if e.Action == ActionApprove {
		row.Grounds = markup.Join(", ", closedNote(e), markup.Around("provisionally ", markup.Prose(e.Verdict), "")).Plain()
		row.Next = codeSpans(markup.Join(" ", markup.Around("It ", wouldRun(e), "."), markup.Around("Answer by ", moment(e.Deadline), ".")))
	}
	if e.Change != "" {
		row.Tags = append(row.Tags, string(e.Change))
	}
	for _, label := range e.Labels {
		row.Labels = append(row.Labels, markup.Prose(label).Plain())
	}
	return row
}

// codeSpans spans the text between backticks as code.
func codeSpans(p markup.Phrase) []webSpan {
	spans := []webSpan{}
	for _, s := range p {
		parts := strings.Split(s.Text, "`")
		if s.Kind != markup.ProseSpan || len(parts)%2 == 0 || strings.Contains(s.Text, "``") {
			spans = append(spans, webSpan{Text: s.Text, Class: kindClasses[s.Kind]})
			continue
		}
		for i, part := range parts {
			spans = append(spans, webSpan{Text: part, Class: [2]string{"", "code"}[i%2]})
		}
	}
	return spans
}

// bars returns a bar for every verdict, and for each other outcome that an issue has.
func bars(sum Summary) []bar {
	var all []bar
	for _, v := range verdict.Verdicts() {
		all = append(all, bar{Outcome: string(v), Count: sum.Verdicts[v]})
	}
	slices.SortStableFunc(all, func(x, y bar) int { return y.Count - x.Count })
	for _, s := range []verdict.Status{verdict.StatusWaiting, verdict.StatusFailed, verdict.StatusPending} {
		if sum.Statuses[s] > 0 {
			all = append(all, bar{Outcome: string(s), Count: sum.Statuses[s]})
		}
	}
	return scaled(all)
}

// requestBars returns a bar for each state that a feature request has.
func requestBars(sum Summary) []bar {
	var all []bar
	for _, state := range verdict.RequestStates() {
		if sum.Requests[state] > 0 {
			all = append(all, bar{Outcome: string(state), Count: sum.Requests[state]})
		}
	}
	return scaled(all)
}

func scaled(all []bar) []bar {
	longest := 0
	for _, b := range all {
		longest = max(longest, b.Count)
	}
	for i := range all {
		if all[i].Count > 0 { // one issue among thousands still shows
			all[i].Percent = max(100*float64(all[i].Count)/float64(longest), 1.5)
		}
	}
	return all
}

func webGroups(groups [][]Entry, shared func(Entry) string) []webGroup {
	out := make([]webGroup, len(groups))
	for i, group := range groups {
		out[i].Shared = shared(group[0])
		for _, e := range group {
			out[i].Issues = append(out[i].Issues, e.Issue)
		}
	}
	return out
}

// only returns the search that selects exactly these issues.
func only(issues []int) string {
	terms := make([]string, len(issues))
	for i, n := range issues {
		terms[i] = fmt.Sprintf("#%d", n)
	}
	return strings.Join(terms, " ")
}

func day(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateOnly)
}
