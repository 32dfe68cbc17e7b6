package gitconfig_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/credcheck/credcheck/gitconfig"
)

func Example() {
	home, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	env := []string{"HOME=" + home, "PATH=/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM=1"} // a launcher passes os.Environ()

	config, err := gitconfig.Load(context.Background(), env, home)
	if err != nil {
		log.Fatal(err)
	}
	session := gitconfig.Session{
		Dir:        filepath.Join(home, "git"),
		Host:       "github.com",
		TokenFiles: map[string]string{"acme/web": filepath.Join(home, "token")},
	}
	if err := config.Write(session); err != nil {
		log.Fatal(err)
	}

	git := exec.Command("git", "ls-remote", "--get-url", "git@github.com:acme/web.git")
	git.Dir, git.Env = home, gitconfig.Environ(env, session.Dir)
	url, err := git.Output()
	fmt.Print(string(url), err)
	// Output:
	// https://github.com/acme/web.git
	// <nil>
}
