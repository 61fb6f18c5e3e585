package engine

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"github.com/temporalio/ui-server/v2/server/api"
	uiconfig "github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/route"
	"github.com/temporalio/ui-server/v2/server/rpc"
	"github.com/temporalio/ui-server/v2/ui"
	"go.temporal.io/api/workflowservice/v1"
)

// startUI serves the Temporal UI for the server at address and returns its URL,
// whose path is a new token.
//
// The token stays in the path because a browser would send a cookie to every port
// of 127.0.0.1, another account's too.
func startUI(address string, mutual *tls.Config, port int) (string, error) {
	base := "/" + rand.Text()
	handler, err := uiHandler(address, mutual, base)
	if err != nil {
		return "", err
	}
	listener, err := net.Listen("tcp", onLoopback(port))
	if err != nil {
		listener, err = net.Listen("tcp", onLoopback(0))
	}
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: guard(base, handler), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it ends with the process
	return "http://" + listener.Addr().String() + base, nil
}

// guard passes on, less its base, a request that is below base and that no other
// site sent. The Host's port is free, so that a tunnel may use another.
func guard(base string, next http.Handler) http.Handler {
	next = http.StripPrefix(base, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Referrer-Policy", "same-origin")
		token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		origin := r.Header.Get("Origin")
		switch {
		case !slices.Contains([]string{loopback, "localhost", "::1"}, (&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "This UI answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "This UI answers no other site.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte("/"+token), []byte(base)) != 1:
			http.Error(w, "Open the address that `skeptic serve` prints. Its token changes whenever the engine starts.", http.StatusForbidden)
		case r.URL.Path == base:
			http.Redirect(w, r, base+"/", http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// uiHandler assembles ui-server's routes. Its own Server can only listen on a port
// of its own, which would be a way round the guard.
func uiHandler(address string, mutual *tls.Config, base string) (http.Handler, error) {
	settings, err := uiconfig.NewConfigProviderWithRefresh(&uiconfig.Config{
		DefaultNamespace:     namespace,
		DisableNewsFetch:     true, // it calls home
		BatchActionsDisabled: true, // batches need the server's worker service
	})
	if err != nil {
		return nil, err
	}
	conn, err := rpc.Dial(address, mutual)
	if err != nil {
		return nil, err
	}
	assets, err := ui.Assets()
	if err == nil {
		assets, err = fs.Sub(assets, "local")
	}
	if err != nil {
		return nil, err
	}
	page, err := indexPage(assets, base)
	if err != nil {
		return nil, err
	}

	e := echo.New()
	e.Use(middleware.Secure())
	e.GET("/api/v1/settings", api.GetSettings(settings))
	e.GET("/api/v1/ui-extensions", api.GetUIExtensions(settings, nil))
	e.GET("/api/v1"+api.WorkflowRawHistoryUrl, api.WorkflowRawHistoryHandler(workflowservice.NewWorkflowServiceClient(conn)))
	e.Any("/api/v1/*", api.TemporalAPIHandler(settings, nil, conn))
	route.SetRenderRoute(e, "/")
	e.GET("/_app/*", echo.WrapHandler(http.FileServerFS(assets)))
	e.GET("/*", func(c echo.Context) error {
		c.Response().Header().Set("Content-Security-Policy", "frame-src 'self'")
		return c.HTML(http.StatusOK, page)
	})
	return e, nil
}

var (
	inlineScript = regexp.MustCompile(`(?s)<script>(.*?)</script>`)
	scriptHash   = regexp.MustCompile(`'sha256-[^']+'`)
)

// indexPage moves the UI's one page below base. The page's content security policy
// names its script by a hash, which is renewed here; ui-server would drop the policy.
func indexPage(assets fs.FS, base string) (string, error) {
	content, err := fs.ReadFile(assets, "index.html")
	if err != nil {
		return "", err
	}
	page := strings.NewReplacer(`base: ""`, fmt.Sprintf("base: %q", base), `"/_app/`, `"`+base+`/_app/`).Replace(string(content))
	script := inlineScript.FindStringSubmatch(page)
	if script == nil {
		return "", errors.New("its page has no script")
	}
	sum := sha256.Sum256([]byte(script[1]))
	return scriptHash.ReplaceAllLiteralString(page, "'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'"), nil
}
