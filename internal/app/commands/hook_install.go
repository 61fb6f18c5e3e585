package commands

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/platform/stophook"
	"github.com/skeptic/skeptic/internal/platform/system"
)

// The agent gives the hook agentTimeout, and the hook answers within hookTimeout.
const (
	agentTimeout = 10 * time.Minute
	hookTimeout  = agentTimeout - 30*time.Second
)

// InstallRequest asks for skeptic to judge an agent's stops.
type InstallRequest struct {
	RatifyRequest
	Agent stophook.Agent
	// Flags are added to the hook's command.
	Flags []string
	// Subagents has their stops judged too. Restart forgets the waves that have passed.
	Subagents, Restart bool
}

// Installed says what [Install] did.
type Installed struct {
	File, Command string
	// Next is the name of the next wave, which may be empty.
	Next string
}

// Install registers the hook, pins the contract as it is now, and makes the work tree as
// it is now the point that work is judged against.
func Install(ctx context.Context, st *state.State, req InstallRequest) (done Installed, err error) {
	l, err := openLoop(ctx, st, req.RatifyRequest)
	if err != nil {
		return done, err
	}
	if err = l.nameContract(); err == nil {
		err = l.readFile()
	}
	if err != nil {
		return done, err
	}
	if len(protocol.ForSkeptics(l.contract).Criteria) > 0 && len(st.Env.Models.Panel) == 0 {
		st.Notify("Some criteria have no check, and need a model. Set SKEPTIC_MODEL where the agent runs, or no work will be ratified.")
	}
	if done, err = l.register(ctx, req); err != nil {
		return done, err
	}
	head := l.clone.Source.Commit
	if l.Root, l.Commit, l.Pack = head, head, ""; req.Restart {
		l.Waves = nil
	}
	work, err := l.readWork(ctx)
	if err == nil {
		err = errors.Join(l.moveTo(ctx, work, ""), l.pin(ctx, l.name, l.text))
	}
	if err != nil {
		return done, err
	}
	done.Next = l.nextWave().Name
	return done, l.save(ctx)
}

// register writes the hook into the agent's settings, and pins it.
func (l *loop) register(ctx context.Context, req InstallRequest) (Installed, error) {
	program, err := ownName()
	if err != nil {
		return Installed{}, err
	}
	command := shellquote.Join(slices.Concat([]string{program, "hook", "stop", "--timeout", hookTimeout.String()}, req.Flags, []string{"--", l.name})...)
	done, events := Installed{File: req.Agent.File(), Command: command}, []string{stophook.Stop}
	if req.Subagents {
		events = append(events, stophook.SubagentStop)
	}
	file := filepath.Join(l.root, done.File)
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	settings, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return done, err
	}
	if settings, err = stophook.Install(settings, stophook.Handler{Type: "command", Command: command, Timeout: int(agentTimeout.Seconds())}, events...); err != nil {
		return done, badinput.Errorf("%s was left as it is, since %w; mend it, and run this again", done.File, err)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return done, err
	}
	if err := system.WriteFile(file, settings, 0o644); err != nil {
		return done, err
	}
	return done, l.pin(ctx, done.File, stophook.OwnSettings(string(settings)))
}

// ownName returns "skeptic" if PATH leads to this program, so that the settings suit other
// machines too. Otherwise it returns the program's path.
func ownName() (string, error) {
	own, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("finding this program: %w", err)
	}
	found, _ := exec.LookPath("skeptic")
	ours, _ := os.Stat(own) // SameFile is false for a file that is missing
	if theirs, _ := os.Stat(found); os.SameFile(ours, theirs) {
		return "skeptic", nil
	}
	return filepath.ToSlash(own), nil // a shell would take backslashes for escapes
}
