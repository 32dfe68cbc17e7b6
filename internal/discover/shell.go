package discover

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxSourced  = 500      // files
	maxExpanded = 16 << 10 // bytes of one value; A=$A$A doubles with each line
)

// shell follows start-up files without running them. It takes every branch, so
// it finds whatever they could export.
type shell struct {
	*search
	comesBack bool // the agent's shell would run the file being read
	exportAll bool // set -a

	files       map[string]*file
	assignments []*assignment
	variables   map[string]*assignment // the last of each name
	exported    map[string]bool
	loops       map[string][]string // the values of each loop's variable
}

type assignment struct {
	name, value string
	file        *file
	line        int
}

func (sh *shell) source(path string) {
	if _, done := sh.files[path]; done || !exists(path) || isFolder(path) {
		return
	}
	if sh.files[path] = nil; len(sh.files) > maxSourced {
		sh.miss(Unchecked{"the shell's start-up files", sh.comesBack, fmt.Sprintf("they source over %d files, and the rest were not read", maxSourced), "# Source fewer files."})
		return
	}
	if f := sh.open(path, Source{Kind: "shell", Inherited: sh.comesBack}); f != nil {
		sh.files[path] = f
		for _, c := range commands(path, f.text) {
			sh.follow(f, c)
		}
	}
}

func (sh *shell) follow(f *file, c command) {
	name, args := c.words[0], c.words[1:]
	switch strings.TrimPrefix(name, `\`) {
	case "source", ".":
		sh.sourceAll(args[:min(1, len(args))])
	case "for":
		if len(args) > 2 {
			sh.loops[args[0]] = args[2:]
		}
	case "export", "declare", "typeset", "readonly":
		sh.declare(f, c.line, args, name == "export" || hasFlag(args, "x"))
	case "eval":
		sh.sourceMentioned(args)
	case "set":
		sh.set(f, c.line, args)
	case "setopt":
		sh.exportAll = sh.exportAll || slices.Contains(args, "allexport") || slices.Contains(args, "all_export")
	case "setenv":
		sh.set(f, c.line, append([]string{"-x"}, args...))
	default:
		if strings.Contains(name, "=") {
			sh.declare(f, c.line, c.words, false)
		}
	}
}

func hasFlag(args []string, letter string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.Contains(arg, letter)
	})
}

func (sh *shell) declare(f *file, line int, args []string, export bool) {
	for _, arg := range args {
		name, value, assigns := strings.Cut(arg, "=")
		switch {
		case !syntax.ValidName(name) && export: // export $(xargs < FILE)
			sh.sourceMentioned([]string{arg})
		case !syntax.ValidName(name):
		case assigns:
			a := &assignment{name, sh.expand(value), f, line}
			sh.assignments, sh.variables[name] = append(sh.assignments, a), a
			fallthrough
		default:
			sh.exported[name] = sh.exported[name] || export || sh.exportAll
		}
	}
}

// set is the POSIX command for options, and fish's for variables.
func (sh *shell) set(f *file, line int, args []string) {
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	switch {
	case len(args) > 0 && (slices.Contains(args, "allexport") || args[0] == "+a" || hasFlag(args, "a") && len(operands) == 0):
		sh.exportAll = strings.HasPrefix(args[0], "-")
	case len(operands) > 1:
		sh.declare(f, line, []string{operands[0] + "=" + strings.Join(operands[1:], " ")}, hasFlag(args, "x") || slices.Contains(args, "--export"))
	}
}

// sourceMentioned reads the files that a command such as eval "$(cat FILE)" may export.
func (sh *shell) sourceMentioned(args []string) {
	before := sh.exportAll
	sh.exportAll = true
	words := strings.FieldsFunc(strings.Join(args, " "), func(r rune) bool { return strings.ContainsRune(" \t\"'`()<|", r) })
	if slices.ContainsFunc(words, func(w string) bool { return slices.Contains([]string{"cat", "grep", "egrep", "sed", "xargs"}, w) }) {
		sh.sourceAll(words)
	}
	sh.exportAll = before
}

// sourceAll passes over a relative path, which would be the checkout's, and the
// system's libraries of shell code.
func (sh *shell) sourceAll(words []string) {
	for _, w := range words {
		for _, pattern := range sh.alternatives(w) {
			pattern = strings.TrimSuffix(sh.expand(pattern), "(N)")
			if !filepath.IsAbs(pattern) || strings.HasPrefix(pattern, "/usr/share/") || strings.HasPrefix(pattern, "/dev/") {
				continue
			}
			paths, _ := filepath.Glob(pattern)
			for _, path := range append(paths, pattern) {
				sh.source(filepath.Clean(path))
			}
		}
	}
}

// alternatives gives a word once for each value of a loop's variable in it, and
// for each part of a {list,in,braces}.
func (sh *shell) alternatives(w string) (all []string) {
	words := []string{w}
	for _, name := range sortedKeys(sh.loops) {
		if strings.Contains(w, "$"+name) || strings.Contains(w, "${"+name+"}") {
			for _, value := range sh.loops[name] {
				words = append(words, strings.NewReplacer("${"+name+"}", value, "$"+name, value).Replace(w))
			}
		}
	}
	for _, w := range words {
		open := strings.LastIndexByte(w, '{')
		list, after, closed := strings.Cut(w[open+1:], "}")
		if open < 0 || !closed || !strings.Contains(list, ",") {
			all = append(all, w)
			continue
		}
		for part := range strings.SplitSeq(list, ",") {
			all = append(all, w[:open]+part+after)
		}
	}
	return all
}

// expand replaces ~, $NAME and ${NAME:-default}, and leaves commands as they are.
func (sh *shell) expand(text string) string {
	room := maxExpanded
	var variable func(string) string
	variable = func(inner string) string {
		name, fallback, _ := strings.Cut(strings.Replace(inner, ":=", ":-", 1), ":-")
		value := cmp.Or(sh.lookup(name), os.Expand(fallback, variable))
		if room -= len(value); room < 0 {
			return ""
		}
		return value
	}
	return sh.Env.Expand(os.Expand(text, variable))
}
