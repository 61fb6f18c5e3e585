package commands

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/backlog/publish"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/workflows"
)

// PublishRequest says what to publish, or to take back.
type PublishRequest struct {
	// Numbers, if there are any, are the only issues. They count as named on purpose.
	Numbers []int
	Undo    bool
	// ConfigFile replaces the repository's config.
	ConfigFile string
}

// Publication is all that a publish is to write.
type Publication struct {
	Source verdict.Source
	Posts  []publish.Post
	Config config.Config
}

// ConfigOf returns a repository's config, from file or else from the clone of source. With no
// clone there, it uses the cached one, which it first fetches unless offline is set.
func ConfigOf(ctx context.Context, st *state.State, source verdict.Source, file string, offline bool) (config.Config, error) {
	var clone target.Target
	var err error
	if file == "" {
		clone, err = Clone(ctx, st, source, offline)
	}
	if err != nil {
		return config.Config{}, err
	}
	return target.Config(ctx, st, clone, file)
}

// Clone opens the clone of a repository from [FindRepo] or [Repos].
func Clone(ctx context.Context, st *state.State, source verdict.Source, offline bool) (target.Target, error) {
	where := target.Where{Dir: source.Dir, Offline: offline, Cached: source.Dir == ""}
	if source.Host != "" {
		where.Repo = source.Host + "/" + source.Repo
	} else if source.Dir == "" {
		return target.Target{}, badinput.Errorf("the clone of %s is gone; give one with -C DIR", source.Repo)
	}
	return target.Locate(ctx, st, where)
}

// PlanPublish returns what [Publish] would write. It does not ask GitHub's API.
func PlanPublish(ctx context.Context, st *state.State, reader *triage.Reader, req PublishRequest) (p Publication, err error) {
	p.Source = reader.Source
	if err := reader.Refresh(ctx); err != nil {
		return p, err
	}
	q := reader.Queue(time.Now())
	if req.Undo {
		written, err := tracker.ReadWritten(ctx, st.Store, p.Source.Host, p.Source.Repo)
		if err == nil {
			p.Posts, err = publish.PlanUndo(q, written, req.Numbers)
		}
		return p, err
	}
	if p.Config, err = ConfigOf(ctx, st, p.Source, req.ConfigFile, false); err == nil {
		p.Posts, err = publish.Plan(q, p.Config, req.Numbers)
	}
	return p, err
}

// Publish writes a publication, which a maintainer must have agreed to. It takes the place of
// the repository's unfinished publish, if there is one, since that had consent for other posts.
// It calls each with every post in order, once that has its outcome.
func Publish(ctx context.Context, client *runs.Client, p Publication, each func(publish.Post)) error {
	if p.Source.Host == "" {
		return badinput.Errorf("%s has no remote on GitHub, so there is nowhere to publish; verify its issues with -R OWNER/REPO", p.Source.Repo)
	}
	id := PublishID(p.Source)
	if err := EndPublish(ctx, client, p.Source); err != nil {
		return err
	}
	posts := activities.Posts{Source: p.Source, Name: strings.ToLower(rand.Text()), Count: len(p.Posts), Critical: p.Config.Critical}
	if err := store.ForEach(ctx, posts.Count, func(ctx context.Context, i int) error { return client.Store.PutJSON(ctx, posts.Key(i+1), p.Posts[i]) }); err != nil {
		return err
	}
	listing := workflows.Listing{Repo: p.Source.Repo, About: workflows.About{Title: fmt.Sprintf("Posts on %d issues", posts.Count), Models: client.Env.Models, Pinned: posts.Name}}
	run, err := client.Start(ctx, runs.Launch{ID: id, Workflow: workflows.Publish, Input: workflows.PublishInput{Posts: posts}, Listing: listing})
	if err != nil {
		return err
	}
	if run.Pinned != posts.Name {
		return fmt.Errorf("another command has just begun to publish on %s; wait for it, and publish again", p.Source.Repo)
	}
	if err := deleteOtherPosts(ctx, client.Store, posts); err != nil {
		return err
	}
	told := 0
	tell := func(ctx context.Context, _ workflows.Progress) error {
		for ; told < posts.Count; told++ {
			post, err := store.Optional[publish.Post](ctx, client.Store, posts.Key(told+1))
			if err != nil || post.Issue == 0 || post.Status == publish.Planned {
				return err
			}
			each(post)
		}
		return nil
	}
	err = client.Follow(ctx, run, tell)
	return errors.Join(err, tell(context.WithoutCancel(ctx), workflows.Progress{}))
}

// EndPublish cancels a repository's unfinished publish, if it has one.
func EndPublish(ctx context.Context, client *runs.Client, source verdict.Source) error {
	run, err := client.Run(ctx, PublishID(source))
	if errors.Is(err, runs.ErrNotFound) {
		return nil
	} else if err != nil || run.Status != runs.Running {
		return err
	}
	client.Notify("An earlier publish of %s did not finish. It is ended first, and nothing is written twice.", source.Repo)
	return client.Cancel(ctx, run)
}

// PublishID is the id of each of a repository's publishes, so that only one runs at a time.
func PublishID(source verdict.Source) string { return idOfRepo(runs.PublishPrefix, source) }

func idOfRepo(prefix string, source verdict.Source) string {
	return fmt.Sprintf("%s%s-%.6s", prefix, activities.Slug(source.Repo), store.Hash([]byte(storekey.RepoFolder(source.Host, source.Repo))))
}

func deleteOtherPosts(ctx context.Context, s *store.Store, keep activities.Posts) error {
	prefix := storekey.PostsPrefix(keep.Source.Host, keep.Source.Repo)
	keys, err := s.Keys(ctx, prefix)
	return errors.Join(err, store.ForEach(ctx, len(keys), func(ctx context.Context, i int) error {
		if strings.HasPrefix(keys[i], prefix+keep.Name) {
			return nil
		}
		return s.Delete(ctx, keys[i])
	}))
}
