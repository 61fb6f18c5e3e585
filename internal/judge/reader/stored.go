package reader

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// Open shows the lines from..to of evidence that the store keeps: a file from
// outside git, or the log of a run. If from is 0, it starts near the place cited.
func (t *Toolset) Open(ctx context.Context, e verdict.Evidence, from, to int) (string, error) {
	key := storekey.File(e.SHA256)
	if e.Type == verdict.EvidenceRun {
		key = e.Log
	}
	content, err := t.Source.Stored(ctx, key)
	if errors.Is(err, store.ErrNotFound) || err == nil && store.Hash(content) != e.SHA256 {
		return "The store no longer has it.", nil
	}
	if err != nil {
		return "", err
	}
	content = textfile.Decode(content)
	if from == 0 {
		from = citedLine(content, e) - defaultLines/2
	}
	text, first, last := t.excerpt(e.Path, content, from, to)
	t.ReadLog.Saw(e.SHA256, e.Path, first, last)
	return fmt.Sprintf("%s, %s", e, text), nil
}

func citedLine(content []byte, e verdict.Evidence) int {
	if e.Line > 0 || e.Quote == "" {
		return e.Line
	}
	return 1 + slices.IndexFunc(gitrepo.Lines(content), func(line string) bool { return strings.Contains(verdict.Fold(line), e.Quote) })
}
