package report

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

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

// patience only ends a test that hangs.
const patience = 3 * time.Minute

// lacking skips the test, or fails it when CI=true.
func lacking(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// findBrowser passes over a snap, which cannot read the test's files.
func findBrowser(t *testing.T) string {
	t.Helper()
	for _, name := range []string{os.Getenv("SKEPTIC_TEST_BROWSER"), "chromium", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && !strings.HasPrefix(path, "/snap/") {
			return path
		}
	}
	lacking(t, "PATH has no chromium or google-chrome outside a snap; install one, or name it in SKEPTIC_TEST_BROWSER")
	return ""
}

// startBrowser returns a headless browser that can look up no host.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findBrowser(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	allocator, stop := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(stop)
	browser, quit := chromedp.NewContext(allocator)
	t.Cleanup(quit)
	if err := chromedp.Do(browser); err != nil {
		lacking(t, "the browser does not start: "+err.Error())
	}
	return browser
}

// savePage returns the address of a file that holds the report's page.
func savePage(t *testing.T, report verdict.Report) string {
	t.Helper()
	var page strings.Builder
	require.NoError(t, HTML(&page, report))
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(path, []byte(page.String()), 0o600))
	return (&url.URL{Scheme: "file", Path: path}).String()
}

// tab is a page that is used as a person would, with real clicks and keys.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu sync.Mutex
	// incidents are requests for anything but the page, errors and breaches of its policy.
	incidents []string
}

// openTab fails the test at its end if there was an incident.
func openTab(browser context.Context, t *testing.T, address string) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	ctx, cancel := context.WithTimeout(ctx, patience)
	t.Cleanup(cancel)
	b := &tab{t: t, ctx: ctx}
	require.NoError(t, chromedp.Listen(ctx, func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if e.Request.URL != address && e.Request.URL != "data:," {
				b.incidents = append(b.incidents, "request for "+e.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			b.incidents = append(b.incidents, fmt.Sprint("exception: ", e.ExceptionDetails.Exception.Description))
		case *cdplog.EventEntryAdded:
			if e.Entry.Level == cdplog.EntryLevelError {
				b.incidents = append(b.incidents, e.Entry.Text)
			}
		}
	}))
	b.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(address))
	t.Cleanup(func() { require.Empty(t, b.takeIncidents()) })
	return b
}

func (b *tab) takeIncidents() (incidents []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	incidents, b.incidents = b.incidents, nil
	return incidents
}

// do returns once the page has drawn the result.
func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
	evaluate[bool](b, "new Promise((done) => requestAnimationFrame(() => setTimeout(done, 0, true)))")
}

func evaluate[T any](b *tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err, script)
	return value
}

func (b *tab) click(selector string) {
	b.t.Helper()
	require.NotEmpty(b.t, b.texts(selector), "nothing matches %s", selector)
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// press sends a key's character with the key. [chromedp.KeyEvent] sends it
// afterwards, to whatever the key moved the focus to.
func (b *tab) press(keys ...string) {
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
	b.do()
}

// all returns a property of every element that matches.
func (b *tab) all(selector, property string) []string {
	b.t.Helper()
	return evaluate[[]string](b, fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => e.%s)", selector, property))
}

func (b *tab) texts(selector string) []string {
	b.t.Helper()
	return b.all(selector, "textContent")
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return strings.Join(b.texts(selector), "\n")
}

// numbers are those of the issues in the table.
func (b *tab) numbers() []string {
	b.t.Helper()
	return b.texts(".row > :first-child")
}

// focused returns the number of the issue that has the focus, or else the id or
// the text of what has it.
func (b *tab) focused() string {
	b.t.Helper()
	return evaluate[string](b, `(({activeElement: e}) => e.closest(".row")?.firstChild.textContent ?? (e.id || e.textContent))(document)`)
}

func (b *tab) prefer(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.t, err)
	b.do()
}
