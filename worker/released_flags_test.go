package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/runs"
)

func TestTheReleasedFlagsAreKept(t *testing.T) {
	for args, want := range map[string]flags{
		"": {queues: "both", worker: runs.WorkerOptions{Steps: 100, Drain: 20 * time.Second}},
		"--queues main --steps 7 --drain 1m --listen 9464": {
			queues: "main", listen: "127.0.0.1:9464", worker: runs.WorkerOptions{Queues: runs.MainOnly, Steps: 7, Drain: time.Minute},
		},
		"--queues scratch --builds 3 --scratch-dir here": {
			queues: "scratch", builds: 3, scratchDir: "here", worker: runs.WorkerOptions{Queues: runs.ScratchOnly, Steps: 100, Drain: 20 * time.Second},
		},
	} {
		got, err := parseFlags(strings.Fields(args), io.Discard)
		require.NoError(t, err)
		require.Equal(t, want, got, args)
	}
}
