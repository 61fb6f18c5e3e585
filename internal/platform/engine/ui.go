package engine

import (
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"github.com/temporalio/ui-server/v2/server/api"
	uiconfig "github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/route"
	"github.com/temporalio/ui-server/v2/server/rpc"
	"github.com/temporalio/ui-server/v2/ui"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/skeptic/skeptic/internal/platform/loopback"
)

// startUI serves the Temporal UI for the server at address, for the rest of the process's
// life. It returns the UI's URL, whose path is a new token.
func startUI(address string, mutual *tls.Config, port int) (string, error) {
	base := loopback.NewBase()
	handler, err := uiHandler(address, mutual, base)
	if err != nil {
		return "", err
	}
	page, _, err := loopback.Serve(port, base, handler)
	return page, err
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
