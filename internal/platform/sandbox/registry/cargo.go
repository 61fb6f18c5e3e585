package registry

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/skeptic/skeptic/internal/platform/sandbox/proxy"
)

// noToken stands in for a token, since Cargo will not ask a private registry without one.
const noToken = "added-by-skeptic"

// cargoConfig is the part of config.toml and credentials.toml that a fetch needs.
type cargoConfig struct {
	Source     map[string]map[string]string `toml:"source,omitempty"`
	Registries map[string]cargoRegistry     `toml:"registries,omitempty"`
	Registry   struct {
		Providers []string `toml:"global-credential-providers,omitempty"`
	} `toml:"registry,omitempty"`
	HTTP struct {
		Proxy   string `toml:"proxy,omitempty"`
		CAInfo  string `toml:"cainfo,omitempty"`
		Timeout int    `toml:"timeout,omitzero"`
	} `toml:"http,omitempty"`
	Net struct {
		GitCLI bool `toml:"git-fetch-with-cli,omitempty"`
	} `toml:"net,omitempty"`
	Resolver map[string]string `toml:"resolver,omitempty"`
}

type cargoRegistry struct {
	Index    string `toml:"index,omitempty"`
	Token    string `toml:"token,omitempty"`
	Protocol string `toml:"protocol,omitempty"`
}

func (s *Settings) cargoFile(text string) (string, error) {
	var config cargoConfig
	if _, err := toml.Decode(text, &config); err != nil {
		return "", errors.New("it is not a Cargo configuration; `cargo vendor` says why") // the parser's error may quote a token
	}
	for _, source := range config.Source {
		for key, value := range source {
			source[key] = s.registries(value)
		}
	}
	for name, registry := range config.Registries {
		config.Registries[name] = s.cargoRegistry(name, registry)
	}
	config.Registry.Providers = nil
	if len(config.Registries) > 0 {
		config.Registry.Providers = []string{"cargo:token"}
	}
	s.proxyOption("proxy", config.HTTP.Proxy)
	s.trust(config.HTTP.CAInfo)
	config.HTTP.Proxy = ""
	shown, err := toml.Marshal(config)
	return string(shown), err
}

// cargoRegistry notes what one place says of a registry, and returns what may be shown.
func (s *Settings) cargoRegistry(name string, r cargoRegistry) cargoRegistry {
	if s.cargo == nil {
		s.cargo = map[string]cargoRegistry{}
	}
	name = strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	r.Index = s.registries(r.Index)
	s.cargo[name] = cargoRegistry{Index: cmp.Or(r.Index, s.cargo[name].Index), Token: cmp.Or(r.Token, s.cargo[name].Token)}
	if r.Token != "" {
		r.Token = noToken
	}
	return r
}

var cargoRegistryVariable = regexp.MustCompile(`^CARGO_REGISTR(?:Y|IES_(.+))_(INDEX|TOKEN)$`)

func (s *Settings) cargoVariable(name, value string) string {
	switch match := cargoRegistryVariable.FindStringSubmatch(name); {
	case match != nil && match[2] == "INDEX":
		return s.cargoRegistry(match[1], cargoRegistry{Index: value}).Index
	case match != nil:
		return s.cargoRegistry(match[1], cargoRegistry{Token: value}).Token
	case strings.HasSuffix(name, "TOKEN"):
		return noToken
	}
	return s.registries(value)
}

func (s *Settings) cargoLogins() (logins []proxy.Login) {
	for _, name := range slices.Sorted(maps.Keys(s.cargo)) {
		r := s.cargo[name]
		if at := registryURL(r.Index); at != nil && r.Token != "" && strings.HasPrefix(r.Index, "sparse+") {
			logins = append(logins, proxy.Login{URL: at, Header: authorization(r.Token)})
		}
	}
	return logins
}
