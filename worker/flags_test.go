package main

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/platform/version"
)

func TestAPortAloneIsOnLoopback(t *testing.T) {
	for given, want := range map[string]string{"9464": "127.0.0.1:9464", ":9464": ":9464", "[::1]:9464": "[::1]:9464"} {
		f, err := parseFlags([]string{"--listen", given}, io.Discard)
		require.NoError(t, err)
		require.Equal(t, want, f.listen)
	}
}

func TestABadFlagIsNamed(t *testing.T) {
	for _, args := range []string{
		"--queues all", "--builds 0", "--builds 1000", "--steps 0", "--drain -1s", "--drain 20", "--listen localhost", "--listen 70000", "--deployment a.b", "--unknown", "extra",
	} {
		_, err := parseFlags(strings.Fields(args), io.Discard)
		require.ErrorAs(t, err, new(*badinput.Error), args)
		require.ErrorContains(t, err, strings.Fields(args)[0])
	}
}

func TestVersionIsPrintedAndNothingStarts(t *testing.T) {
	var out strings.Builder
	_, err := parseFlags([]string{"--version"}, &out)
	require.ErrorIs(t, err, pflag.ErrHelp)
	require.Equal(t, "skeptic-worker version "+version.String()+"\n", out.String())
}
