package verdict

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
)

// PlanKind says what a plan runs.
type PlanKind string

// The kinds of plan.
const (
	PlanBuild        PlanKind = "build"        // the project's build
	PlanTest         PlanKind = "test"         // a test that is in the tree
	PlanRecipe       PlanKind = "recipe"       // a recipe that the config names
	PlanReproduction PlanKind = "reproduction" // a test that a model wrote
	PlanHook         PlanKind = "hook"         // a hook of an agent, on inputs that a model wrote
)

// NoSandbox is the Sandbox of a plan that runs directly on the host.
const NoSandbox = "none"

// Plan is everything that one approval allows to run.
type Plan struct {
	// Claims are the rows that the plan is to decide.
	Claims List[int] `json:"claims"`
	Kind   PlanKind  `json:"kind"`
	Recipe string    `json:"recipe"`
	// Test is the test to run and Path its file. For a build, Path picks the
	// project in a repository that holds several.
	Test string `json:"test,omitempty"`
	Path string `json:"path,omitempty"`
	Race bool   `json:"race,omitempty"`
	// Hook is set for [PlanHook]. Expect then states its symptom.
	Hook *HookPlan `json:"hook,omitempty"`
	// Expect is what a failure must print to be the one claimed. When it is empty,
	// the claim is only that the build or the test fails. A failure then counts only
	// if the same plan passes at Control or at Working.
	Expect string `json:"expect"`

	Commit string `json:"commit"`
	// Control is the commit of the reported version, or empty with none.
	Control string `json:"control"`
	// Working is the commit of a version that is said to work. Only a plan with no
	// Expect has one.
	Working string `json:"working,omitempty"`
	// Bisect is nil when there is nothing between Control and Commit.
	Bisect *Range `json:"bisect"`
	// NextControls take Control's place in turn, while the run passes at Commit and no
	// control has shown the symptom.
	NextControls []Control `json:"next_controls,omitempty"`
	// LikelyFix is where a bisection starts, if it is in the range.
	LikelyFix string `json:"likely_fix,omitempty"`

	// Scripts are the commands for every commit that may be used, those for
	// Commit first. A commit that would need any other command is skipped.
	Scripts List[Script] `json:"scripts"`
	// Pins replace the config's, and what skeptic would choose, at every commit.
	Pins Pins `json:"pins,omitzero"`
	// Files are added to the tree once dependencies have been fetched.
	Files List[PlanFile] `json:"files"`
	// Replace lets Files take the place of the tree's own copies.
	Replace bool `json:"replace,omitempty"`

	// HealthTests are existing tests. If Test fails short of its own assertion, the same
	// commands run them in its place, until one passes and shows the environment to work.
	HealthTests []HealthTest `json:"health_tests,omitempty"`

	// Sandbox names what isolates the commands, or is [NoSandbox].
	Sandbox string       `json:"sandbox"`
	Limits  Limits       `json:"limits"`
	Notes   List[string] `json:"notes"`
}

// Control is a commit to compare with, and the range to bisect if the two differ.
type Control struct {
	Commit string `json:"commit"`
	Bisect *Range `json:"bisect"`
}

// Controls returns all the plan's controls, in the order in which they are tried.
func (p Plan) Controls() []Control {
	if p.Control == "" {
		return nil
	}
	return append([]Control{{p.Control, p.Bisect}}, p.NextControls...)
}

// HealthTest is an existing test of the project.
type HealthTest struct {
	Path string `json:"path"`
	Test string `json:"test"`
}

func (t HealthTest) String() string { return t.Path + "::" + t.Test }

// Range is the commits that a bisection may use. They are the ancestors of To that
// are not ancestors of From, and the commits that those branch from.
type Range struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Commits int    `json:"commits"`
	// MaxAttempts is how many of them may be run.
	MaxAttempts int `json:"max_attempts"`
}

// Script is what runs at the commits that share one layout. In its arguments
// and variables, $SCRATCH is the scratch folder. $DEPENDENCIES, $AS_OF and the likes of
// $GO_ROOT and $GO_VERSION are those of each commit's environment.
type Script struct {
	// Layout says which commits the script is for, such as "a Go module".
	Layout string `json:"layout"`
	// Tree is the folder, below $SCRATCH, that the commit is exported to.
	Tree string `json:"tree"`
	// Env is set for every command, as NAME=VALUE.
	Env      List[string]  `json:"env"`
	Commands List[Command] `json:"commands"`
}

// Stage says what a command is for.
type Stage string

// The stages, in the order in which they run.
const (
	StageTool     Stage = "tool"     // gets a toolchain into the cache, with network
	StageDownload Stage = "download" // gets dependencies into the cache, with network; sees only manifests
	StageInstall  Stage = "install"  // builds them there; sees only manifests
	StageFetch    Stage = "fetch"    // gets dependencies into the export, with network
	StageLink     Stage = "link"     // makes the cached dependencies usable from the export
	StageWarm     Stage = "warm"     // compiles Go packages from outside the tree into a shared cache
	StageGenerate Stage = "generate" // makes a project from a template
	StageBuild    Stage = "build"
	StageTest     Stage = "test"
	StageCheckout Stage = "checkout" // makes the export a git repository, for a hook
	StageIndex    Stage = "index"    // stages the files of the hook's input
	StageHook     Stage = "hook"
)

// Prepares reports whether a stage comes before any of the project's own, so that its
// failure says nothing of the code.
func (s Stage) Prepares() bool {
	return s.Online() || s == StageInstall || s == StageLink || s == StageWarm || s == StageCheckout || s == StageIndex
}

// Online reports whether the commands of a stage have network.
func (s Stage) Online() bool { return s == StageTool || s == StageDownload || s == StageFetch }

// Command is one argument list of a script.
type Command struct {
	Stage Stage        `json:"stage"`
	Args  List[string] `json:"args"`
	// Dir is the working folder, below $SCRATCH.
	Dir string `json:"dir"`
	// Env is set after the script's own.
	Env     List[string] `json:"env"`
	Network bool         `json:"network"`
	// Optional lets the script go on when the command fails.
	Optional bool `json:"optional,omitempty"`
}

// PlanFile is a file that a plan adds to the tree.
type PlanFile struct {
	Path    string `json:"path"    yaml:"path"`
	Content string `json:"content" yaml:"content"`
}

// Limits are the caps on each command.
type Limits struct {
	Seconds   int `json:"seconds"`
	MemoryMiB int `json:"memory_mib"`
	Processes int `json:"processes"`
	OutputKiB int `json:"output_kib"`
}

// Digest is the SHA-256, in hex, of everything in the plan. It is the same
// after the plan has been through JSON.
func (p Plan) Digest() string {
	encoded, _ := json.Marshal(p) //workflowcheck:ignore strings, numbers and lists of them always encode, and the same way
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}

// Revises reports whether p is a reproduction that differs from approved in the text of
// its files, and in nothing else.
func (p Plan) Revises(approved Plan) bool {
	samePaths := slices.EqualFunc(p.Files, approved.Files, func(a, b PlanFile) bool { return a.Path == b.Path })
	sameText := slices.Equal(p.Files, approved.Files)
	p.Files = approved.Files
	return p.Kind == PlanReproduction && samePaths && !sameText && p.Digest() == approved.Digest()
}
