package checks

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

const madeUpKey = "AKIA" + "QW3RT7YU2PL5KJ4H"

func TestNoSecretReachesTheRecordOfACheck(t *testing.T) {
	b := newFixture(t, branched(t, nil, gittest.Files{".env": "MAIL=plain-words\n", "aws.py": `ID = "` + madeUpKey + `"` + "\n"}))
	for _, check := range []string{
		"{count: {files: '*', lines: 'AKIA[A-Z0-9]{16}', max: 0}}", "{count: {files: '*', lines: MAIL, max: 0}}",
		"{file: aws.py, lacks: " + madeUpKey + "}", "{run: [cat, aws.py], exit_code: 1}",
	} {
		result := b.check(check)
		require.Equal(t, fail, result.Verdict, "%s: %s", check, result.Why)
		record, err := json.Marshal(result)
		require.NoError(t, err)
		require.NotContains(t, string(record), madeUpKey, check)
		require.NotContains(t, string(record), "plain-words", check)
	}
}
