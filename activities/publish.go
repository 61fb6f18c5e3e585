package activities

import (
	"context"
	"errors"
	"time"

	"github.com/skeptic/skeptic/internal/backlog/publish"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Posts is a list of posts that a maintainer has agreed to. They are in the store.
type Posts struct {
	// Source has no commit.
	Source verdict.Source `json:"source"`
	// Name tells the list from the repository's earlier ones.
	Name  string `json:"name"`
	Count int    `json:"count"`
	// Critical is the config's.
	Critical protocol.Critical `json:"critical,omitempty"`
}

// Key returns where the nth post is, counted from 1.
func (p Posts) Key(n int) string {
	return storekey.Numbered(storekey.PostsPrefix(p.Source.Host, p.Source.Repo)+p.Name+"/", n)
}

// WritePostInput names one post of a list.
type WritePostInput struct {
	Posts Posts `json:"posts"`
	N     int   `json:"n"`
}

// WritePostResult is what became of a post.
type WritePostResult struct {
	Issue int  `json:"issue"`
	Done  bool `json:"done"`
	// Why says why it is not done.
	Why string `json:"why,omitempty"`
}

// WritePost makes the writes of one post on GitHub, and stores its outcome in its place.
// It is the only activity that writes there.
func (a *Activities) WritePost(ctx context.Context, in WritePostInput) (WritePostResult, error) {
	var post publish.Post
	err := a.stored(ctx, in.Posts.Key(in.N), &post)
	if err == nil && post.Status == publish.Planned {
		if post, err = a.apply(ctx, in.Posts, post); err == nil {
			err = a.Store.PutJSON(ctx, in.Posts.Key(in.N), post)
		}
	}
	return WritePostResult{post.Issue, post.Status == publish.Done, verdict.Clip(post.Why, 300)}, err
}

func (a *Activities) apply(ctx context.Context, posts Posts, post publish.Post) (publish.Post, error) {
	gh, err := a.GitHub(posts.Source.Host)
	if err == nil && gh.Anonymous() {
		err = errors.New("publishing needs a token that may write issues; set GH_TOKEN or run `gh auth login`, on the workers if there is a cluster")
	}
	if err != nil {
		return post, permanent(FailureSettings, err)
	}
	login, err := a.logins.Get(posts.Name, func() (string, error) { return gh.Login(ctx) })
	if err != nil {
		return post, err
	}
	publisher := publish.Publisher{Store: a.Store, GitHub: gh, Login: login, Clones: a.Clones, Source: posts.Source, Slug: Slug(posts.Source.Repo), Critical: posts.Critical, Wait: sleep}
	post, err = publisher.Apply(ctx, post)
	if _, stop := errors.AsType[publish.StopError](err); stop {
		err = permanent(FailureSettings, err)
	}
	return post, err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
