package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestRatifyTakesNoIgnoredFileForDelivered(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.repo.Commit("Add the standard", gittest.Files{
		".gitignore": "out.txt\n", ".skeptic.yml": "critical: {money: {paths: [shop/]}}\n",
		"contract.yaml": "evidence: [out.txt]\ncriteria: [{id: a, must: It is written, check: {file: out.txt}}]\n",
	})
	w.work(gittest.Files{"out.txt": "done\n", "shop/a.py": ""})

	r := w.ratifies(3, "contract.yaml")

	require.Contains(t, r.Criteria[0].Why, "it is in no commit")
	require.Equal(t, verdict.Money, r.Domain)
}
