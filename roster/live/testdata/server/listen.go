package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
)

// listen serves Streamable HTTP at a path that only its log gives, the older
// transport at the usual one, or neither.
func listen(address string) {
	write := func(w io.Writer, format string) func(object) {
		return func(message object) {
			message["jsonrpc"] = "2.0"
			text, _ := json.Marshal(message)
			fmt.Fprintf(w, format, text)
			w.(http.Flusher).Flush()
		}
	}
	switch mode {
	case "http":
		fmt.Fprintln(os.Stderr, "serving at http://0.0.0.0:8080/acme/rpc")
		http.HandleFunc("POST /acme/rpc", func(w http.ResponseWriter, req *http.Request) {
			body, _ := io.ReadAll(req.Body)
			handle(body, write(w, "%s"))
		})
	case "sse":
		posted := make(chan []byte, 8)
		http.HandleFunc("GET /sse", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "event: endpoint\ndata: http://0.0.0.0:8080/message?session=1\n\n")
			w.(http.Flusher).Flush()
			for body := range posted {
				handle(body, write(w, "event: message\ndata: %s\n\n"))
			}
		})
		http.HandleFunc("POST /message", func(w http.ResponseWriter, req *http.Request) {
			body, _ := io.ReadAll(req.Body)
			posted <- body
			w.WriteHeader(http.StatusAccepted)
		})
	case "locked":
		http.HandleFunc("/mcp", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	}
	panic(http.ListenAndServe(address, nil))
}
