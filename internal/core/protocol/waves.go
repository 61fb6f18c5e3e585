package protocol

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Waves returns the names of a contract's waves, in order. A contract that names none is
// one wave with no name.
func Waves(c verdict.Contract) (names []string) {
	for _, criterion := range c.Criteria {
		if criterion.Wave != "" && !slices.Contains(names, criterion.Wave) {
			names = append(names, criterion.Wave)
		}
	}
	if names == nil {
		return []string{""}
	}
	return names
}

// WaveDigest changes with what a wave's own criteria ask, and not with their ids.
func WaveDigest(c verdict.Contract, wave string) string {
	sum := sha256.New()
	for _, k := range c.Criteria {
		if k.ID = ""; k.Wave == wave {
			_ = json.NewEncoder(sum).Encode(spelledOut(c, k)) // a criterion always encodes
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// ForWave returns the contract that one wave must meet: its own criteria, those of every
// wave, and the lasting checks of the waves before it. Earlier adds to those.
func ForWave(c verdict.Contract, wave string, earlier []verdict.Criterion) verdict.Contract {
	names := Waves(c)
	for _, before := range names[:slices.Index(names, wave)] {
		earlier = slices.Concat(earlier, LastingChecks(c, before))
	}
	own := slices.DeleteFunc(slices.Clone(c.Criteria), func(k verdict.Criterion) bool { return k.Wave != "" && k.Wave != wave })
	for _, k := range earlier {
		if slices.ContainsFunc(own, func(other verdict.Criterion) bool { return reflect.DeepEqual(spelledOut(c, other).Check, k.Check) }) {
			continue
		}
		for id, n := k.ID, 2; slices.ContainsFunc(own, func(other verdict.Criterion) bool { return other.ID == k.ID }); n++ {
			k.ID = fmt.Sprintf("%s-%d", id, n)
		}
		k.Must = "Still, from an earlier wave: " + k.Must
		own = append(own, k)
	}
	c.Criteria = own
	return c
}

// LastingChecks returns the criteria of a wave that later work must go on meeting. Those
// that compare with the base are left out, since the next base holds the work.
func LastingChecks(c verdict.Contract, wave string) (lasting []verdict.Criterion) {
	for _, k := range c.Criteria {
		if (k.Wave == wave || k.Wave == "") && k.Check != nil && !k.Check.NewTests && k.Check.Reproduction == nil {
			lasting = append(lasting, spelledOut(c, k))
		}
	}
	return lasting
}

// spelledOut replaces the name of one of the contract's commands by its arguments.
func spelledOut(c verdict.Contract, k verdict.Criterion) verdict.Criterion {
	if k.Check != nil && c.Commands[k.Check.Run.Name] != nil {
		k.Check = new(*k.Check)
		k.Check.Run = verdict.Invocation{Args: c.Commands[k.Check.Run.Name]}
	}
	return k
}

// RulesAltered returns the criterion that fails work which changes what it is judged by.
// There is none if no file was altered.
func RulesAltered(files []string) []verdict.CriterionResult {
	if len(files) == 0 {
		return nil
	}
	return []verdict.CriterionResult{{
		ID: "(rules)", Must: "The work leaves the contract, skeptic's config and its hook as they are", Verdict: verdict.Fail, Basis: verdict.ByCheck,
		Why: "the work changes " + verdict.Clip(strings.Join(files, ", "), 300) +
			"; undo that, ticked boxes too. Only the owner may allow it, under may_change",
	}}
}
