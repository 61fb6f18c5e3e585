// Package store keeps what must outlast a process and is too large for a workflow's
// history: snapshots of issues, verdicts, logs and model replies. The store is a
// folder of plain files, or an S3 bucket.
//
// Start at [Open]. Package storekey names the keys.
package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/aws/smithy-go"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
	"golang.org/x/sync/errgroup"

	"github.com/skeptic/skeptic/internal/platform/system"
)

// ErrNotFound is wrapped by errors about a key that the store lacks.
var ErrNotFound = fs.ErrNotExist

// ErrDamaged is wrapped by errors about a key whose content cannot be decoded.
var ErrDamaged = errors.New("damaged")

// Store is a bucket. A write is seen whole or not at all.
type Store struct {
	bucket *blob.Bucket
	// folder is empty for S3.
	folder string
}

// Open opens a folder (a path, or a file:// URL) or an s3:// bucket.
func Open(ctx context.Context, location string) (*Store, error) {
	var bucket *blob.Bucket
	var folder string
	var err error
	if dir := strings.TrimPrefix(location, "file://"); !strings.Contains(dir, "://") {
		if dir != location {
			dir, _, _ = strings.Cut(dir, "?")
			if drive := strings.TrimPrefix(dir, "/"); filepath.VolumeName(drive) != "" { // file:///C:/folder
				dir = drive
			}
		}
		if folder, err = filepath.Abs(dir); err == nil {
			bucket, err = openFolder(folder)
		}
	} else if scheme, _, _ := strings.Cut(location, "://"); scheme == "s3" {
		bucket, err = openS3(ctx, location)
	} else {
		err = fmt.Errorf("%s:// is not supported", scheme)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the store: %w; SKEPTIC_STORE must be a folder that can be written, or an s3:// URL", err)
	}
	return &Store{bucket, folder}, nil
}

// Close releases the bucket.
func (s *Store) Close() error { return s.bucket.Close() }

// Ping fails unless the store answers a read.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.Has(ctx, "ping")
	return err
}

// Name returns the store's name, and gives it one if it has none. The name is kept in
// the store, so it does not depend on the path or URL that was opened. Processes that
// ask a new store at the same time may each give it a name, and [Store.Named] then
// knows them all.
func (s *Store) Name(ctx context.Context) (string, error) {
	keys, err := s.Keys(ctx, namesPrefix)
	if err != nil {
		return "", err
	}
	if len(keys) > 0 {
		return strings.TrimPrefix(keys[0], namesPrefix), nil
	}
	name := strings.ToLower(rand.Text()[:12])
	return name, s.Put(ctx, namesPrefix+name, nil)
}

// Named reports whether [Store.Name] gave that name to this store.
func (s *Store) Named(ctx context.Context, name string) (bool, error) {
	keys, err := s.Keys(ctx, namesPrefix)
	return slices.Contains(keys, namesPrefix+name), err
}

// Get returns what is stored under key.
func (s *Store) Get(ctx context.Context, key string) (data []byte, err error) {
	err = system.Retry(func() (err error) {
		data, err = s.bucket.ReadAll(ctx, key)
		return err
	})
	return data, describe(key, err)
}

// Has reports whether key exists. It reads the value, so use it only for small ones.
func (s *Store) Has(ctx context.Context, key string) (bool, error) {
	_, err := s.Get(ctx, key)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// Put stores data under key.
func (s *Store) Put(ctx context.Context, key string, data []byte) error {
	return system.Retry(func() error { return s.Upload(ctx, key, bytes.NewReader(data)) })
}

// Upload stores all that r holds under key.
func (s *Store) Upload(ctx context.Context, key string, r io.Reader) error {
	// When a write fails, the bucket's own WriteAll and Upload replace the old content
	// with the part that was written. Only a cancelled writer keeps the old content.
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	var file *os.File
	w, err := s.bucket.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BeforeWrite: func(as func(any) bool) error {
			as(&file)
			return nil
		},
	})
	if err != nil {
		return describe(key, err)
	}
	if _, err = io.Copy(w, r); err == nil && file != nil {
		err = file.Sync() // Temporal will record this as written, so it must survive a power cut
	}
	if err != nil {
		abort()
	}
	return describe(key, cmp.Or(err, w.Close()))
}

// Range reads length bytes of key from offset; a negative length reads to the end.
func (s *Store) Range(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	r, err := s.bucket.NewRangeReader(ctx, key, offset, length, nil)
	if err != nil {
		return nil, describe(key, err)
	}
	return r, nil
}

// GetJSON decodes what is stored under key into value.
func (s *Store) GetJSON(ctx context.Context, key string, value any) error {
	data, err := s.Get(ctx, key)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s in the store is %w (%w); delete it, or repeat the command that wrote it with --fresh", key, ErrDamaged, err)
	}
	return nil
}

// Optional decodes the JSON under key. It returns the zero value if the key is
// missing.
func Optional[T any](ctx context.Context, s *Store, key string) (value T, err error) {
	if err = s.GetJSON(ctx, key, &value); errors.Is(err, ErrNotFound) {
		err = nil
	}
	return value, err
}

// Intact is [Optional] for what can be made again: a damaged value counts as missing.
func Intact[T any](ctx context.Context, s *Store, key string) (none T, err error) {
	value, err := Optional[T](ctx, s, key)
	if errors.Is(err, ErrDamaged) {
		return none, nil
	}
	return value, err
}

// PutJSON stores value under key.
func (s *Store) PutJSON(ctx context.Context, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.Put(ctx, key, data)
}

// Delete removes key, if it is there.
func (s *Store) Delete(ctx context.Context, key string) error {
	if err := describe(key, system.Retry(func() error { return s.bucket.Delete(ctx, key) })); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

// Keys lists the keys that start with prefix, in order.
func (s *Store) Keys(ctx context.Context, prefix string) (keys []string, err error) {
	objects, err := s.List(ctx, prefix)
	for _, object := range objects {
		keys = append(keys, object.Key)
	}
	return keys, err
}

// Object is a key with the time of its last write, which S3 gives in whole seconds.
type Object struct {
	Key      string
	Modified time.Time
}

// List is [Store.Keys] with each key's time.
func (s *Store) List(ctx context.Context, prefix string) ([]Object, error) {
	if s.folder != "" {
		if err := listable(s.folder, prefix); err != nil {
			return nil, describe(prefix, err)
		}
	}
	var listed []Object
	objects := s.bucket.List(&blob.ListOptions{Prefix: prefix})
	for {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			return listed, nil
		}
		if err != nil {
			return nil, describe(prefix, err)
		}
		if !strings.HasSuffix(object.Key, ".tmp") { // a write under way, or cut short
			listed = append(listed, Object{object.Key, object.ModTime})
		}
	}
}

// readsAtOnce hides the latency of a remote store.
const readsAtOnce = 16

// ForEach calls each with 0 to n-1, as many at once as suits work that waits for a
// store. It stops at the first error.
func ForEach(ctx context.Context, n int, each func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readsAtOnce)
	for i := range n {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return each(ctx, i)
		})
	}
	return group.Wait()
}

// DeleteAll removes every key that starts with prefix.
func (s *Store) DeleteAll(ctx context.Context, prefix string) error {
	keys, err := s.Keys(ctx, prefix)
	if err != nil {
		return err
	}
	return ForEach(ctx, len(keys), func(ctx context.Context, i int) error { return s.Delete(ctx, keys[i]) })
}

func describe(key string, err error) error {
	if failed, ok := errors.AsType[*smithy.OperationError](err); ok {
		return describeS3(key, failed)
	}
	switch {
	case err == nil:
		return nil
	case gcerrors.Code(err) == gcerrors.NotFound:
		return fmt.Errorf("store: %s: %w", key, ErrNotFound)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("store: %s: %w; every user of SKEPTIC_STORE must be able to read and write all of it, so give them one group and umask 002", key, err)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("store: %s: the answer stalled (%w); check SKEPTIC_STORE, and that its server is up", key, os.ErrDeadlineExceeded)
	case system.DiskFull(err):
		cause, _ := errors.AsType[syscall.Errno](err)
		return fmt.Errorf("the store's disk is full (%w); free some space and run the same command again", cause)
	}
	return fmt.Errorf("store: %s: %w", key, err)
}

// Hash returns the SHA-256 of data in hexadecimal.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Digest returns the [Hash] of value's JSON form.
func Digest(value any) (string, error) {
	data, err := json.Marshal(value)
	return Hash(data), err
}

// namesPrefix starts the keys of the empty objects that tell one store from another.
const namesPrefix = "names/"
