package render

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// portugueseResult is the object that Portuguese-language agent runtimes expect.
type portugueseResult struct {
	Verdict          string   `json:"verdict"`
	Evidence         []string `json:"evidencia_conferida"`
	Holes            []string `json:"furos"`
	Reclassification string   `json:"reclassificacao_sugerida,omitempty"`
	GroundTruth      string   `json:"ground_truth_usada"`
}

// Portuguese writes a ratification as the JSON object of --format pt. Its keys
// and verdict are Portuguese; what the skeptics wrote is not translated.
func Portuguese(w io.Writer, r verdict.Ratification) error {
	out := portugueseResult{
		Verdict: "INCONCLUSIVO", Evidence: []string{}, Holes: []string{},
		Reclassification: r.SuggestedReclassification, GroundTruth: r.GroundTruthUsed,
	}
	switch r.Verdict {
	case verdict.Pass:
		out.Verdict = "PASS"
	case verdict.Fail:
		out.Verdict = "REPROVADO"
	}
	for _, file := range r.SetAside {
		out.GroundTruth += fmt.Sprintf("; set aside: %s (%s)", file.Path, file.Change)
	}
	if r.HeldAtBase {
		out.GroundTruth += "; " + heldAtBase
	}
	notes := slices.Clone(r.Notes)
	for _, missing := range r.MissingEvidence {
		notes = append(notes, "Missing evidence: "+missing)
	}
	if r.Unsandboxed {
		notes = append(notes, "There was no sandbox, so commands ran on the host.")
	}
	for _, opinion := range r.Skeptics {
		if opinion.Lost != "" {
			notes = append(notes, "A skeptic did not finish: "+opinion.Lost)
		}
	}
	out.GroundTruth = strings.Join(append([]string{out.GroundTruth}, notes...), "\n") // the object has no other key for them
	for _, e := range r.EvidenceChecked {
		out.Evidence = append(out.Evidence, e.String())
	}
	for _, h := range r.Holes {
		out.Holes = append(out.Holes, portugueseHole(h))
	}

	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(out); err != nil {
		return err
	}
	_, err := io.WriteString(w, escapeInvisible(encoded.String()))
	return err
}

func portugueseHole(h verdict.Hole) string {
	text := h.Criterion
	if h.Lens != "" {
		text += " (" + string(h.Lens) + ")"
	}
	text = strings.TrimPrefix(text+": "+h.What, ": ")
	for _, f := range h.Failures {
		text += " — falha: " + failure(f).Plain()
	}
	if h.MoreFailures > 0 {
		text += fmt.Sprintf(" — e mais %d", h.MoreFailures)
	}
	if h.Reproduce != "" {
		text += " — para reproduzir: " + h.Reproduce
	}
	switch {
	case h.Ran == nil:
	case !*h.Ran:
		text += " — não executado"
	case h.Probe != nil:
		text += " — executado: " + h.Probe.Path + "::" + h.Probe.Test + " " + h.Probe.Summary()
	default:
		text += " — executado"
	}
	return text
}

// escapeInvisible makes JSON safe for a terminal without changing its value.
// The encoder leaves C1 and bidirectional controls as they are.
func escapeInvisible(encoded string) string {
	var out strings.Builder
	for _, r := range encoded {
		if r == '\n' || !markup.Invisible(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
