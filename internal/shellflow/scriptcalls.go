package shellflow

import (
	"slices"
	"strings"

	"github.com/credcheck/credcheck/internal/catalog"
)

// What the languages' functions do with a secret. One that is in no list is a
// consumer, unless it is a method of the secret itself.
const (
	printers = "print println printf pprint pp p puts say echo log info warn warning error debug dir table write writeln writelines dump" +
		" var_dump print_r var_export die exit abort raise throw cat"
	summaries = "len length size count bool Boolean keys array_keys key has_key has include includes hasOwn hasOwnProperty startswith startsWith start_with" +
		" endswith endsWith test empty nil isset strlen any all some every type isinstance hexdigest digest exists existsSync is_file stat sections sum present"
	conveyors = "str String repr dict list tuple set sorted reversed enumerate iter next format sprintf join implode dumps stringify json_encode inspect" +
		" to_json entries values fromEntries assign from Array Dumper pformat b64encode b64decode base64_encode btoa atob quote trim sort map filter substr each" +
		" SystemExit Exception RuntimeError ValueError Error"
	parsers      = "load loads safe_load parse json_decode load_file"
	environments = "environ environb ENV $ENV $_ENV $_SERVER phpinfo getenv get_env"
	fileReaders  = "open read readFile readFileSync readTextFile readTextFileSync readlines foreach file file_get_contents readfile load_file require dotenv_values parse_ini_file createReadStream"
	fileChangers = "remove unlink unlinkSync rmSync rm rm_rf rmtree rename renameSync writeFile writeFileSync appendFileSync file_put_contents delete chmod truncate"
	runners      = "system popen run call check_call check_output getoutput Popen exec execSync execFileSync spawnSync shell_exec passthru"
	fetchers     = "get_secret_value get_password access_secret_version get_secret read_secret_version get_frozen_credentials get_session_token" +
		" get_authorization_token get_credentials getPassword authenticators credentials secret_key_base"
)

// openFile, then a path, is the value of a file that is open for writing.
const openFile = "\x00open\x00"

// A chain is a value on its way through a.b(c)[d].
type chain struct {
	value string
	owner string // the word before the last dot
}

// operands returns the values of the chains in ts.
func (s *script) operands(ts tokens) (out string) {
	var c chain
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		member := ts.at(i-1).is("?. -> ::") || ts.at(i-1).is(".") && !s.sigils
		indexes := t.is("[") && i > 0 && ts[i-1].kind != operatorToken || t.is("{") && s.sigils && strings.HasPrefix(ts.at(i-1).text, "$")
		if ts.at(i-1).is("/") && t.kind == stringToken && s.python && !tainted(c.value) { // pathlib
			c.value += "/" + t.text
			continue
		}
		if t.is("(") && ts.at(i-1).is("(") { // a call of what a call returned
			s.group(t)
			continue
		}
		if !member && !indexes && !t.is(". ?. -> :: ? /") {
			out, c = out+c.value, chain{}
		}
		switch {
		case indexes:
			c.value = s.index(c.value, t.inner)
		case t.kind == wordToken:
			var args *token
			if next := ts.at(i + 1); next.is("(") || next.is("{") && next.inner.at(0).is("|") {
				args, i = &next, i+1
			}
			c = s.word(c, t.text, member, args)
		case t.kind == stringToken:
			c.value = s.text(t, ts.at(i-1))
		case t.kind == groupToken:
			c.value = s.group(t)
		}
		s.sh.spend(len(out) + len(c.value))
	}
	return out + c.value
}

func (s *script) group(t token) string {
	if t.is("{") && !s.python && (t.inner.has(";") || t.inner.at(0).is("const let for if "+printers)) {
		return s.block(t.inner)
	}
	return s.expression(t.inner)
}

func (s *script) text(t, prefix token) string {
	value := t.text
	switch {
	case t.quote == '`' && s.embeds != "${":
		return s.sh.capture(func(sub *shell) { sub.runSource(t.text) })
	case s.sigils && t.quote == '"':
		for _, part := range after(strings.Split(t.text, "$"), 1) {
			ts := s.sh.lex("$"+part, "\x00", false)
			if !ts.at(1).is("{ [") {
				ts = ts[:1]
			}
			value += s.operands(ts[:min(2, len(ts))])
		}
	case s.python && prefix.is("f rf fr"), s.embeds == "${" && t.quote == '`', s.embeds == "#{" && t.quote == '"':
		return s.sh.interpolate(t.text, s.embeds, func(code tokens) string {
			if code.at(len(code) - 2).is("!") { // {x!r}
				code = code[:len(code)-2]
			}
			return s.expression(code)
		})
	}
	return value
}

func (s *script) index(value string, subscript tokens) string {
	switch first := subscript.at(0); {
	case !tainted(value):
		return value
	case len(subscript) == 1 && first.is("0"):
		return s.sh.mapTaints(value, func(t *taint) string {
			if t.first != "" {
				return t.first
			}
			return s.sh.mark(t)
		})
	case subscript.has(":") && len(subscript) != 2 || first.is(":"):
		return s.sh.blurred(value)
	case len(subscript) == 1 && first.kind == wordToken && s.sigils && first.text[0] != '$', first.is(":"):
		return s.sh.field(value, first.text)
	}
	return s.member(value, s.expression(subscript))
}

// member takes a part by a name that may not be known.
func (s *script) member(value, name string) string {
	if name == "" || !known(name) {
		return s.sh.blurred(value)
	}
	return s.sh.field(value, name)
}

func (s *script) word(c chain, name string, member bool, call *token) chain {
	if value, ok := s.vars[name]; ok && !member && call == nil {
		return chain{value: value, owner: name}
	}
	var args []string
	if call != nil {
		args = s.arguments(s.items(c.value, name, call.inner), call.inner)
	}
	next := chain{owner: name}
	switch {
	case among(name, environments), name == "env" && (among(c.owner, "process Deno Bun meta") || s.sigils && call != nil):
		if next.value = s.sh.environment(); len(args) > 0 {
			next.value = s.member(next.value, args[0])
		} else if name == "phpinfo" {
			s.sh.print(next.value)
		}
	case member && call == nil && among(c.owner, "settings config Config") && s.sh.secretName(name):
		next.value = s.sh.secretVariable(name)
	case among(name, "stdin STDIN ARGF $stdin") || name == "input" && call != nil:
		next.value = s.sh.input()
	case among(name, "argv ARGV $ARGV $argv"):
		next.value = s.argv
	case among(name, "load_dotenv config") && (name != "config" || among(c.owner, "dotenv require")):
		if text := s.loadDotenv(); !s.python {
			next.value = text
		}
	case among(name, fetchers) && (call != nil || c.owner == "application"):
		next.value = s.sh.mark(&taint{origin: Denial{SecretCommand, name + " returns a secret", "print only whether it is there"}})
	case call != nil && s.touchesSystem(&next, c, name, args, call.inner):
	default:
		next.value = s.apply(c, name, member, call, args)
	}
	return next
}

// items is what a callback of this method gets.
func (s *script) items(receiver, method string, args tokens) string {
	switch {
	case method == "each_key":
		return harmless
	case method == "readFile" && args.has("=>"):
		return s.sh.blurred(s.sh.readFile(args.at(0).text))
	}
	return receiver
}

// arguments evaluates a call's arguments. A callback gets the receiver's items.
func (s *script) arguments(receiver string, ts tokens) (args []string) {
	if ts.at(0).is("|") {
		names, body, _ := ts[1:].cut("|")
		s.bind(names, receiver)
		return []string{s.block(body)}
	}
	if names, body, ok := ts.cut("=>"); ok && !s.sigils && s.embeds == "${" {
		s.bind(names[max(0, len(names)-1):], receiver)
		return []string{s.statement(body)}
	}
	if len(ts) == 0 {
		return nil
	}
	if ts.has("for") {
		return []string{s.expression(ts)}
	}
	for _, arg := range ts.split(",") {
		args = append(args, s.expression(arg))
	}
	return args
}

func (s *script) apply(c chain, name string, member bool, call *token, args []string) string {
	given := strings.Join(args, " ")
	switch {
	case among(name, printers) && call != nil && (name != "dump" || len(args) < 2 || call.inner.has("stdout")):
		if _, file, ok := strings.Cut(c.value+given, openFile); ok {
			s.sh.write(s.sh.create(file, true), given)
		} else {
			s.sh.print(given)
		}
		return ""
	case name == "pipe" && call != nil && call.inner.has("stdout"):
		s.sh.print(c.value)
	case among(name, "append push extend update add") && member && call != nil:
		s.vars[c.owner] += given
	case !member && s.vars[name+"()"] != "":
		return s.vars[name+"()"]
	case name == "expandvars":
		return s.sh.variablesIn(given)
	case among(name, summaries):
		return harmless
	case among(name, "get fetch dig") && tainted(c.value):
		return s.member(c.value, at(args, 0))
	case among(name, parsers):
		return s.changed(c.value+given, func(t *taint) { t.parsed = true })
	case among(name, "split partition") && tainted(c.value):
		return s.changed(c.value, func(t *taint) {
			t.first = s.sh.firstPart(s.sh.mark(t), at(args, 0))
		})
	case among(name, "items values entries") && tainted(c.value+given):
		return s.changed(c.value+given, func(t *taint) { t.parsed, t.environ, t.first = false, false, harmless })
	case among(name, "sorted list set tuple join") && s.python:
		return c.value + s.names(given)
	case among(name, "map flatMap collect forEach each") && call != nil && member:
		return given
	case among(name, conveyors):
		return c.value + given
	case member && call == nil && tainted(c.value) && (s.embeds == "${" || name == strings.ToUpper(name)) && !among(name, "stdout parsed"):
		return s.sh.field(c.value, name)
	}
	return c.value
}

func (s *script) changed(value string, change func(*taint)) string {
	return s.sh.replaceTaints(value, func(t *taint) *taint {
		other := *t
		change(&other)
		return &other
	})
}

// touchesSystem models the calls that read or change a file, or run a command.
func (s *script) touchesSystem(next *chain, c chain, name string, args []string, raw tokens) bool {
	path := s.sh.Env.Expand(at(args, 0))
	switch {
	case among(name, "expanduser expand_path resolve abspath"):
		next.value = s.sh.Env.Expand(c.value + path)
	case among(name, "home homedir"):
		next.value = s.sh.home() + "/"
	case name == "join" && among(c.owner, "path File"):
		next.value = strings.Join(args, "/")
	case among(name, "write_text write_bytes unlink") && c.value != "":
		s.sh.write(s.sh.create(c.value, false), at(args, 0))
	case among(name, fileChangers) || name == "write" && c.owner == "File":
		s.sh.remove(path)
		s.sh.write(s.sh.create(path, true), at(args, 1))
	case name == "open" && strings.ContainsAny(at(args, 1), "wa") && len(args[1]) < 7 && !strings.Contains(args[1], "utf"):
		next.value = openFile + path
		s.sh.change(path)
	case name == "dotenv_values" || name == "require" && strings.HasPrefix(path, "dotenv/"):
		next.value = s.loadDotenv()
	case among(name, fileReaders) && path == "0":
		next.value = s.sh.input()
	case name == "Path":
		next.value = path
	case among(name, "read_text read_bytes open") && len(args) == 0:
		next.value = s.sh.readFile(c.value)
	case among(name, fileReaders) && path != "" && !tainted(c.value):
		if next.value = s.sh.readFile(path); name == "read" && c.owner != "File" && c.owner != "IO" { // configparser
			s.vars[c.owner] = next.value
		}
	case among(name, runners) && len(args) > 0:
		next.value = s.runCommand(name, raw)
	default:
		return false
	}
	return true
}

func (s *script) runCommand(function string, args tokens) string {
	var argv []string
	first, _, _ := args.cut(",")
	for _, list := range []token{first.at(0), args.at(2)} {
		if list.is("[") {
			argv = append(argv, s.arguments("", list.inner)...)
		}
	}
	if !first.at(0).is("[") {
		argv = append([]string{s.expression(first)}, argv...)
	}
	out := s.sh.capture(func(sub *shell) {
		if file, err := sub.parse(at(argv, 0)); len(argv) == 1 && err == nil {
			sub.runAll(file.Stmts)
		} else {
			sub.runProgram(argv)
		}
	})
	if among(function, "system run call check_call Popen passthru") && !args.has("capture_output stdout") || slices.Contains(args.words(), "stdio") {
		s.sh.print(out)
	}
	return out
}

func (s *script) loadDotenv() string {
	text := s.sh.readFile(".env")
	s.sh.load(text)
	return s.changed(text, func(t *taint) { t.parsed, t.layout = true, catalog.LayoutPairs })
}
