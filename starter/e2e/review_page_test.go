package e2e

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// reviewTab is the review page, used with real clicks and keys.
type reviewTab struct {
	t   *testing.T
	ctx context.Context
}

// openReview starts `skeptic serve` and opens its page. The test fails if the page throws,
// breaks its policy or asks for anything else than its own addresses.
func (w *world) openReview(t *testing.T, flags ...string) reviewTab {
	t.Helper()
	b := reviewTab{t, startBrowser(t)}
	address := w.start(append([]string{"serve", "--port", "0", "--ui-port", "0", "--by", "ana"}, flags...)...).printed("Review page: ")
	var mu sync.Mutex
	var incidents []string
	require.NoError(t, chromedp.Listen(b.ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, address) && !strings.HasPrefix(e.Request.URL, "data:") {
				incidents = append(incidents, "request for "+e.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			incidents = append(incidents, e.ExceptionDetails.Exception.Description)
		case *cdplog.EventEntryAdded:
			if e.Entry.Source == cdplog.EntrySourceSecurity {
				incidents = append(incidents, e.Entry.Text)
			}
		}
	}))
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		require.Empty(t, incidents)
	})
	b.do(chromedp.EmulateViewport(1280, 860), chromedp.Navigate(address))
	return b
}

func (b reviewTab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func (b reviewTab) eval(script string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	require.NoError(b.t, err, script)
	return value
}

// shows waits until an element that can be seen holds text, and the page is at rest.
func (b reviewTab) shows(selector, text string) {
	b.t.Helper()
	untilTrue(b.ctx, b.t, fmt.Sprintf(`(!document.body.ariaBusy || !!document.querySelector("dialog[open]")) &&
		[...document.querySelectorAll(%q)].some((e) => e.checkVisibility() && (e.matches("textarea") ? e.value : e.textContent).includes(%q))`, selector, text))
}

// lists waits until the queue has exactly these issues, in this order.
func (b reviewTab) lists(numbers string) {
	b.t.Helper()
	untilTrue(b.ctx, b.t, fmt.Sprintf(`!document.body.ariaBusy && [...document.querySelectorAll(".row")].map((e) => e.dataset.issue).join(" ") === %q`, numbers))
}

func (b reviewTab) click(selector, text string) {
	b.t.Helper()
	b.shows(selector, text)
	var x, y float64
	_, err := fmt.Sscan(b.eval(fmt.Sprintf(`((e) => { e.scrollIntoView({block: "center"}); const r = e.getBoundingClientRect(); return (r.x + r.width/2) + " " + (r.y + r.height/2) })(
		[...document.querySelectorAll(%q)].find((e) => e.checkVisibility() && e.textContent.includes(%q)))`, selector, text)), &x, &y)
	require.NoError(b.t, err)
	b.do(chromedp.MouseClickXY(x, y))
}

// press sends a key's character with the key, so that a shortcut types nothing where it moves the focus.
func (b reviewTab) press(keys ...string) {
	b.t.Helper()
	for _, key := range strings.Join(keys, "") {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
			require.NoError(b.t, err)
		}
	}
}

// fits asserts that nothing sticks out of the page, in either theme and at either width.
func (b reviewTab) fits(name string) {
	b.t.Helper()
	for _, size := range [][2]int64{{390, 800}, {1280, 860}} {
		for _, scheme := range []string{"dark", "light"} {
			_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
			require.NoError(b.t, err)
			b.do(chromedp.EmulateViewport(size[0], size[1]))
			require.Empty(b.t, b.eval(`[...document.querySelectorAll("html, #issue, #rows, #activity, dialog")].filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.id || e.tagName)`), name, size)
			b.picture(fmt.Sprintf("%s-%d-%s", name, size[0], scheme))
		}
	}
}

// picture saves the page in the folder that SKEPTIC_TEST_PICTURES names, if it names one.
func (b reviewTab) picture(name string) {
	b.t.Helper()
	if dir := os.Getenv("SKEPTIC_TEST_PICTURES"); dir != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(b.t, cmp.Or(err, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o600)))
	}
}

func TestAMaintainerClearsAndPublishesAQueueInABrowser(t *testing.T) {
	t.Parallel()
	w := newTriageWorld(t, 8, func(issues []verdict.Issue) { issues[0].Reactions = 12 })
	w.sweep()
	b := w.openReview(t)
	b.lists("1 5 6 2 7 3 8 4")
	b.shows("#thread", "This is ticket-1.")
	b.shows("#findings .claim", "Nothing guards the division.")
	b.shows("#code .cited", "return total / len(xs)")
	b.shows("#code .lines", "total += x")
	b.fits("issue")

	b.press("a")
	b.shows("#issue h2", "#5")
	b.press("r")
	b.shows("#reject-title", "#5")
	b.fits("reject")
	b.press("It is the caller's fault", kb.Enter)
	b.shows("#fix .added", "return xs[len(xs)/2]")
	b.press("u")
	b.lists("5 6 2 7 3 8 4")
	b.press("s")
	b.click("#snooze-dialog .primary", "Snooze")
	b.lists("6 2 7 3 8 4")
	b.eval(`document.querySelector(".actions .primary").dispatchEvent(new MouseEvent("click", {detail: 2}))`) // the rest of a double click

	b.press("e", kb.End, " Sorry for the wait.")
	b.do(chromedp.Reload())
	b.shows("#issue h2", "#6")
	b.shows("#opening", "Sorry for the wait.")
	b.eval(`document.querySelector("#comment").scrollIntoView()`)
	b.fits("comment")
	b.click(".actions button", "Accept, to close")
	b.lists("2 7 3 8 4")
	b.click(`.row[data-issue="3"] input`, "")
	b.press("x")
	b.fits("selection")
	b.click("#many button", "Accept")
	b.lists("7 8 4")
	b.press("o")
	b.lists("8 4")

	b.press("/", `"sometimes odd", results`, kb.Enter)
	b.do(chromedp.SetValue(chromedp.CSS("#outcome"), "needs-evidence"))
	b.click("#theme", "Dark")
	b.do(chromedp.Reload())
	b.lists("8 4")
	require.Equal(t, `"sometimes odd", results needs-evidence dark`, b.eval(`[q.value, outcome.value, document.documentElement.dataset.theme].join(" ")`))
	b.eval(`localStorage.clear()`)
	b.do(chromedp.Reload())
	require.Equal(t, map[string]string{"1": "publish", "2": "publish", "3": "publish", "4": "investigate", "5": "snoozed", "6": "publish", "7": "publish", "8": "investigate"}, w.actions())

	b.click("#preview", "Publish (5)")
	b.shows("#posts", "close as a duplicate of #1")
	b.fits("preview")
	b.click("#publish-dialog button", "Cancel")
	b.lists("8 4")
	requireNoWrites(t, w.hub)
	w.hub.AllowWrites(nil)
	w.hub.Lock(statsRepo, 2)
	b.press("p")
	b.click("#confirm", "Write on 5 issues")
	b.shows(".publishing", "Published")
	b.shows(".publishing", "#2 skipped: it is locked")
	for _, number := range []int{1, 3, 6} {
		w.requirePublished(number)
	}
	edited, _ := w.hub.Issue(statsRepo, 6)
	require.Contains(t, edited.Comments[0].Body, "Sorry for the wait.")
	keptOpen, _ := w.hub.Issue(statsRepo, 7)
	require.Equal(t, "1 [Bug] open", fmt.Sprint(len(keptOpen.Comments), keptOpen.Labels, " ", keptOpen.State))

	b.do(chromedp.EmulateViewport(390, 800))
	b.click(".back", "")
	b.press("/", "#6", kb.Enter)
	b.lists("6")
	b.fits("queue")
	b.do(chromedp.EmulateViewport(390, 800))
	b.click(".opener", "Median panics")
	b.click(".actions button", "Take back")
	b.click("#confirm", "Take it back")
	b.shows(".publishing", "Taken back")
	takenBack, _ := w.hub.Issue(statsRepo, 6)
	require.Equal(t, "0 [Bug] open", fmt.Sprint(len(takenBack.Comments), takenBack.Labels, " ", takenBack.State))
}

func TestHostileTextStaysTextOnTheReviewPage(t *testing.T) {
	t.Parallel()
	const hostile = `</script><img src="missing.png" onerror="window.injected = true"><a href="javascript:injected=1">{{.Policy}}`
	w := newTriageWorld(t, 1, func(issues []verdict.Issue) {
		issues[0].Title += " " + hostile + strings.Repeat("W", 150)
		issues[0].Labels = []string{hostile}
		issues[0].Comments = []verdict.Comment{{Author: hostile, Body: "`" + hostile + "`\n\n```\n" + hostile + "\n```\n" + hostile}}
	})
	w.hub.SetHead(statsRepo, w.repo.Commit("Explain", map[string]string{"stats.go": meanBroken + "// " + hostile + " gnp.\u202eexe\n"}))
	w.sweep()
	b := w.openReview(t)

	for _, place := range []string{".row", "#issue h2", ".label", "#thread pre", "#thread .part > p", "#code"} {
		b.shows(place, hostile)
	}
	b.shows("#code", `gnp.\u202eexe`)
	b.fits("hostile")
	b.press("e", hostile, kb.Escape, "a")
	b.lists("")
	b.press("/", "#1", kb.Enter)
	b.click(".opener", "")
	b.shows("#opening", hostile)
	b.press("e", " And more.")
	b.click("#preview", "Publish (1)")
	b.shows("#posts pre", hostile)
	b.shows("#posts pre", "And more.")

	require.Equal(t, "undefined 0", b.eval(`window.injected + " " + document.querySelectorAll('img, [href^="javascript"]').length`))
}

func TestAPlanIsReadAndAnsweredOnTheReviewPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.buildCommand(brokenBuild, "")
	title, body, _ := strings.Cut(strings.TrimPrefix(buildIssue, "# "), "\n\n")
	parked := w.run("backlog", "--json", "--layers", "static+scratch", "--config", w.file("config.yaml", shellRecipe), "--from",
		w.issuesFile([]verdict.Issue{{Number: 1, Title: title, Body: body}, {Number: 2, Title: title, Body: body}})).exits(5).swept()
	b := w.openReview(t)
	b.click(`.row[data-issue="1"] .opener`, "")
	b.shows("#plan pre", parked[1].Layer2.PlanDigest)
	b.shows("#plan pre", "sh build.sh")
	b.fits("plan")
	b.press("a")
	require.Empty(t, w.runLogs(), "no key approves")

	b.click("#plan button", "Approve")
	b.shows("#issue .outcome", "confirmed")
	b.click(`.row[data-issue="2"] .opener`, "")
	b.click("#plan button", "Deny")
	b.shows("#findings", "denied by ana")
	require.Equal(t, "ana", w.run("show", "1", "--json").exits(0).record().Layer2.ApprovedBy)

	// The link leads to the run, whose details say who answered.
	b.shows("#issue .meta a", "Temporal UI")
	ui := reviewTab{t, startBrowser(t)}
	ui.do(chromedp.Navigate(b.eval(`document.querySelector("#issue .meta a").href`)))
	untilTrue(ui.ctx, t, `{ const e = document.querySelector('a[href$="user-metadata"]'); e?.click(); !!e }`)
	untilTrue(ui.ctx, t, `[...document.querySelectorAll("iframe")].some((f) => f.contentDocument.body.innerText.includes("was denied by ana"))`)
}

func TestASweepIsFollowedAndSteeredOnTheReviewPageOfACluster(t *testing.T) {
	t.Parallel()
	stall := stallAt(t, "check")
	w, _ := newWorld(t).onCluster(idleEngine(t)).withModel("careful", stall.answer)
	command := w.backlogCommand(3, "--concurrency", "1", "--budget", "1")
	b := w.openReview(t, "--ui-url", "http://127.0.0.1:1/")
	b.shows("#rows", "No issue has a verdict yet")
	sweep := stall.holds(w.start(command...))

	b.shows(".sweep", "0 of 3 issues")
	require.Equal(t, "http://127.0.0.1:1/namespaces/default/workflows/"+w.sweepID(), b.eval(`document.querySelector(".sweep a").href`))
	b.click(".sweep button", "Pause")
	b.shows(".sweep", "Pausing")
	stall.release()
	sweep.wait().exits(4)
	b.shows(".sweep", "1 of 3 issues")
	b.shows(".sweep", "tokens of 1")
	b.lists("3")
	b.fits("sweep")

	b.do(chromedp.SetValue(chromedp.CSS(".sweep input"), "0"))
	b.click(".sweep button", "Resume")
	b.lists("3 2 1")
}

func TestTheReviewPageAnswersOnlyItsUser(t *testing.T) {
	t.Parallel()
	w := newTriageWorld(t, 2)
	w.sweep()
	w.run("accept", "2").exits(0)
	serve, _ := w.startServe()
	printed := strings.TrimSuffix(serve.printed("Review page: "), "/")
	page, err := url.Parse(printed)
	require.NoError(t, err)
	require.Equal(t, "127.0.0.1", page.Hostname())
	site, repo := "http://"+page.Host, "?repo="+url.QueryEscape("github.localhost+acme+stats")
	user := uiCaller{url: printed, origin: site}
	var id string
	_, err = fmt.Sscanf(user.send(t, http.MethodPost, "/api/preview"+repo, "{}"), `200 {"id":%q`, &id)
	require.NoError(t, err)
	accept := `{"kind": "accept", "issues": [{"issue": 1}]}`

	for name, stranger := range map[string]uiCaller{
		"no token":            {url: site},
		"another token":       {url: site + "/" + strings.Repeat("A", len(page.Path)-1)},
		"a foreign Host":      {url: printed, host: "other.example:" + page.Port()},
		"a foreign Origin":    {url: printed, origin: "http://other.example"},
		"another port's page": {url: printed, origin: "http://127.0.0.1:1"},
		"a sandboxed page":    {url: printed, origin: "null"},
	} {
		require.Regexp(t, "^403 ", stranger.send(t, http.MethodGet, "/api/queue"+repo, ""), name)
		require.Regexp(t, "^403 ", stranger.send(t, http.MethodPost, "/api/decide"+repo, accept), name)
		require.Regexp(t, "^403 ", stranger.send(t, http.MethodPost, "/api/publish"+repo, `{"id": "`+id+`"}`), name)
	}
	require.Regexp(t, "^405 ", user.send(t, http.MethodGet, "/api/decide"+repo, accept))
	require.Regexp(t, "^400 ", user.send(t, http.MethodPost, "/api/publish"+repo, `{"id": "guessed"}`))
	require.Regexp(t, "^400 .*another verdict", user.send(t, http.MethodPost, "/api/decide"+repo, `{"kind": "accept", "issues": [{"issue": 1, "shown": "earlier"}]}`))

	require.Equal(t, map[string]string{"1": "fix", "2": "publish"}, w.actions())
	require.Regexp(t, "^200 ", user.send(t, http.MethodPost, "/api/decide"+repo, accept))
	require.Equal(t, "publish", w.actions()["1"])
	for path, content := range filesUnder(t, w.home) {
		require.NotContains(t, content, page.Path[1:], path)
	}
}
