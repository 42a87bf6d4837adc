package launch

import (
	"bytes"
	"debug/buildinfo"
	"io"
	"path"
	"slices"
	"strings"
)

// A launcher follows a command whose program is known by name.
type launcher func(*resolver, command) *Plan

// launcherFor returns how to follow the program, or nil if it must be read.
func launcherFor(program string) launcher {
	name := path.Base(program)
	if _, ok := wrappers[name]; ok {
		return (*resolver).unwrap
	}
	if version, ok := strings.CutPrefix(name, "python"); ok && strings.Trim(version, "0123456789.t") == "" {
		return (*resolver).python
	}
	switch name {
	case "sh", "bash", "dash", "ash", "zsh":
		return (*resolver).shell
	case "env", "cross-env":
		return (*resolver).env
	case "su":
		return (*resolver).su
	case "supergateway", "mcp-proxy":
		return (*resolver).proxy
	case "node", "nodejs", "tsx", "ts-node", "ts-node-esm":
		return (*resolver).node
	case "bun":
		return (*resolver).bun
	case "deno":
		return (*resolver).deno
	case "npm", "pnpm", "yarn":
		return (*resolver).npm
	case "npx", "bunx", "pnpx":
		return (*resolver).npx
	case "uv":
		return (*resolver).uv
	case "uvx", "pipx":
		return (*resolver).uvx
	case "poetry", "pdm":
		return (*resolver).poetry
	case "fastmcp", "mcp":
		return (*resolver).sdkRunner
	case "uvicorn", "gunicorn":
		return (*resolver).asgiRunner
	case "java", "dotnet":
		return func(_ *resolver, c command) *Plan { return c.stop(Compiled, "the server is compiled for %s", name) }
	case "ruby", "bundle", "php", "perl", "Rscript", "julia", "pwsh", "elixir":
		return func(_ *resolver, c command) *Plan {
			return c.stop(Unknown, "the server runs on %s, and only JavaScript and Python are read", name)
		}
	}
	return nil
}

func (r *resolver) resolve(c command) *Plan {
	r.depth++
	defer func() { r.depth-- }()
	switch r.steps++; {
	case r.depth > maxDepth || r.steps > maxSteps:
		return c.stop(Unknown, "the start-up scripts are too deeply nested or too long to follow")
	case len(c.argv) == 0:
		return c.stop(Unknown, "the image names no command to start")
	case !Known(c.argv[0]) || !Known(c.dir):
		return c.stop(Unknown, "which program starts is only decided at run time")
	}
	if follow := launcherFor(c.argv[0]); follow != nil && !r.ownScript(c) {
		return follow(r, c)
	}
	return r.program(c)
}

// ownScript reports whether the command is a path to a script that merely
// shares its name with a launcher, such as ./env.
func (r *resolver) ownScript(c command) bool {
	file := c.abs(c.argv[0])
	if !strings.Contains(c.argv[0], "/") || strings.HasSuffix(path.Dir(file), "bin") {
		return false
	}
	if _, ok := r.fs.Peek(file); !ok {
		return false
	}
	head, _ := r.fs.Head(file, 2)
	return string(head) == "#!"
}

// candidates lists the files that the name of a program may stand for.
func (c command) candidates(program string) []string {
	if strings.Contains(program, "/") {
		return []string{c.abs(program)}
	}
	var files []string
	for dir := range strings.SplitSeq(c.env["PATH"], ":") {
		if Known(dir) {
			files = append(files, c.abs(path.Join(dir, program)))
		}
	}
	return files
}

// program follows a command by reading its file.
func (r *resolver) program(c command) *Plan {
	file, ok := r.fs.First(c.candidates(c.argv[0])...)
	if !ok {
		return c.stop(Unknown, "the command %s is not in the image", c.argv[0])
	}
	head, _ := r.fs.Head(file, 512)
	if line, ok := bytes.CutPrefix(head, []byte("#!")); ok {
		line, _, _ = bytes.Cut(line, []byte("\n"))
		return r.resolve(c.run(slices.Concat(strings.Fields(string(line)), []string{file}, c.argv[1:])...))
	}
	if !bytes.HasPrefix(head, []byte("\x7fELF")) && !bytes.HasPrefix(head, []byte("MZ")) {
		return r.resolve(c.run(append([]string{"sh", file}, c.argv[1:]...)...))
	}
	if target := r.fs.Real(file); target != file && launcherFor(target) != nil && launcherFor(file) == nil {
		return r.resolve(c.run(append([]string{target}, c.argv[1:]...)...))
	}
	p := c.stop(Compiled, "%s is a compiled program", file)
	p.File, p.Args, p.Build = file, c.argv[1:], r.build(file)
	return p
}

// Build is what a Go program records of how it was built.
type Build struct {
	GoVersion       string
	Module, Version string
	// SDK is the module of an MCP library that it links, if any.
	SDK, SDKVersion string
}

var goSDKs = []string{
	"github.com/modelcontextprotocol/go-sdk",
	"github.com/mark3labs/mcp-go",
	"github.com/metoro-io/mcp-golang",
	"github.com/ThinkInAIXYZ/go-mcp",
	"trpc.group/trpc-go/trpc-mcp-go",
}

func (r *resolver) build(file string) *Build {
	var build *Build
	r.fs.ReadAt(file, func(content io.ReaderAt) {
		info, err := buildinfo.Read(content)
		if err != nil {
			return // not Go
		}
		build = &Build{GoVersion: info.GoVersion, Module: info.Main.Path, Version: info.Main.Version}
		for _, dep := range info.Deps {
			if slices.Contains(goSDKs, dep.Path) {
				build.SDK, build.SDKVersion = dep.Path, dep.Version
			}
		}
	})
	return build
}
