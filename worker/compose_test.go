package main

import (
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func TestComposeOpensNoPortUnasked(t *testing.T) {
	var compose struct {
		Services map[string]struct{ Command, Networks, Ports, Profiles []string }
		Networks map[string]struct{ Internal bool }
	}
	data, err := os.ReadFile("../docker-compose.yml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(data, &compose))

	for name, service := range compose.Services {
		if len(service.Profiles) == 0 {
			require.Empty(t, service.Ports, name)
		}
	}
	for _, name := range []string{"temporal", "postgres"} {
		networks := compose.Services[name].Networks
		require.Len(t, networks, 1, name)
		require.True(t, compose.Networks[networks[0]].Internal, name)
	}
	given, err := parseFlags(compose.Services["worker"].Command[1:], io.Discard)
	require.NoError(t, err)
	require.Equal(t, "127.0.0.1:9464", given.listen)
	bare, err := parseFlags(nil, io.Discard)
	require.NoError(t, err)
	require.Empty(t, bare.listen)
}
