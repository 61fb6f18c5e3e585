package recipe

import (
	"errors"
	"fmt"
)

// RefusedError is about a request that will not be run. Its text says what to
// change, and is fit to show to the model that made the request.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return e.Reason }

// Refuse returns a [*RefusedError] with a formatted reason.
func Refuse(format string, args ...any) error { return &RefusedError{fmt.Sprintf(format, args...)} }

// Refused reports whether err is or wraps a [*RefusedError].
func Refused(err error) bool {
	_, ok := errors.AsType[*RefusedError](err)
	return ok
}
