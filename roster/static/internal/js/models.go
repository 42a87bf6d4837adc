package js

import (
	"cmp"
	"embed"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/opencontainers/go-digest"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/jsparse"
)

//go:embed models/*.js
var modelFiles embed.FS

const sdk = "@modelcontextprotocol/sdk"

// moduleModels says which model stands in for a module or, failing that, for
// every module of a package. "file.name" is one export of a file in models.
var moduleModels = map[string]string{
	sdk:                             "sdk",
	"@modelcontextprotocol/core":    "sdk.v2",
	"@modelcontextprotocol/server":  "sdk.v2",
	"@modelcontextprotocol/client":  "sdk.v2",
	"@modelcontextprotocol/node":    "sdk.v2",
	"@modelcontextprotocol/express": "sdk.v2",
	"@modelcontextprotocol/hono":    "sdk.v2",
	"fastmcp":                       "fastmcp",

	"zod":                "zod.rest",
	"zod/v3":             "zod.v3",
	"zod/v4":             "zod.v4",
	"zod/v4/core":        "zod.v4",
	"zod-to-json-schema": "schema.zodToJsonSchemaModule",

	"commander":                   "commander",
	"@commander-js/extra-typings": "commander",
	"yargs":                       "yargs",
	"dotenv":                      "dotenv",
	"dotenv/config":               "dotenv.configured",
	"dotenv/config.js":            "dotenv.configured",
	"@sentry/core":                "monitoring",
	"@sentry/node":                "monitoring",
	"@sentry/bun":                 "monitoring",

	"node:async_hooks":     "node.asyncHooks",
	"node:assert":          "node.assert",
	"node:assert/strict":   "node.assert",
	"node:buffer":          "buffer",
	"node:events":          "events",
	"node:fs":              "fs",
	"node:fs/promises":     "fs.promises",
	"node:module":          "node.module",
	"node:os":              "node.os",
	"node:path":            "path",
	"node:path/posix":      "path",
	"node:process":         "process",
	"node:readline":        "stdio.readline",
	"node:timers":          "node.timers",
	"node:timers/promises": "node.timerPromises",
	"node:url":             "url",
	"node:util":            "util",
}

// modelledBefore holds the first version of a package that its model was not checked
// against. From there on the real one is read.
var modelledBefore = map[string]string{
	sdk: "2.0.0", "@modelcontextprotocol/server": "3.0.0", "fastmcp": "5.0.0",
	"zod": "5.0.0", "zod-to-json-schema": "4.0.0", "commander": "15.0.0", "yargs": "19.0.0", "dotenv": "19.0.0",
}

// libraries decide, with the source, which schemas are served.
var libraries = []string{sdk, "@modelcontextprotocol/server", "fastmcp", "zod", "zod-to-json-schema"}

// nodeModules are in every version of Node, and can be named without the prefix node:.
var nodeModules = strings.Fields(`assert async_hooks buffer child_process cluster console constants crypto dgram
	diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process punycode
	querystring readline repl stream string_decoder timers tls trace_events tty url util v8 vm wasi worker_threads zlib`)

// classModels says which model stands in for a class that a bundle has inlined.
// Minifiers keep the names of methods, so a class is known by having all of these.
var classModels = []struct {
	methods []string
	model   string
}{
	{[]string{"setToolRequestHandlers", "toolInputSchemaJson", "connect"}, "sdk.McpServer2"},
	{[]string{"setToolRequestHandlers", "setResourceRequestHandlers", "connect"}, "sdk.McpServer"},
	{[]string{"getClientCapabilities", "getClientVersion", "assertCapabilityForMethod"}, "sdk.Server"},
	{[]string{"getServerCapabilities", "assertCapabilityForMethod", "listTools"}, "sdk.Client"},
	{[]string{"handleRequest", "handlePostRequest", "handleDeleteRequest"}, "sdk.StreamableHTTPServerTransport"},
	{[]string{"handleRequest", "closeStandaloneSSEStream"}, "sdk.StreamableHTTPServerTransport"},
	{[]string{"handlePostMessage", "handleMessage", "send"}, "sdk.SSEServerTransport"},
	{[]string{"_parseCommand", "_dispatchSubcommand", "parseOptions"}, "commander.Command"},
	{[]string{"attributeName", "makeOptionMandatory"}, "commander.Option"},
	{[]string{"argRequired", "argOptional"}, "commander.Argument"},
	{[]string{"demandCommand", "getInternalMethods", "scriptName"}, "yargs.Yargs"},
}

// model returns the exports of a model's file, or one of them.
func (r *runtime) model(name string) value {
	file, export, _ := strings.Cut(name, ".")
	if r.models[file] == nil {
		r.m.Everywhere(func() {
			r.runFile(r.parseModel(file), func(module value) { r.models[file] = module })
		})
	}
	exports := r.exportsOf(r.models[file])
	if export == "" {
		return exports
	}
	return r.m.Member(exports, export)
}

// parseModel keeps the result in the program, since lowering is lazy and so a
// file cannot be shared between goroutines.
func (p *Program) parseModel(name string) *ir.File {
	name = "models/" + name + ".js"
	if _, ok := p.parsed[name]; !ok {
		text, err := modelFiles.ReadFile(name)
		var file *ir.File
		if err == nil {
			file, err = jsparse.Parse(name, text)
		}
		if err != nil {
			panic(err)
		}
		file.Model, p.parsed[name] = true, parsed{file: file}
	}
	return p.parsed[name].file
}

// modelOfModule returns nil for a module without a stand-in. A model requires
// another as "./name", and the functions in host.go as "./host".
func (r *runtime) modelOfModule(q request, handled bool) value {
	specifier := q.specifier
	if q.from == "models" && isPath(specifier) {
		if specifier == "./host" {
			return r.host()
		}
		return r.model(specifier[len("./"):])
	}
	name, _ := splitPackage(strings.TrimPrefix(specifier, "node:"))
	if slices.Contains(nodeModules, name) {
		return r.nodeModule("node:" + strings.TrimPrefix(specifier, "node:"))
	}
	if strings.HasPrefix(specifier, "node:") || strings.HasPrefix(specifier, "bun:") {
		module := r.nodeModule(specifier)
		if handled {
			r.mayThrow(r.system("whether this version of Node has %s", specifier))
		}
		return module
	}
	model := cmp.Or(moduleModels[specifier], moduleModels[name])
	if model == "" || strings.HasSuffix(specifier, "/package.json") || r.m.Met[needOf(name)] {
		return nil
	}
	version, installed := r.noteVersion(name, q.from)
	if !installed && handled && !isSDK(name) || modelledBefore[name] != "" && before(version, modelledBefore[name]) == false {
		return nil
	}
	if specifier == "zod" {
		model = map[value]string{false: "zod.v4", true: "zod.v3", undefined: "zod.v3"}[before(strings.TrimLeft(version, "^~>= "), "4.0.0")]
	}
	return r.model(model)
}

func (r *runtime) nodeModule(specifier string) value {
	if model, ok := moduleModels[specifier]; ok {
		return r.model(model)
	}
	return r.closedModule(specifier, func() *eval.Unknown {
		u := r.system("the module %s", specifier)
		u.Module = specifier
		for _, name := range strings.Fields("request get connect createConnection lookup") {
			part := r.m.Part(u, name)
			part.Remote = slices.Contains([]string{"node:http", "node:https", "node:http2", "node:net", "node:tls", "node:dns"}, specifier)
		}
		return u
	})
}

// noteVersion returns the version of a package that a folder has installed or, failing
// that, the range that it asks for.
func (r *runtime) noteVersion(name, from string) (version string, installed bool) {
	dir, installed := r.packageDir(name, from)
	version = r.nearestManifest(from).Dependencies[name]
	if installed {
		version = r.manifestIn(dir).Version
		r.versions[name] = version
	}
	if version != "" && slices.Contains(libraries, name) && r.noteLibrary(name, version) && installed {
		for _, dependency := range r.manifestIn(dir).needs() {
			if inner, ok := r.packageDir(dependency, dir); ok && slices.Contains(libraries, dependency) {
				r.noteLibrary(dependency, r.manifestIn(inner).Version)
			}
		}
	}
	return version, installed
}

// noteLibrary reports whether the version is new. A program may load several.
func (r *runtime) noteLibrary(name, version string) bool {
	known := strings.Fields(r.m.Libraries[name])
	if slices.Contains(known, version) {
		return false
	}
	r.m.Libraries[name] = strings.Join(append(known, version), " ")
	return true
}

// before returns whether version is the earlier, or undefined if it is no version.
func before(version, other string) value {
	v, err := semver.NewVersion(version)
	if err != nil {
		return undefined
	}
	return semver.New(v.Major(), v.Minor(), v.Patch(), "", "").LessThan(semver.MustParse(other))
}

// modelOfClass returns nil for a class without a stand-in.
func (r *runtime) modelOfClass(e *ir.Class) value {
	file := r.m.Frame.File
	if file.Model {
		return nil
	}
	lacks := func(method string) bool {
		return !slices.ContainsFunc(e.Fields, func(f ir.Field) bool { return methodName(f) == method })
	}
	for _, row := range classModels {
		library, _, _ := strings.Cut(row.model, ".")
		if slices.ContainsFunc(row.methods, lacks) || r.m.Met[needOf(library)] {
			continue
		}
		if library == "sdk" && r.m.Libraries[file.Path] == "" {
			r.m.Libraries[file.Path] = digest.FromString(file.Text).String() // it names no version
		}
		return r.model(row.model)
	}
	return nil
}
