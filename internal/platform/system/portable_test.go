package system

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"
	modzip "golang.org/x/mod/zip"
)

const moduleRoot = "../../.."

var (
	// portable names mean the same on every system. ENOSPC compiles on Windows, but no call
	// there returns it.
	portable = []string{"SIGTERM", "RawConn", "WaitStatus", "Errno", "ENOTDIR", "EROFS", "ENAMETOOLONG"}
	// unixImports lack parts on Windows, or are missing there.
	unixImports = []string{"golang.org/x/sys/unix", "github.com/google/renameio", "log/syslog", "/sandbox/netns"}
)

// unportable lists what a file uses that Windows or macOS may lack.
func unportable(t *testing.T, name string, source any) (found []string) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	require.NoError(t, err)
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ImportSpec:
			if slices.ContainsFunc(unixImports, func(path string) bool { return strings.Contains(node.Path.Value, path) }) {
				found = append(found, node.Path.Value)
			}
		case *ast.SelectorExpr:
			if from, ok := node.X.(*ast.Ident); ok && from.Name == "syscall" && !slices.Contains(portable, node.Sel.Name) {
				found = append(found, "syscall."+node.Sel.Name)
			}
		}
		return true
	})
	return found
}

// Compiling the programs for another system takes minutes, so this reads their source.
func TestOnlyPerSystemFilesUseUnix(t *testing.T) {
	require.Equal(t, []string{`"golang.org/x/sys/unix"`, "syscall.Kill"},
		unportable(t, "sample.go", `package p; import "golang.org/x/sys/unix"; func f() { syscall.Kill(1, syscall.SIGTERM) }`))

	read := 0
	require.NoError(t, filepath.WalkDir(moduleRoot, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "testdata", "system"}, entry.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		if slices.ContainsFunc([]string{"windows", "darwin"}, func(goos string) bool {
			context := build.Default
			context.GOOS = goos
			built, err := context.MatchFile(filepath.Split(name))
			require.NoError(t, err)
			return built
		}) {
			read++
			assert.Empty(t, unportable(t, name, nil), "%s is built for Windows or macOS; move these into package system", name)
		}
		return nil
	}))
	require.Greater(t, read, 100)
}

// The names that a module may not hold include those that Windows or macOS cannot check out.
func TestGoInstallAcceptsTheModule(t *testing.T) {
	files, _ := modzip.CheckDir(moduleRoot) // its limit on size would count what was built here
	require.NotEmpty(t, files.Valid)
	require.Empty(t, files.Invalid)

	text, err := os.ReadFile(moduleRoot + "/go.mod")
	require.NoError(t, err)
	module, err := modfile.Parse("go.mod", text, nil)
	require.NoError(t, err)
	require.Empty(t, module.Replace)
	require.Empty(t, module.Exclude)
}
