package history

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzVersionsHaveOneOrder(f *testing.F) {
	f.Add("v1.2.0", "tokio-util-0.7.1-rc.1", "curl-7_86_0")
	f.Add("1.0b2", "1.0.0-beta10", "r1.0.Final+3")
	f.Fuzz(func(t *testing.T, first, second, third string) {
		_, a, _ := parseVersion(first)
		_, b, _ := parseVersion(second)
		_, c, _ := parseVersion(third)
		require.Equal(t, a == b, a.compare(b) == 0)
		require.Equal(t, a.compare(b) < 0, b.compare(a) > 0)
		if a.compare(b) < 0 && b.compare(c) < 0 {
			require.Negative(t, a.compare(c))
		}
	})
}
