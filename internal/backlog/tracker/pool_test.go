package tracker

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestAConnectionThatBreaksBetweenTwoIssuesIsNotTheEnd(t *testing.T) {
	for _, broken := range []error{fmt.Errorf("reading: %w", io.EOF), io.ErrUnexpectedEOF} {
		r := io.MultiReader(strings.NewReader(`{"number": 1}`+"\n"), iotest.ErrReader(broken))

		require.ErrorIs(t, decode(r, func(verdict.Issue, Line) error { return nil }), broken)
	}
}
