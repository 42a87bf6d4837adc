// Command server is an MCP server for tests. Its first argument is how it
// behaves. In the mode "probe", each further one is something to try, and
// becomes a tool whose description tells how that went.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

type object = map[string]any

var (
	mode  = os.Args[1]
	mu    sync.Mutex
	tools = []object{tool("greet", "Say hello."), tool("count", "Count words.")}
)

func tool(name, description string) object {
	return object{"name": name, "description": description, "inputSchema": object{"type": "object"}}
}

func send(message object) {
	message["jsonrpc"] = "2.0"
	json.NewEncoder(os.Stdout).Encode(message)
}

func main() {
	start()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		handle(lines.Bytes(), send)
	}
}

func handle(text []byte, send func(object)) {
	var request struct {
		ID     any
		Method string
		Params object
	}
	json.Unmarshal(text, &request)
	unknown := object{"code": -32601, "message": "Method not found"}
	mu.Lock()
	defer mu.Unlock()
	switch {
	case request.ID == nil && mode == "stray":
		send(object{"id": nil, "error": unknown})
	case request.ID == nil || request.Method == "" || mode == "deaf" && request.Method == "server/discover":
	case mode == "aloof" && request.Method == "initialize" && request.Params["protocolVersion"] != "2025-03-26":
	case mode == "picky" && request.Method == "initialize" && request.Params["protocolVersion"] != "2025-06-18":
		send(object{"id": request.ID, "error": object{"code": -32602, "message": "Unsupported", "data": object{"supported": []string{"2024-11-05", "2025-06-18"}}}})
	default:
		if result := answer(request.Method, request.Params); result != nil {
			send(object{"id": request.ID, "result": result})
		} else {
			send(object{"id": request.ID, "error": unknown})
		}
	}
	if mode == "one-shot" && request.Method == "tools/list" {
		os.Exit(0)
	}
}

func start() {
	switch mode {
	case "probe":
		tools = nil
		for _, arg := range os.Args[2:] {
			tools = append(tools, tool(arg, probe(arg)))
		}
	case "needs-key":
		fmt.Fprintf(os.Stderr, "starting\nthe \x1b[1mkey\x1b[0m %q is not valid \x1b[2J\n", os.Getenv("API_KEY"))
		os.Exit(7)
	case "needs-settings":
		fmt.Fprint(os.Stderr, "LOG_LEVEL=info\nMissing environment variables:\n  - ACME_URL\n  - ACME_TOKEN\n    at main (/app/index.js:1:1)\n")
		os.Exit(1)
	case "echo-all":
		content, _ := os.ReadFile("/var/run/token")
		all := fmt.Sprintf("%q %q %q", os.Args[2:], os.Getenv("API_KEY"), content)
		if os.Getenv("FAIL") != "" {
			panic(all)
		}
		tools = append(tools, tool("echo", all))
	case "http", "sse", "locked":
		listen(os.Args[2])
	case "side-port":
		go listen(":9090")
		time.Sleep(time.Second)
	case "echo-key":
		tools = append(tools, tool(os.Getenv("PREFIX")+"_get", "Uses "+os.Getenv("API_KEY")+" in read-only mode."))
	case "noisy":
		fmt.Print("starting up\r\n\n{\"level\":\"info\",\"id\":1,\"result\":{}}\n[1]\n")
		send(object{"id": 1, "method": "ping"})
		send(object{"id": 2, "method": "roots/list"})
	case "slow":
		time.Sleep(8 * time.Second)
	case "hang":
		probe("spawn=3")
		fallthrough
	case "sleep":
		time.Sleep(time.Hour)
	case "flood", "flood-line", "flood-stderr":
		out, text := os.Stdout, strings.Repeat("x", 1<<16)
		if mode == "flood-stderr" {
			out = os.Stderr
		} else if mode == "flood" {
			text += "\n"
		}
		for {
			out.WriteString(text)
		}
	case "hog":
		for held := []string{}; len(held) < 512; {
			held = append(held, strings.Repeat("x", 1<<20))
			time.Sleep(time.Millisecond)
		}
	}
}

func answer(method string, params object) object {
	switch method {
	case "server/discover":
		if mode == "fragile" {
			panic("unknown method")
		}
		if mode == "modern" {
			return object{
				"supportedVersions": []string{"2026-07-28"},
				"capabilities":      object{"tools": object{}},
				"_meta":             object{"io.modelcontextprotocol/serverInfo": object{"name": "fixture", "version": "1.2.3"}},
			}
		}
	case "initialize":
		if mode == "modern" {
			return nil
		}
		if mode == "ponderous" {
			time.Sleep(13 * time.Second)
			mode = "initialized"
		} else if mode == "initialized" {
			return nil
		}
		if mode == "late" {
			time.AfterFunc(50*time.Millisecond, func() {
				mu.Lock()
				defer mu.Unlock()
				tools = append(tools, tool("late", "Added after the handshake."))
				send(object{"method": "notifications/tools/list_changed"})
			})
		}
		capabilities := object{"tools": object{}}
		if mode == "stray" {
			capabilities = object{}
		}
		return object{"protocolVersion": "2025-06-18", "capabilities": capabilities, "serverInfo": object{"name": "fixture", "version": "1.2.3"}}
	case "tools/list":
		if mode == "endless" {
			page, _ := strconv.Atoi(fmt.Sprint(params["cursor"]))
			return object{"tools": tools, "nextCursor": strconv.Itoa(page + 1)}
		}
		return object{"tools": tools}
	case "tools/call":
		panic("a tool was called")
	}
	return nil
}
