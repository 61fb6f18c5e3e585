// Package storekey names every key of the store, so this one file is the store's
// whole layout. Every later release must be able to read what an earlier one wrote
// under these keys.
package storekey

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"
)

// Open marks a run that a command started and has not seen end.
func Open(run string) string { return "open/" + segment(run) }

// Result holds a run's verdict or ratification.
func Result(run string) string { return "verdicts/" + segment(run) + ".json" }

// Superseded marks a result that --fresh set out to replace, until a run has done so.
func Superseded(run string) string { return "superseded/" + segment(run) }

// Parked holds the provisional verdict of a run at the gate, with its plan.
func Parked(run string) string { return "parked/" + segment(run) + ".json" }

// Hook holds what a hook printed for a claim, given the call with that digest. The
// key starts with the run's [RepliesPrefix], so it is deleted with the replies.
func Hook(run string, claim int, digest string) string {
	return fmt.Sprintf("%s/hook-%d-%s.json", RepliesPrefix(run), claim, digest)
}

// TrustedHook holds the approval of the text of a hook with that digest.
func TrustedHook(host, repo, digest string) string {
	return "trusted-hooks/" + RepoFolder(host, repo) + "/" + segment(digest) + ".json"
}

// Issue holds the snapshot of an issue that a run read.
func Issue(run string, number int) string {
	return fmt.Sprintf("snapshots/%s.%d.json", segment(run), number)
}

// Config holds a repository's config.
func Config(digest string) string { return "configs/" + digest + ".json" }

// Pool holds issues to search for duplicates, one JSON object a line.
func Pool(hash string) string { return "pools/" + hash + ".jsonl" }

// File holds a piece of evidence from outside git.
func File(hash string) string { return "files/" + hash }

// Check holds what the runs of one check on one tree gave.
func Check(digest string) string { return "checks/" + digest + ".json" }

// Loop holds the waves of one work tree.
func Loop(digest string) string { return "loops/" + digest + ".json" }

// Pinned holds the contracts of a clone's loops, as they were first read or last installed.
func Pinned(digest string) string { return "pinned/" + digest + ".json" }

// Payload holds a value that is too bulky for a history, as Temporal encodes it.
func Payload(hash string) string { return "payloads/" + segment(hash) }

// RepliesPrefix starts the key of every model reply kept for a workflow. It covers
// the workflow's children too, since their ids start with its id.
func RepliesPrefix(workflow string) string { return "replies/" + segment(workflow) }

// Reply holds a model's reply to the request with that digest.
func Reply(workflow, digest string) string {
	return RepliesPrefix(workflow) + "/" + digest + ".json"
}

// Prefix turns the key of an id into the start of the keys of all ids that start with it.
func Prefix(key string) string { return strings.TrimSuffix(key, ".json") }

// segment escapes an id as one path element. Another application may have chosen the id.
func segment(id string) string { return url.PathEscape(id) }

// Lineage holds a list of the latest verdicts on one issue. They may be of any
// commit, but share the issue's text and the settings.
func Lineage(lineage string) string { return "lineages/" + segment(lineage) + ".json" }

// Mirror says which [Pool] holds a repository's issues, and how current it is.
func Mirror(host, repo string) string { return "mirrors/" + RepoFolder(host, repo) + ".json" }

// Given says which [Pool] holds the last file of a repository's issues that was swept.
func Given(host, repo string) string { return "given/" + RepoFolder(host, repo) + ".json" }

// Repo holds the name of a repository that has verdicts, and where its clone last was.
func Repo(host, repo string) string { return ReposPrefix + RepoFolder(host, repo) + ".json" }

// ReposPrefix starts every [Repo] key.
const ReposPrefix = "repos/"

// DecisionsPrefix starts the keys of what maintainers decided on a repository's issues.
func DecisionsPrefix(host, repo string) string { return "decisions/" + RepoFolder(host, repo) + "/" }

// WrittenPrefix starts the keys of what skeptic has written on a repository's issues.
func WrittenPrefix(host, repo string) string { return "written/" + RepoFolder(host, repo) + "/" }

// PostsPrefix starts the keys of the posts of a repository's last publish.
func PostsPrefix(host, repo string) string { return "posts/" + RepoFolder(host, repo) + "/" }

// Numbered is the key with that number below a prefix.
func Numbered(prefix string, n int) string { return prefix + strconv.Itoa(n) + ".json" }

// NumberOf undoes [Numbered]. It returns 0 for any other key.
func NumberOf(prefix, key string) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(key, prefix), ".json"))
	return n
}

// SyncPrefix starts the keys of a sync that a sweep has not finished.
func SyncPrefix(sweep string) string { return "syncs/" + segment(sweep) + "/" }

// FleetServer holds the model server that a namespace's workers use. The argument
// models is the digest of their models.
func FleetServer(namespace, models string) string {
	return "servers/" + segment(namespace) + "-" + models
}

// Pace holds the rate at which a sweep may ask its models.
func Pace(sweep string) string { return "paces/" + segment(sweep) + ".json" }

// SweepName returns a unique name for a sweep, whose run id may be used again. The
// names of a repository's sweeps sort by when they started.
func SweepName(host, repo, run string, started time.Time) string {
	return RepoFolder(host, repo) + "/" + started.UTC().Format(startLayout) + "-" + segment(run)
}

const startLayout = "20060102T150405.000"

// SweepStart returns the time in a [SweepName], or zero for any other text.
func SweepStart(name string) time.Time {
	stamp, _, _ := strings.Cut(path.Base(name), "-")
	started, _ := time.Parse(startLayout, stamp)
	return started
}

// Sweep holds the sweep with that [SweepName].
func Sweep(name string) string { return SweepsPrefix + name + ".json" }

// SweepsPrefix starts every [Sweep] key.
const SweepsPrefix = "sweeps/"

// PlanPrefix starts the keys that a sweep needs only until it ends. Given a
// [RepoFolder] as name, it covers all the sweeps of that repository.
func PlanPrefix(name string) string { return "plans/" + name + "/" }

// RepoFolder is the folder of every [SweepName] of a repository.
func RepoFolder(host, repo string) string {
	return segment(strings.ReplaceAll(strings.ToLower(cmp.Or(host, "local")+"/"+repo), "/", "+"))
}
