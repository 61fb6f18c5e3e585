package sandbox_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

type files = map[string]string

func zipped(t *testing.T, content files) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, text := range content {
		w, err := archive.Create(name)
		require.NoError(t, err)
		_, err = w.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return out.String()
}

func tarred(t *testing.T, content files) string {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for name, text := range content {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))}))
		_, err := archive.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, compressed.Close())
	return out.String()
}

// privateRegistry is a real tool with a registry that wants a login. In the texts,
// HOST stands for the registry's address.
type privateRegistry struct {
	program, script, authorization string
	home, project, served          files
}

func privateRegistries(t *testing.T) map[string]privateRegistry {
	crate := tarred(t, files{"dep-1.0.0/Cargo.toml": "[package]\nname = 'dep'\nversion = '1.0.0'\n", "dep-1.0.0/src/lib.rs": "// fetched"})
	return map[string]privateRegistry{
		"go": {
			program: "go", script: "GOPATH=/tmp/go go mod download example.test/dep && cat /tmp/go/pkg/mod/example.test/*/*.go", authorization: basic,
			home:    files{".config/go/env": "GOPROXY=https://HOST\nGOSUMDB=off", ".netrc": "machine 127.0.0.1\n login me\n password " + password},
			project: files{"go.mod": "module calc\nrequire example.test/dep v1.0.0\n"},
			served: files{
				"/example.test/dep/@v/v1.0.0.info": `{"Version":"v1.0.0"}`, "/example.test/dep/@v/v1.0.0.mod": "module example.test/dep\n",
				"/example.test/dep/@v/v1.0.0.zip": zipped(t, files{"example.test/dep@v1.0.0/dep.go": "// fetched"}),
			},
		},
		"python": {
			program: "pip", script: "python3 -m pip download --disable-pip-version-check dep && python3 -m zipfile -e *.whl . && cat dep.py", authorization: basic,
			home: files{".config/pip/pip.conf": "[global]\nindex-url = https://me:" + password + "@HOST/simple\n"},
			served: files{
				"/simple/dep/": `<!DOCTYPE html><a href="/files/dep-1-py3-none-any.whl">dep-1-py3-none-any.whl</a>`,
				"/files/dep-1-py3-none-any.whl": zipped(t, files{
					"dep.py": "# fetched", "dep-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: dep\nVersion: 1\n",
					"dep-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n", "dep-1.dist-info/RECORD": "",
				}),
			},
		},
		"node": {
			program: "npm", script: "npm install --no-audit --fetch-retries=0 --no-update-notifier && cat node_modules/dep/index.js", authorization: "Bearer " + password,
			home:    files{".npmrc": "registry=https://HOST/\r\n//HOST/:_authToken=\"" + password + "\"\r\n"},
			project: files{"package.json": `{"dependencies":{"dep":"1.0.0"}}`},
			served: files{
				"/dep":     `{"name":"dep","versions":{"1.0.0":{"name":"dep","version":"1.0.0","dist":{"tarball":"https://HOST/dep.tgz"}}}}`,
				"/dep.tgz": tarred(t, files{"package/package.json": `{"name":"dep","version":"1.0.0"}`, "package/index.js": "// fetched"}),
			},
		},
		"rust": {
			program: "cargo", script: "cargo vendor --respect-source-config && cat vendor/dep/src/lib.rs", authorization: password,
			home: files{
				".cargo/config.toml":      "[registries.my-own]\nindex = 'sparse+https://HOST/index/'\n[source.crates-io]\nreplace-with = 'my-own'\n",
				".cargo/credentials.toml": "[registries.my-own]\ntoken = '" + password + "'\n",
			},
			project: files{"Cargo.toml": "[package]\nname = 'calc'\nversion = '1.0.0'\n[dependencies]\ndep = '1'\n", "src/lib.rs": ""},
			served: files{
				"/index/config.json":         `{"dl":"https://HOST/crates","auth-required":true}`,
				"/index/3/d/dep":             fmt.Sprintf(`{"name":"dep","vers":"1.0.0","deps":[],"features":{},"cksum":"%x"}`, sha256.Sum256([]byte(crate))),
				"/crates/dep/1.0.0/download": crate,
			},
		},
		"maven": {
			program: "mvn", script: "mvn -B -Dmaven.repo.local=out validate && cat out/x/dep/1/*.pom", authorization: basic,
			home: files{ // the password as `mvn --encrypt-password` printed it
				".m2/settings-security.xml": "<settingsSecurity><master>{Q0bbnDY+HZcHkqYncGP9M6p2HeNK3/7ajjQHHOYDA3s=}</master></settingsSecurity>",
				".m2/settings.xml": `<?xml version="1.0" encoding="ISO-8859-1"?><settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
					<servers><server><id>own</id><username>me</username>
					<password>{ttv1cMMrHgkHrYPOHxGsQ7jYY4s3ma7KGJmkTOQtQKxwbWhUnQAWJfb8tYK8V8RG}</password></server></servers>
					<mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>https://HOST/maven</url></mirror></mirrors></settings>`,
			},
			project: files{"pom.xml": `<project><modelVersion>4.0.0</modelVersion><artifactId>calc</artifactId>
				<parent><groupId>x</groupId><artifactId>dep</artifactId><version>1</version></parent></project>`},
			served: files{"/maven/x/dep/1/dep-1.pom": `<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>dep</artifactId>
				<version>1</version><packaging>pom</packaging><!-- fetched --></project>`},
		},
	}
}

func TestEachToolFetchesFromAPrivateRegistry(t *testing.T) {
	for tool, p := range privateRegistries(t) {
		t.Run(tool, func(t *testing.T) {
			need(t, p.program)
			box, home := sandboxtest.New(t), newUser(t)
			server := record(t, func(w http.ResponseWriter, r *http.Request) {
				switch text, ok := p.served[r.URL.Path]; {
				case r.Header.Get("Authorization") != p.authorization:
					w.WriteHeader(http.StatusUnauthorized)
				case !ok:
					w.WriteHeader(http.StatusNotFound)
				default:
					say(strings.ReplaceAll(text, "HOST", r.Host))(w, r)
				}
			}).secure(t)
			c := fetching(t, tool, p.script)
			c.Limits.MemoryMiB = 2048
			for dir, content := range map[string]files{home: p.home, c.Work: p.project} {
				for name, text := range content {
					write(t, filepath.Join(dir, name), strings.ReplaceAll(text, "HOST", server.host()))
				}
			}
			result := run(t, box, c)
			require.Zero(t, result.ExitCode, result.Output)
			require.Contains(t, result.Output, " fetched")
		})
	}
}

func TestNpmFetchesFromAnOpenRegistryAtAnIPAddress(t *testing.T) {
	need(t, "npm")
	box := sandboxtest.New(t)
	newUser(t)
	server := record(t, say("{}")).secure(t)
	t.Setenv("npm_config_registry", server.URL)
	c := fetching(t, "node", "npm ping --fetch-retries=0 --no-update-notifier")
	c.Limits.MemoryMiB = 2048
	result := run(t, box, c)
	require.Contains(t, result.Output, "PONG")
}
