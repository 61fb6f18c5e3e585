package cite

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAnLFSPointerShowsNoAbsence(t *testing.T) {
	r := gittest.New(t)
	r.Write(gittest.LFSObject("the old price\n"))
	view := r.View(r.Commit("start", gittest.Files{
		".gitattributes": gittest.InLFS, "data/here.dat": gittest.Pointer("the old price\n"), "lost.dat": gittest.Pointer("unknown\n"),
	}))
	for _, c := range []struct {
		path, quote string
		history     bool
		want        verdict.Standing
	}{
		{"data/here.dat", "old price", false, verdict.Untrue},
		{"data", "old price", false, verdict.Untrue},
		{"data/here.dat", "oid sha256", false, verdict.Holds},
		{"data/here.dat", "new price", true, verdict.Unavailable},
		{"lost.dat", "new price", false, verdict.Unavailable},
		{"", "new price", false, verdict.Holds},
	} {
		got, err := Source{View: view}.Verify(t.Context(), verdict.Evidence{Type: verdict.EvidenceAbsent, Path: c.path, Quote: c.quote, History: c.history})
		require.NoError(t, err)
		require.Equal(t, c.want, got.Standing, c)
	}
}
