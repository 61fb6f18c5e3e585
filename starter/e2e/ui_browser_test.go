package e2e

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/workflows"
)

// startBrowser returns a headless Chromium that reaches only 127.0.0.1.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath(cmp.Or(os.Getenv("SKEPTIC_TEST_BROWSER"), "chromium"))
	if err != nil {
		require.NotEqual(t, "true", os.Getenv("CI"), err)
		t.Skipf("%v; install it, or name a browser in SKEPTIC_TEST_BROWSER", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	allocator, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1400, 1000), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(stop)
	browser, quit := chromedp.NewContext(allocator)
	t.Cleanup(quit)
	return browser
}

func TestABrowserShowsAndAnswersAPlanAtThePrintedAddress(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	command := w.buildCommand(brokenBuild, "")
	browser := startBrowser(t)
	host, _ := w.startServe()
	parked := w.run(command...).exits(5).record()
	// The UI moves its elements as they load, so a click at a position may miss.
	click := func(selector, text string) {
		t.Helper()
		untilTrue(browser, t, fmt.Sprintf(`{ const e = [...document.querySelectorAll(%q)].find((e) => !e.disabled && e.textContent.includes(%q)); e?.focus(); e?.click(); !!e }`, selector, text))
	}

	require.NoError(t, chromedp.Do(browser, chromedp.Navigate(host.printed("Temporal UI: "))))
	click(`a[href*="/workflows/`+parked.Run+`/"]`, "")
	click(`a[href$="user-metadata"]`, "")
	untilTrue(browser, t, fmt.Sprintf(`[...document.querySelectorAll("iframe")].some((f) => f.contentDocument.body.innerText.includes(%q))`, parked.Layer2.PlanDigest))
	click(`[aria-controls="workflow-actions"]`, "")
	click(`[data-testid="signal-button"]`, "")
	click(`[data-testid="signal-select-button"]`, "")
	click(`[role="option"]`, workflows.ApprovalSignal)
	untilTrue(browser, t, fmt.Sprintf(`{
		const editor = document.querySelector("#signal-confirmation-modal .cm-content"), clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", %q);
		editor.focus();
		editor.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
		true
	}`, approvalOf(parked, "ana")))
	click(`#signal-confirmation-modal [data-testid="confirm-modal-button"]`, "")

	eventually(t, "serve stores a verdict", func() bool { return len(w.storedVerdicts()) > 0 })
	require.Equal(t, "ana", w.run(command...).exits(0).record().Layer2.ApprovedBy)
}

// untilTrue runs a script in the page until it gives true. It may fail while the page loads.
func untilTrue(browser context.Context, t *testing.T, script string) {
	t.Helper()
	eventually(t, script, func() bool {
		require.NoError(t, browser.Err(), script)
		done, _ := chromedp.Run(browser, chromedp.Evaluate[bool](script))
		return done
	})
}

func TestTheUIShowsAllOfAPlanAndWhatBecameOfEachAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	command := w.buildCommand(brokenBuild, "    env: {LONG: "+strings.Repeat("x", 300)+"}\n")
	ui := reviewTab{t, startBrowser(t)}
	host, _ := w.startServe()
	parked := w.run(command...).exits(5).record()
	details := func(text string) {
		t.Helper()
		ui.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(host.printed("Temporal UI: ")+"/namespaces/default/workflows/"+parked.Run))
		untilTrue(ui.ctx, t, `{ const e = document.querySelector('a[href$="user-metadata"]'); e?.click(); !!e }`)
		untilTrue(ui.ctx, t, fmt.Sprintf(`[...document.querySelectorAll("iframe")].some((f) => f.contentDocument.body.innerText.includes(%q))`, text))
	}

	require.NoError(t, w.dialEngine().SignalWorkflow(t.Context(), parked.Run, "", workflows.ApprovalSignal, workflows.Approval{Plan: "other", Approve: true, By: "bo"}))
	details("Ignored an answer by bo: it names another plan")
	ui.picture("temporal")
	require.Equal(t, "0", ui.eval(`Math.max(...[...document.querySelectorAll("iframe")].flatMap((f) => [...f.contentDocument.querySelectorAll("pre code")].slice(0, 1).map((code) => {
		const text = f.contentDocument.createRange();
		text.selectNodeContents(code);
		return Math.max(0, Math.ceil(text.getBoundingClientRect().right - code.parentElement.getBoundingClientRect().right));
	})))`), "pixels of the plan that are cut off")

	w.run("approve", parked.Run, "--by", "ana").exits(0)
	w.run("backlog", "--from", w.issuesFile(meanReports(30))).exits(0)
	details("was approved by ana")
	details("How it was checked")
}
