package config

// Layer2 is the part of the config that says what may run, and within what limits.
type Layer2 struct{}

func (l Layer2) validate() error { return nil }
