package python

import (
	"embed"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/pyparse"
)

// lib holds one model for each file's name. One that starts with an underscore
// is only for other models.
//
//go:embed lib/*.py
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

var (
	// preloaded modules are imported before any script, so none can shadow them.
	preloaded = setOf("abc builtins codecs io os stat sys time")
	// inert modules do nothing with what they are handed.
	inert = setOf("atexit colorlog gc logging loguru pprint rich signal structlog traceback warnings")
	// system packages, like the standard library, register no tools.
	system = setOf("anyio click dotenv fastapi pydantic pydantic_core pydantic_settings starlette typer uvicorn yaml")
	// mutating modules change the containers that they are handed.
	mutating = setOf("bisect ctypes heapq operator")

	// aliases name the model that stands for a module.
	aliases = map[string]string{
		"_collections_abc":     "collections.abc",
		"annotated_types":      "_constraints",
		"fastapi":              "starlette",
		"importlib_metadata":   "importlib.metadata",
		"importlib_resources":  "importlib.resources",
		"mcp.server.mcpserver": "mcp.server.fastmcp",
		"mcp_types":            "mcp.types",
		"posixpath":            "os.path",
		"pydantic.dataclasses": "dataclasses",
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
	text, err := lib.ReadFile("lib/" + name + ".py")
	if err != nil {
		return nil
	}
	file, err := pyparse.Parse(name, text)
	if err != nil {
		panic(name + ": " + err.Error())
	}
	file.Model = true
	modelFiles.Store(name, file)
	return file
}

// model returns the model of a module, or nil. It runs once, for all paths.
func (r *runtime) model(name string) *module {
	if alias, ok := aliases[name]; ok {
		name = alias
	}
	mod, ok := r.models[name]
	if ok {
		return mod
	}
	file := modelFile(name)
	if file == nil {
		return nil
	}
	r.m.Everywhere(func() {
		mod = r.newModule(name, location{})
		if mod.model, r.models[name] = true, mod; name == "builtins" {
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
		u.System = standard[top] && !mutating[top] || system[top] || name == "mcp.types"
		u.Inert = inert[top]
		r.unread[name] = u
	}
	return u
}
