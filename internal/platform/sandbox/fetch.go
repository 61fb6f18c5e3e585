package sandbox

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/skeptic/skeptic/internal/platform/sandbox/proxy"
	"github.com/skeptic/skeptic/internal/platform/sandbox/registry"
)

const (
	proxyHost = "127.0.0.1"
	// homeFiles is the folder, in a fetch's own, of what goes into the command's home.
	homeFiles     = "home"
	mavenSettings = ".m2/settings.xml"
)

var (
	proxyVariables = []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"}
	trustVariables = []string{
		"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "npm_config_cafile", "CARGO_HTTP_CAINFO",
	}
)

// view is what a sandbox shows of the user's registry settings.
type view struct {
	// paths are shown read-only at the same path, and blanked files are shown empty.
	paths, blanked []string
	mounts         []mount
	// ports and home are for a command on the host's own loopback: the ports that it may
	// reach, and the folder that is its home.
	ports []string
	home  string
}

type mount struct{ host, target string }

// runner runs a command that sees no more of the user's settings than the view.
type runner func(Command, view) (Result, error)

// server puts a fetch's proxy where its command reaches it, and runs the command.
type server func(context.Context, *fetch, runner) (Result, error)

// confine calls run with the settings that the command may see. If the command
// fetches, confine has serve keep the proxy up until run returns. Run must give the
// command no other network.
//
// Installed maps each settings file inside a toolchain to its tool.
func confine(ctx context.Context, c Command, user settings, installed map[string]string, serve server, run runner) (Result, error) {
	c.Env = shownVariables(&registry.Settings{}, c.Env)
	if !c.Network {
		return run(c, view{blanked: slices.Sorted(maps.Keys(installed))})
	}
	folder, err := NewFolder(filepath.Dir(c.Work))
	if err != nil {
		return Result{}, err
	}
	defer folder.Remove()
	f := fetch{command: c, dir: folder.Path, home: map[string]string{}}
	if err := f.readSettings(user, installed); err != nil {
		return Result{End: NotLaunched, Output: err.Error()}, nil
	}
	if f.proxy, err = proxy.New(f.access); err != nil {
		return Result{}, err
	}
	result, err := serve(ctx, &f, run)
	if result.ExitCode != 0 {
		for _, problem := range f.proxy.Problems() {
			result.Output = strings.TrimSuffix(result.Output, "\n") + "\nskeptic: " + problem + "\n"
		}
	}
	return result, err
}

// shownVariables hands the settings among pairs to s, and returns what a command may see.
func shownVariables(s *registry.Settings, pairs []string) (shown []string) {
	for _, pair := range pairs {
		if name, _, _ := strings.Cut(pair, "="); !registry.Known(name) {
			shown = append(shown, pair)
		} else if pair, ok := s.Variable(pair); ok {
			shown = append(shown, pair)
		}
	}
	return shown
}

// fetch is a command that may reach the network, and the proxy through which it does.
type fetch struct {
	command Command
	view    view
	access  proxy.Access
	proxy   *proxy.Proxy
	// dir is the host's folder of what is written for the command.
	dir string
	// home holds the files for the command's home folder.
	home map[string]string
}

// readSettings splits the user's settings into copies for the command and f.access.
func (f *fetch) readSettings(user settings, installed map[string]string) (err error) {
	var files []homeFile
	for _, file := range slices.Sorted(maps.Keys(installed)) {
		if installed[file] == f.command.Registry {
			files = append(files, homeFile{host: file})
		} else {
			f.view.blanked = append(f.view.blanked, file)
		}
	}
	var s registry.Settings
	for i, file := range append(files, user.files...) {
		shown, err := s.File(cmp.Or(file.inHome, file.host), file.host)
		if err == nil && file.inHome == "" {
			f.view.mounts = append(f.view.mounts, mount{filepath.Join(f.dir, strconv.Itoa(i)), file.host})
			err = f.write(strconv.Itoa(i), []byte(shown))
		} else if shown != "" {
			f.home[file.inHome] = shown
		}
		if err != nil {
			return err
		}
	}
	f.command.Env = append(shownVariables(&s, user.env), f.command.Env...)
	for _, name := range slices.Sorted(maps.Keys(f.command.Settings)) {
		if registry.Known(name) {
			s.Variable(name + "=" + f.command.Settings[name])
		}
	}
	f.view.paths = slices.DeleteFunc(slices.Clone(user.paths), holdsKey)
	f.access, err = s.Access()
	return err
}

func (f *fetch) write(name string, content []byte) error {
	name = filepath.Join(f.dir, name)
	return cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600))
}

// prepare points the command's tools at the proxy's port. The command sees f.dir as seenDir.
func (f *fetch) prepare(port, seenDir string) (err error) {
	f.home[mavenSettings] = registry.MavenThrough(f.home[mavenSettings], proxyHost, port)
	address := net.JoinHostPort(proxyHost, port)
	for _, name := range proxyVariables {
		f.set(name, "http://"+address)
	}
	f.set("NODE_USE_ENV_PROXY", "1")
	java := fmt.Sprintf("-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]s -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]s", proxyHost, port)
	if authority := f.proxy.Authority(); authority != nil {
		if err := f.trust(authority, seenDir); err != nil {
			return err
		}
		java += " -Djavax.net.ssl.trustStore=" + seenDir + "/authority.p12"
	}
	for _, pair := range f.command.Env {
		if own, ok := strings.CutPrefix(pair, "JAVA_TOOL_OPTIONS="); ok {
			java = own + " " + java
		}
	}
	f.set("JAVA_TOOL_OPTIONS", java)
	for name, content := range f.home {
		err = cmp.Or(err, f.write(filepath.Join(homeFiles, name), []byte(content)))
	}
	return err
}

// set replaces a variable, however its name is spelled, since npm reads any case.
func (f *fetch) set(name, value string) {
	f.command.Env = slices.DeleteFunc(f.command.Env, func(pair string) bool {
		return strings.HasPrefix(name, "npm_") && strings.HasPrefix(strings.ToLower(pair), name+"=")
	})
	f.command.Env = append(f.command.Env, name+"="+value)
}

func (f *fetch) trust(authority *x509.Certificate, seenDir string) error {
	for _, name := range trustVariables {
		f.set(name, seenDir+"/authority.pem")
	}
	store, err := pkcs12.Passwordless.EncodeTrustStore([]*x509.Certificate{authority}, "")
	return cmp.Or(err, f.write("authority.p12", store), f.write("authority.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Raw})))
}

// serveOnLoopback is the [server] for a sandbox that shares the host's loopback and paths.
func serveOnLoopback(ctx context.Context, f *fetch, run runner) (Result, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(proxyHost, "0"))
	if err != nil {
		return Result{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	var serving sync.WaitGroup
	serving.Go(func() { f.proxy.Serve(ctx, []net.Listener{listener}) })
	defer serving.Wait()
	defer stop()
	for _, address := range append([]string{listener.Addr().String()}, f.access.Loopback()...) {
		_, port, _ := net.SplitHostPort(address) // each is a valid address
		f.view.ports = append(f.view.ports, port)
	}
	if err := f.prepare(f.view.ports[0], f.dir); err != nil {
		return Result{}, err
	}
	f.view.paths, f.view.home = append(f.view.paths, f.dir), filepath.Join(f.dir, homeFiles)
	return run(f.command, f.view)
}
