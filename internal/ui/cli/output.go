package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"strings"

	"github.com/cli/go-gh/v2/pkg/jq"
	ghterm "github.com/cli/go-gh/v2/pkg/term"
	"github.com/itchyny/gojq"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/platform/system"
)

const defaultWidth = 80

// styleOf returns Markdown for anything but a terminal.
func styleOf(w io.Writer) markup.Style {
	file, ok := w.(*os.File)
	if !ok || !ghterm.IsTerminal(file) || !system.EnableEscapes(file) {
		return markup.Style{}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width <= 0 {
		width = defaultWidth
	}
	return markup.Style{Terminal: true, Width: width, Color: !ghterm.IsColorDisabled() && os.Getenv("TERM") != "dumb"}
}

// outputFlags choose between text and JSON.
type outputFlags struct {
	json bool
	jq   jqFilter
}

func (o *outputFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON")
	cmd.Flags().VarP(&o.jq, "jq", "q", "filter the JSON with a jq `expression`")
}

func (o *outputFlags) wantsJSON() bool { return o.json || o.jq != "" }

// jqFilter is parsed with the flags, so that a slip in it costs no run.
type jqFilter string

func (f *jqFilter) String() string { return string(*f) }
func (f *jqFilter) Type() string   { return "string" }

func (f *jqFilter) Set(expression string) error {
	*f = jqFilter(expression)
	_, err := gojq.Parse(expression)
	return err
}

// emit prints a result in the form that the flags ask for.
func emit[T any](sh *shell, o outputFlags, value T, text func(io.Writer, T, markup.Style) error) error {
	sh.status.clear()
	if !o.wantsJSON() {
		return text(sh.Out, value, styleOf(sh.Out))
	}
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return sh.writeJSON(o, encoded)
}

// emitLines prints values as JSON Lines. A jq filter sees one at a time.
func emitLines[T any](sh *shell, o outputFlags, values []T) error {
	sh.status.clear()
	for _, value := range values {
		encoded, err := json.Marshal(value)
		if err == nil {
			err = sh.writeJSON(o, encoded)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (sh *shell) writeJSON(o outputFlags, encoded []byte) error {
	if o.jq == "" {
		_, err := sh.Out.Write(append(encoded, '\n'))
		return err
	}
	var filtered strings.Builder
	if err := jq.Evaluate(bytes.NewReader(encoded), &filtered, string(o.jq)); err != nil {
		return badinput.Errorf("--jq: %w", err)
	}
	terminal := styleOf(sh.Out).Terminal
	for line := range strings.Lines(filtered.String()) {
		if terminal { // jq prints strings raw
			line = markup.Plain(strings.TrimSuffix(line, "\n")) + "\n"
		}
		if _, err := io.WriteString(sh.Out, line); err != nil {
			return err
		}
	}
	return nil
}
