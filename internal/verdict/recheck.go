package verdict

// Standing is what became of a citation when it was read again.
type Standing string

// The standings of a citation.
const (
	// Holds: the source says what the citation says.
	Holds Standing = "holds"
	// Moved: at another commit, the same text is on another line or path.
	Moved Standing = "moved"
	// Stale: it held where it was cited, and no longer holds at another commit.
	Stale Standing = "stale"
	// Untrue: it does not hold where it was cited.
	Untrue Standing = "false"
	// Unavailable: its source is not at hand, so it was not read.
	Unavailable Standing = "unavailable"
)

// Rechecked is one citation read again.
type Rechecked struct {
	Evidence Evidence `json:"evidence"`
	Standing Standing `json:"standing"`
	Why      string   `json:"why,omitempty"`
}

// Recheck is the result of reading a record's evidence again.
type Recheck struct {
	Format  int     `json:"format"`
	Run     string  `json:"run"`
	Verdict Verdict `json:"verdict"`
	// Commit is where the evidence was read.
	Commit string `json:"commit"`
	// OK is false when any citation is stale or false.
	OK       bool            `json:"ok"`
	Evidence List[Rechecked] `json:"evidence"`
}
