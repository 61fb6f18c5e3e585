package protocol

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// AnyOf starts the Server of a fleet's run, whose workers may each ask their own.
const AnyOf = "any of "

// Models are the settings that can change a verdict. They are part of a run's
// id, and only a process with the same ones may work on the run.
type Models struct {
	// Model reads issues. It is empty when skeptic runs with no model.
	Model string `json:"model,omitempty"`
	// Panel are the skeptics' models, used in turn.
	Panel []string `json:"panel,omitempty"`
	// Context is how many tokens a request and its reply may hold.
	Context int `json:"context,omitempty"`
	// Server is the base URL without anything that could be a secret. It is empty
	// with no model, and for a run that does not say.
	Server string `json:"server,omitempty"`
	// Output caps one reply in tokens, and Effort says how long a model reasons. Each
	// is empty unless the user set it.
	Output int    `json:"output,omitempty"`
	Effort string `json:"effort,omitempty"`
}

// Differs names the first setting in which m is not the run's, or returns nil.
func (m Models) Differs(run Models) error {
	differs := func(setting, here, there string) error {
		return fmt.Errorf("%s is %q here, but the run was started with %q; set it to that", setting, here, there)
	}
	switch {
	case m.Model != run.Model:
		return differs("SKEPTIC_MODEL", m.Model, run.Model)
	case !slices.Equal(m.Panel, run.Panel):
		return differs("SKEPTIC_PANEL", strings.Join(m.Panel, ","), strings.Join(run.Panel, ","))
	case m.Context != run.Context:
		return differs("SKEPTIC_MODEL_CONTEXT", strconv.Itoa(m.Context), strconv.Itoa(run.Context))
	case m.Output != run.Output:
		return differs("SKEPTIC_MODEL_OUTPUT", unlessZero(m.Output), unlessZero(run.Output))
	case m.Effort != run.Effort:
		return differs("SKEPTIC_MODEL_EFFORT", m.Effort, run.Effort)
	case m.Server != run.Server && run.Server != "" && !strings.HasPrefix(run.Server, AnyOf):
		return differs("OPENAI_BASE_URL", m.Server, run.Server)
	}
	return nil
}

func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}
