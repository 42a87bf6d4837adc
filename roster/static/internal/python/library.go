package python

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/pyparse"
)

// lib holds the models, laid out as modules are, with those of the standard library
// in stdlib. One whose name starts with an underscore is only for other models.
//
//go:embed all:lib
var lib embed.FS

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// standard holds the standard library of Python 3.10 to 3.14 on Linux.
var standard = setOf(`
	__future__ _thread abc aifc annotationlib argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb
	binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys
	compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses
	dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler
	fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp
	gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword
	lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder multiprocessing netrc
	nis nntplib ntpath nturl2path numbers opcode operator optparse os pathlib pdb pickle pickletools pipes pkgutil
	platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat
	queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex
	shutil signal site smtplib sndhdr socket socketserver sqlite3 sre_compile sre_constants sre_parse ssl stat
	statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib
	tempfile termios textwrap threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty
	turtle turtledemo types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser wsgiref
	xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`)

// partOfSome gives the first and last minor version that has a module, where not
// all do. A build may also lack one of the optional modules.
var (
	partOfSome = map[[2]int]map[string]bool{
		{11, 99}: setOf("tomllib"),
		{14, 99}: setOf("annotationlib compression"),
		{0, 11}:  setOf("asynchat asyncore distutils imp"),
		{0, 12}: setOf(`aifc audioop cgi cgitb chunk crypt imghdr lib2to3 mailcap nis nntplib pipes sndhdr sunau telnetlib
			uu xdrlib`),
	}
	optional = setOf("curses ensurepip idlelib readline tkinter turtle turtledemo venv")
)

// lasting are common modules, with those of their names that only some of these
// versions have.
var lasting, passing = setOf(`
	abc argparse base64 collections collections.abc concurrent.futures contextlib contextvars copy csv dataclasses
	datetime decimal difflib email.message email.utils functools gzip hashlib hmac html http io ipaddress itertools
	json logging logging.handlers math mimetypes pathlib queue random re secrets shlex shutil string struct
	subprocess sys tempfile textwrap threading time traceback types typing urllib.error urllib.parse urllib.request
	uuid warnings weakref xml.etree.ElementTree zoneinfo`), setOf(`
	base64.z85decode base64.z85encode concurrent.futures.InterpreterPoolExecutor contextlib.chdir copy.replace
	csv.QUOTE_NOTNULL csv.QUOTE_STRINGS datetime.UTC decimal.IEEEContext decimal.IEEE_CONTEXT_MAX_BITS
	functools.Placeholder hashlib.file_digest http.HTTPMethod io.Reader io.Writer io.text_encoding itertools.batched
	logging.getHandlerByName logging.getHandlerNames logging.getLevelNamesMapping math.cbrt math.exp2 math.fma
	math.sumprod mimetypes.guess_file_type pathlib.UnsupportedOperation queue.ShutDown random.binomialvariate
	re.NOFLAG re.PatternError re.T re.TEMPLATE re.template sys.activate_stack_trampoline
	sys.deactivate_stack_trampoline sys.exception sys.getunicodeinternedsize sys.is_remote_debug_enabled
	sys.is_stack_trampoline_active sys.last_exc sys.monitoring sys.remote_exec threading.setprofile_all_threads
	threading.settrace_all_threads types.CapsuleType types.get_original_bases typing.AsyncContextManager
	typing.ContextManager typing.LiteralString typing.Never typing.NoDefault typing.NotRequired typing.ReadOnly
	typing.Required typing.Self typing.TypeAliasType typing.TypeIs typing.TypeVarTuple typing.Unpack
	typing.assert_never typing.assert_type typing.clear_overloads typing.dataclass_transform
	typing.evaluate_forward_ref typing.get_overloads typing.get_protocol_members typing.is_protocol typing.override
	typing.reveal_type urllib.parse.MAX_CACHE_SIZE urllib.request.FancyURLopener urllib.request.URLopener uuid.MAX
	uuid.NIL uuid.main uuid.uuid6 uuid.uuid7 uuid.uuid8 warnings.deprecated`)

var (
	// preloaded modules are imported before any script, so none can shadow them.
	preloaded = setOf("abc builtins codecs io os stat sys time")
	// inert modules neither change what they are handed nor call it during start-up.
	inert = setOf("atexit gc pprint signal traceback warnings")
	// remote modules are how a program reaches the network.
	remote = setOf("aiohttp http httpx requests socket urllib urllib3")

	// aliases name the model that stands for a module.
	aliases = map[string]string{
		"_collections_abc":     "collections.abc",
		"fastapi":              "starlette",
		"importlib_metadata":   "importlib.metadata",
		"importlib_resources":  "importlib.resources",
		"mcp.server.mcpserver": "mcp.server.fastmcp",
		"mcp_types":            "mcp.types",
		"posixpath":            "os.path",
		"rich_click":           "click",
		"tomli":                "tomllib",
		"trio":                 "anyio",
		"typing_extensions":    "typing",
		"uvloop":               "asyncio",
	}
)

// modelFiles keeps models parsed for all runs, which never change a file.
var modelFiles sync.Map

// modelFile returns the model of a module, or nil.
func modelFile(name string) *ir.File {
	if file, ok := modelFiles.Load(name); ok {
		return file.(*ir.File)
	}
	var text []byte
	for _, form := range []string{"lib/%s.py", "lib/%s/__init__.py", "lib/stdlib/%s.py", "lib/stdlib/%s/__init__.py"} {
		if text == nil {
			text, _ = lib.ReadFile(fmt.Sprintf(form, strings.ReplaceAll(name, ".", "/")))
		}
	}
	if text == nil {
		return nil
	}
	file, err := pyparse.Parse(name, text)
	if err != nil {
		panic(name + ": " + err.Error())
	}
	// Only the type checker needs to be told where native and its types come from.
	file.Body.List = slices.DeleteFunc(file.Body.List, func(s ir.Stmt) bool {
		do, ok := s.(*ir.Do)
		return ok && slices.Equal(importsOf(do), []string{"native"})
	})
	file.Model = true
	modelFiles.Store(name, file)
	return file
}

// hasModel reports whether a program that imports a top-level module gets a model.
func hasModel(name string) bool {
	return aliases[name] != "" || name != "" && name[0] != '_' && name != "stdlib" && modelFile(name) != nil
}

// model returns the model of a module, or nil. It runs once, for all paths.
func (r *runtime) model(name string) *module {
	name = cmp.Or(aliases[name], strings.TrimPrefix(name, "stdlib."))
	mod, ok := r.models[name]
	if ok {
		return mod
	}
	file := modelFile(name)
	if file == nil {
		return nil
	}
	r.m.Everywhere(func() {
		r.m.Guards = 0
		mod = r.newModule(name, location{})
		mod.model, r.models[name] = true, mod
		if name == "builtins" {
			r.builtins = mod
		}
		mod.file = file
		if thrown := r.m.Catch(func() { r.m.InFile(file, mod.Scope, func() { r.m.Body(file.Body) }) }); thrown.Value != nil {
			r.m.Resume(cond.True)
			r.m.Gap("start-up changes something that " + name + " relies on")
		}
	})
	return mod
}

// callModel calls a function of a model.
func (r *runtime) callModel(module, function string, args ...eval.Value) eval.Value {
	return r.m.Invoke(r.m.Own(&r.model(module).Object, function), args...)
}

// unreadModule returns the Unknown that stands for a module without a model.
func (r *runtime) unreadModule(name string) *eval.Unknown {
	u, top := r.unread[name], topLevel(name)
	if u == nil {
		r.m.Everywhere(func() { u = r.m.NewUnknown("the module %s", name) })
		u.Module, u.Type, u.Truthy, u.Site = name, eval.Composite, true, eval.Site{}
		u.System, u.Inert, u.Remote = standard[top], inert[top] || top == "logging", remote[top]
		r.unread[name] = u
	}
	return u
}
