package mcp

import (
	"fmt"
	"slices"
	"testing"
)

func eventsOf(stream []byte, size int) (all []string) {
	var events Events
	for chunk := range slices.Chunk(stream, size) {
		_ = events.Feed(chunk, func(name, id string, data []byte) { all = append(all, fmt.Sprintf("%s|%s|%s", name, id, data)) })
	}
	return all
}

const stream = ": ping\n\nid: 1\ndata:\n\nevent: endpoint\r\ndata: a\r\ndata:  b\r\n\r\nid:2\rdata:c\r\rdata: unfinished\n"

func TestEvents(t *testing.T) {
	want := []string{"endpoint|1|a\n b", "|2|c"}
	if got := eventsOf([]byte(stream), len(stream)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzEventsDoNotDependOnChunks(f *testing.F) {
	f.Add([]byte(stream), uint8(0))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		if whole, cut := eventsOf(stream, len(stream)+1), eventsOf(stream, int(size)+1); !slices.Equal(whole, cut) {
			t.Errorf("whole %q, in pieces %q", whole, cut)
		}
	})
}
