//go:build !linux

package guard

import "os"

// followOutput cannot see who reads a pipe here, so it takes any pipe but the
// one that stderr also goes to for a consumer.
func followOutput() (filters [][]string, shown bool) {
	stdout, err := os.Stdout.Stat()
	stderr, _ := os.Stderr.Stat()
	if err == nil && stdout.Mode()&os.ModeNamedPipe != 0 {
		return nil, os.SameFile(stdout, stderr)
	}
	return nil, err != nil || shows(stdout, stderr, "")
}
