// Package badinput marks the errors that the user can correct: a flag, a file or a
// setting. A command exits with 2 for them.
package badinput

import "fmt"

// Error is an error about the user's input.
type Error struct{ Err error }

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Errorf formats an [Error]. Its text should name the cause and the remedy.
func Errorf(format string, args ...any) error { return &Error{fmt.Errorf(format, args...)} }

// Wrap returns the results of a call, with its error, if any, made an [Error].
func Wrap[T any](value T, err error) (T, error) {
	if err != nil {
		return value, &Error{err}
	}
	return value, nil
}
