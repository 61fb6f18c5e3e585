package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// toolchains is what a command needs of the host beyond the system folders.
type toolchains struct {
	// dirs are files and folders to show at their own paths.
	dirs  []string
	files []homeFile
	env   []string
	path  string
}

// homeFile is a host file that a command finds in its own home folder.
type homeFile struct{ host, inHome string }

// managers are the version managers whose toolchains a command may use. Only the parts
// listed are shown, since the rest of such a folder may hold credentials.
var managers = []struct {
	variable, fallback string
	parts              []string
}{
	{"PYENV_ROOT", ".pyenv", []string{"bin", "libexec", "plugins", "pyenv.d", "shims", "versions", "version"}},
	{"RUSTUP_HOME", ".rustup", []string{"toolchains", "settings.toml"}},
	{"ASDF_DATA_DIR", ".asdf", []string{"bin", "lib", "installs", "plugins", "shims"}},
	{"MISE_DATA_DIR", ".local/share/mise", []string{"installs", "shims"}},
	{"VOLTA_HOME", ".volta", []string{"bin", "tools"}},
}

var programs = []string{
	"go", "gofmt", "python3", "python", "node", "npm", "npx", "cargo", "rustc", "rustdoc", "rustup",
	"mvn", "gradle", "cmake", "autoreconf", "java", "javac", "cc", "gcc", "make", "git", "asdf", "mise", "uv", "micromamba",
}

func userHome() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(home, "/nonexistent")
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// findToolchains follows the user's PATH to the usual programs, and to program.
func findToolchains(program string) toolchains {
	search := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	search = append(search, "/usr/local/bin", "/usr/bin", "/bin")
	t := toolchains{path: strings.Join(search, ":"), env: []string{"RUSTUP_AUTO_INSTALL=0"}}
	t.addManagers()
	if java := os.Getenv("JAVA_HOME"); filepath.IsAbs(java) && ownFolder(java) {
		t.dirs, t.env = append(t.dirs, java), append(t.env, "JAVA_HOME="+java)
	}
	var single []string
	for _, name := range append(slices.Clone(programs), program) {
		found := lookPath(name, search)
		if found == "" {
			continue
		}
		single = append(single, found)
		if slices.Contains(programs, name) {
			t.addInstallation(found)
		}
	}
	slices.Sort(t.dirs) // a folder before what it holds
	t.dirs = append(t.dirs, single...)
	return t
}

// ownSettings are the registry settings that toolchains keep in their own folders,
// each with its tool.
var ownSettings = map[string]string{
	"etc/npmrc": "node", "pip.conf": "python", ".condarc": "conda", "settings.xml": "maven", "conf/settings.xml": "maven",
}

// settings finds the [ownSettings] among what a command sees.
func (t toolchains) settings() map[string]string {
	found := map[string]string{}
	dirs := append([]string{"/usr", "/usr/local", "/etc/maven", "/usr/local/Cellar", "/opt/homebrew/Cellar"}, t.dirs...)
	for _, dir := range dirs {
		mounted := dirs[slices.IndexFunc(dirs, func(outer string) bool { return within(dir, outer) })]
		// A manager keeps a folder for each version.
		versions := map[string]string{"versions": "*", "installs": "*/*", "Cellar": "*/*/libexec"}[filepath.Base(dir)]
		for name, tool := range ownSettings {
			matches, _ := fs.Glob(os.DirFS(dir), path.Join(versions, name))
			for _, match := range matches {
				if file := filepath.Join(dir, match); direct(mounted, file) {
					found[file] = tool
				}
			}
		}
	}
	return found
}

// direct reports whether file can be read and has no link between dir and it,
// so that a mount can cover it.
func direct(dir, file string) bool {
	resolvedDir, _ := filepath.EvalSymlinks(dir)
	resolved, _ := filepath.EvalSymlinks(file)
	_, err := os.ReadFile(file)
	return err == nil && resolved == resolvedDir+strings.TrimPrefix(file, dir)
}

func (t *toolchains) addManagers() {
	for _, m := range managers {
		root := cmp.Or(os.Getenv(m.variable), filepath.Join(userHome(), m.fallback))
		if !exists(root) {
			continue
		}
		t.env = append(t.env, m.variable+"="+root)
		for _, part := range m.parts {
			t.dirs = append(t.dirs, filepath.Join(root, part))
		}
	}
	for _, variable := range []string{"PYENV_VERSION", "RUSTUP_TOOLCHAIN"} {
		if value := os.Getenv(variable); value != "" {
			t.env = append(t.env, variable+"="+value)
		}
	}
	if versions := filepath.Join(userHome(), ".tool-versions"); exists(versions) {
		t.files = append(t.files, homeFile{versions, ".tool-versions"})
	}
}

// addInstallation shows the folder that a program was installed into. That is the
// folder above its bin, in nvm, sdkman, conda and an unpacked archive.
func (t *toolchains) addInstallation(program string) {
	target, err := filepath.EvalSymlinks(program)
	if err != nil {
		return
	}
	for _, file := range []string{program, target} {
		bin := filepath.Dir(file)
		if prefix := filepath.Dir(bin); filepath.Base(bin) == "bin" && ownFolder(prefix) {
			t.dirs = append(t.dirs, prefix)
		}
	}
	if before, _, ok := strings.Cut(target, "/Cellar/"); ok { // Homebrew links libraries across packages
		t.dirs = append(t.dirs, before+"/Cellar", before+"/opt", before+"/lib")
	}
	t.dirs = append(t.dirs, target)
}

// ownFolder reports whether prefix holds a toolchain, and not the user's files too.
func ownFolder(prefix string) bool {
	home := userHome()
	resolved, _ := filepath.EvalSymlinks(home)
	if within(home, prefix) || within(resolved, prefix) || filepath.Base(prefix) == ".local" || filepath.Dir(prefix) == "/" {
		return false
	}
	if exists(filepath.Join(prefix, ".git")) && !exists(filepath.Join(prefix, "pkg", "tool")) { // a project with a bin folder
		return false
	}
	return slices.ContainsFunc([]string{"lib", "pkg/tool"}, func(part string) bool { return exists(filepath.Join(prefix, part)) })
}

// lookPath returns the first executable of that name in dirs, or "".
func lookPath(name string, dirs []string) string {
	if strings.Contains(name, "/") {
		return ""
	}
	for _, dir := range dirs {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return file
		}
	}
	return ""
}
