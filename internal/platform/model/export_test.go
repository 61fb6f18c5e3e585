package model

// NewWithHTTPClient lets a test stand in for a host without reaching it.
var NewWithHTTPClient = newClient
