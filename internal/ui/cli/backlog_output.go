package cli

import (
	"fmt"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/ui/report"
)

// failuresShown is how many failed issues are named beside JSON output.
const failuresShown = 10

// sweepOutput prints a sweep's summary, or its verdicts as JSON Lines, each issue's once.
type sweepOutput struct {
	sh      *shell
	flags   outputFlags
	printed map[int]bool
}

func (sh *shell) newSweepOutput(flags outputFlags) *sweepOutput {
	return &sweepOutput{sh, flags, map[int]bool{}}
}

// stream returns what prints verdicts while the sweep runs, or nil if they are not wanted.
func (o *sweepOutput) stream() func([]verdict.Record) error {
	if !o.flags.wantsJSON() {
		return nil
	}
	return func(records []verdict.Record) error {
		for _, record := range records {
			o.printed[record.Issue] = true
		}
		return emitLines(o.sh, o.flags, records)
	}
}

// finish prints the rest.
func (o *sweepOutput) finish(swept verdict.Report) error {
	sh := o.sh
	sh.status.clear()
	if !o.flags.wantsJSON() {
		return report.Text(sh.Out, swept, styleOf(sh.Out))
	}
	var records []verdict.Record
	failed := 0
	for _, issue := range swept.Sweep.Issues {
		if record, ok := swept.Records[issue.Issue]; ok && !o.printed[issue.Issue] {
			records = append(records, record)
		} else if issue.Status == verdict.StatusFailed {
			if failed++; failed <= failuresShown {
				sh.status.notify(fmt.Sprintf("#%d has no verdict, and the next sweep tries it again: %s", issue.Issue, issue.Error))
			}
		}
	}
	if failed > failuresShown {
		sh.status.notify(fmt.Sprintf("%d more failed; `skeptic report --format csv` lists them all.", failed-failuresShown))
	}
	return emitLines(sh, o.flags, records)
}
