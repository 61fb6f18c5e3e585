package sandbox

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/sandbox/registry"
)

// settings are the user's own for one registry, credentials included. Only a
// command with no sandbox gets them as they are.
type settings struct {
	env []string
	// referenced are the variables that the files refer to.
	referenced []string
	files      []homeFile
	// paths are certificates and package folders.
	paths   []string
	secrets []string
}

var (
	namedPath   = regexp.MustCompile(`(?m)^\s*(?:cert|cafile|cainfo|find-links)\s*=\s*"?(/[^"\r\n]+)`)
	urlLogin    = regexp.MustCompile(`://([^/\s"'<>]+)@`)
	secretValue = regexp.MustCompile(`(?i)(?:token|password|passphrase|_auth)(?:\s*=\s*|>|[ \t]+)["']?([^\s"'<]{4,})`)
)

func userSettings(tool string) settings {
	var s settings
	pairs := os.Environ()
	if tool == "go" {
		configDir, _ := os.UserConfigDir()
		saved, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(configDir, "go", "env")))
		pairs = append(strings.Split(string(saved), "\n"), pairs...)
	}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if value != "" && registry.Reads(tool, name) {
			s.env = append(s.env, pair)
			s.learn(pair)
			for _, item := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(", |", r) }) {
				s.addPath(strings.TrimPrefix(item, "file://"))
			}
		}
	}
	for _, file := range registryFiles(tool) {
		s.addFile(file)
	}
	slices.SortFunc(s.secrets, func(a, b string) int { return len(b) - len(a) })
	return s
}

// registryFiles lists a tool's settings, the weakest first. One with no inHome
// stays at its own path.
func registryFiles(tool string) []homeFile {
	file := func(variable, name string) homeFile {
		return homeFile{cmp.Or(os.Getenv(variable), filepath.Join(userHome(), name)), name}
	}
	switch tool {
	case "go":
		return []homeFile{file("NETRC", ".netrc")}
	case "python":
		configDir, _ := os.UserConfigDir()
		pip := homeFile{cmp.Or(os.Getenv("PIP_CONFIG_FILE"), filepath.Join(configDir, "pip", "pip.conf")), ".config/pip/pip.conf"}
		return []homeFile{{host: "/etc/pip.conf"}, file("", ".pip/pip.conf"), pip, file("NETRC", ".netrc")}
	case "node":
		return []homeFile{{host: "/etc/npmrc"}, file("NPM_CONFIG_USERCONFIG", ".npmrc")}
	case "rust":
		var files []homeFile
		for _, name := range []string{"config.toml", "config", "credentials.toml", "credentials"} {
			files = append(files, homeFile{filepath.Join(file("CARGO_HOME", ".cargo").host, name), ".cargo/" + name})
		}
		return files
	case "maven":
		return []homeFile{file("", ".m2/settings.xml"), file("", ".m2/settings-security.xml")}
	}
	return nil
}

func (s *settings) addFile(file homeFile) {
	data, err := os.ReadFile(file.host)
	if err != nil {
		return
	}
	s.files = append(s.files, file)
	for _, match := range namedPath.FindAllStringSubmatch(string(data), -1) {
		s.addPath(strings.TrimSpace(match[1]))
	}
	s.learn(registry.Reference.ReplaceAllStringFunc(string(data), func(reference string) string {
		name := registry.Reference.FindStringSubmatch(reference)[1]
		value := os.Getenv(name)
		if value != "" && name != "HOME" && name != "PATH" {
			s.referenced = append(s.referenced, name+"="+value)
		}
		return value
	}))
}

func (s *settings) addPath(name string) {
	if name = filepath.Clean(name); filepath.IsAbs(name) && exists(name) && !within(userHome(), name) && !slices.Contains(s.paths, name) {
		s.paths = append(s.paths, name)
	}
}

// holdsKey reports whether a path of the settings is a client certificate.
func holdsKey(name string) bool {
	data, _ := os.ReadFile(name) // a folder holds none
	return bytes.Contains(data, []byte("PRIVATE KEY-----"))
}

// learn notes the credentials in text.
func (s *settings) learn(text string) {
	for _, match := range urlLogin.FindAllStringSubmatch(text, -1) {
		s.secrets = append(s.secrets, match[0])
		if _, password, _ := strings.Cut(match[1], ":"); len(password) >= 4 {
			s.secrets = append(s.secrets, password)
		}
	}
	for _, match := range secretValue.FindAllStringSubmatch(text, -1) {
		s.secrets = append(s.secrets, match[1])
	}
}

func redacted(secret string) string {
	if strings.HasPrefix(secret, "://") {
		return "://"
	}
	return "[redacted]"
}

func (s settings) redact(output string) string {
	for _, secret := range s.secrets {
		output = strings.ReplaceAll(output, secret, redacted(secret))
	}
	return output
}
