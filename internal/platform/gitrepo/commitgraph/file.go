package commitgraph

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/skeptic/skeptic/internal/platform/diskcache"
)

// Format changes with the fields of a record, or with their meaning.
const Format = "history-1"

// readRecord returns nil for a file that is missing or damaged.
func readRecord(file string) *record {
	data, err := os.ReadFile(file)
	if err != nil || len(data) < crc32.Size {
		return nil
	}
	data, sum := data[:len(data)-crc32.Size], data[len(data)-crc32.Size:]
	r := &record{}
	if binary.LittleEndian.Uint32(sum) != crc32.ChecksumIEEE(data) || gob.NewDecoder(bytes.NewReader(data)).Decode(r) != nil {
		return nil
	}
	// The note on a history that was too large expires, since the folder may get another clone.
	if !r.TooLarge {
		diskcache.Use(file)
	}
	return r
}

// write replaces the file in one step. A failure costs only time, so it is not reported.
func (r *record) write(file string) {
	var data bytes.Buffer
	if file == "" || gob.NewEncoder(&data).Encode(r) != nil || os.MkdirAll(filepath.Dir(file), 0o700) != nil {
		return
	}
	draft, err := os.CreateTemp(filepath.Dir(file), "draft-")
	if err != nil {
		return
	}
	_, err = draft.Write(binary.LittleEndian.AppendUint32(data.Bytes(), crc32.ChecksumIEEE(data.Bytes())))
	if errors.Join(err, draft.Close()) != nil || os.Rename(draft.Name(), file) != nil {
		_ = os.Remove(draft.Name())
	}
}
