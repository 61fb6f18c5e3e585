package history

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestRolesWithNoModel(t *testing.T) {
	t.Parallel()
	view := tagged(t, nil, "v1.2.0", "v1.3.0", "v1.4.0")
	const seen = "Pop drops an item on 1.2.0.\n--\n"
	for want, threads := range map[string][]string{
		"v1.2.0 -v1.2.0 +v1.3.0 !v1.3.0": {
			seen + "Thanks, the fix went out in v1.3.0.", seen + "This should be fixed in 1.3.0.", seen + "Released in v1.3.0, closing.",
			seen + "Upgraded to v1.3.0 and the problem went away.", seen + "v1.3.0 resolves this.", seen + "It was addressed in 1.3.0.\n--\nYes, it works now.",
		},
		"v1.2.0 -v1.2.0": {
			seen + "> Could you try v1.4.0?\n\nI can't install anything, sorry.", seen + "Does it happen on 1.4.0?", seen + "Please try v1.4.0.", seen + "Please try 1.4.0 to see if it works.",
			seen + "Next week.\n\n-----Original Message-----\nFrom: Sam\n\nWe are at v1.4.0 now.",
			seen + "On Monday Ann wrote:\n> Upgrade to 1.4.0 first.\n\nNext week.", "Seen on 1.2.0. I have not tried 1.4.0.",
			"Versions:\n\n- [x] v1.2.0\n- [ ] v1.3.0", "### Version\n\n* [ ] 1.4\n* [X] 1.2\n* [ ] It shows on master",
		},
		"v1.2.0 -v1.2.0 -v1.4.0": {
			seen + "Could you try v1.4.0?\n--\nStill the same.", seen + "> Try v1.4.0\n\nThat didn't help.", seen + "Fixed in v1.4.0.\n--\nI still see it.",
			seen + "The fix in 1.4.0 does not cover this.", seen + "We need a fix for 1.4.0.", seen + "Is anyone else seeing this on 1.4.0?",
			seen + "Still broken in 1.4.0, any update?", seen + "Same panic on v1.4.0, is anyone working on this?",
			seen + "Upgraded to 1.4.0 and it works, but the item is lost.", seen + "Fixed in 1.4.0.\n--\nNope, it's back.", seen + "My server is on 1.4.0 and it fails.",
		},
		"v1.4.0 -v1.4.0": {
			"On v1.4.0 a job is retried for ever. v1.3.0 gave up after three tries, as documented.", "With 1.4.0 the list is empty. We never saw that with 1.3.0.",
			"In 1.3.0 the order was kept. In 1.4.0 it is reversed.", "The bug is in version 1.4.0.", "The installed version is 1.4.0.", "Our widget server runs v1.4.0.",
		},
		"v1.4.0 -v1.4.0 +v1.3.0": {"### Version\n\n1.4.0\n\n### Last working version\n\n1.3.0", "It hangs on 1.4.0. Going back to 1.3.0 helps."},
		"v1.4.0 -v1.3.0 -v1.4.0": {
			"With 1.3.0 items are dropped. 1.4.0 drops even more.", "On 1.3.0 it works on Linux but loses items on Windows. I run 1.4.0.",
			"Doesn't work in v1.3.0. Not fixed in v1.4.0 either.", "I first noticed this in 1.3.0. I am now on 1.4.0.", "The list is empty on 1.3.0. It is also empty on 1.4.0.",
			"Seen on 1.3.0 and 1.4.0.", "v1.3.0 has it too. I run v1.4.0.", "- [x] 1.3.0\n- [x] 1.4.0",
		},
		"": {
			"The broker that we connect to is at version 1.3.0.", "I use the 1.3.0 release of libfoo.", "Our database server runs v1.3.0.", "The proxy's version is 1.3.0.", "It talks to a gateway running 1.3.0.",
		},
	} {
		for _, text := range threads {
			assert.Equal(t, want, summary(resolve(t, view, thread(text))), text)
		}
	}
}

func TestPackagesAndPrefixes(t *testing.T) {
	t.Parallel()
	view := tagged(t, files{
		"package.json": "{\n\"name\": \"gizmo\"\n}", "tools/gen/main.go": "", "packages/ui/package.json": `{"name": "@acme/ui"}`,
		"crates/core/Cargo.toml": "[package]\nname = \"wicker-core\"\nversion = \"2.1.0\"\n", "crates/io/Cargo.toml": "[package]\nname = \"wicker-io\"\nversion = \"7.0.0\"\n",
	}, "old-0.9.0", "v1.5.0", "tools/gen/v1.5.0", "kit-root-2.0.0", "kit-root-2.1.0", "tools/gen/v3.0.0")
	for text, want := range map[string]string{
		"Version: wicker-core v1.5.0": "v1.5.0 -v1.5.0", "With @acme/ui@1.5.0": "v1.5.0 -v1.5.0", "Using gizmo 1.5.0": "v1.5.0 -v1.5.0", "Using wicker-io 1.5.0": "",
		"The output of gen is empty. Its version is 1.5.0.": "tools/gen/v1.5.0 -tools/gen/v1.5.0", "In general it is empty on 1.5.0.": "v1.5.0 -v1.5.0",
		"Using version 2.0.0": "kit-root-2.0.0 -kit-root-2.0.0", "Using version 0.9.0": "old-0.9.0 -old-0.9.0", "Using widget 2.2.0": "newer",
	} {
		assert.Equal(t, want, summary(resolve(t, view, thread(text))), text)
	}
}

func TestGitDescribeNamesTheCommit(t *testing.T) {
	t.Parallel()
	view := tagged(t, nil, "v1.3.0")
	short := view.Head.Hash[:8]
	for _, text := range []string{"```\nv1.3.0-1-g" + short + "\n```", "I built 1.3.0-1-g" + short + "-dirty.", "widget 1.3.1.dev1+g" + short} {
		assert.Equal(t, view.Head.Hash, resolve(t, view, thread(text)).Commit, text)
	}
	assert.True(t, resolve(t, view, thread("On v1.3.0-9-g0123abc.")).Newer)
}

func TestAReleaseIsNotNewerThanACommitPastItsSeries(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	at := map[string]string{}
	commit := func(name string, tree files) { at[name] = r.Commit(name, tree) }
	release := func(tag string) { commit(tag, nil); r.Git("tag", tag) }
	from := func(name string) { r.Git("checkout", "-q", "--detach", at[name]) }
	release("v1.6.0")
	commit("unforked", nil)
	commit("declared", files{"pom.xml": "<project><parent><version>9</version></parent><version>1.7.0-SNAPSHOT</version></project>"})
	from("v1.6.0")
	release("v1.6.1")
	from("unforked")
	commit("forked", nil)
	release("v1.7.0")
	commit("main", nil)
	from("v1.6.1")
	release("v1.6.2")
	commit("maintenance", nil)
	for _, c := range []struct {
		at, version string
		newer       bool
	}{
		{"unforked", "v1.6.3", true}, {"declared", "v1.6.3", false}, {"declared", "v1.7.0", true}, {"forked", "v1.6.3", false}, {"main", "v1.6.3", false},
		{"main", "v1.7.1", true}, {"maintenance", "v1.6.3", true}, {"maintenance", "v1.7.0", true},
	} {
		assert.Equal(t, c.newer, resolve(t, r.View(at[c.at]), thread("Seen in "+c.version)).Newer, c)
	}
	assert.Equal(t, at["v1.6.0"], resolve(t, r.View(at["declared"]), thread("Seen in v1.6.3")).Affected[0].Commit, "what 1.6.3 contains is no fix")
	for text, newer := range map[string]bool{"As of 2.13.0 they have it.": false, "Seen in 1.8.0": true, "Seen in widget 2.13.0": true} {
		old := thread(text)
		old.CreatedAt = gittest.Start
		assert.Equal(t, newer, resolve(t, r.View(at["main"]), old).Newer, text)
	}
}
