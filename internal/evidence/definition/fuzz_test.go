package definition

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzADefinitionIsOnItsLine(f *testing.F) {
	f.Add("class A(B):\n    \"\"\"def no():\"\"\"\n    async def f(self,\n  a): pass\nX = 1\n")
	f.Add("func (r *T[K]) F() {\n}\nconst (\n\tA = 1\n)\nimpl<T> X for Y {\n  pub fn g() {}\n}\n")
	f.Add("static int\nf(void)\n{\n}\npublic class A {\n  void g() throws E {}\n}\nexport const h = (a) => a\n#define M 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		lines, last := strings.Split(text, "\n"), 0
		for _, d := range All(lines) {
			require.Greater(t, d.Line, last)
			require.NotEmpty(t, d.Name)
			require.Contains(t, lines[d.Line-1], d.Name)
			require.True(t, Possible(lines[d.Line-1], d.Name))
			last = d.Line
		}
	})
}
