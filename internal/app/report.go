package app

// ReportRequest names a sweep: by its run, or else the latest of a repository.
type ReportRequest struct {
	Where Where
	Run   string
}
