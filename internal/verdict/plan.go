package verdict

// Plan is all that one approval releases.
type Plan struct {
	// Claims are the rows that the plan is to decide.
	Claims List[int] `json:"claims"`
}
