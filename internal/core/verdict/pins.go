package verdict

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Pins replace what skeptic would choose for an environment. They are plain values and
// never a command, so [Pins.Check] is all that stands between them and a plan.
type Pins struct {
	// Toolchain is a version of the recipe's language, such as 3.9 or 1.22.4.
	Toolchain string `json:"toolchain,omitempty" yaml:"toolchain,omitempty"`
	// Packages come from the recipe's registry, beside the project's own dependencies.
	Packages []string `json:"packages,omitempty" yaml:"packages,omitempty"`
	// Date is the day as of which dependencies are resolved, as YYYY-MM-DD.
	Date string `json:"date,omitempty" yaml:"date,omitempty"`
	// Variables are set for the build and the test, as NAME=VALUE. They never reach a
	// command with network or the cached dependencies, and replace none of a recipe's own.
	Variables []string `json:"variables,omitempty" yaml:"variables,omitempty"`
}

const maxPinned = 32

var (
	pinnedVersion = regexp.MustCompile(`^\d{1,4}(\.\d{1,4}){0,2}$`)
	// pinnedPackage admits a name with extras and versions, but no option, path or address.
	pinnedPackage = regexp.MustCompile(`^(@\w[\w.-]*/)?[A-Za-z0-9][\w.-]{0,99}(\[[\w,-]{1,99}\])?((@[~^]?|[<>]=?|[=!~]=)\d[\w.*,<>=!-]{0,59})?$`)
	archiveSuffix = regexp.MustCompile(`(?i)\.(whl|zip|tar|gz|tgz|bz2|xz)\b`)
	// pinnedVariable admits no space, quote or absolute path, so no command fits in it.
	pinnedVariable = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,59}=([\w.,:=+-][\w.,:=+/-]{0,99})?$`)
	choosesCode    = regexp.MustCompile(`^(\w*PATH|\w*HOME|(DY)?LD_\w+|BASH_ENV|ENV)=`)
)

// IsZero reports whether nothing is pinned.
func (p Pins) IsZero() bool { return p.String() == "" }

// String lists the pins on one line.
func (p Pins) String() string {
	var said []string
	for _, pin := range [][2]string{
		{"toolchain", p.Toolchain}, {"date", p.Date}, {"packages", strings.Join(p.Packages, " ")}, {"variables", strings.Join(p.Variables, " ")},
	} {
		if pin[1] != "" {
			said = append(said, pin[0]+" "+pin[1])
		}
	}
	return strings.Join(said, "; ")
}

// Check returns the first key whose value is not allowed, and what to give instead.
// Both are empty if all is well.
func (p Pins) Check() (key, problem string) {
	if p.Toolchain != "" && !pinnedVersion.MatchString(p.Toolchain) {
		return "toolchain", `give a version such as "3.9" or "1.22.4"`
	}
	if _, err := time.Parse(time.DateOnly, p.Date); p.Date != "" && err != nil {
		return "date", "give a day such as 2021-07-01"
	}
	if len(p.Packages) > maxPinned {
		return "packages", fmt.Sprintf("give at most %d", maxPinned)
	}
	if len(p.Variables) > maxPinned {
		return "variables", fmt.Sprintf("give at most %d", maxPinned)
	}
	for _, pair := range p.Variables {
		if !pinnedVariable.MatchString(pair) || choosesCode.MatchString(pair) {
			return "variables", fmt.Sprintf("%q is not NAME=VALUE with a value of one word, such as TZ=UTC, or it chooses which programs run", Clip(pair, 80))
		}
	}
	for _, name := range p.Packages {
		if !pinnedPackage.MatchString(name) || archiveSuffix.MatchString(name) {
			return "packages", fmt.Sprintf("%q is not a name in the registry with an optional version, such as numpy<2 or jest@29", Clip(name, 80))
		}
	}
	return "", ""
}
