// Command server is the demo's compiled MCP server. Like many real ones, it exits
// without a setting, and has a tool that another one switches on.
package main

import (
	"context"
	"log"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type passage struct {
	Text string `json:"text" jsonschema:"the text of a note"`
}

type count struct {
	Count int `json:"count"`
}

func main() {
	log.SetFlags(0)
	if os.Getenv("TALLY_TOKEN") == "" {
		log.Fatal("TALLY_TOKEN is not set")
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "tally", Version: "1.0.0"}, nil)
	add := func(name, description string, measure func(string) int) {
		tool := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
		mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in passage) (*mcp.CallToolResult, count, error) {
			return nil, count{measure(in.Text)}, nil
		})
	}
	add("count_lines", "Count the lines of a note.", func(text string) int { return strings.Count(text, "\n") + 1 })
	add("count_words", "Count the words of a note.", func(text string) int { return len(strings.Fields(text)) })
	if os.Getenv("TALLY_BYTES") == "true" {
		add("count_bytes", "Count the bytes of a note.", func(text string) int { return len(text) })
	}
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
