package checks

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

func (c Checker) file(ctx context.Context, check verdict.Check) (verdict.CriterionResult, error) {
	path := contractfile.Relative(check.File)
	concerns := func(file string) bool { return strings.HasPrefix(file+"/", path+"/") }
	return c.onFiles(ctx, concerns, func(f files) (verdict.CriterionResult, error) {
		if file, outside := c.Outside[path]; outside {
			return c.outsideFile(ctx, check, file)
		}
		return c.committedFile(ctx, check, f, path)
	})
}

func (c Checker) committedFile(ctx context.Context, check verdict.Check, f files, path string) (verdict.CriterionResult, error) {
	if !contractfile.MustExist(check) && f.Has(path) {
		return citing(found(verdict.Fail, "%s exists", path), f.cite(path)), nil
	}
	target, err := f.follow(ctx, path)
	if err != nil {
		return verdict.CriterionResult{}, err
	}
	switch entry, _ := f.Lookup(target); {
	case !f.Has(target):
		return missingFile(f, path, target, contractfile.MustExist(check)), nil
	case !contractfile.ReadsContent(check):
		return citing(found(passIf(contractfile.MustExist(check)), "%s exists", path), f.cite(target)), nil
	case !entry.Regular():
		return found(verdict.Fail, "%s is a folder, not a file", path), nil
	default:
		read := func() ([]byte, error) { return f.File(ctx, target) }
		return c.checkContent(ctx, check, f.cite(target), read, func() (string, error) { return f.SHA256(ctx, entry) })
	}
}

// missingFile settles a check whose file does not exist. It is INCONCLUSIVE if the
// path seems to be meant as a pattern.
func missingFile(f files, path, target string, mustHave bool) verdict.CriterionResult {
	absent := verdict.Evidence{Type: verdict.EvidenceAbsent, Commit: f.commit, Path: target}
	if target != path {
		return citing(found(passIf(!mustHave), "%s leads to %s, and there is no such file", path, target), absent)
	}
	pattern := glob.List{"/" + path}
	if strings.ContainsAny(path, "*?[{") {
		pattern = glob.List{path}
	}
	if i := slices.IndexFunc(f.Entries, func(e gitrepo.Entry) bool { return pattern.Match(e.Path) }); i >= 0 {
		return found(verdict.Inconclusive, "no file is spelled %s, but as a pattern that matches %s; %s", path, f.Entries[i].Path, contractfile.UseCountHint)
	}
	return citing(found(passIf(!mustHave), "there is no file %s", path), absent)
}

// outsideFile checks a file that the contract lists as evidence and git does not hold.
func (c Checker) outsideFile(ctx context.Context, check verdict.Check, file verdict.Evidence) (verdict.CriterionResult, error) {
	result := citing(found(passIf(contractfile.MustExist(check)), "%s exists", file.Path), file)
	if contractfile.ReadsContent(check) {
		var err error
		read := func() ([]byte, error) { return Exhibit{Evidence: file}.Content(ctx, c.Source) }
		if result, err = c.checkContent(ctx, check, file, read, func() (string, error) { return file.SHA256, nil }); err != nil {
			return result, err
		}
	}
	result.Why += "; it is in no commit"
	if file.InWorkTree && result.Verdict == verdict.Pass {
		result.Verdict = verdict.Inconclusive
		result.Why += ", so the result does not deliver it; commit it, or keep it beside a contract outside the repository"
	}
	return result, nil
}

func passIf(ok bool) verdict.Outcome {
	if ok {
		return verdict.Pass
	}
	return verdict.Fail
}

// combine gives the least favourable outcome of results, with the reasons for it.
func combine(results []verdict.CriterionResult) verdict.CriterionResult {
	var all verdict.CriterionResult
	var outcomes []verdict.Outcome
	for _, result := range results {
		outcomes = append(outcomes, result.Verdict)
	}
	all.Verdict = verdict.All(outcomes)
	var reasons []string
	for _, result := range results {
		if result.Verdict == all.Verdict {
			all, reasons = citing(all, result.Evidence...), append(reasons, result.Why)
			all.CouldNotRun = all.CouldNotRun || result.CouldNotRun
			all.Reproduce = cmp.Or(all.Reproduce, result.Reproduce)
		}
	}
	all.Why = strings.Join(slices.Compact(reasons), "; ")
	return all
}

// checkContent tests each assertion of a check about what a file holds. It takes
// checksum apart from read, since the checksum of an unreadable file may be known.
func (c Checker) checkContent(ctx context.Context, check verdict.Check, file verdict.Evidence,
	read func() ([]byte, error), checksum func() (string, error),
) (result verdict.CriterionResult, err error) {
	var results []verdict.CriterionResult
	if check.SHA256 != "" {
		sum, err := checksum()
		if err != nil {
			return result, err
		}
		results = append(results, citing(found(passIf(strings.EqualFold(sum, check.SHA256)), "the SHA-256 of %s is %s", file.Path, sum), file))
	}
	var content []byte
	if check.Holds+check.Lacks+check.Schema != "" {
		if content, err = read(); err != nil {
			return result, err
		}
	}
	if check.Holds != "" {
		results = append(results, checkText(file, content, check.Holds, true))
	}
	if check.Lacks != "" {
		results = append(results, checkText(file, content, check.Lacks, false))
	}
	if check.Schema != "" {
		fits, err := c.fits(ctx, file.Path, textfile.Decode(content), contractfile.Relative(check.Schema))
		if err != nil {
			return fits, err
		}
		results = append(results, citing(fits, file))
	}
	return combine(results), nil
}

// checkText looks for a text in a file, whatever its line ends. If the text is not
// found and the file's encoding is unknown, the result is INCONCLUSIVE.
func checkText(file verdict.Evidence, content []byte, want string, mustHave bool) verdict.CriterionResult {
	text, needle := content, []byte(want)
	if want != "\uFEFF" {
		text = textfile.Decode(content)
	}
	if strings.Trim(want, "\r\n") != "" { // else the line ends are what is sought
		text, needle = canonical(text), canonical(needle)
	}
	shown := secret.MaskFile(file.Path, want)
	before, _, holds := bytes.Cut(text, needle)
	switch {
	case holds:
		file.Line, file.Quote = 1+bytes.Count(before, []byte("\n")), verdict.Clip(secret.Before(shown), 200)
		return citing(found(passIf(mustHave), "%s holds %q", file.Path, verdict.Clip(shown, 120)), file)
	case gitrepo.Binary(text) || !ascii(want) && !utf8.Valid(text):
		return found(verdict.Inconclusive, "%s may or may not hold %q: %v", file.Path, verdict.Clip(shown, 120), textfile.ErrEncoding)
	case file.Type == verdict.EvidenceQuote:
		file.Type, file.Quote = verdict.EvidenceAbsent, verdict.Clip(shown, 200)
	}
	return citing(found(passIf(!mustHave), "%s lacks %q", file.Path, verdict.Clip(shown, 120)), file)
}

// canonical gives one spelling to line ends and to accented letters. It copies
// only a text that it changes.
func canonical(text []byte) []byte {
	for _, end := range []string{"\r\n", "\r"} {
		if bytes.Contains(text, []byte(end)) {
			text = bytes.ReplaceAll(text, []byte(end), []byte("\n"))
		}
	}
	return norm.NFC.Bytes(text)
}

func ascii(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}
