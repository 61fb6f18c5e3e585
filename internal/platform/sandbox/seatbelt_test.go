package sandbox

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestSeatbeltProfileText(t *testing.T) {
	p := profile{
		read:   []string{"/Users/me/.nvm/v1"},
		write:  []string{`/Users/me/state/a") (allow default) ("\`},
		hidden: []string{"/Users/me", "/Users/me/.nvm/v1/etc/npmrc"},
	}
	const work = `"/Users/me/state/a\") (allow default) (\"\\"`
	require.Equal(t, baseRules+`(allow file-read-metadata (require-all (subpath "/") (require-not (subpath "/Users/me")) (require-not (subpath "/Users/me/.nvm/v1/etc/npmrc"))))
(allow file-read* file-map-executable (require-all (subpath "/Users/me/.nvm/v1") (require-not (subpath "/Users/me/.nvm/v1/etc/npmrc"))))
(allow file-read-metadata (literal "/Users/me/.nvm"))
(allow file-read-metadata (literal "/Users/me"))
(allow file-read-metadata (literal "/Users"))
(allow file-read* file-map-executable (require-all (subpath `+work+`)))
(allow file-read-metadata (literal "/Users/me/state"))
(allow file-write* (require-all (subpath `+work+`)))
(allow network-bind network-inbound network-outbound (subpath `+work+`))
(deny file-write-unlink (literal `+work+`))
`, p.String())

	require.True(t, strings.HasPrefix(baseRules, "(version 1)\n(deny default)\n"))
	require.Equal(t, strings.Count(baseRules, "("), strings.Count(baseRules, ")"))
	require.NotRegexp(t, `network|kern\.proc|"kern\."|launchservices|SecurityServer|\(allow [\w*-]+(read|lookup)\*?\)`, baseRules)
}

// underFakeSeatbelt runs a script through a stand-in for sandbox-exec that enforces nothing.
// It returns the profile that the real one would have got.
func underFakeSeatbelt(t *testing.T, c Command, script string) (Result, string) {
	t.Helper()
	program := filepath.Join(t.TempDir(), "sandbox-exec")
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\n"+`[ "$1" = -p ] && printf %s "$2" > "$0.sb" && shift 2 && exec "$@"`), 0o700))
	c.Args, c.Limits = []string{"sh", "-c", script}, verdict.Limits{Seconds: 120, MemoryMiB: 512, Processes: 64, OutputKiB: 64}
	result, err := (&Sandbox{launch: seatbelt{program: program}.launch}).Run(t.Context(), c)
	require.NoError(t, err)
	text, err := os.ReadFile(program + ".sb")
	require.NoError(t, err)
	return result, string(text)
}

// granted lists the folders of the rules that allow an operation.
func granted(profile, operation string) (dirs []string) {
	rule := regexp.MustCompile(`\(allow ` + regexp.QuoteMeta(operation) + `[^(]*\(require-all \(subpath "(.*?)"\)`)
	for _, match := range rule.FindAllStringSubmatch(profile, -1) {
		dirs = append(dirs, match[1])
	}
	return dirs
}

func TestSeatbeltGrantsOnlyTheCommandsFolders(t *testing.T) {
	home, work, cache, filled := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(work, link))
	t.Setenv("HOME", home)
	t.Setenv("API_SECRET", "hunter2")
	c := Command{Work: link, Mounts: []Mount{{Name: "kept", Host: cache}, {Name: "filled", Host: filled, Writable: true}}}

	result, text := underFakeSeatbelt(t, c, `echo "$HOME$API_SECRET"`)

	ownHome := strings.TrimSpace(result.Output)
	require.ElementsMatch(t, []string{link, work, filled, ownHome}, granted(text, "file-write*"))
	require.NoDirExists(t, ownHome)
	require.Contains(t, granted(text, "file-read*"), cache)
	for _, dir := range granted(text, "file-read*") {
		require.False(t, within(home, dir), "%s holds the home folder", dir)
	}
	require.Contains(t, text, `(require-not (subpath "`+home+`"))`)
	require.NotRegexp(t, `remote|trustd`, text)
}

func TestSeatbeltFetchesThroughOnePortAndSeesNoLogin(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not installed")
	}
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "logged in: %t\n", r.Header.Get("Authorization") == "Bearer hunter2")
	}))
	defer registry.Close()
	npmrc := filepath.Join(t.TempDir(), "npmrc")
	require.NoError(t, os.WriteFile(npmrc, fmt.Appendf(nil, "registry=%s/\n//%s/:_authToken=hunter2\n", registry.URL, registry.Listener.Addr()), 0o600))
	t.Setenv("NPM_CONFIG_USERCONFIG", npmrc)
	t.Setenv("PATH", "/usr/bin:/bin") // with no toolchain's own npmrc
	t.Setenv("npm_config_registry", registry.URL)

	result, text := underFakeSeatbelt(t, Command{Work: t.TempDir(), Network: true, Registry: "node"},
		`echo "proxy ${http_proxy##*:}"; grep -c ^registry ~/.npmrc; grep -c hunter ~/.npmrc; curl -s `+registry.URL+"/package")

	proxyPort, rest, _ := strings.Cut(strings.TrimPrefix(result.Output, "proxy "), "\n")
	require.Equal(t, "1\n0\nlogged in: true\n", rest)
	registryPort := registry.URL[strings.LastIndex(registry.URL, ":")+1:]
	require.Subset(t, regexp.MustCompile(`\(remote .*?\)`).FindAllString(text, -1),
		[]string{`(remote tcp "localhost:` + proxyPort + `")`, `(remote tcp "localhost:` + registryPort + `")`})
	require.NotContains(t, text, `:*"`)
	require.NotContains(t, granted(text, "file-read*"), npmrc)
}

func TestWhatSeatbeltDeniedIsNoFailureOfTheCode(t *testing.T) {
	for script, want := range map[string]End{
		"echo 'listen tcp 127.0.0.1:0: bind: operation not permitted'; exit 1":                     Denied,
		"echo 'Error: listen EPERM 0.0.0.0'; exit 1":                                               Denied,
		"echo 'sandbox-exec: sandbox_apply: Operation not permitted'; exit 71":                     NotLaunched,
		"echo 'cannot create /var/T/xcrun_db-1 (errno=Operation not permitted)'; echo FAIL; false": Exited,
		"echo 'Operation not permitted'":                                                           Exited,
	} {
		result, _ := underFakeSeatbelt(t, Command{Work: t.TempDir()}, script)
		require.Equal(t, want, result.End, script)
	}
}

func TestEachSystemNamesItsRemedy(t *testing.T) {
	for _, opts := range []Options{{}, {Unsandboxed: true}} {
		_, err := detectOn(t.Context(), "windows", opts)
		require.ErrorIs(t, err, ErrUnavailable)
		require.ErrorContains(t, err, "WSL 2")
	}
	if exists(sandboxExec) {
		return
	}
	_, err := detectOn(t.Context(), "darwin", Options{})
	require.ErrorContains(t, err, "sandbox-exec: not installed")
	require.NotContains(t, err.Error(), "bubblewrap")
}
