package ghapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-github/v60/github"
	"golang.org/x/sync/errgroup"
)

const (
	// Parallel is the most requests that one token has under way. GitHub allows
	// a user 100, over all of their tokens.
	Parallel = 16
	pageSize = 100
	// maxPages keeps a few large lists under GitHub's 900 GETs a minute.
	maxPages = 200
)

// List is a list from GitHub, which may lack some of its items.
type List[T any] struct {
	Items []T
	Gap   error // why some may be missing; nil when none is
}

type repositoryPage struct {
	Total        int          `json:"total_count"`
	Repositories []Repository `json:"repositories"`
}

func (p repositoryPage) items() []Repository { return p.Repositories }

// UserRepositories lists what a user's token reaches.
func (c *Client) UserRepositories(ctx context.Context) (List[Repository], error) {
	return list(ctx, c, "user/repos", func(p []Repository) []Repository { return p })
}

// InstallationRepositories lists what an installation token reaches.
func (c *Client) InstallationRepositories(ctx context.Context) (List[Repository], error) {
	return list(ctx, c, "installation/repositories", repositoryPage.items)
}

// UserInstallations lists the installations that an App's user token works through.
func (c *Client) UserInstallations(ctx context.Context) (List[Installation], error) {
	type page struct{ Installations []Installation }
	return list(ctx, c, "user/installations", func(p page) []Installation { return p.Installations })
}

// UserInstallationRepositories lists what an App's user token reaches in one installation.
func (c *Client) UserInstallationRepositories(ctx context.Context, id int64) (List[Repository], error) {
	return list(ctx, c, fmt.Sprintf("user/installations/%d/repositories", id), repositoryPage.items)
}

// PublicKey is an SSH key in authorized_keys form.
type PublicKey struct {
	Key string `json:"key"`
}

// PublicKeys lists the SSH keys on an account.
func (c *Client) PublicKeys(ctx context.Context, login string) (List[PublicKey], error) {
	return list(ctx, c, "users/"+url.PathEscape(login)+"/keys", func(p []PublicKey) []PublicKey { return p })
}

// list fetches the first page, and then side by side all that it announces. Only
// the first page's failure is an error. Link headers give page numbers, never a
// URL to follow.
func list[P, T any](ctx context.Context, c *Client, path string, items func(P) []T) (List[T], error) {
	pages := make([][]T, maxPages+1)
	gaps := make([]error, maxPages+1)
	announced := make([]int, maxPages+1)
	fetch := func(n int) error {
		var body P
		resp, err := c.get(ctx, fmt.Sprintf("%s?per_page=%d&page=%d", path, pageSize, n), &body)
		if gaps[n] = err; err == nil {
			pages[n], gaps[n], announced[n] = items(body), ssoGap(resp), max(resp.LastPage, resp.NextPage)
		}
		return err
	}
	if err := fetch(1); err != nil {
		return List[T]{}, err
	}
	for done := 1; done < min(slices.Max(announced), maxPages); {
		last := min(slices.Max(announced), maxPages)
		if err := sideBySide(done+1, last, fetch); err != nil {
			break
		}
		done = last
	}
	if slices.Max(announced) > maxPages {
		gaps[0] = fmt.Errorf("only the first %d were listed", maxPages*pageSize)
	}
	return List[T]{slices.Concat(pages...), cmp.Or(gaps...)}, nil
}

// sideBySide calls fetch for first to last. After a rate limit it starts no more.
func sideBySide(first, last int, fetch func(int) error) error {
	group, limited := errgroup.WithContext(context.Background())
	group.SetLimit(Parallel)
	for n := first; n <= last && limited.Err() == nil; n++ {
		group.Go(func() error {
			if err := fetch(n); Status(err) == http.StatusTooManyRequests {
				return err
			}
			return nil
		})
	}
	return group.Wait()
}

func ssoGap(resp *github.Response) error {
	if strings.HasPrefix(resp.Header.Get("X-GitHub-SSO"), "partial-results") {
		return errors.New("GitHub left out organisations that use SSO")
	}
	return nil
}
