package shellflow

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// runFileTool models the programs that copy, list, change or remove files.
func (sh *shell) runFileTool(name string, args []string) bool {
	switch name {
	case "cp", "mv", "ln", "install", "rsync", "scp":
		sh.copyFiles(name, args)
	case "rm", "rmdir", "unlink", "shred", "trash", "chmod", "chown", "chattr", "truncate":
		o := parseOptions(args, "-s")
		for _, file := range o.operands {
			if strings.HasPrefix(name, "ch") && !o.has("-R") {
				sh.change(file)
			} else {
				sh.remove(file)
			}
		}
	case "touch", "patch", "ed", "ex", "vi", "vim", "nvim", "nano", "emacs":
		files := parseOptions(args, "-c -d -r -t -i").operands
		for _, file := range files {
			sh.change(file)
		}
		if name != "touch" && name != "patch" {
			sh.print(sh.readFiles(files))
		}
	case "tee", "sponge":
		sh.tee(name, parseOptions(args, ""))
	case "dd":
		sh.dd(args)
	case "tar", "zip", "unzip":
		sh.archive(name, args)
	case "find":
		sh.find(args)
	case "fd", "fdfind":
		sh.fdFind(args)
	default:
		return false
	}
	return true
}

func (sh *shell) copyFiles(name string, args []string) {
	o := parseOptions(args, "-t --target-directory -m -o -g -e -P --exclude"+map[string]string{"scp": " -i"}[name])
	sources, target := o.operands, o.value("-t --target-directory")
	if target == "" && len(sources) > 1 {
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	intoDir := strings.HasSuffix(target, "/") || len(sources) > 1 || o.has("-t") || sh.isDir(sh.abs(target))
	for _, source := range sh.representatives(sources) {
		if name == "mv" {
			sh.remove(source)
		}
		from, to := sh, target
		if _, file, ok := strings.Cut(source, ":"); ok {
			from, source = sh.child(), file
			from.remote = true
		}
		if intoDir {
			to = filepath.Join(target, filepath.Base(source))
		}
		if text := from.readFile(source); tainted(text) || from.files[from.abs(source)] != nil {
			sh.write(sh.create(to, false), text)
		} else if sh.change(to); from.isDir(from.abs(source)) {
			sh.remove(to)
		}
	}
}

func (sh *shell) tee(name string, o options) {
	text := sh.input()
	for _, file := range o.operands {
		sh.write(sh.create(file, o.has("-a --append")), text)
	}
	if name == "tee" || len(o.operands) == 0 {
		sh.print(text)
	}
}

func (sh *shell) dd(args []string) {
	text, to := sh.input(), sh.fd[stdout]
	for _, arg := range args {
		if file, ok := strings.CutPrefix(arg, "if="); ok {
			text = sh.readFile(file)
		} else if file, ok := strings.CutPrefix(arg, "of="); ok {
			to = sh.create(file, false)
		}
	}
	sh.write(to, text)
}

// archive follows files into an archive on stdout, and members out of one.
func (sh *shell) archive(name string, args []string) {
	if name == "tar" && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args = append([]string{"-" + args[0]}, args[1:]...)
	}
	o := parseOptions(args, "-f --file -C --exclude")
	switch {
	case name == "tar" && o.has("-O --to-stdout"), name == "unzip" && o.has("-p -c"):
		sh.print(sh.input() + sh.readFiles(o.operands))
	case name == "tar" && o.has("-c --create") && cmp.Or(o.value("-f --file"), "-") == "-", name == "zip" && at(o.operands, 0) == "-":
		sh.print(sh.blurred(sh.readTrees(o.operands)))
	default:
		sh.print(unknown)
	}
}

// readTrees is readFiles for a program that goes into folders.
func (sh *shell) readTrees(names []string) string {
	for _, name := range slices.Clone(names) {
		names = append(names[:len(names):len(names)], sh.secretsUnder(name)...)
	}
	return sh.readFiles(names)
}

// secretsUnder is secretsBelow, with a stand-in for a folder that cannot be listed.
func (sh *shell) secretsUnder(name string) []string {
	if path := sh.abs(name); sh.stat(path) != nil {
		return sh.secretsBelow(path)
	}
	return []string{filepath.Join(name, "*")}
}

// find yields only the files that matter: the secret and the protected ones.
func (sh *shell) find(args []string) {
	first := slices.IndexFunc(args, func(arg string) bool { return len(arg) > 2 && arg[0] == '-' || among(arg, "( !") })
	if first < 0 {
		first = len(args)
	}
	roots, tests := parseOptions(args[:first], "").operands, args[first:]
	var wanted, unwanted []string
	for i, test := range tests {
		switch glob := filepath.Base(at(tests, i+1)); {
		case !among(test, "-name -iname -path -ipath"):
		case among(at(tests, i-1), "! -not") || at(tests, i+2) == "-prune":
			if glob != "*" {
				unwanted = append(unwanted, glob)
			}
		default:
			wanted = append(wanted, glob)
		}
	}
	found := []string{unknown}
	if !strings.Contains(strings.Join(tests, " "), "-type d") {
		found = sh.found(roots, wanted, unwanted)
	}
	if !sh.runFindActions(tests, found) {
		sh.print(strings.Join(found, "\n"))
	}
}

func (sh *shell) runFindActions(tests, found []string) (acted bool) {
	for i, test := range tests {
		switch {
		case test == "-delete":
			sh.runProgram(append([]string{"rm"}, found...))
		case among(test, "-exec -execdir -ok"):
			argv := tests[i+1:]
			if end := slices.IndexFunc(argv, func(arg string) bool { return among(arg, "; +") }); end >= 0 {
				argv = argv[:end]
			}
			sh.child().runForEach(argv, "{}", found)
			acted = true
		}
	}
	return acted
}

func (sh *shell) found(roots, wanted, unwanted []string) (paths []string) {
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		dir := sh.abs(root)
		candidates := slices.Clone(sh.secretsUnder(root))
		for _, protected := range sh.Protected {
			if below(protected, dir) && sh.stat(protected) != nil {
				candidates = append(candidates, protected)
			}
		}
		for _, path := range candidates {
			if name := filepath.Base(path); (len(wanted) == 0 || matchesAny(wanted, name)) && !matchesAny(unwanted, name) {
				paths = append(paths, path)
			}
		}
		for _, glob := range wanted { // for what lies deeper than the walk went
			paths = append(paths, filepath.Join(root, glob))
		}
	}
	return append(paths, unknown)
}

func (sh *shell) fdFind(args []string) {
	split := slices.IndexFunc(args, func(arg string) bool { return among(arg, "-x -X --exec --exec-batch") })
	if split < 0 {
		split = len(args)
	}
	o := parseOptions(args[:split], "-e --extension -t --type -E --exclude -d")
	glob := strings.NewReplacer(`\`, "", "^", "", "$", "").Replace(at(o.operands, 0)) + "*"
	if o.has("-e --extension") {
		glob = "*." + o.value("-e --extension")
	}
	found := sh.found(after(o.operands, 1), []string{glob}, o.values("-E --exclude"))
	if split == len(args) {
		sh.print(strings.Join(found, "\n"))
		return
	}
	sh.child().runForEach(args[split+1:], "{}", found)
}
