package secret_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/secret"
)

// The values are made up, and joined here so that no scanner takes them for real.
var (
	awsKey  = "AKIA" + "QW3RT7YU2PL5KJ4H"
	token   = "ghp_" + strings.Repeat("aB3dE6", 6)
	keyBody = strings.Repeat("MIIEvQx9", 8)
)

func TestSecretsAreMaskedByTheirForm(t *testing.T) {
	for line, value := range map[string]string{
		`id = "%"`: awsKey, "git push https://%@host": token, "DB_PASSWORD=%": "hunter2", `"password": "%",`: "correct-horse",
		"postgres://app:%@db/main": "s3cr3t", "//registry/:_authToken=%": "abcdefghij", "Authorization: Bearer %": "a1b2c3d4e5f6g7",
		"OPENAI_API_KEY=%": "sk-made-up", "+%": keyBody,
	} {
		require.Equal(t, strings.Replace(line, "%", secret.Marker, 1), secret.Mask(strings.Replace(line, "%", value, 1)))
	}
	key := "-----BEGIN " + "PRIVATE KEY-----\r\n" + keyBody + "\r\nMIIEvQx9MIIEvQx9ab==\r\n-----END PRIVATE KEY-----\r\n"
	masked := secret.Mask(key)
	require.NotContains(t, masked, "MIIE")
	require.Equal(t, 4, strings.Count(masked, "\r\n"), "every line stays where it was")
	require.Equal(t, masked, secret.Mask(masked))
}

func TestCodeAboutSecretsStaysReadable(t *testing.T) {
	for _, line := range []string{
		`password = os.environ["DB_PASSWORD"]`, "token := lexer.Next()", "API_KEY=${API_KEY}", "if password == stored_password:",
		`secret: config.sha256Secret,`, "https://user:${TOKEN}@host/", "commit " + strings.Repeat("0123abcd", 8), `key = "max_tokens"`,
	} {
		require.Equal(t, line, secret.Mask(line))
	}
}

func TestAFileOfSecretsShowsOnlyItsNames(t *testing.T) {
	const text = "# note\nexport PLAIN=anything\nDEBUG=true\nPORT=8080\n\nloose words\nname: value\n"
	want := strings.ReplaceAll("%\nexport PLAIN=%\nDEBUG=true\nPORT=8080\n\n%\nname: %\n", "%", secret.Marker)
	for _, name := range []string{".env", "app/.env.local", "prod.env", "secrets.yaml", ".netrc", "tls/server.key"} {
		require.Equal(t, want, secret.MaskFile(name, text), name)
	}
	for _, name := range []string{".env.example", "secrets.py", "env.go", "docs/credentials.md"} {
		require.Equal(t, text, secret.MaskFile(name, text), name)
	}
}
