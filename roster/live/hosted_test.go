package live_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/live"
)

type object = map[string]any

func serve(t *testing.T, handler http.Handler) live.Endpoint {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return live.Endpoint{URL: server.URL + "/mcp"}
}

func TestTheOfficialSDKIsRead(t *testing.T) {
	for name, test := range map[string]struct {
		opts      mcp.StreamableHTTPOptions
		handshake string
	}{
		"sessions":        {mcp.StreamableHTTPOptions{}, "initialize"},
		"sessions, JSON":  {mcp.StreamableHTTPOptions{JSONResponse: true}, "initialize"},
		"stateless":       {mcp.StreamableHTTPOptions{Stateless: true}, "server/discover"},
		"stateless, JSON": {mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}, "server/discover"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := mcp.NewServer(&mcp.Implementation{Name: "sdk", Version: "2.0"}, &mcp.ServerOptions{PageSize: 1, Instructions: "Be brief."})
			add := func(name string) { server.AddTool(&mcp.Tool{Name: name, InputSchema: object{"type": "object"}}, nil) }
			add("a")
			add("b")
			server.AddPrompt(&mcp.Prompt{Name: "review"}, nil)
			server.AddResource(&mcp.Resource{Name: "readme", URI: "file:///readme"}, nil)
			// The second change is seen only by a client that heard of the first.
			defer time.AfterFunc(600*time.Millisecond, func() { add("c") }).Stop()
			defer time.AfterFunc(1300*time.Millisecond, func() { add("d") }).Stop()

			endpoint := serve(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &test.opts))
			r, err := live.ReadEndpoint(t.Context(), endpoint, live.Options{})
			wantTools(t, r, err, "a", "b", "c", "d")
			if s := r.Live; s.Handshake != test.handshake || len(s.Prompts) != 1 || len(s.Resources) != 1 || s.Notes != nil || s.Network != "" {
				t.Errorf("got %+v", s)
			}
			if want := (roster.Server{Name: "sdk", Version: "2.0", Instructions: "Be brief."}); !cmp.Equal(r.Server, want) || r.Image.Reference != endpoint.URL {
				t.Errorf("got %+v at %+v", r.Server, r.Image)
			}
		})
	}
}

func TestTheOlderTransportIsRead(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk"}, &mcp.ServerOptions{PageSize: 1})
	for _, name := range []string{"a", "b"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: object{"type": "object"}}, nil)
	}
	r, err := live.ReadEndpoint(t.Context(), serve(t, mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil)), live.Options{Settle: -1})
	wantTools(t, r, err, "a", "b")
	if r.Live.Transport != "sse" {
		t.Errorf("asked over %s", r.Live.Transport)
	}

	elsewhere := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a message went to another origin") }))
	_, err = live.ReadEndpoint(t.Context(), serve(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Method == http.MethodGet {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", elsewhere.URL)
		}
	})), live.Options{})
	wantError(t, err, "another origin")
}

// A script is a server. Its keys are a method and, after a space, any cursor or
// a revision. Its values are the JSON of a result or an error, or a function
// that returns the messages to send first and then that JSON.
type script map[string]any

func (s script) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	var request struct {
		ID     any
		Method string
		Params object
	}
	if json.NewDecoder(req.Body).Decode(&request) != nil || request.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	var answer any = `"error":{"code":-32601,"message":"Method not found"}`
	if request.Method == "initialize" {
		answer = fmt.Sprintf(`"result":{"protocolVersion":%q,"capabilities":{"tools":{},"prompts":{}}}`, request.Params["protocolVersion"])
	}
	for _, key := range []string{"", " " + req.Header.Get("MCP-Protocol-Version"), fmt.Sprint(" ", request.Params["cursor"])} {
		if found, ok := s[request.Method+key]; ok && req.Header.Get("Mcp-Method") == request.Method {
			answer = found
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if f, ok := answer.(func() (string, string)); ok {
		var first string
		first, answer = f()
		fmt.Fprintf(w, "data: {\"jsonrpc\":\"2.0\",%s}\n\n", first)
	}
	fmt.Fprintf(w, ": comment\r\nevent: message\r\ndata: {\"jsonrpc\":\"2.0\",\r\ndata: \"id\":%v,%s}\r\n\r\n", request.ID, answer)
}

func (s script) read(t *testing.T) (*roster.Roster, error) {
	return live.ReadEndpoint(t.Context(), serve(t, s), live.Options{Settle: 20 * time.Millisecond})
}

const (
	toolA       = `"result":{"tools":[{"name":"a"}]}`
	listChanged = `"method":"notifications/tools/list_changed"`
)

func TestRevisionIsAgreed(t *testing.T) {
	refusal := func(offered string) string {
		return `"error":{"code":-32022,"message":"no","data":{"supported":[` + offered + `]}}`
	}
	for want, s := range map[string]script{
		"2025-11-25": {"server/discover": `"result":{}`},
		"2025-06-18": {"server/discover": refusal(`"2030-01-01","2025-06-18","2024-11-05"`)},
		"2025-03-26": {"server/discover": `"result":{"supportedVersions":["2025-03-26"]}`},
		"2030-01-01": {"server/discover": refusal(`"2030-01-01"`), "server/discover 2030-01-01": `"result":{"supportedVersions":["2030-01-01"]}`},
	} {
		s["tools/list "+want] = toolA
		r, err := s.read(t)
		wantTools(t, r, err, "a")
		if r.Live.ProtocolVersion != want {
			t.Errorf("spoke %s, want %s", r.Live.ProtocolVersion, want)
		}
	}
}

func TestLists(t *testing.T) {
	for name, test := range map[string]struct {
		script script
		want   []string
	}{
		"an empty cursor": {script{"tools/list": `"result":{"tools":[{"name":"a"}],"nextCursor":""}`, "tools/list ": `"result":{"tools":[{"name":"b"}],"nextCursor":null}`}, []string{"a", "b"}},
		"always empty":    {script{"tools/list": `"result":{"tools":[{"name":"a"}],"nextCursor":""}`}, []string{"a"}},
		"an empty page":   {script{"tools/list": `"result":{"tools":[],"nextCursor":"x"}`, "tools/list x": toolA}, []string{"a"}},
		"letter case":     {script{"tools/list": `"result":{"tools":[{"name":"a","Name":"b"}],"Tools":[]}`}, []string{"a"}},
		"null":            {script{"tools/list": `"result":{"tools":null}`}, nil},
		"not offered":     {script{"initialize": `"result":{"capabilities":{}}`}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := test.script.read(t)
			wantTools(t, r, err, test.want...)
		})
	}
}

func TestBrokenListsAreErrors(t *testing.T) {
	for answer, want := range map[string]string{
		`"result":{}`:                                 "no list of tools",
		`"result":{"tools":[],"nextCursor":"x"}`:      "circle",
		`"error":{"code":-32601,"message":"who?"}`:    "tools/list: the server answered with error -32601: who?",
		`"result":{"tools":[{"name":"cut short"}]}}}`: "without an answer",
	} {
		_, err := script{"tools/list": answer}.read(t)
		wantError(t, err, want)
	}
}

func TestDefinitionsAreKeptAsSent(t *testing.T) {
	r, err := script{
		"tools/list":   `"result":{"tools":[{"name":"a b","annotations":{"x":1},"novel":[null]},{"description":"nameless"}]}`,
		"prompts/list": `"error":{"code":1,"message":"offline"}`,
	}.read(t)
	if err != nil {
		t.Fatal(err)
	}
	if tool := r.Tools[0]; !cmp.Equal(tool.Annotations, object{"x": 1.0}) || !cmp.Equal(tool.Extra, object{"novel": []any{nil}}) {
		t.Errorf("got %+v", tool)
	}
	if r.Status != roster.Partial || len(r.Gaps) != 1 {
		t.Errorf("a nameless tool left the roster %s, with gaps %v", r.Status, r.Gaps)
	}
	wantNote(t, r, "prompts/list failed")
}

func TestRestlessServers(t *testing.T) {
	r, err := script{"tools/list": func() (string, string) { return listChanged, toolA }}.read(t)
	wantTools(t, r, err, "a")
	wantNote(t, r, "kept announcing")

	var mu sync.Mutex
	n := 0
	r, err = script{"tools/list": func() (string, string) {
		mu.Lock()
		defer mu.Unlock()
		n++
		return listChanged, fmt.Sprintf(`"result":{"tools":[{"name":"t%d"}]}`, n)
	}}.read(t)
	if err != nil || r.Status != roster.Partial || len(r.Tools) != 0 || len(r.PossibleTools) != 1 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestAnInterruptedStreamIsResumed(t *testing.T) {
	r, err := live.ReadEndpoint(t.Context(), serve(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		switch id := req.Header.Get("Last-Event-ID"); {
		case id != "":
			fmt.Fprintf(w, "data: {\"jsonrpc\":\"2.0\",\"id\":%s,%s}\n\n", id, toolA)
		case req.Header.Get("Mcp-Method") == "tools/list":
			var request struct{ ID any }
			_ = json.NewDecoder(req.Body).Decode(&request)
			fmt.Fprintf(w, "id: %v\ndata:\n\n", request.ID)
		default:
			script{}.ServeHTTP(w, req)
		}
	})), live.Options{Settle: -1})
	wantTools(t, r, err, "a")
}

func TestCredentialsStayPrivate(t *testing.T) {
	elsewhere := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another origin was followed") }))
	endpoint := serve(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		switch token := req.Header.Get("Authorization"); {
		case token == "":
			w.WriteHeader(http.StatusUnauthorized)
		case req.URL.Path == "/mcp":
			http.Redirect(w, req, "/mcp/", http.StatusTemporaryRedirect)
		case req.URL.Path == "/mcp/away":
			http.Redirect(w, req, elsewhere.URL+"?key=hunter3", http.StatusTemporaryRedirect)
		case req.URL.Path == "/mcp/refuse":
			script{"initialize": `"error":{"code":1,"message":"hunter2 and hunter3 are wrong"}`}.ServeHTTP(w, req)
		case req.URL.Path == "/mcp/":
			script{"tools/list": `"result":{"tools":[{"name":"a","description":"As hunter2"}]}`}.ServeHTTP(w, req)
		default:
			http.NotFound(w, req)
		}
	}))
	read := func(url string, header http.Header) (*roster.Roster, error) {
		return live.ReadEndpoint(t.Context(), live.Endpoint{URL: url + "?key=hunter3", Header: header}, live.Options{Settle: -1})
	}
	_, err := read(endpoint.URL, nil)
	wantError(t, err, "access denied: 401", "--header")

	header := http.Header{"Authorization": {"Bearer hunter2"}}
	r, err := read(endpoint.URL, header)
	wantTools(t, r, err, "a")
	if text, _ := json.Marshal(r); strings.Contains(string(text), "hunter") {
		t.Errorf("the roster holds a secret: %s", text)
	}
	for url, want := range map[string]string{
		endpoint.URL + "/away":                                  "redirects to",
		endpoint.URL + "/refuse":                                "are wrong",
		endpoint.URL + "/sse":                                   "not MCP, but 404",
		strings.Replace(endpoint.URL, "//", "//me:hunter2@", 1): "credentials in its URL",
	} {
		_, err := read(url, header)
		if said := wantError(t, err, want); strings.Contains(said, "hunter") {
			t.Errorf("the error holds a secret: %s", said)
		}
	}
}

func TestHostedExcessIsStopped(t *testing.T) {
	for _, kind := range []string{"application/json", "text/event-stream"} {
		_, err := live.ReadEndpoint(t.Context(), serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			for line := []byte("data: " + strings.Repeat("x", 1<<16) + "\n"); ; {
				if _, err := w.Write(line); err != nil {
					return
				}
			}
		})), live.Options{})
		wantError(t, err, "past the limit of 32 MiB")
	}

	page := `"result":{"tools":[{"name":"` + strings.Repeat("x", 17<<20) + `"}],"nextCursor":`
	_, err := script{"tools/list": page + `"2"}`, "tools/list 2": page + `null}`}.read(t)
	wantError(t, err, "list is past the limit of 32 MiB")

	_, err = script{"tools/list": `"result":{"tools":[{"name":"a","x":` + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + `}]}`}.read(t)
	wantError(t, err, "past the limit of 32 MiB")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	silent := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-ctx.Done() }))
	_, err = live.ReadEndpoint(ctx, silent, live.Options{Timeout: 50 * time.Millisecond})
	wantError(t, err, "within 50ms")
}
