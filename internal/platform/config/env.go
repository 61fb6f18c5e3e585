package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/platform/model"
)

const (
	defaultContext = 128_000
	minContext     = 4_000
	minOutput      = 500
)

// MaxBuilds is the most that [Env.Builds] may be.
const MaxBuilds = 256

// DefaultCacheBytes is the default of [Env.CacheBytes].
const DefaultCacheBytes = 20 << 30

// Env is what the environment sets.
type Env struct {
	// Home holds all state: the engine's database, the cache and, by default, the store.
	Home string
	// Store is a folder or a bucket URL.
	Store  string
	Models protocol.Models
	// ModelAPI is "responses", "chat", or empty to choose by BaseURL.
	ModelAPI string
	BaseURL  string
	APIKey   string
	// Builds is how many plans, checks and hooks this process runs at once.
	Builds int
	// CacheBytes caps the cache. Zero takes the default.
	CacheBytes int64
	// ModelTimeout bounds the wait for one reply. Zero takes the default.
	ModelTimeout time.Duration
}

// FromEnv reads the environment.
func FromEnv() (Env, error) {
	get := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	env := Env{ModelAPI: get("SKEPTIC_MODEL_API"), BaseURL: get("OPENAI_BASE_URL"), APIKey: get("OPENAI_API_KEY")}
	if !slices.Contains([]string{"", "responses", "chat"}, env.ModelAPI) {
		return Env{}, fmt.Errorf("SKEPTIC_MODEL_API is %q; set it to responses or chat, or unset it", env.ModelAPI)
	}
	var err error
	if timeout := get("SKEPTIC_MODEL_TIMEOUT"); timeout != "" {
		if env.ModelTimeout, err = time.ParseDuration(timeout); err != nil || env.ModelTimeout <= 0 {
			return Env{}, fmt.Errorf("SKEPTIC_MODEL_TIMEOUT is %q; set it to a time with its unit, such as 90s or 30m", timeout)
		}
	}
	if env.Home, err = home(); err != nil {
		return Env{}, err
	}
	if env.Builds, err = parseBuilds(get("SKEPTIC_BUILDS")); err != nil {
		return Env{}, err
	}
	if size := get("SKEPTIC_CACHE_SIZE"); size != "" {
		bytes, err := humanize.ParseBytes(size)
		if err != nil || bytes < 1e6 || bytes > 1<<60 {
			return Env{}, fmt.Errorf("SKEPTIC_CACHE_SIZE is %q; set it to a size with its unit, of 1MB or more, such as 20GiB", size)
		}
		env.CacheBytes = int64(bytes)
	}
	env.Store = cmp.Or(get("SKEPTIC_STORE"), filepath.Join(env.Home, "store"))
	env.Models, err = parseModels(get("SKEPTIC_MODEL"), get("SKEPTIC_PANEL"), get("SKEPTIC_MODEL_CONTEXT"))
	if env.Models.Model != "" || len(env.Models.Panel) > 0 {
		env.Models.Server = model.Server(env.BaseURL)
		env.Models, err = withReplySettings(env.Models, get("SKEPTIC_MODEL_OUTPUT"), get("SKEPTIC_MODEL_EFFORT"))
	}
	return env, err
}

// parseBuilds defaults to few, since each build uses every core and may take gigabytes.
func parseBuilds(text string) (int, error) {
	if text == "" {
		return min(max(runtime.GOMAXPROCS(0)/2, 2), 4), nil
	}
	builds, err := strconv.Atoi(text)
	if err != nil || builds < 1 || builds > MaxBuilds {
		return 0, fmt.Errorf("SKEPTIC_BUILDS is %q; set it to how many builds may run at once, from 1 to %d", text, MaxBuilds)
	}
	return builds, nil
}

func parseModels(reader, panel, context string) (protocol.Models, error) {
	m := protocol.Models{Model: reader}
	for name := range strings.SplitSeq(cmp.Or(panel, reader), ",") {
		if name = strings.TrimSpace(name); name != "" {
			m.Panel = append(m.Panel, name)
		}
	}
	if m.Model == "" && len(m.Panel) == 0 {
		return m, nil
	}
	tokens, err := strconv.Atoi(cmp.Or(context, strconv.Itoa(defaultContext)))
	if err != nil || tokens < minContext {
		return protocol.Models{}, fmt.Errorf("SKEPTIC_MODEL_CONTEXT is %q; set it to the model's context in tokens, at least %d", context, minContext)
	}
	m.Context = tokens
	return m, nil
}

// efforts are OpenAI's words, which other providers have taken over.
var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

func withReplySettings(m protocol.Models, output, effort string) (protocol.Models, error) {
	if m.Effort = effort; effort != "" && !slices.Contains(efforts, effort) {
		return m, fmt.Errorf("SKEPTIC_MODEL_EFFORT is %q; set it to one of %s, or unset it", effort, strings.Join(efforts, ", "))
	}
	if output == "" {
		return m, nil
	}
	var err error
	if m.Output, err = strconv.Atoi(output); err != nil || m.Output < minOutput || m.Output > m.Context/2 {
		return m, fmt.Errorf("SKEPTIC_MODEL_OUTPUT is %q; set it to how many tokens a reply may take, from %d to %d, which is half of SKEPTIC_MODEL_CONTEXT",
			output, minOutput, m.Context/2)
	}
	return m, nil
}

func home() (string, error) {
	if dir := os.Getenv("SKEPTIC_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "skeptic"), nil
	}
	dir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no folder for skeptic's state (%w); set SKEPTIC_HOME", err)
	}
	return filepath.Join(dir, ".local", "state", "skeptic"), nil
}
