// Package ledger finds and reads the user's ledger, which broker writes.
package ledger

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/credcheck/credcheck/broker"
	"github.com/credcheck/credcheck/internal/environ"
	"github.com/credcheck/credcheck/internal/hint"
	"github.com/credcheck/credcheck/internal/userfile"
)

const maxLine = 1 << 20

// Started records a session that has no token, so that what was let into it, and
// which repository its checkout then named, are on record too.
const Started broker.Event = "start"

// File is the user's ledger.
func File(env environ.Env) broker.LedgerFile {
	return broker.LedgerFile(filepath.Join(env.StateHome(), "tokenbroker", "ledger.jsonl"))
}

// Pinned returns the repository that a checkout last had a token or a session
// for, and whether there is one.
func Pinned(file broker.LedgerFile, checkout string) (broker.Repository, bool, error) {
	quoted, _ := json.Marshal(checkout)
	var last broker.Entry
	_, err := read(file, quoted, func(e broker.Entry) {
		if (e.Event == broker.Minted || e.Event == Started) && e.Checkout == checkout && e.Repository != "" {
			last = e
		}
	})
	if err != nil || last.Repository == "" {
		return broker.Repository{}, false, err
	}
	repo, err := broker.ParseRepository(last.Host, last.Repository)
	return repo, err == nil, err
}

// read treats a ledger that does not exist as empty. It decodes only the lines
// that hold mention, which keeps a launch quick after years of entries.
func read(file broker.LedgerFile, mention []byte, visit func(broker.Entry)) (damaged int, err error) {
	f, err := userfile.Open(string(file))
	if userfile.Absent(err) {
		return 0, nil
	}
	if err != nil {
		return 0, unreadable(file, err)
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 || !bytes.Contains(line, mention) {
			continue
		}
		var e broker.Entry
		if json.Unmarshal(line, &e) != nil || e.Event == "" {
			damaged++
			continue
		}
		visit(e)
	}
	if err := lines.Err(); err != nil {
		return damaged, unreadable(file, err)
	}
	return damaged, nil
}

func unreadable(file broker.LedgerFile, err error) error {
	return hint.Wrap(fmt.Errorf("cannot read the ledger: %w", err), "make %s readable, or move it away to start a new one", file)
}

// Filter picks entries. An empty field picks all.
type Filter struct {
	Repository  string
	Session     string
	Fingerprint string // a prefix
	After       time.Time
}

// Select returns the entries that f picks, never nil, and how many lines were damaged.
func Select(file broker.LedgerFile, f Filter) (entries []broker.Entry, damaged int, err error) {
	entries = []broker.Entry{}
	damaged, err = read(file, nil, func(e broker.Entry) {
		if (f.Repository == "" || strings.EqualFold(f.Repository, e.Repository)) && (f.Session == "" || f.Session == e.Session) &&
			strings.HasPrefix(e.Fingerprint, f.Fingerprint) && !e.Time.Before(f.After) {
			entries = append(entries, e)
		}
	})
	return entries, damaged, err
}
