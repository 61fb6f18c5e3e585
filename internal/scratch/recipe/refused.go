package recipe

import (
	"errors"
	"fmt"
)

// RefusedError is about a request that will not be run. Its text says what to
// change, and is fit to show to the model that made the request.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return e.Reason }

func Refuse(format string, args ...any) error { return &RefusedError{fmt.Sprintf(format, args...)} }

func Refused(err error) bool {
	var refusal *RefusedError
	return errors.As(err, &refusal)
}
