package store_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/store"
)

// ownSettings hides the user's AWS settings, and gives a key.
func ownSettings(t *testing.T) {
	none := filepath.Join(t.TempDir(), "none")
	for name, value := range map[string]string{
		"AWS_CONFIG_FILE": none, "AWS_SHARED_CREDENTIALS_FILE": none, "AWS_EC2_METADATA_DISABLED": "true", "AWS_MAX_ATTEMPTS": "1",
		"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret",
		"AWS_PROFILE": "", "AWS_REGION": "", "AWS_DEFAULT_REGION": "", "AWS_ENDPOINT_URL": "", "AWS_ENDPOINT_URL_S3": "",
		"AWS_REQUEST_CHECKSUM_CALCULATION": "", "AWS_RESPONSE_CHECKSUM_VALIDATION": "",
	} {
		t.Setenv(name, value)
	}
}

func TestOnlyAMissingKeyIsNotFound(t *testing.T) {
	ownSettings(t)
	for _, c := range []struct {
		status     int
		code, want string
	}{
		{http.StatusNotFound, "NoSuchKey", ""},
		{http.StatusNotFound, "NoSuchBucket", "create the bucket"},
		{http.StatusForbidden, "SignatureDoesNotMatch", "AWS_SECRET_ACCESS_KEY"},
		{http.StatusForbidden, "AccessDenied", "may list the bucket"},
		{http.StatusForbidden, "RequestTimeTooSkewed", "clock"},
		{http.StatusMovedPermanently, "PermanentRedirect", "AWS_REGION"},
		{http.StatusInternalServerError, "InternalError", "its server is up"},
	} {
		t.Run(c.code, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.WriteHeader(c.status)
				fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message><RequestId>A301B</RequestId></Error>", c.code, r.URL.Path)
			}))
			defer server.Close()
			s, err := store.Open(t.Context(), "s3://bucket/a/folder/?endpoint="+server.URL)
			require.NoError(t, err)

			_, err = s.Get(t.Context(), "key")

			if c.want == "" {
				require.ErrorIs(t, err, store.ErrNotFound)
				return
			}
			require.NotErrorIs(t, err, store.ErrNotFound)
			require.ErrorContains(t, err, c.want)
			require.ErrorContains(t, err, "/bucket/a/folder/key")
		})
	}
}

func TestABadBucketURLIsRefusedBeforeAnyRequest(t *testing.T) {
	ownSettings(t)
	for location, want := range map[string]string{
		"s3://":                            "s3://BUCKET/FOLDER",
		"s3://key:hunter2@bucket":          "AWS_ACCESS_KEY_ID",
		"s3://key:hunter2/x@bucket":        "s3://BUCKET/FOLDER",
		"s3://bucket":                      "AWS_REGION",
		"s3://bucket?endpoint=server:9000": "https://HOST:PORT",
		"s3://bucket?use_path_style=maybe": "true or false",
		"s3://bucket?regoin=eu-west-1":     "regoin",
	} {
		_, err := store.Open(t.Context(), location)
		require.ErrorContains(t, err, want, location)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAnAnswerThatStallsIsAnError(t *testing.T) {
	ownSettings(t)
	store.SetStallTimeout(t, 200*time.Millisecond)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "1000")
		fmt.Fprint(w, "<ListBucketResult>")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	s, err := store.Open(ctx, "s3://bucket?endpoint="+server.URL)
	require.NoError(t, err)

	_, err = s.Get(ctx, "key")
	require.ErrorContains(t, err, "its server is up")
	_, err = s.Keys(ctx, "sweeps/")
	require.ErrorContains(t, err, "its server is up")
	r, err := s.Range(ctx, "key", 0, -1)
	if err == nil {
		_, err = io.ReadAll(r)
		_ = r.Close()
	}
	require.ErrorContains(t, err, "timeout")
	require.NoError(t, ctx.Err())
}

// withoutChecksums starts a server that rejects the optional checksums, as several
// compatible ones do. It returns the store's URL, and counts the bytes that it is sent.
func withoutChecksums(t *testing.T, received *atomic.Int64) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		for name := range r.Header {
			if strings.Contains(name, "Checksum") || name == "X-Amz-Trailer" {
				w.WriteHeader(http.StatusBadRequest)
				fmt.Fprintf(w, "<Error><Code>InvalidArgument</Code><Message>Unsupported header %s</Message></Error>", name)
				return
			}
		}
		switch r.Method {
		case http.MethodPut:
			received.Add(size)
			w.Header().Set("ETag", `"part"`)
		case http.MethodPost:
			fmt.Fprint(w, "<Result><UploadId>1</UploadId></Result>")
		}
	}))
	t.Cleanup(server.Close)
	return "s3://bucket?endpoint=" + server.URL
}

func TestAnotherServerGetsChecksumsOnlyWhenTheyAreAskedFor(t *testing.T) {
	ownSettings(t)
	var received atomic.Int64
	location := withoutChecksums(t, &received)
	put := func(parameters string, size int) error {
		s, err := store.Open(t.Context(), location+parameters)
		require.NoError(t, err)
		_, err = s.Get(t.Context(), "key")
		require.NoError(t, err)
		return s.Put(t.Context(), "key", make([]byte, size))
	}

	const inParts = 17 << 20
	require.NoError(t, put("", 10))
	require.NoError(t, put("", inParts))
	require.EqualValues(t, 10+inParts, received.Load())

	require.ErrorContains(t, put("&request_checksum_calculation=when_supported", 10), "Unsupported header")
	t.Setenv("AWS_REQUEST_CHECKSUM_CALCULATION", "when_supported")
	require.ErrorContains(t, put("", 10), "Unsupported header")
	require.NoError(t, put("&request_checksum_calculation=when_required", 10))
}
