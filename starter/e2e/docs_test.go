package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

const projectRoot = "../.."

// docPage is what the tests need of a Markdown page.
type docPage struct {
	// blocks holds the fenced blocks by their language.
	blocks  map[string][]string
	links   []string
	anchors map[string]bool
}

// notInAnchor is what GitHub drops from a heading to make its anchor.
var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func readDocPage(t *testing.T, path string) docPage {
	t.Helper()
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	page := docPage{blocks: map[string][]string{}, anchors: map[string]bool{}}
	tree := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	require.NoError(t, ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			language := string(node.Language(source))
			page.blocks[language] = append(page.blocks[language], string(node.Lines().Value(source)))
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Image:
			page.links = append(page.links, string(node.Destination))
		case *ast.Heading:
			title := strings.ToLower(string(node.Lines().Value(source)))
			first := strings.ReplaceAll(notInAnchor.ReplaceAllString(title, ""), " ", "-")
			anchor := first
			for n := 1; page.anchors[anchor]; n++ {
				anchor = fmt.Sprintf("%s-%d", first, n)
			}
			page.anchors[anchor] = true
		}
		return ast.WalkContinue, nil
	}))
	return page
}

func TestEveryLinkInTheDocsResolves(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob(projectRoot + "/*.md")
	require.NoError(t, err)
	require.NoError(t, filepath.WalkDir(projectRoot+"/docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			paths = append(paths, path)
		}
		return err
	}))

	for _, path := range paths {
		for _, link := range readDocPage(t, path).links {
			address, err := url.Parse(link)
			require.NoError(t, err, path)
			if address.IsAbs() {
				continue
			}
			target := path
			if address.Path != "" {
				target = filepath.Join(filepath.Dir(path), address.Path)
			}
			_, err = os.Stat(target)
			if assert.NoError(t, err, "%s links to %s", path, link) && address.Fragment != "" {
				assert.True(t, readDocPage(t, target).anchors[address.Fragment], "%s links to %s, which is no heading", path, link)
			}
		}
	}
}

// docStep is a command of a console block, and the output shown below it.
type docStep struct{ command, shown string }

// docSteps splits console blocks at each "$ ". A here-document that ends in EOF
// is part of its command.
func docSteps(t *testing.T, blocks ...string) (steps []docStep) {
	t.Helper()
	for _, block := range blocks {
		require.True(t, strings.HasPrefix(block, "$ "), "a console block starts with a command:\n%s", block)
		for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
			end := "\n"
			if first, _, _ := strings.Cut(step, "\n"); strings.HasSuffix(first, "<<'EOF'") {
				end = "\nEOF\n"
			}
			command, shown, found := strings.Cut(step+"\n", end)
			require.True(t, found, "this here-document has no end:\n%s", step)
			steps = append(steps, docStep{command + end, shown})
		}
	}
	return steps
}

// varying matches a time, a loopback port, a commit hash or a run id's digest.
var varying = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z|127\.0\.0\.1:\d+|\b[0-9a-f]{7,64}\b`)

// steadyLines drops blank lines, and blanks out what differs between runs.
func steadyLines(output string) (lines []string) {
	for line := range strings.Lines(varying.ReplaceAllString(output, "<varies>")) {
		if line = strings.TrimRight(line, " \n"); line != "" {
			lines = append(lines, line+"\n")
		}
	}
	return lines
}

// showsOutput reports whether a page shows what was printed. A line of "…"
// stands for any number of lines, and "…" within a line for any part of it.
func showsOutput(shown, printed string) bool {
	var pattern strings.Builder
	for _, line := range steadyLines(shown) {
		if line == "…\n" {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(strings.Join(steadyLines(printed), ""))
}

func TestShownOutputMayOnlyOmitWhatItMarks(t *testing.T) {
	t.Parallel()
	const printed = "Issue at 0684aa5\n\nVerdict: confirmed\nNext: fix it\n"
	for shown, want := range map[string]bool{
		"Issue at 3d534ae\nVerdict: confirmed\nNext: …\n": true,
		"…\nVerdict: confirmed\n…\n":                      true,
		"…\nVerdict: duplicate\n…\n":                      false,
		"…\nVerdict: confirmed\n":                         false,
		"":                                                false,
	} {
		assert.Equal(t, want, showsOutput(shown, printed), shown)
	}
}

// follow types the steps into one shell in dir, and compares each one's output
// with the page. A command must succeed, unless the next is `echo $?`. It
// returns all that was printed.
func (w *world) follow(t *testing.T, dir string, steps []docStep) string {
	t.Helper()
	binary, err := skepticBinary()
	require.NoError(t, err)
	binary, err = filepath.Abs(binary)
	require.NoError(t, err)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(binary, filepath.Join(bin, "skeptic")))

	// Each step prints its output and its exit code, with a NUL after each.
	script := "exec 2>&1\n"
	for _, step := range steps {
		script += step.command + `code=$?; printf '\0%d\0' $code; (exit $code)` + "\n"
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-c", script)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, w.with("PATH="+bin+":"+os.Getenv("PATH")).env, patience
	all := startProcess(t, cmd).wait().stdout

	parts := strings.Split(all, "\x00")
	require.Len(t, parts, 2*len(steps)+1, "the shell stopped early:\n%s", all)
	for i, step := range steps {
		printed, code := parts[2*i], parts[2*i+1]
		require.True(t, showsOutput(step.shown, printed), "$ %s\nThe page shows:\n%s\nIt printed:\n%s", step.command, step.shown, printed)
		if i+1 == len(steps) || steps[i+1].command != "echo $?\n" {
			require.Equal(t, "0", code, "$ %s\n%s", step.command, printed)
		}
	}
	return all
}

func TestTheTutorialAndTheGuidesWorkAsTyped(t *testing.T) {
	t.Parallel()
	sandboxtest.New(t)
	w, dir := newWorld(t), t.TempDir()

	tutorial := readDocPage(t, projectRoot+"/docs/tutorial.md").blocks["console"]
	require.NotEmpty(t, tutorial)
	printed := w.follow(t, dir, docSteps(t, tutorial...))

	sample := readDocPage(t, projectRoot+"/README.md").blocks["text"]
	require.Len(t, sample, 1)
	assert.True(t, showsOutput("…\n"+sample[0]+"…\n", printed), "the demo does not print the README's verdict")

	// Each guide starts where the tutorial ends.
	clone := filepath.Join(dir, "tour", "greet")
	guides, err := filepath.Glob(projectRoot + "/docs/guides/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, guides)
	for _, path := range guides {
		t.Run(filepath.Base(path), func(t *testing.T) {
			user := newWorld(t).with("SKEPTIC_HOME=" + filepath.Join(dir, "tour", "state"))
			// Two guides first have the reader start a server.
			switch filepath.Base(path) {
			case "local-model.md":
				user, _ = user.withModel("local", func(model.Request) modeltest.Response { return answer(obj{"sum": 42}) })
			case "fleet.md":
				needs(t, "temporal")
				user = user.with("TEMPORAL_ADDRESS=" + user.startTemporal())
			}
			blocks := readDocPage(t, path).blocks["console"]
			require.NotEmpty(t, blocks, "a guide opens with a command and its output")
			user.follow(t, clone, docSteps(t, blocks[0]))
		})
	}
}
