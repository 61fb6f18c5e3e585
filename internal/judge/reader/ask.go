// Package reader lets a model read a repository through read-only tools until it
// gives an answer that code accepts. Turns and tokens are limited. Start with [Ask];
// the tools are in [Toolset].
package reader

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/secret"
)

const (
	answerTool = "answer"
	// maxCorrections is how often an answer that code objects to is sent back.
	maxCorrections = 2
	maxCallsInTurn = 8
)

// Session is a model, and what one job may spend on it.
type Session struct {
	Completer model.Completer
	Model     string
	// Context is how many tokens one request and its reply may hold.
	Context int
	// Output caps one reply. With 0, the cap follows from Context.
	Output int
	// Effort is passed to the model as it is.
	Effort string
	// Tokens caps the input and output of all requests together.
	Tokens int
	// Forget, if set, is given the requests of a job that got no usable answer. It
	// should drop their stored replies, so that the next run asks the model again.
	Forget func(context.Context, []model.Request) error
}

// NewSession returns a session with one of the models, under their settings.
func NewSession(completer model.Completer, models protocol.Models, name string, tokens int) Session {
	return Session{Completer: completer, Model: name, Context: models.Context, Output: models.Output, Effort: models.Effort, Tokens: tokens}
}

// MaxThreadBytes returns how much of an issue's text one request may carry. The
// rest of the context is left for instructions, code and the reply.
func (s Session) MaxThreadBytes() int { return min(s.Context*3/4, 64<<10) }

// Job is one question. The model answers with an A, which code turns into an R.
type Job[A, R any] struct {
	System, Task string
	// Shared goes before Task. It is the text that related jobs start with too, so that a
	// server's prompt cache serves them all.
	Shared string
	Images []model.Image
	Tools  []Tool
	// Turns is how many replies may ask for tools before an answer is due.
	Turns int
	// Lengths gives the required lengths of lists in A, by their JSON names.
	Lengths map[string]int
	// Unused names fields of A, at any depth, that the model is not told of.
	Unused []string
	// Accept returns what can be kept of an answer, and what is wrong with it. It
	// must return a safe R even when it objects, because the last R is the job's
	// result.
	Accept func(ctx context.Context, answer A) (result R, objections []string, err error)
	// Empty, if set, reports whether nothing could be kept of an answer that Accept
	// objected to.
	Empty func(R) bool
}

// Result is how a job ended.
type Result[R any] struct {
	Value R
	// Failed says why there is no Value, or is empty if there is one.
	Failed string
	// Reason is [verdict.OverCap] if that is why the job failed.
	Reason verdict.Reason
	Usage  verdict.Usage
}

// Ask runs a job to its end. The result is a failed one if the model refuses, gives
// no valid answer, or runs out of turns or tokens. Ask returns an error only if the
// model cannot be reached or paid for, or if git fails.
func Ask[A, R any](ctx context.Context, s Session, job Job[A, R]) (Result[R], error) {
	answer, err := describeTool[A](answerTool, "Give your final answer. Call it alone, once you have read what you need.", job.Lengths, job.Unused...)
	if err != nil {
		return Result[R]{}, err
	}
	c := newConversation(s, job.System, job.firstMessage(), job.Tools, answer)

	var result Result[R]
	var objections []string
	answered, corrections := false, 0
	for turn := 0; corrections <= maxCorrections; turn++ {
		reply, failed, err := c.send(ctx, turn >= job.Turns)
		if err != nil {
			return Result[R]{}, err
		}
		if failed != "" {
			result.Failed, result.Reason = failed, c.reason
			break
		}
		if c.wantsToRead(reply) {
			if err := c.runTools(ctx, reply, job.Turns-turn-1); err != nil {
				return Result[R]{}, err
			}
			continue
		}
		if given, malformed := decodeAnswer[A](reply); malformed != "" {
			result.Failed, objections = c.whyMalformed(reply, malformed), []string{malformed}
		} else if result.Value, objections, err = job.Accept(ctx, given); err != nil {
			return Result[R]{}, err
		} else {
			answered = true
		}
		if len(objections) == 0 || c.repeats(reply) {
			break
		}
		corrections++
		c.object(reply, objections)
	}
	if result.Usage = c.usage; answered {
		result.Failed, result.Reason = "", ""
	}
	// A job that ran out of tokens before any bad answer keeps its replies. Asking
	// again would not help it; only a higher cap would.
	unusable := c.usage.Blocked > 0 || !answered && (result.Reason != verdict.OverCap || corrections > 0) ||
		answered && len(objections) > 0 && job.Empty != nil && job.Empty(result.Value)
	if unusable {
		result.Usage.Unanswered, err = 1, s.forget(ctx, c.sent)
	}
	return result, err
}

func (job Job[A, R]) firstMessage() model.Message {
	if len(job.Tools) > 0 {
		// This comes last, since jobs that share all else differ in it.
		job.Task += fmt.Sprintf("\n\nTurns of reading: at most %d, of up to %d calls each.", job.Turns, maxCallsInTurn)
	}
	shared := secret.Mask(job.Shared)
	return model.Message{Role: model.User, Text: shared + secret.Mask(job.Task), Shared: len(shared), Images: job.Images}
}

func (s Session) forget(ctx context.Context, sent []model.Request) error {
	if s.Forget == nil {
		return nil
	}
	return s.Forget(ctx, sent)
}

// decodeAnswer takes the answer from its tool call. Without one, it looks for a JSON
// object in the text, since some servers ignore the demand for a call.
func decodeAnswer[A any](reply model.Reply) (answer A, malformed string) {
	text := reply.Message.Text
	if i := slices.IndexFunc(reply.Message.Calls, isAnswer); i >= 0 {
		text = reply.Message.Calls[i].Arguments
	} else if len(reply.Message.Calls) > 0 {
		return answer, answerNow
	}
	start, end := strings.IndexByte(text, '{'), strings.LastIndexByte(text, '}')
	switch {
	case reply.Stop == model.Truncated:
		return answer, "Your reply was cut off at the output limit. Think less, and call the answer tool with a shorter one."
	case start < 0 || end < start:
		return answer, "That is not an answer. Call the answer tool with one JSON object."
	}
	if err := json.Unmarshal([]byte(text[start:end+1]), &answer); err != nil {
		return answer, fmt.Sprintf("The answer does not fit the answer tool's schema: %v.", err)
	}
	return answer, ""
}

func isAnswer(call model.Call) bool { return call.Name == answerTool }
