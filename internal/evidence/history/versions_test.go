package history

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestResolveVersions(t *testing.T) {
	r := gittest.New(t)
	at := map[string]string{}
	for _, tag := range []string{"widget-1_1_0", "v1.2.0", "widget-util-0.3.1", "v1.3.0", "v1.4.0"} {
		at[tag] = r.Commit(tag, nil)
		r.Git("tag", tag)
	}
	view := r.View("v1.3.0")
	for body, tag := range map[string]string{
		"On 1.1.0.": "widget-1_1_0", "Using widget 1.2 on Python 3.12.": "v1.2.0", "With widget-util 0.3.1.": "widget-util-0.3.1", "Python 1.2.0 on Ubuntu 22.04": "",
	} {
		b := resolve(t, view, read("fails", body))
		require.Equal(t, []any{tag, at[tag], false}, []any{b.Tag, b.Commit, b.Newer}, body)
	}
	for _, body := range []string{"On v1.4.0.", "widget 1.3.1", "Seen on v1.2.0 and v2.0.0.", "On anything newer than 1.3.0."} {
		require.True(t, resolve(t, view, read("fails", body)).Newer, body)
	}
	require.Equal(t, at["v1.2.0"], resolve(t, view, read("fails", "Built from commit "+at["v1.2.0"]+".")).Commit)

	report := read("fails", "It happens on master.")
	report.CreatedAt = gittest.Start.AddDate(0, 0, 1)
	b := resolve(t, view, report)
	require.Equal(t, []any{at["v1.2.0"], true, false, 2}, []any{b.Commit, b.ByDate, b.Newer, b.CommitsSince})
}

func TestLocate(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", files{"src/widget/app.py": "", "main.go": "", "pool/pool.go": "", "widget-util/src/lib.rs": "", "src/main/java/com/acme/Pool.java": ""})
	tree := r.View("HEAD").Tree
	for written, want := range map[string]string{
		"/v/lib/python3.9/site-packages/widget/app.py": "src/widget/app.py", "/v/lib/python3.9/site-packages/other/app.py": "",
		"/go/pkg/mod/github.com/acme/widget/v2@v2.0.1/pool/pool.go": "pool/pool.go", "/go/pkg/mod/github.com/else/widget@v1.0.0/main.go": "",
		"/app/vendor/github.com/acme/widget/main.go": "main.go", "/srv/shop/main.go": "", "com/acme/Pool.java": "src/main/java/com/acme/Pool.java",
		"/c/registry/src/x/widget-util-0.3.1/src/lib.rs": "widget-util/src/lib.rs",
	} {
		require.Equal(t, want, cite.Longest(NewProject(repo).Locate(tree, written)), written)
	}
}

func TestLastWorking(t *testing.T) {
	r := gittest.New(t)
	at := map[string]string{}
	for _, tag := range []string{"v1.1.0", "v1.2.0", "v1.3.0"} {
		at[tag] = r.Commit(tag, nil)
		r.Git("tag", tag)
	}
	for body, tag := range map[string]string{
		"Broken on v1.3.0. It worked in v1.1.0. It worked in v1.2.0 too.": "v1.2.0", "v1.1.0 was fine.": "v1.1.0", "Broken on v1.2.0.": "",
	} {
		require.Equal(t, at[tag], resolve(t, r.View("HEAD"), read("fails", body)).LastWorking(), body)
	}
}
