package sandbox_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/sandbox/registry"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

const password = "hunter2-password"

var basic = "Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+password))

// newUser gives the test an empty home and none of this machine's registry
// settings. The toolchains stay where they are.
func newUser(t *testing.T) (home string) {
	for variable, folder := range map[string]string{"PYENV_ROOT": ".pyenv", "RUSTUP_HOME": ".rustup"} {
		if os.Getenv(variable) == "" {
			t.Setenv(variable, filepath.Join(os.Getenv("HOME"), folder))
		}
	}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); registry.Known(name) {
			t.Setenv(name, "")
		}
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "GOENV", "NETRC", "PIP_CONFIG_FILE", "NPM_CONFIG_USERCONFIG", "CARGO_HOME"} {
		t.Setenv(name, "")
	}
	home = t.TempDir()
	t.Setenv("HOME", home)
	return home
}

// recorder is a server on loopback that remembers its requests.
type recorder struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
}

func record(t *testing.T, handler http.HandlerFunc) *recorder {
	r := &recorder{}
	r.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.requests = append(r.requests, strings.TrimSpace(fmt.Sprintf("%s %s %s%s", request.Method, request.RequestURI,
			request.Header.Get("Authorization"), request.Header.Get("Proxy-Authorization"))))
		r.mu.Unlock()
		handler(w, request)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *recorder) plain() *recorder {
	r.Start()
	return r
}

// secure starts the server with a certificate that the user trusts.
func (r *recorder) secure(t *testing.T) *recorder {
	r.StartTLS()
	file := filepath.Join(t.TempDir(), "ca.pem")
	write(t, file, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.Certificate().Raw})))
	t.Setenv("CURL_CA_BUNDLE", file)
	return r
}

func (r *recorder) host() string { return r.Listener.Addr().String() }

func (r *recorder) seen() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.requests
}

func say(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

func fetching(t *testing.T, tool, script string) sandbox.Command {
	c := shell(t, script)
	c.Network, c.Registry = true, tool
	return c
}

func TestAFetchReachesLoopbackOnlyAtTheUsersRegistry(t *testing.T) {
	need(t, "curl")
	each(t, func(t *testing.T, box *sandbox.Sandbox) {
		for _, login := range []string{"", "me:" + password + "@"} { // the proxy passes tunnels on, or reads them
			newUser(t)
			ui := record(t, say("every run")).plain()
			mirror := record(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/away" {
					http.Redirect(w, r, ui.URL, http.StatusFound)
				}
				say("a package;")(w, r)
			}).plain()
			t.Setenv("npm_config_registry", "http://"+login+mirror.host())
			_, port, _ := net.SplitHostPort(ui.host())
			result := run(t, box, fetching(t, "node", fmt.Sprintf(`for how in -s -sp '-s --noproxy *'; do set -f
				curl $how %[1]s
				for host in 127.0.0.1 localhost LOCALHOST '[::ffff:127.0.0.1]'; do curl -g $how http://$host:%[2]s; done
				curl -L $how %[1]s/away
			done; curl -sf %[3]s`, mirror.URL, port, ui.URL)))
			require.Empty(t, ui.seen(), result.Output)
			require.Equal(t, 3, strings.Count(result.Output, "a package;"), result.Output)
			require.Contains(t, result.Output, "skeptic: "+ui.host()+" was refused")
		}
	}, "bubblewrap", "container")
}

func TestAFetchReachesNoAbstractSocket(t *testing.T) {
	need(t, "curl")
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has abstract sockets")
	}
	each(t, func(t *testing.T, box *sandbox.Sandbox) {
		name, server := rand.Text(), record(t, say("every run"))
		require.NoError(t, server.Listener.Close())
		var err error
		server.Listener, err = net.Listen("unix", "@"+name)
		require.NoError(t, err)
		server.Start()
		result := run(t, box, fetching(t, "", "curl -s --noproxy '*' --abstract-unix-socket "+name+" http://localhost/"))
		require.Equal(t, 7, result.ExitCode, result.Output) // curl's code for a failed connection
		require.Empty(t, server.seen())
	}, "bubblewrap", "container")
}

func TestAFetchSeesNoCredential(t *testing.T) {
	each(t, func(t *testing.T, box *sandbox.Sandbox) {
		home, login := newUser(t), "https://me:"+password+"@127.0.0.1:1/"
		prefix := filepath.Join(home, "node")
		t.Setenv("PATH", prefix+"/bin:"+os.Getenv("PATH"))
		for name, content := range map[string]string{
			".npmrc":                  "registry=" + login + "\n//127.0.0.1:1/:_authToken=${MY_TOKEN}\n# _auth=" + password + "\n",
			".netrc":                  "machine 127.0.0.1 login me password " + password,
			".config/pip/pip.conf":    "[global]\nextra-index-url =\n  " + login + "\nproxy = " + login,
			".config/go/env":          "GOPROXY=" + login,
			".cargo/config.toml":      "[registries.own]\nindex = 'sparse+" + login + "'\n[env]\nKEY = '" + password + "'",
			".cargo/credentials.toml": "[registry]\ntoken = '" + password + "'\n[registries.own]\ntoken = '" + password + "'",
			".m2/settings.xml": "<settings><servers><server><id>own</id><username>me</username><password>${env.MY_TOKEN}</password></server></servers>" +
				"<mirrors><mirror><id>own</id><url>" + login + "</url></mirror></mirrors>" +
				"<profiles><profile><properties><gpg.word>" + password + "</gpg.word></properties></profile></profiles></settings>",
			"node/bin/node": "", "node/lib/x": "", "node/etc/npmrc": "_authToken=" + password,
			"client.pem": "-----BEGIN PRIVATE KEY-----\n" + password,
		} {
			write(t, filepath.Join(home, name), content)
		}
		for name, value := range map[string]string{
			"MY_TOKEN": password, "HTTPS_PROXY": login, "all_proxy": "me:" + password + "@127.0.0.1:1", "PIP_INDEX_URL": login,
			"npm_config__authToken": password, "CARGO_REGISTRIES_OWN_TOKEN": password, "CARGO_HTTP_PROXY": login, "PIP_CLIENT_CERT": home + "/client.pem",
		} {
			t.Setenv(name, value)
		}
		for _, tool := range []string{"go", "python", "node", "rust", "maven"} {
			// In base64, so that nothing is hidden by being removed from the log.
			c := fetching(t, tool, fmt.Sprintf(`{ cat /proc/*/environ /proc/*/cmdline; grep -rs '' ~ /.skeptic %s; } 2>/dev/null | base64`, home))
			c.Env, c.Limits.OutputKiB = []string{"PIP_EXTRA_INDEX_URL=" + login}, 1024
			result := run(t, box, c)
			seen, err := base64.StdEncoding.DecodeString(result.Output)
			require.NoError(t, err, result.Output)
			require.Contains(t, string(seen), "PIP_EXTRA_INDEX_URL=https://127.0.0.1:1/")
			require.False(t, strings.Contains(string(seen), password), "%s: %q", tool, seen)
		}
	}, "bubblewrap", "container")
}

func TestALoginGoesOnlyToReadsOfItsRegistry(t *testing.T) {
	need(t, "curl")
	each(t, func(t *testing.T, box *sandbox.Sandbox) {
		home := newUser(t)
		other := record(t, say("")).secure(t)
		own := record(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/away" {
				http.Redirect(w, r, other.URL+"/file", http.StatusFound)
			}
			say("asked as "+r.Host+";")(w, r)
		}).secure(t)
		write(t, home+"/.npmrc", fmt.Sprintf("registry=%s\n@other:registry=%s\n//%s/:_authToken=%s\n", own.URL, other.URL, own.host(), password))
		result := run(t, box, fetching(t, "node", fmt.Sprintf(`curl -sS -H 'Host: elsewhere.test' %[1]s/read; curl -sS -X PUT %[1]s/publish
			curl -sSL %[1]s/away`, own.URL)))
		require.Equal(t, []string{"GET /read Bearer " + password, "PUT /publish", "GET /away Bearer " + password}, own.seen(), result.Output)
		require.Equal(t, []string{"GET /file"}, other.seen())
		require.NotContains(t, result.Output, "elsewhere")
	}, "bubblewrap", "container")
}

func TestALoginOpensNoOtherPageOfItsServer(t *testing.T) {
	need(t, "curl")
	box, home := sandboxtest.New(t), newUser(t)
	server := record(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			w.Header().Set("Set-Cookie", "session=open")
			say("let in: "+r.RequestURI+"\n")(w, r)
		}
	}).plain()
	write(t, home+"/.npmrc", fmt.Sprintf("registry=%s/npm/own/\n//%s/npm/own/:_authToken=%s\n", server.URL, server.host(), password))
	result := run(t, box, fetching(t, "node", `for page in npm/own/@scope%2fdep files/dep.tgz npm/auth npm/owner npm/own/../auth \
		npm/own/%2e%2e/auth npm/own/%252e%252e/auth 'npm/auth;.tgz'; do curl -si --path-as-is `+server.URL+`/$page; done | grep -E 'let in|session'`))
	require.Equal(t, "let in: /npm/own/@scope%2fdep\nlet in: /files/dep.tgz\n", result.Output)
}

func TestALoginIsNotSentPastABadCertificate(t *testing.T) {
	need(t, "curl")
	box := sandboxtest.New(t)
	newUser(t)
	server := record(t, say("a package")).secure(t)
	t.Setenv("CURL_CA_BUNDLE", "")
	t.Setenv("PIP_INDEX_URL", "https://me:"+password+"@"+server.host())
	c := fetching(t, "python", "curl -sfk "+server.URL)
	require.Contains(t, run(t, box, c).Output, "certificate signed by unknown authority")
	require.Empty(t, server.seen())

	t.Setenv("PIP_TRUSTED_HOST", server.host())
	require.Equal(t, "a package", run(t, box, c).Output)
}

func TestAFetchGoesThroughTheUsersProxy(t *testing.T) {
	need(t, "curl")
	box := sandboxtest.New(t)
	newUser(t)
	ui := record(t, say("every run")).plain()
	// This proxy answers everything itself.
	upstream := record(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			say("plain;")(w, r)
		} else if conn, buffer, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
			_, _ = http.ReadRequest(buffer.Reader)
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\ntunnel;")
			_ = conn.Close()
		}
	}).plain()
	t.Setenv("http_proxy", "http://me:"+password+"@"+upstream.host())
	t.Setenv("HTTPS_PROXY", "me:"+password+"@"+upstream.host())
	t.Setenv("GOPROXY", "http://registry.invalid")
	_, port, _ := net.SplitHostPort(ui.host())
	result := run(t, box, fetching(t, "go", fmt.Sprintf(`for how in -sf -sfp; do
		for url in $GOPROXY/x %s %s http://LOCALHOST:%s http://ui.localhost:%[3]s; do curl $how $url; done
	done; true`, ui.URL, upstream.URL, port)))
	require.Equal(t, "plain;tunnel;", result.Output)
	require.Equal(t, []string{"GET http://registry.invalid/x " + basic, "CONNECT registry.invalid:80 " + basic}, upstream.seen())
	require.Empty(t, ui.seen())
}

func TestSettingsThatCannotBeReadStopTheFetch(t *testing.T) {
	box := sandboxtest.New(t)
	home := newUser(t)
	write(t, home+"/.cargo/credentials.toml", "token = "+password)
	result := run(t, box, fetching(t, "rust", "cat ~/.cargo/*"))
	require.Equal(t, sandbox.NotLaunched, result.End)
	require.Contains(t, result.Output, "credentials.toml: it is not a Cargo configuration")
}
