package reader

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/secret"
)

const (
	// defaultOutput leaves room for reasoning, which counts against the cap. OpenAI
	// advises at least 25,000 tokens.
	defaultOutput = 32_000
	minOutput     = 400
	// answerReserve is what a last turn is expected to add to the conversation.
	answerReserve = 4_000

	dropped   = "[Dropped to fit the context. Read it again if you need it.]"
	readFirst = "You have read nothing yet. Call the read or search tool first. Then give the whole answer again, citing only what you were shown."
	notRun    = "Not run: too many calls in one turn. Ask again if you need it."
	answerNow = "There is no more reading. Call the answer tool now, with only what you have seen."
)

// conversation keeps one job's messages within the session's limits.
type conversation struct {
	session Session
	request model.Request
	tools   []Tool
	answer  model.Tool
	usage   verdict.Usage
	// sent are the requests that got a reply.
	sent []model.Request
	// closed is set once the model may no longer read, and must answer.
	closed bool
	// read is set once a tool was called.
	read bool
	// rejected is the last reply, if it was an answer that was sent back.
	rejected *model.Message
	// reason is [verdict.OverCap] once the tokens have run out.
	reason verdict.Reason
}

func newConversation(s Session, system string, task model.Message, tools []Tool, answer model.Tool) *conversation {
	c := &conversation{session: s, tools: tools, answer: answer, closed: len(tools) == 0}
	c.request = model.Request{Model: s.Model, System: system, Messages: []model.Message{task}, Effort: s.Effort}
	for _, tool := range tools {
		c.request.Tools = append(c.request.Tools, tool.spec)
	}
	c.request.Tools = append(c.request.Tools, answer)
	return c
}

// send asks for the next reply. It demands the answer if last is set, or if the tokens
// left would not pay for both this turn and an answer.
func (c *conversation) send(ctx context.Context, last bool) (reply model.Reply, failed string, err error) {
	left := c.session.Tokens - c.usage.Tokens()
	if !c.closed && (last || left < 2*c.request.Tokens()+answerReserve) {
		c.closed, c.request.Force = true, answerTool
		c.add(model.Message{Role: model.User, Text: answerNow})
	}
	const tooLarge = "the request does not fit the model's context; set SKEPTIC_MODEL_CONTEXT to its true size, or use a larger model"
	output := c.session.maxOutput()
	if !c.makeRoom(c.session.Context - output) {
		return reply, tooLarge, nil
	}
	if !c.trimTo(left - minOutput) {
		c.reason = verdict.OverCap
		return reply, "the cap on tokens was reached; raise max_tokens in the config", nil
	}
	for {
		c.request.MaxOutput = min(output, left-c.request.Tokens())
		reply, err = c.session.Completer.Complete(ctx, c.request)
		if failure, ok := errors.AsType[*model.Error](err); !ok || failure.Kind != model.Overflow {
			break
		}
		// The server's context is smaller than the setting says.
		before := c.request.Tokens()
		c.trimTo(before * 2 / 3)
		if output /= 2; c.request.Tokens() == before && output < 4*minOutput {
			return reply, tooLarge, nil
		}
		output = max(output, minOutput)
	}
	if err != nil {
		return reply, "", err
	}
	c.usage, c.sent = c.usage.Plus(reply.Usage), append(c.sent, c.request)
	if reply.Usage.Blocked > 0 {
		return reply, "the provider refused the request under its content policy", nil
	}
	if reply.Stop == model.Refused {
		return reply, "the model refused to answer", nil
	}
	if reply.Stop == model.Truncated {
		reply.Message = startOf(reply.Message)
	}
	c.add(reply.Message)
	return reply, "", nil
}

func (s Session) maxOutput() int { return cmp.Or(s.Output, min(defaultOutput, s.Context/4)) }

// whyMalformed says why the last reply, which drew that objection, is no answer.
func (c *conversation) whyMalformed(reply model.Reply, objection string) string {
	switch {
	case reply.Stop == model.Truncated && c.request.MaxOutput < c.session.maxOutput():
		return "the model's reply was cut off by the tokens left; raise max_tokens in the config, or lower SKEPTIC_MODEL_EFFORT"
	case reply.Stop == model.Truncated:
		return "the model's reply was cut off at its cap; raise SKEPTIC_MODEL_OUTPUT, or lower SKEPTIC_MODEL_EFFORT"
	case objection == answerNow:
		return "the model went on reading after its last turn"
	}
	return "the model's answer was malformed"
}

// startOf keeps only the start of a message that was cut off. The rest is mostly
// repetition, which would fill the context and which the model would continue.
func startOf(message model.Message) model.Message {
	const kept = 300
	message.Text, message.Calls = verdict.Clip(message.Text, kept), slices.Clone(message.Calls[:min(len(message.Calls), maxCallsInTurn)])
	if len(message.Parts) > 0 {
		message.Parts = []model.Part{{Text: message.Text, Phase: message.Parts[0].Phase}}
	}
	for i, call := range message.Calls {
		if !json.Valid([]byte(call.Arguments)) {
			message.Calls[i].Arguments = verdict.Clip(call.Arguments, kept)
		}
	}
	return message
}

func (c *conversation) add(message model.Message) {
	c.request.Messages = append(c.request.Messages, message)
}

// trimTo drops the oldest tool results until the request is at most tokens
// long, and reports whether it then is. The task itself is never cut.
func (c *conversation) trimTo(tokens int) bool { return c.trimBefore(len(c.request.Messages), tokens) }

// makeRoom is like trimTo. But each cut spoils the server's prompt cache, so it also drops
// more of the results that the model has seen, to leave room for the next turns.
func (c *conversation) makeRoom(tokens int) bool {
	if c.request.Tokens() > tokens && len(c.sent) > 0 {
		c.trimBefore(len(c.sent[len(c.sent)-1].Messages), tokens*2/3)
	}
	return c.trimTo(tokens)
}

func (c *conversation) trimBefore(end, tokens int) bool {
	for i, message := range c.request.Messages[:end] {
		if message.Role == model.ToolResult && len(message.Text) > len(dropped) && c.request.Tokens() > tokens {
			c.request.Messages = slices.Clone(c.request.Messages) // a Completer may hold the last request
			c.request.Messages[i].Text = dropped
		}
	}
	return c.request.Tokens() <= tokens
}

// wantsToRead reports whether reply calls for tools that it may still use. Tools
// called beside an answer are not run: the answer cannot rest on them.
func (c *conversation) wantsToRead(reply model.Reply) bool {
	return !c.closed && len(reply.Message.Calls) > 0 && !slices.ContainsFunc(reply.Message.Calls, isAnswer)
}

// runTools answers every call of a reply. The last answer says how many turns of
// reading are left.
func (c *conversation) runTools(ctx context.Context, reply model.Reply, turnsLeft int) error {
	c.read, c.rejected = true, nil
	for i, call := range reply.Message.Calls {
		text := notRun
		if i < maxCallsInTurn {
			var err error
			if text, err = c.runTool(ctx, call); err != nil {
				return err
			}
		}
		if i == len(reply.Message.Calls)-1 && turnsLeft > 0 {
			text = fmt.Sprintf("%s\n[Turns of reading left: at most %d.]", strings.TrimSuffix(text, "\n"), turnsLeft)
		}
		c.add(model.Message{Role: model.ToolResult, CallID: call.ID, Text: strings.ToValidUTF8(secret.Mask(text), "\uFFFD")})
	}
	return nil
}

func (c *conversation) runTool(ctx context.Context, call model.Call) (string, error) {
	i := slices.IndexFunc(c.tools, func(t Tool) bool { return t.spec.Name == call.Name })
	if i < 0 {
		return fmt.Sprintf("There is no tool %q. You can only read, with the tools offered.", verdict.Clip(call.Name, 60)), nil
	}
	return c.tools[i].run(ctx, call.Arguments)
}

// repeats reports whether reply is, word for word, the one just rejected. Objecting
// again would only pay for the same reply a third time.
func (c *conversation) repeats(reply model.Reply) bool {
	same := func(a, b model.Call) bool { return a.Name == b.Name && a.Arguments == b.Arguments }
	return c.rejected != nil && c.rejected.Text == reply.Message.Text && slices.EqualFunc(c.rejected.Calls, reply.Message.Calls, same)
}

// object tells the model what is wrong with its reply.
func (c *conversation) object(reply model.Reply, objections []string) {
	c.rejected = &reply.Message
	if c.request.Force != "" && !slices.ContainsFunc(reply.Message.Calls, isAnswer) {
		// The server ignored the demand. Only taking the other tools away is left.
		c.request.Force, c.request.Tools = "", []model.Tool{c.answer}
	}
	remedy := "Correct it, and give the whole answer again."
	if !c.read && !c.closed {
		remedy = readFirst
	}
	text := "Your answer was not accepted:\n- " + secret.Mask(strings.Join(objections, "\n- ")) + "\n" + remedy
	if len(reply.Message.Calls) == 0 {
		c.add(model.Message{Role: model.User, Text: text})
	}
	for _, call := range reply.Message.Calls {
		c.add(model.Message{Role: model.ToolResult, CallID: call.ID, Text: text})
		text = "Not run."
	}
}
