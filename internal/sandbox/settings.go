package sandbox

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// settings are the user's own, shown to a command only while it fetches.
type settings struct {
	env   []string
	files []homeFile
	// paths are certificates, package folders and system-wide settings.
	paths   []string
	secrets []string
}

var (
	networkVariables = regexp.MustCompile(`^((?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CAINFO|NODE_EXTRA_CA_CERTS)$`)
	// registryVariables say where packages come from, never where they go or what runs.
	registryVariables = map[string]*regexp.Regexp{
		"go":     regexp.MustCompile(`^GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE)$`),
		"python": regexp.MustCompile(`^PIP_(INDEX_URL|EXTRA_INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST|CERT|CLIENT_CERT|PROXY|DEFAULT_TIMEOUT)$`),
		"node":   regexp.MustCompile(`(?i)^npm_config_(.*registry|.*_auth.*|cafile|strict_ssl|.*proxy)$`),
		"rust":   regexp.MustCompile(`^CARGO_(REGISTR(Y|IES)_.*(INDEX|TOKEN|PROTOCOL|DEFAULT)|HTTP_.*)$`),
	}
	// interpolated finds the variables that .npmrc and settings.xml refer to.
	interpolated = regexp.MustCompile(`\$\{(?:env\.)?([A-Z][A-Z0-9_]*)\}`)
	namedPath    = regexp.MustCompile(`(?m)^\s*(?:cert|client-cert|cafile|cainfo|find-links)\s*=\s*"?(/[^"\r\n]+)`)
	urlLogin     = regexp.MustCompile(`://([^/\s@"'<>]+)@`)
	secretValue  = regexp.MustCompile(`(?i)(?:token|password|passphrase|_auth)(?:\s*=\s*|>|[ \t]+)["']?([^\s"'<]{4,})`)
)

func userSettings(registry string) settings {
	var s settings
	pairs := os.Environ()
	if registry == "go" {
		configDir, _ := os.UserConfigDir()
		saved, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(configDir, "go", "env")))
		pairs = append(strings.Split(string(saved), "\n"), pairs...)
	}
	own := registryVariables[registry]
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if value != "" && (networkVariables.MatchString(name) || own != nil && own.MatchString(name)) {
			s.env = append(s.env, pair)
			s.learn(pair)
			for _, item := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(", |", r) }) {
				s.addPath(strings.TrimPrefix(item, "file://"))
			}
		}
	}
	for _, file := range registryFiles(registry) {
		s.addFile(file)
	}
	slices.SortFunc(s.secrets, func(a, b string) int { return len(b) - len(a) })
	return s
}

// registryFiles lists a tool's settings. One with no inHome stays at its own path.
func registryFiles(registry string) []homeFile {
	file := func(variable, name string) homeFile {
		return homeFile{cmp.Or(os.Getenv(variable), filepath.Join(userHome(), name)), name}
	}
	switch registry {
	case "go":
		return []homeFile{file("NETRC", ".netrc")}
	case "python":
		configDir, _ := os.UserConfigDir()
		pip := homeFile{cmp.Or(os.Getenv("PIP_CONFIG_FILE"), filepath.Join(configDir, "pip", "pip.conf")), ".config/pip/pip.conf"}
		return []homeFile{pip, file("", ".pip/pip.conf"), file("NETRC", ".netrc"), {host: "/etc/pip.conf"}}
	case "node":
		return []homeFile{file("NPM_CONFIG_USERCONFIG", ".npmrc"), {host: "/etc/npmrc"}}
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
	if file.inHome == "" {
		s.paths = append(s.paths, file.host)
	} else {
		s.files = append(s.files, file)
	}
	for _, match := range namedPath.FindAllStringSubmatch(string(data), -1) {
		s.addPath(strings.TrimSpace(match[1]))
	}
	s.learn(interpolated.ReplaceAllStringFunc(string(data), func(reference string) string {
		name := interpolated.FindStringSubmatch(reference)[1]
		value := os.Getenv(name)
		if value != "" && name != "HOME" && name != "PATH" {
			s.env = append(s.env, name+"="+value)
		}
		return value
	}))
}

func (s *settings) addPath(name string) {
	if name = filepath.Clean(name); filepath.IsAbs(name) && exists(name) && !within(userHome(), name) && !slices.Contains(s.paths, name) {
		s.paths = append(s.paths, name)
	}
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

func standIn(secret string) string {
	if strings.HasPrefix(secret, "://") {
		return "://"
	}
	return "[redacted]"
}

func (s settings) redact(output string) string {
	for _, secret := range s.secrets {
		output = strings.ReplaceAll(output, secret, standIn(secret))
	}
	return output
}

// scrub removes credentials that a tool wrote into dir, as npm and Maven do
// with a registry's address. A short password is removed only from an address:
// elsewhere it may be an ordinary word of some source file.
func (s settings) scrub(dir string) error {
	secrets := slices.DeleteFunc(slices.Clone(s.secrets), func(secret string) bool { return len(secret) < 12 && standIn(secret) != "://" })
	if len(secrets) == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil || info.Size() > 32<<20 {
			return err
		}
		data, err := root.ReadFile(name)
		if err != nil || !slices.ContainsFunc(secrets, func(secret string) bool { return bytes.Contains(data, []byte(secret)) }) {
			return err
		}
		if err := root.Chmod(name, info.Mode()|0o200); err != nil {
			return err
		}
		return root.WriteFile(name, []byte(settings{secrets: secrets}.redact(string(data))), 0)
	})
}
