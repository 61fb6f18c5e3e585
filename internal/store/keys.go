package store

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// This file is the whole layout of the store. What a release has written under
// these keys must open in every later release.

// OpenKey marks a run that a command started and has not seen end.
func OpenKey(run string) string { return "open/" + segment(run) }

// ResultKey holds a run's verdict or ratification.
func ResultKey(run string) string { return "verdicts/" + segment(run) + ".json" }

// SupersededKey marks a result that --fresh set out to replace, until a run has done so.
func SupersededKey(run string) string { return "superseded/" + segment(run) }

// ParkedKey holds the provisional verdict of a run at the gate, with its plan.
func ParkedKey(run string) string { return "parked/" + segment(run) + ".json" }

// HookKey holds what a hook printed for a claim, given the call with that digest.
// It lies among the run's replies, and is forgotten with them.
func HookKey(run string, claim int, digest string) string {
	return fmt.Sprintf("%s/hook-%d-%s.json", RepliesPrefix(run), claim, digest)
}

// IssueKey holds the snapshot of an issue that a run read.
func IssueKey(run string, number int) string {
	return fmt.Sprintf("snapshots/%s.%d.json", segment(run), number)
}

// ConfigKey holds a repository's config.
func ConfigKey(digest string) string { return "configs/" + digest + ".json" }

// PoolKey holds issues to search for duplicates, one JSON object a line.
func PoolKey(hash string) string { return "pools/" + hash + ".jsonl" }

// FileKey holds a piece of evidence from outside git.
func FileKey(hash string) string { return "files/" + hash }

// CheckKey holds what the runs of one check on one tree gave.
func CheckKey(digest string) string { return "checks/" + digest + ".json" }

// PayloadKey holds a value that is too bulky for a history, as Temporal encodes it.
func PayloadKey(hash string) string { return "payloads/" + segment(hash) }

// RepliesPrefix starts the key of every model reply kept for a workflow and,
// since their ids extend its own, for its children.
func RepliesPrefix(workflow string) string { return "replies/" + segment(workflow) }

// ReplyKey holds a model's reply to the request with that digest.
func ReplyKey(workflow, digest string) string {
	return RepliesPrefix(workflow) + "/" + digest + ".json"
}

// namesPrefix starts the keys of the empty objects that tell one store from another.
const namesPrefix = "names/"

// segment keeps an id that another application chose within one path element.
func segment(id string) string { return url.PathEscape(id) }

// LineageKey names the latest verdicts of a lineage: of one issue, as it stands,
// under the same settings, at whichever commit.
func LineageKey(lineage string) string { return "lineages/" + segment(lineage) + ".json" }

// MirrorKey says which pool holds a repository's issues, and how current it is.
func MirrorKey(host, repo string) string { return "mirrors/" + RepoFolder(host, repo) + ".json" }

// SyncPrefix starts the keys of a sync that a sweep has not finished.
func SyncPrefix(sweep string) string { return "syncs/" + segment(sweep) + "/" }

// FleetServerKey holds the model server of a namespace's workers, whose models have that digest.
func FleetServerKey(namespace, models string) string {
	return "servers/" + segment(namespace) + "-" + models
}

// PaceKey holds the rate at which a sweep may ask its models.
func PaceKey(sweep string) string { return "paces/" + segment(sweep) + ".json" }

// SweepName tells one sweep from the others of its run's id. A repository's
// sort in the order in which they started.
func SweepName(host, repo, run string, started time.Time) string {
	return RepoFolder(host, repo) + "/" + started.UTC().Format("20060102T150405.000") + "-" + segment(run)
}

// SweepKey holds the sweep with that [SweepName].
func SweepKey(name string) string { return SweepsPrefix + name + ".json" }

// SweepsPrefix starts every [SweepKey].
const SweepsPrefix = "sweeps/"

// PlanPrefix starts the keys of what a sweep needs only until it ends. Given a
// folder of names, it starts those of all the sweeps in it.
func PlanPrefix(name string) string { return "plans/" + name + "/" }

// RepoFolder is the folder of every [SweepName] of a repository.
func RepoFolder(host, repo string) string {
	return segment(strings.ReplaceAll(strings.ToLower(cmp.Or(host, "local")+"/"+repo), "/", "+"))
}
