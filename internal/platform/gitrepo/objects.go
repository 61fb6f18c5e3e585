package gitrepo

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// catFileLife is how long one [catFile] runs. Since it ends by itself, a Repo needs no
	// closing, and soon notices objects that the clone has lost.
	catFileLife = 2 * time.Second
	// blobCacheBytes bounds the files that a Repo keeps in memory.
	blobCacheBytes = 32 << 20
	// More blobs than fewBlobs are read through a process of their own.
	fewBlobs = 32
)

// object is git's answer about a name. Its kind is empty if there is no such
// object, and its data is nil if that was over the limit.
type object struct {
	id, kind string
	data     []byte
}

// readObject reads one answer of git cat-file --batch, into buffer if that has room.
func readObject(out *bufio.Reader, limit int, buffer []byte) (object, error) {
	header, err := out.ReadString('\n')
	fields := strings.Fields(header)
	if err != nil || len(fields) != 3 { // "<name> missing"
		return object{}, err
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil {
		return object{}, fmt.Errorf("git cat-file printed %q", header)
	}
	o := object{id: fields[0], kind: fields[1]}
	if size > limit {
		_, err = out.Discard(size + 1)
		return o, err
	}
	data := slices.Grow(buffer[:0], size+1)[:size+1]
	_, err = io.ReadFull(out, data)
	o.data = data[:size]
	return o, err
}

// catFile is a running git cat-file --batch.
type catFile struct {
	in  io.Writer
	out *bufio.Reader
	// kill stops the process, and end also waits for it and returns why it failed.
	kill func()
	end  func() error
}

func (r *Repo) startCatFile() (*catFile, error) {
	running, kill := context.WithCancel(context.Background())
	var stderr bytes.Buffer
	cmd := r.command(running, "cat-file", "--batch")
	cmd.Stderr = &stderr
	in, err := cmd.StdinPipe()
	var out io.Reader
	if err == nil {
		out, err = cmd.StdoutPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	c := &catFile{in: in, out: bufio.NewReaderSize(out, 64<<10), kill: kill, end: func() error {
		kill()
		_ = in.Close() // on Windows, kill ends only the launcher of git, and this ends git
		return failure(context.Background(), cmd.Wait(), &stderr)
	}}
	catFiles := r.catFiles // the timer must not keep the Repo, and with it its cache, alive
	time.AfterFunc(catFileLife, func() {
		current := <-catFiles
		if current == c {
			_, current = c.end(), nil // it was stopped on purpose
		}
		catFiles <- current
	})
	return c, nil
}

// object asks the shared process for what name, a single line, stands for.
func (r *Repo) object(ctx context.Context, name string, limit int, buffer []byte) (o object, err error) {
	var c *catFile
	select {
	case c = <-r.catFiles:
	case <-ctx.Done():
		return o, ctx.Err()
	}
	defer func() { r.catFiles <- c }()
	if c == nil {
		if c, err = r.startCatFile(); err != nil {
			return o, err
		}
	}
	release := context.AfterFunc(ctx, c.kill)
	if _, err = io.WriteString(c.in, name+"\n"); err == nil {
		o, err = readObject(c.out, limit, buffer)
	}
	if release() && err == nil {
		return o, nil
	}
	ended := c.end()
	c = nil
	return object{}, cmp.Or(ctx.Err(), ended, err)
}

// Blobs calls each, in order, with the content of every blob in ids that the
// clone has and that is at most limit bytes long. The content must not be modified.
func (r *Repo) Blobs(ctx context.Context, ids []string, limit int, each func(id string, data []byte) error) error {
	return r.readBlobs(ctx, ids, limit, func(i int, data []byte) error {
		if data == nil {
			return nil
		}
		return each(ids[i], data)
	})
}

// readBlobs calls each with every index of ids, in order, and with what [Repo.blob]
// gives for it. Many blobs are read through a process of their own, and none is kept.
func (r *Repo) readBlobs(ctx context.Context, ids []string, limit int, each func(i int, data []byte) error) error {
	if err := needHashes(ids...); err != nil {
		return err
	}
	readAll := func(read func(id string) ([]byte, error)) error {
		for i, id := range ids {
			data, err := read(id)
			if err == nil {
				err = each(i, data)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	if len(ids) <= fewBlobs {
		return readAll(func(id string) ([]byte, error) { return r.blob(ctx, id, limit) })
	}
	input := strings.NewReader(strings.Join(ids, "\n") + "\n")
	return r.stream(ctx, input, []string{"cat-file", "--batch", "--buffer"}, func(out *bufio.Reader) error {
		return readAll(func(string) ([]byte, error) {
			o, err := readObject(out, limit, nil)
			if o.kind != "blob" {
				return nil, err
			}
			return o.data, err
		})
	})
}

// blob returns nil for what is missing, over the limit or no blob.
func (r *Repo) blob(ctx context.Context, id string, limit int) ([]byte, error) {
	if data, ok := r.blobs.Get(id); ok {
		if len(data) > limit {
			data = nil
		}
		return data, ctx.Err()
	}
	o, err := r.object(ctx, id, limit, nil)
	if err != nil || o.kind != "blob" || o.data == nil {
		return nil, err
	}
	data := slices.Clip(o.data) // it is shared, so an append must copy it
	r.blobs.Add(id, data, len(data))
	return data, nil
}

// eachBlob calls each, in order, for every one of entries. The content is nil if
// the clone lacks it or it is over limit.
func (r *Repo) eachBlob(ctx context.Context, entries []Entry, limit int, each func(Entry, []byte) error) error {
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.ID
	}
	return r.readBlobs(ctx, ids, limit, func(i int, data []byte) error { return each(entries[i], data) })
}
