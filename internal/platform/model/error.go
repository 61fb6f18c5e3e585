package model

import "time"

// ErrorKind says what to do about a failure.
type ErrorKind string

// The kinds of failure.
const (
	// Temporary: a 5xx, a timeout, a broken connection, or a 200 that holds no
	// completion. Try again.
	Temporary ErrorKind = "temporary"
	// RateLimited: try again, after RetryAfter if that is set.
	RateLimited ErrorKind = "rate-limited"
	// Quota: the account cannot pay. Waiting does not help.
	Quota ErrorKind = "quota"
	// Overflow: the request does not fit the model's context. Send less.
	Overflow ErrorKind = "overflow"
	// Rejected: a bad key, an unknown model or another fault in the settings.
	Rejected ErrorKind = "rejected"
)

// Error is a request that got no reply.
type Error struct {
	Kind ErrorKind
	// RetryAfter is how long the server asked to be left alone, or 0.
	RetryAfter time.Duration
	// Message names the model, the cause and the remedy. It never holds the key.
	Message string
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }
