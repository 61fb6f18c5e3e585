package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/require"
)

// needs skips the test unless all the programs are installed. Where .ci/run has
// installed them it sets SKEPTIC_TEST_SERVERS, and a missing one is a failure.
func needs(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			require.Empty(t, os.Getenv("SKEPTIC_TEST_SERVERS"), "%s is not on PATH", program)
			t.Skipf("%s is not on PATH; conda-forge has temporal in temporalio-cli and weed in seaweedfs", program)
		}
	}
}

// freePorts returns n different ports that were free a moment ago.
func freePorts(t testing.TB, n int) []string {
	t.Helper()
	var ports []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer func() { _ = listener.Close() }()
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// startServer runs another program than skeptic, and waits until up stops failing.
func (w *world) startServer(up func(context.Context) error, program string, args ...string) *process {
	w.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = w.t.TempDir(), w.with("TEMPORAL_VERSION_CHECK_DISABLED=1").env
	p := startProcess(w.t, cmd)
	eventually(w.t, program+" is up", func() bool {
		select {
		case <-p.done:
			require.FailNow(w.t, program+" ended", p.stderr.String())
		default:
		}
		return up(w.t.Context()) == nil
	})
	return p
}

// startTemporal starts Temporal's own development server, which knows nothing of
// skeptic, and returns its address.
func (w *world) startTemporal() string {
	w.t.Helper()
	ports := freePorts(w.t, 1)
	address := "127.0.0.1:" + ports[0]
	w.startServer(func(ctx context.Context) error {
		ask := exec.CommandContext(ctx, "temporal", "operator", "namespace", "describe", "--namespace", "default", "--address", address)
		ask.Env = w.env
		return ask.Run()
	}, "temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", ports[0],
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false") // it calls home
	return address
}

const s3Key, s3Secret, s3Bucket = "test-key", "test-secret", "verdicts"

var s3Credentials = []string{"AWS_ACCESS_KEY_ID=" + s3Key, "AWS_SECRET_ACCESS_KEY=" + s3Secret}

// s3Server is SeaweedFS with one bucket and one key.
type s3Server struct {
	*s3.Client
	endpoint string
}

func (w *world) startS3() s3Server {
	w.t.Helper()
	dir := w.t.TempDir()
	args := []string{
		"server", "-s3", "-ip=127.0.0.1", "-dir=" + dir, "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=32",
		"-master.peers=none", "-s3.port.iceberg=0", "-filer.localSocket=" + filepath.Join(dir, "f"), "-s3.localSocket=" + filepath.Join(dir, "s"),
		"-s3.config=" + w.file("s3.json", `{"identities": [{"name": "test", "actions": ["Admin"],
			"credentials": [{"accessKey": "`+s3Key+`", "secretKey": "`+s3Secret+`"}]}]}`),
	}
	ports := freePorts(w.t, 8)
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
	}
	server := s3Server{endpoint: "http://127.0.0.1:" + ports[0]}
	server.Client = s3.New(s3.Options{
		BaseEndpoint: &server.endpoint, Region: "us-east-1", UsePathStyle: true, RetryMaxAttempts: 1,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: s3Key, SecretAccessKey: s3Secret}, nil
		}),
	})
	w.startServer(func(ctx context.Context) error {
		_, _ = server.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new(s3Bucket)}) // an earlier try may have made it
		_, err := server.PutObject(ctx, &s3.PutObjectInput{Bucket: new(s3Bucket), Key: new("up"), Body: strings.NewReader("up")})
		return err
	}, "weed", args...)
	return server
}

// setting names a bucket, or a folder in one, as the store.
func (s s3Server) setting(path string) string {
	return "SKEPTIC_STORE=s3://" + path + "?endpoint=" + s.endpoint
}

// keys lists the bucket without skeptic's help.
func (s s3Server) keys(t testing.TB, prefix string) []string {
	t.Helper()
	listed, err := s.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: new(s3Bucket), Prefix: &prefix})
	require.NoError(t, err)
	require.False(t, aws.ToBool(listed.IsTruncated))
	var keys []string
	for _, object := range listed.Contents {
		keys = append(keys, *object.Key)
	}
	return keys
}

// contents returns every object of the bucket, by its key.
func (s s3Server) contents(t testing.TB) map[string]string {
	t.Helper()
	objects := map[string]string{}
	for _, key := range s.keys(t, "") {
		object, err := s.GetObject(t.Context(), &s3.GetObjectInput{Bucket: new(s3Bucket), Key: &key})
		require.NoError(t, err)
		content, err := io.ReadAll(object.Body)
		require.NoError(t, errors.Join(err, object.Body.Close()))
		objects[key] = string(content)
	}
	return objects
}
