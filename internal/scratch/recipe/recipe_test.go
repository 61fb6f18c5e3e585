package recipe

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/config"
)

func TestTheConfigKnowsEveryBuiltinRecipe(t *testing.T) {
	var names []string
	for _, builtin := range Builtins {
		names = append(names, builtin.Name)
	}
	require.ElementsMatch(t, names, config.BuiltinRecipes())
}
