package verdict

// Source says where a worker finds the code.
type Source struct {
	// Repo is OWNER/NAME, or a folder's name for a clone with no GitHub remote.
	Repo string `json:"repo,omitempty"`
	// Host is the GitHub host of Repo, or empty when it has none.
	Host string `json:"host,omitempty"`
	// Dir is the absolute path of a clone. When it is empty, the worker keeps its
	// own clone of Repo.
	Dir string `json:"dir,omitempty"`
	// Commit is the commit to judge.
	Commit string `json:"commit"`
	// Extent, if set, is a digest of the clone's depth and of the tags that are
	// visible from Commit, as the command found them.
	Extent string `json:"extent,omitempty"`
}
