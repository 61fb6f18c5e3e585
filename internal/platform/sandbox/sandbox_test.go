package sandbox_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

func shell(t *testing.T, script string) sandbox.Command {
	limits := verdict.Limits{Seconds: 120, MemoryMiB: 512, Processes: 64, OutputKiB: 64}
	return sandbox.Command{Args: []string{"sh", "-c", script}, Work: t.TempDir(), Limits: limits}
}

func run(t *testing.T, box *sandbox.Sandbox, c sandbox.Command) sandbox.Result {
	t.Helper()
	result, err := box.Run(t.Context(), c)
	require.NoError(t, err)
	return result
}

func write(t *testing.T, name, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
	require.NoError(t, os.WriteFile(name, []byte(content), 0o755))
}

func need(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program + " is not installed")
	}
}

// open returns the sandbox of that kind. The container is opt-in: its image
// needs sh, bash, curl, flock and coreutils.
func open(t *testing.T, kind string) *sandbox.Sandbox {
	switch kind {
	case "host":
		box, err := sandbox.Detect(t.Context(), sandbox.Options{Unsandboxed: true})
		require.NoError(t, err)
		return box
	case "container":
		engine, image := os.Getenv("SKEPTIC_TEST_ENGINE"), os.Getenv("SKEPTIC_TEST_IMAGE")
		if engine == "" || image == "" {
			t.Skip("set SKEPTIC_TEST_ENGINE to docker or podman, and SKEPTIC_TEST_IMAGE to a local image, to test the container")
		}
		broken := t.TempDir()
		for _, other := range []string{"bwrap", "docker", "podman"} {
			if other != engine {
				write(t, filepath.Join(broken, other), "#!/bin/sh\nexit 1\n")
			}
		}
		t.Setenv("PATH", broken+":"+os.Getenv("PATH"))
		box, err := sandbox.Detect(t.Context(), sandbox.Options{Image: image})
		require.NoError(t, err)
		return box
	}
	return sandboxtest.New(t)
}

func each(t *testing.T, test func(*testing.T, *sandbox.Sandbox), kinds ...string) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) { test(t, open(t, kind)) })
	}
}

func TestEnds(t *testing.T) {
	each(t, func(t *testing.T, box *sandbox.Sandbox) {
		t.Setenv("API_SECRET", "hunter2")
		c := shell(t, `cat; echo "[$API_SECRET]$GIVEN" >&2; exit 1`)
		c.Stdin, c.Env = "in ", []string{"GIVEN=yes"}
		result := run(t, box, c)
		require.Equal(t, sandbox.Exited, result.End, result.Output)
		require.Equal(t, 1, result.ExitCode)
		require.Contains(t, result.Output, "in ")
		require.Contains(t, result.Output, "[]yes")

		c.Args = []string{"no-such-program"}
		require.Equal(t, sandbox.NoProgram, run(t, box, c).End)
		c.Network = true
		require.Equal(t, sandbox.NoProgram, run(t, box, c).End)
		require.Equal(t, sandbox.Exited, run(t, box, shell(t, "exit 127")).End)

		c = shell(t, "sleep 600")
		c.Limits.Seconds = 1
		require.Equal(t, sandbox.OutOfTime, run(t, box, c).End)

		result = run(t, box, shell(t, "yes"))
		require.Equal(t, sandbox.OutOfOutput, result.End)
		require.Len(t, result.Output, 64<<10)

		c = shell(t, "yes | tail -n 200000000")
		c.Limits.MemoryMiB = 32
		require.Equal(t, sandbox.OutOfMemory, run(t, box, c).End)

		c = shell(t, `i=0; while [ $i -lt 100 ]; do sleep 600 & i=$((i+1)); done; wait`)
		require.Equal(t, sandbox.OutOfProcess, run(t, box, c).End)
	}, "bubblewrap", "host", "container")
}

func TestLaunchFailureIsNoExitCode(t *testing.T) {
	c := shell(t, "true")
	c.Dir = "missing"
	require.Equal(t, sandbox.NotLaunched, run(t, sandboxtest.New(t), c).End)
}

func TestTmpfsCountsAsMemory(t *testing.T) {
	for _, dir := range []string{"/tmp", "/dev/shm"} {
		c := shell(t, "yes > "+dir+"/fill; sleep 600")
		c.Limits.MemoryMiB = 32
		require.Equal(t, sandbox.OutOfMemory, run(t, sandboxtest.New(t), c).End)
	}
}

func TestFilesAreConfined(t *testing.T) {
	each(t, func(t *testing.T, box *sandbox.Sandbox) {
		home, cache := t.TempDir(), t.TempDir()
		if box.Name() == "bubblewrap" {
			t.Setenv("HOME", home)
		}
		t.Setenv("API_SECRET", "hunter2")
		write(t, filepath.Join(home, "key"), "hunter2")
		c := shell(t, fmt.Sprintf(`cat %[1]s/key ~/key /proc/1/environ; echo x > %[1]s/out; echo x > /cached/kept/out && echo escaped
			echo x > /out && echo escaped; echo x > inside`, home))
		c.Mounts = []sandbox.Mount{{Name: "kept", Host: cache}}
		result := run(t, box, c)
		require.NotContains(t, result.Output, "hunter2")
		require.NotContains(t, result.Output, "escaped")
		require.NoFileExists(t, filepath.Join(home, "out"))
		require.NoFileExists(t, filepath.Join(cache, "out"))
		require.FileExists(t, filepath.Join(c.Work, "inside"))

		c = shell(t, "echo x > /tmp/fine && echo wrote; echo warned >&2")
		c.Streams = true
		result = run(t, box, c)
		require.Equal(t, "wrote\n", result.Stdout)
		require.Contains(t, result.Stderr, "warned")
	}, "bubblewrap", "container")
}

func TestLoopbackIsOutOfReach(t *testing.T) {
	need(t, "bash")
	each(t, func(t *testing.T, box *sandbox.Sandbox) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer func() { require.NoError(t, listener.Close()) }()
		c := shell(t, fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d", listener.Addr().(*net.TCPAddr).Port))
		c.Args[0] = "bash"
		require.Contains(t, run(t, box, c).Output, "refused")
		c.Network = true
		require.Contains(t, run(t, box, c).Output, "refused")
	}, "bubblewrap", "container")
}

func TestToolchainUnderHome(t *testing.T) {
	home := t.TempDir()
	prefix := filepath.Join(home, ".nvm/versions/node/v1")
	for name, content := range map[string]string{
		prefix + "/bin/node":     fmt.Sprintf("#!/bin/sh\ncd %s; cat lib/runtime etc/npmrc state/db ../../../token %s/.local/token; echo x > lib/new", prefix, home),
		prefix + "/lib/runtime":  "the runtime",
		prefix + "/etc/npmrc":    "hunter2",
		prefix + "/state/db":     "hunter2",
		home + "/.nvm/token":     "hunter2",
		home + "/.local/token":   "hunter2",
		home + "/.local/lib/x":   "",
		home + "/.local/bin/npm": "#!/bin/sh\n",
	} {
		write(t, name, content)
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", prefix+"/bin:"+home+"/.local/bin:"+os.Getenv("PATH"))
	result := run(t, sandboxtest.New(t, prefix+"/state"), shell(t, "npm && node"))
	require.Contains(t, result.Output, "the runtime")
	require.NotContains(t, result.Output, "hunter2")
	require.NoFileExists(t, prefix+"/lib/new")
}

func TestRegistrySettingsOnlyWhileFetching(t *testing.T) {
	each(t, func(t *testing.T, box *sandbox.Sandbox) {
		home := t.TempDir()
		t.Setenv("HOME", home)
		t.Setenv("MY_TOKEN", "token-from-the-environment")
		write(t, filepath.Join(home, ".npmrc"), "registry = https://me:pass1@registry.test/\n//registry.test/:_authToken=${MY_TOKEN}\n")
		c := shell(t, `cat ~/.npmrc; echo "token $MY_TOKEN"`)
		c.Registry = "node"
		require.NotContains(t, run(t, box, c).Output, "registry.test")

		c.Network = true
		output := run(t, box, c).Output
		require.Contains(t, output, "registry = https://registry.test/")
		require.NotContains(t, output, "token-from")
	}, "bubblewrap", "host")
}

// holder is a command whose background process holds a lock for as long as it lives.
const holder = `(flock held sh -c ': > ready; sleep 600' &); sleep 600`

func awaitHolder(t *testing.T, work string) {
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(work, "ready"))
		return err == nil
	}, time.Minute, 10*time.Millisecond)
}

func awaitRelease(t *testing.T, work string) {
	lock := flock.New(filepath.Join(work, "held"))
	require.Eventually(t, func() bool {
		free, _ := lock.TryLock()
		return free
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, lock.Close())
}

func TestCancelEndsTheTree(t *testing.T) {
	need(t, "flock")
	each(t, func(t *testing.T, box *sandbox.Sandbox) {
		ctx, cancel := context.WithCancel(t.Context())
		c, ended := shell(t, holder), make(chan error)
		go func() {
			_, err := box.Run(ctx, c)
			ended <- err
		}()
		awaitHolder(t, c.Work)
		cancel()
		require.ErrorIs(t, <-ended, context.Canceled)
		awaitRelease(t, c.Work)
	}, "bubblewrap", "host", "container")
}

func TestKillEndsTheTreeAndItsFolderIsRemovedAsStale(t *testing.T) {
	if root := os.Getenv("VICTIM_ROOT"); root != "" {
		folder, err := sandbox.NewFolder(root)
		require.NoError(t, err)
		defer folder.Remove()
		c := shell(t, "mkdir -p cache/module; chmod 500 cache; "+holder)
		c.Work = folder.Path
		fmt.Println(folder.Path)
		run(t, open(t, os.Getenv("VICTIM_KIND")), c)
		return
	}
	need(t, "flock")
	for _, kind := range []string{"bubblewrap", "host", "container"} {
		t.Run(kind, func(t *testing.T) {
			open(t, kind)
			root := t.TempDir()
			write(t, filepath.Join(root, "skeptic-notes.lock"), "the user's")
			victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKillEndsTheTree")
			victim.Env = append(os.Environ(), "VICTIM_ROOT="+root, "VICTIM_KIND="+kind, "TMPDIR="+t.TempDir())
			stdout, err := victim.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, victim.Start())
			var work string
			_, err = fmt.Fscanln(stdout, &work)
			require.NoError(t, err)
			awaitHolder(t, work)
			require.NoError(t, sandbox.RemoveStale(root))
			require.DirExists(t, work)

			require.NoError(t, victim.Process.Kill())
			require.Error(t, victim.Wait())
			awaitRelease(t, work)
			require.NoError(t, sandbox.RemoveStale(root))
			left, err := filepath.Glob(filepath.Join(root, "*"))
			require.NoError(t, err)
			require.Equal(t, []string{filepath.Join(root, "skeptic-notes.lock")}, left)
		})
	}
}

func TestDetectNamesTheRemedy(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "bwrap"), "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied'; exit 1\n")
	write(t, filepath.Join(dir, "podman"), "#!/bin/sh\n")
	t.Setenv("PATH", dir)
	_, err := sandbox.Detect(t.Context(), sandbox.Options{})
	require.ErrorIs(t, err, sandbox.ErrUnavailable)
	for _, want := range []string{"AppArmor", "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0", "docker: not installed", "scratch.image is not set", "--no-sandbox"} {
		require.ErrorContains(t, err, want)
	}
}
