package sandbox

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/skeptic/skeptic/internal/platform/sandbox/netns"
	"github.com/skeptic/skeptic/internal/platform/sandbox/proxy"
	"github.com/skeptic/skeptic/internal/platform/sandbox/registry"
)

const (
	// Where a fetch finds the proxy. It is on the sandbox's own loopback, at a
	// port that no registry is likely to have on the host's.
	proxyHost, proxyPort = "127.0.0.1", "28631"
	mavenSettings        = ".m2/settings.xml"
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
}

type mount struct{ host, target string }

// confine calls run with the settings that the command may see. If the command
// fetches, confine serves the proxy until run returns. Run must give the command no
// network but its own loopback, where the proxy listens.
//
// Installed maps each settings file inside a toolchain to its tool.
func confine(ctx context.Context, c Command, user settings, installed map[string]string, run func(Command, view) (Result, error)) (Result, error) {
	c.Env = shownVariables(&registry.Settings{}, c.Env)
	if !c.Network {
		return run(c, view{blanked: slices.Sorted(maps.Keys(installed))})
	}
	if runtime.GOOS != "linux" {
		return Result{End: NotLaunched, Output: "only on Linux can a container fetch without reaching this machine's ports; run skeptic there, or pass --no-sandbox"}, nil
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
	if err := f.prepare(); err != nil {
		return Result{}, err
	}
	return f.serve(ctx, run)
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
	// dir is the host's folder that the command sees as [netns.Dir].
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
	f.home[mavenSettings] = registry.MavenThrough(f.home[mavenSettings], proxyHost, proxyPort)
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

// prepare points the command's tools at a new proxy.
func (f *fetch) prepare() (err error) {
	if f.proxy, err = proxy.New(f.access); err != nil {
		return err
	}
	address := net.JoinHostPort(proxyHost, proxyPort)
	for _, name := range proxyVariables {
		f.set(name, "http://"+address)
	}
	f.set("NODE_USE_ENV_PROXY", "1")
	java := fmt.Sprintf("-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]s -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]s", proxyHost, proxyPort)
	if authority := f.proxy.Authority(); authority != nil {
		if err := f.trust(authority); err != nil {
			return err
		}
		java += " -Djavax.net.ssl.trustStore=" + netns.Dir + "/authority.p12"
	}
	for _, pair := range f.command.Env {
		if own, ok := strings.CutPrefix(pair, "JAVA_TOOL_OPTIONS="); ok {
			java = own + " " + java
		}
	}
	f.set("JAVA_TOOL_OPTIONS", java)
	for name, content := range f.home {
		err = cmp.Or(err, f.write(filepath.Join(netns.Home, name), []byte(content)))
	}
	args, files, selfErr := netns.Command(append([]string{address}, f.access.Loopback()...), f.command.Args)
	f.command.Args, f.view.mounts = args, append(f.view.mounts, mount{f.dir, netns.Dir})
	for _, target := range slices.Sorted(maps.Keys(files)) {
		f.view.mounts = append(f.view.mounts, mount{files[target], target})
	}
	return cmp.Or(err, selfErr)
}

// set replaces a variable, however its name is spelled, since npm reads any case.
func (f *fetch) set(name, value string) {
	f.command.Env = slices.DeleteFunc(f.command.Env, func(pair string) bool {
		return strings.HasPrefix(name, "npm_") && strings.HasPrefix(strings.ToLower(pair), name+"=")
	})
	f.command.Env = append(f.command.Env, name+"="+value)
}

func (f *fetch) trust(authority *x509.Certificate) error {
	for _, name := range trustVariables {
		f.set(name, netns.Dir+"/authority.pem")
	}
	store, err := pkcs12.Passwordless.EncodeTrustStore([]*x509.Certificate{authority}, "")
	return cmp.Or(err, f.write("authority.p12", store), f.write("authority.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Raw})))
}

func (f *fetch) serve(ctx context.Context, run func(Command, view) (Result, error)) (Result, error) {
	receiver, err := netns.NewReceiver(f.dir)
	if err != nil {
		return Result{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error)
	go func() {
		listeners, err := receiver.Receive()
		f.proxy.Serve(ctx, listeners)
		served <- err
	}()
	result, err := run(f.command, f.view)
	stop()
	receiver.Close()
	switch failure := <-served; {
	case result.End.Stopped():
	case errors.Is(failure, netns.ErrNoProgram):
		result.End = NoProgram
	case failure != nil:
		result.End = NotLaunched
	}
	if result.ExitCode != 0 {
		for _, problem := range f.proxy.Problems() {
			result.Output = strings.TrimSuffix(result.Output, "\n") + "\nskeptic: " + problem + "\n"
		}
	}
	return result, err
}
