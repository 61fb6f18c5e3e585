package search

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
)

// cacheVersion names the cache's subfolder. It changes with anything that
// changes a cached value: the encoding, the terms or the chunks.
const cacheVersion = "search-4"

// cache is a folder of checksummed documents, each named after its blob. With
// no folder it keeps nothing.
type cache struct{ dir string }

func (c cache) path(id string) string {
	return filepath.Join(c.dir, cacheVersion, "blobs", id[:2], id[2:])
}

func checksum(id string, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(id)), crc32.IEEETable, data)
}

// read reports false for a file that is missing or damaged.
func (c cache) read(id string) (*document, bool) {
	if c.dir == "" {
		return nil, false
	}
	data, err := os.ReadFile(c.path(id))
	if err != nil || len(data) < 4 || binary.LittleEndian.Uint32(data) != checksum(id, data[4:]) {
		return nil, false
	}
	return decodeDocument(data[4:])
}

// write needs no lock or rename. Every writer of a name writes the same bytes, and a
// reader that finds half of them computes the value itself. A failure costs only that
// work, so it is not reported.
func (c cache) write(id string, doc *document) {
	if c.dir == "" {
		return
	}
	path, data := c.path(id), doc.encode()
	if os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, append(binary.LittleEndian.AppendUint32(nil, checksum(id, data)), data...), 0o600)
	}
}

const chunkBytes = 12

func (d *document) encode() []byte {
	data := make([]byte, 0, 4+chunkBytes*len(d.chunks)+4*len(d.postings))
	put := func(n uint32) { data = binary.LittleEndian.AppendUint32(data, n) }
	put(uint32(len(d.chunks)))
	for _, c := range d.chunks {
		put(c.line)
		put(c.end)
		put(c.length)
	}
	for _, p := range d.postings {
		put(uint32(p))
	}
	return data
}

func decodeDocument(data []byte) (*document, bool) {
	next := func() uint32 {
		n := binary.LittleEndian.Uint32(data)
		data = data[4:]
		return n
	}
	if len(data) < 4 {
		return nil, false
	}
	chunks := int(next())
	if chunks > len(data)/chunkBytes {
		return nil, false
	}
	doc := &document{make([]chunk, chunks), make([]posting, (len(data)-chunks*chunkBytes)/4)}
	end := uint32(0)
	for i := range doc.chunks {
		doc.chunks[i] = chunk{line: next(), end: next(), length: next()}
		if doc.chunks[i].end < end {
			return nil, false
		}
		end = doc.chunks[i].end
	}
	for i := range doc.postings {
		doc.postings[i] = posting(next())
	}
	return doc, int(end) == len(doc.postings)
}
