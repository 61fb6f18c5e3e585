package registry

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAPasswordInAnAddressIsNeverShown(f *testing.F) {
	f.Add("[global]\nindex-url = URL\nextra-index-url =\n  URL\n//h.invalid/:_authToken=a\n")
	f.Add("[registries.a]\nindex = \"sparse+URL\"\ntoken = \"b\"\n")
	f.Add("<settings><mirrors><mirror><id>a</id><url>URL</url></mirror></mirrors><servers><server><id>a</id><password>{YWJj}</password></server></servers></settings>")
	f.Add("machine h.invalid login a password \"b c\"\nmacdef x\ny\n\ndefault login d\n")
	f.Add("[global URL\nfind-links = URL?from=URL\n")
	const password = "pw0123456789"
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, password) || strings.Contains(text, "$") { // a variable could name a file of this machine
			return
		}
		file := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(file, []byte(strings.ReplaceAll(text, "URL", "https://ana:"+password+"@h.invalid/simple")), 0o600))
		var s Settings
		for _, name := range []string{".netrc", "pip.conf", "settings.xml", "config.toml"} {
			shown, _ := s.File(name, file)
			require.NotContains(t, shown, password, name)
		}
		_, _ = s.Access()
	})
}
