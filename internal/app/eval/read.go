package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// maxFileBytes limits a file of cases, all of which are held in memory.
const maxFileBytes = 256 << 20

// Read returns the cases of a file: JSON objects one after another, or in a list.
// An error calls the file name, and gives the line, the cause and the remedy.
func Read(name string, r io.Reader) ([]Case, error) {
	text, err := textfile.ReadAll(name, r, maxFileBytes)
	if err != nil {
		return nil, err
	}
	var cases []Case
	var reports tracker
	ids := map[string]int{}
	err = eachObject(text, func(line int, raw []byte) error {
		var row row
		if err := json.Unmarshal(raw, &row); err != nil {
			return describeField(err)
		}
		switch isReport := row.isReport(); {
		case isReport && len(cases) > 0, !isReport && row.Issue != nil && len(reports.issues) > 0:
			return errors.New("the file mixes a tracker's reports with cases that name a repository; give each kind a file of its own")
		case isReport:
			return reports.add(line, raw, int(row.DuplicateOf))
		}
		c, err := row.toCase(line)
		if err != nil {
			return err
		}
		if first, ok := ids[c.ID]; ok {
			return fmt.Errorf("the id %q is also on line %d; give each case its own", c.ID, first)
		}
		ids[c.ID], cases = line, append(cases, c)
		return nil
	})
	if err == nil && len(reports.issues) > 0 {
		cases, err = reports.cases()
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s:%w", name, err)
	case len(cases) > 0:
		return cases, nil
	case len(reports.issues) > 0:
		return nil, fmt.Errorf(`%s has no report with "duplicate_of", so there is nothing to score; set it on each duplicate`, name)
	}
	return nil, fmt.Errorf("%s holds no case; write one a line, as `skeptic eval --help` shows", name)
}

func atLine(line int, err error) error { return fmt.Errorf("%d: %w", line, err) }

// eachObject calls each with every object in text, and the line where it starts.
func eachObject(text []byte, each func(line int, raw []byte) error) error {
	const between = " \t\r\n,\uFEFF"
	line, listed := 1, false
	skip := func(n int) { line, text = line+bytes.Count(text[:n], []byte("\n")), text[n:] }
	for {
		skip(len(text) - len(bytes.TrimLeft(text, between)))
		switch {
		case len(text) == 0 && listed:
			return atLine(line, errors.New("the list is cut short; save it again, whole"))
		case len(text) == 0:
			return nil
		case text[0] == '[' && !listed, text[0] == ']' && listed:
			listed = !listed
			skip(1)
			continue
		case text[0] != '{':
			return atLine(line, errors.New("this is not a JSON object; write one case a line, as `skeptic eval --help` shows"))
		}
		var raw json.RawMessage
		err := json.NewDecoder(bytes.NewReader(text)).Decode(&raw)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return atLine(line, errors.New("the JSON is cut short; save it again, whole"))
		} else if err != nil {
			return atLine(line, fmt.Errorf("the case that starts here is invalid JSON (%w); repair it, or remove it", err))
		}
		if err := each(line, raw); err != nil {
			return atLine(line, err)
		}
		skip(len(raw))
	}
}
