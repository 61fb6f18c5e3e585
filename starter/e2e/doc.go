// Package e2e holds the tests that drive the built binary, against the real
// embedded server and local fakes of GitHub and the model.
//
// They build the binary once. Set SKEPTIC_E2E_BINARY to use one that is built.
package e2e
