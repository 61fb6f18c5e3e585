package registry_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/sandbox/registry"
)

func basic(login string) string {
	return "Authorization:[Basic " + base64.StdEncoding.EncodeToString([]byte(login)) + "]"
}

func TestSettingsAreSplit(t *testing.T) {
	t.Setenv("my_token", "hunter2")
	for name, c := range map[string]struct {
		env        []string
		file, text string
		// shown is part of what the command sees, and logins has HOST/PATH HEADER for each.
		shown, proxy string
		logins       []string
	}{
		"a list of Go proxies": {
			env:   []string{"GOPROXY=https://a.test,https://me:hunter2%2F@b.test/go|me:hunter2@c.test,direct"},
			shown: "GOPROXY=https://a.test,https://b.test/go|https://c.test,direct", logins: []string{"b.test/go " + basic("me:hunter2/"), "c.test " + basic("me:hunter2")},
		},
		"a password as people type it": {
			env: []string{"PIP_INDEX_URL=https://me@corp:hunter2@#^@a.test/simple"}, shown: "=https://a.test/simple", logins: []string{"a.test/simple " + basic("me@corp:hunter2@#^")},
		},
		"a broken address": {env: []string{"PIP_INDEX_URL=https://me:hunter2/x@a.test"}, shown: "=invalid://"},
		"only the netrc entries of registries": {
			env: []string{"GOPROXY=https://a.test:8443", "GOPRIVATE=*.corp.test/team"}, file: ".netrc",
			text: "# password old\nmachine a.test login me password hunter2#\nmachine bank.test login me password x\n" +
				"machine git.corp.test\n\tlogin me\n\tpassword \"hunter2 x\"\ndefault login me password y",
			logins: []string{"git.corp.test " + basic("me:hunter2 x"), "a.test:8443 " + basic("me:hunter2#")},
		},
		"npm's forms, saved on Windows": {
			file: ".npmrc", text: "\uFEFFregistry=https://a.test/ ; ours\r\n_auth=hunter2\r\n//b.test/npm/:username=me\r\n//b.test/npm/:_password=aHVudGVyMg==\r\n" +
				"//c.test/:_authToken=${my_token}\r\n//d.test/:_authToken=${NOT_SET}\r\n;_auth=hunter2\r\nkey=hunter2\r\nhttps-proxy=http://me:hunter2@p.test\r\nlegacy-peer-deps=true",
			shown: "registry = https://a.test/\nlegacy-peer-deps = true\n", proxy: "http://me:hunter2@p.test",
			logins: []string{"a.test/ Authorization:[Basic hunter2]", "b.test/npm/ " + basic("me:hunter2"), "c.test/ Authorization:[Bearer hunter2]"},
		},
		"a comment in Latin-1": {file: ".npmrc", text: "; caf\xe9\nregistry=https://a.test/", shown: "registry = https://a.test/"},
		"Maven's declared encoding": {
			file: "settings.xml", shown: "café",
			text: `<?xml version="1.0" encoding="ISO-8859-1"?><settings><activeProfiles><activeProfile>caf` + "\xe9</activeProfile></activeProfiles></settings>",
		},
		"pip's lists": {
			file: "pip.conf", text: "[global]\ntimeout: 9\nextra-index-url =\n    https://hunter2@a.test/simple?a=b\n    https://b.test\n",
			shown: "[global]\ntimeout = 9\nextra-index-url = \n  https://a.test/simple?a=b\n  https://b.test\n", logins: []string{"a.test/simple " + basic("hunter2:")},
		},
		"old line ends, and a comment beside a section": {
			file: "pip.conf", text: "[global] # was hunter2\rindex-url = https://me:hunter2@a.test\r",
			shown: "[global]\nindex-url = https://a.test\n", logins: []string{"a.test " + basic("me:hunter2")},
		},
		"Cargo's token from the environment": {
			env: []string{"CARGO_REGISTRIES_MY_OWN_TOKEN=hunter2", "CARGO_REGISTRY_TOKEN=hunter2"}, file: "config.toml",
			text:  "[registries]\nmy-own = {index = 'sparse+https://a.test/', credential-provider = 'cargo:token-from-stdout echo hunter2'}",
			shown: "sparse+https://a.test/", logins: []string{"a.test/ Authorization:[hunter2]"},
		},
		"Maven's headers, properties and proxy": {
			file: "settings.xml", text: `<settings><!-- hunter2 --><servers><server><id>elsewhere</id><username>me</username><password>hunter2</password></server>
				<server><id>own</id><configuration><httpHeaders><property><name>Private-Token</name><value>${env.my_token}</value></property></httpHeaders></configuration></server></servers>
				<proxies><proxy><active>false</active><host>off.test</host></proxy><proxy><host>p.test</host><username>me</username><password>hunter2</password></proxy></proxies>
				<profiles><profile><properties><base>https://a.test</base><other>hunter2</other></properties>
				<repositories><repository><id>own</id><url>${base}/maven</url></repository></repositories></profile></profiles></settings>`,
			shown: "<url>https://a.test/maven</url>", proxy: "http://me:hunter2@p.test:8080", logins: []string{"a.test/maven Private-Token:[hunter2]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var s registry.Settings
			var shown string
			if c.file != "" {
				path := filepath.Join(t.TempDir(), "settings")
				err := os.WriteFile(path, []byte(c.text), 0o600)
				require.NoError(t, err)
				shown, err = s.File(c.file, path)
				require.NoError(t, err)
			}
			for _, pair := range c.env {
				pair, _ = s.Variable(pair)
				shown += pair + "\n"
			}
			require.Contains(t, shown, c.shown)
			require.NotContains(t, shown, "hunter2")
			require.NotContains(t, shown, "aHVudGVyMg")

			access, err := s.Access()
			require.NoError(t, err)
			var logins []string
			for _, login := range access.Logins {
				header := strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(login.Header), "map["), "]")
				logins = append(logins, login.URL.Host+login.URL.Path+" "+header)
			}
			require.Equal(t, c.logins, logins)
			require.Equal(t, c.proxy, access.Upstream.HTTPSProxy)
		})
	}
}

func TestOnlyARegistryOpensAPortOfLoopback(t *testing.T) {
	var s registry.Settings
	for name, text := range map[string]string{
		".npmrc": "# registry=http://localhost:1\nproxy=http://localhost:2\n@own:registry=http://localhost:3\ninit-author-url=http://localhost:4\n",
		"settings.xml": `<settings><mirrors><mirror><url>http://127.0.0.1:5</url><blocked>true</blocked></mirror><mirror><url>http://[::1]:6</url></mirror></mirrors>
			<profiles><profile><properties><sonar.host.url>http://localhost:7</sonar.host.url></properties></profile></profiles></settings>`,
	} {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := s.File(name, path)
		require.NoError(t, err)
	}
	access, err := s.Access()
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"127.0.0.1:3", "[::1]:6"}, access.Loopback())
}
