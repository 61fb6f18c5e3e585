package testreport

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

//go:embed hooks/go-exec hooks/report.cjs hooks/*.py
var hooks embed.FS

// reportsDir is where hooks write, below the work folder.
const reportsDir = "reports"

// Install writes the hooks into a work folder. Commands see that folder under the path
// seen. Install returns the variables that turn the hooks on, and keeps in them the
// values that env already sets.
//
// Each of pythonEnvironments is a glob of folders below the work folder. Hooks that
// are installed there report even if a script sets PYTHONPATH.
func Install(work *os.Root, seen string, env []string, pythonEnvironments ...string) ([]string, error) {
	// A fetch may have left anything under these names.
	err := errors.Join(work.RemoveAll("hooks"), work.RemoveAll(reportsDir), work.Mkdir("hooks", 0o755), work.Mkdir(reportsDir, 0o755))
	write := func(hook, target string) {
		content, readErr := hooks.ReadFile("hooks/" + hook)
		err = errors.Join(err, readErr, work.WriteFile(target, content, 0o755))
	}
	for _, name := range []string{"go-exec", "report.cjs", "sitecustomize.py", "skeptic_report.py"} {
		write(name, "hooks/"+name)
	}
	// The user's own folder of packages has each version of Python in its name.
	for minor := 6; minor <= 20; minor++ {
		err = errors.Join(err, work.MkdirAll(fmt.Sprintf("hooks/user/lib/python3.%d/site-packages", minor), 0o755))
	}
	for _, environment := range append(pythonEnvironments, "hooks/user") {
		folders, _ := fs.Glob(work.FS(), path.Join(environment, "lib/*/site-packages")) // the pattern is valid
		for _, folder := range folders {
			write("skeptic_report.py", folder+"/skeptic_report.py")
			write("sitecustomize.py", folder+"/skeptic_report.pth")
		}
	}
	extend := func(name, separator, value string) string {
		before := ""
		for _, pair := range env {
			if set, ok := strings.CutPrefix(pair, name+"="); ok {
				before = set + separator
			}
		}
		return name + "=" + before + value
	}
	return []string{
		"SKEPTIC_REPORTS=" + seen + "/" + reportsDir,
		extend("GOFLAGS", " ", `"-exec='`+seen+`/hooks/go-exec'"`),
		extend("NODE_OPTIONS", " ", `--require="`+seen+`/hooks/report.cjs"`),
		extend("PYTHONPATH", ":", seen+"/hooks"),
		"PYTHONUSERBASE=" + seen + "/hooks/user",
	}, err
}
