package environment

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const (
	day = 24 * time.Hour
	// settling is how long packages take to support a new release.
	settling = 120 * day
	// lifetime is how long they go on supporting it.
	lifetime = 1640 * day
)

// AnyVersion is the version of a toolchain that has no releases to choose from. The
// newest is got, unless one within the bounds is installed.
const AnyVersion = "*"

// Toolchain is a compiler, an interpreter or a tool that a recipe needs.
type Toolchain struct {
	// Name has only lower-case letters.
	Name string
	// Program is looked for on PATH, and in the bin of each of Folders. Those are shell
	// patterns for what the sandbox shows, such as "$PYENV_ROOT"/versions/*.
	Program string
	Folders []string
	// Probe is shell text that runs the program "$p". The first number that it prints is
	// the version. If its last line is a path, that is the installation's folder, which
	// is otherwise the one above the program's bin.
	Probe string
	// Releases are the versions to choose from, oldest first.
	Releases []Release
	// Lasting is set where a newer version builds older code.
	Lasting bool
	// Install lists commands that put [Toolchain.Version] into [Toolchain.Root], which
	// does not exist yet. They are tried in order, with network, and see nothing of any
	// tree. Conda names the packages for one more that uses micromamba. The first of
	// those gets the version.
	Install [][]string
	Conda   []string
}

// Micromamba gets the other toolchains. It is only ever looked for.
var Micromamba = Toolchain{Name: "micromamba", Program: "micromamba", Probe: `"$p" --version`}

// Release is a series of versions, such as 3.9, and the day that it came out, as
// YYYY-MM-DD.
type Release struct{ Version, Day string }

func (r Release) time() time.Time {
	t, _ := time.Parse(time.DateOnly, r.Day) // written in the recipe
	return t
}

// Root returns what stands in a script for the toolchain's folder, such as $PYTHON_ROOT.
func (t *Toolchain) Root() string { return "$" + strings.ToUpper(t.Name) + "_ROOT" }

// Version returns what stands in a script for the version chosen, such as $PYTHON_VERSION.
func (t *Toolchain) Version() string { return "$" + strings.ToUpper(t.Name) + "_VERSION" }

// Commands returns the commands that get the toolchain where none that fits is installed.
func (t *Toolchain) Commands() (commands []verdict.Command) {
	conda := []string{"micromamba", "create", "-qy", "--no-rc", "-r", "mamba", "-c", "conda-forge", "-p", t.Root(), t.Conda[0] + "=" + t.Version()}
	for _, args := range append(slices.Clone(t.Install), append(conda, t.Conda[1:]...)) {
		commands = append(commands, verdict.Command{Stage: verdict.StageTool, Args: args, Network: true})
	}
	return commands
}

// Declared is what a tree says of a toolchain's version. Each is a plain number such as
// 3.9, as [VersionIn] returns it, or is empty.
type Declared struct {
	// Pinned comes from a version file.
	Pinned string
	// Min and Below come from a manifest.
	Min, Below string
	// Tested comes from a CI matrix or the like.
	Tested []string
}

// Need is the choice of a toolchain for one commit.
type Need struct {
	*Toolchain
	// Wanted is the version to get if none that is installed fits.
	Wanted   string
	declared Declared
	// fitting lists the series that do as well as Wanted.
	fitting []string
	// exact is set where the user asked for Wanted and no other.
	exact bool
	// from and below bound what fits, for a toolchain with no releases to choose from.
	from, below string
}

// Choose returns the version for a commit made at that time. It is the one that the
// tree pins, else the newest that the tree tests, else the newest that had settled by
// then, all within the tree's bounds.
func (t *Toolchain) Choose(d Declared, at time.Time) Need {
	n := Need{Toolchain: t, declared: d}
	allowed := slices.DeleteFunc(slices.Clone(t.Releases), func(r Release) bool { return !d.allows(r.Version) })
	if i := slices.IndexFunc(allowed, func(r Release) bool { return inSeries(d.Pinned, r.Version) }); i >= 0 {
		n.Wanted, n.fitting = allowed[i].Version, []string{allowed[i].Version}
		return n
	}
	tested := func(r Release) bool {
		return slices.ContainsFunc(d.Tested, func(version string) bool { return inSeries(version, r.Version) })
	}
	if slices.ContainsFunc(allowed, tested) {
		allowed = slices.DeleteFunc(allowed, func(r Release) bool { return !tested(r) })
	}
	if len(t.Releases) == 0 {
		n.Wanted = AnyVersion
		return n
	}
	n.Wanted = cmp.Or(d.Min, AnyVersion)
	for i, r := range allowed {
		if age := at.Sub(r.time()); i == 0 || age >= settling {
			if n.Wanted = r.Version; age <= lifetime {
				n.fitting = append(n.fitting, r.Version)
			}
		}
	}
	if t.Lasting && d.Min != "" && compare(n.Wanted, d.Min) < 0 {
		n.Wanted = d.Min
	}
	n.fitting = append(n.fitting, n.Wanted)
	return n
}

// Exactly returns the need for that version and no other.
func (t *Toolchain) Exactly(version string) Need {
	return Need{Toolchain: t, Wanted: version, fitting: []string{version}, exact: true}
}

// Preferring returns the need for a version, which any from one version and below another
// serves as well. Other versions within the tree's bounds are a last resort.
func (n Need) Preferring(wanted, from, below string) Need {
	if !n.exact {
		n.Wanted, n.from, n.below = wanted, from, below
	}
	return n
}

// Fits reports whether an installation does as well as the version wanted.
func (n Need) Fits(i Installation) bool {
	version := i.Version
	if !n.exact && (n.Lasting || len(n.Releases) == 0) {
		return n.declared.allows(version) && Declared{Min: n.from, Below: n.below}.allows(version)
	}
	return n.declared.allows(version) && slices.ContainsFunc(n.fitting, func(series string) bool { return inSeries(version, series) })
}

// NewerThan reports whether the version wanted came out after that time.
func (n Need) NewerThan(at time.Time) bool { return n.settled(n.Wanted).After(at.Add(settling)) }

// String names the toolchain and its version.
func (n Need) String() string { return strings.TrimSuffix(n.Name+" "+n.Wanted, " "+AnyVersion) }

// series returns the release that a version belongs to, or else the version.
func (t *Toolchain) series(version string) string {
	if i := slices.IndexFunc(t.Releases, func(r Release) bool { return inSeries(version, r.Version) }); i >= 0 {
		return t.Releases[i].Version
	}
	return VersionIn(version)
}

// settled returns the time by which packages supported a version, or zero.
func (t *Toolchain) settled(version string) time.Time {
	if i := slices.IndexFunc(t.Releases, func(r Release) bool { return inSeries(version, r.Version) }); i >= 0 && !t.Lasting {
		return t.Releases[i].time().Add(settling)
	}
	return time.Time{}
}

// allows reports whether a version, or some version of a series, is within the bounds.
func (d Declared) allows(version string) bool {
	return (d.Min == "" || compare(version, d.Min) >= 0 || inSeries(d.Min, version)) && (d.Below == "" || compare(version, d.Below) < 0)
}

var versionNumber = regexp.MustCompile(`\d{1,4}(\.\d{1,4}){0,2}`)

// VersionIn returns the first version number in text, or "".
func VersionIn(text string) string { return versionNumber.FindString(text) }

// Newest returns the highest of some versions.
func Newest(versions ...string) string { return slices.MaxFunc(versions, compare) }

func inSeries(version, series string) bool { return strings.HasPrefix(version+".", series+".") }

func compare(a, b string) int { return slices.Compare(numbers(a), numbers(b)) }

func numbers(version string) []int {
	parts := make([]int, 3)
	for i, part := range strings.SplitN(version, ".", len(parts)) {
		parts[i], _ = strconv.Atoi(part) // anything else counts as 0
	}
	return parts
}
