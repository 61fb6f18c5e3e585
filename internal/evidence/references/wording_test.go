package references

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOneRunAnswersForOneFailure(t *testing.T) {
	const printed = "undefined: sum"
	for _, c := range []struct {
		test, body string
		only       bool
	}{
		{"", "The build fails.\n\n```\na.go:1: undefined: sum\n```", true},
		{"TestSum", "The test TestSum fails.\n\n```\n--- FAIL: TestSum\n```", true},
		{"", "The build fails. The tests fail.", false},
		{"TestSum", "TestSum fails. The release build fails.", false},
		{"TestSum", "The test TestSum fails. The test TestMean fails.", false},
		{"TestSum", "TestSum fails.\n\n```\n--- FAIL: TestSum\n--- FAIL: TestMean\n```", false},
	} {
		require.Equal(t, c.only, OnlyAboutRun(read("Report", c.body), c.test, printed), c.body)
	}
}
