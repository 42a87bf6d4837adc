package guard

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/lock"
)

// A Query selects part of a history. What is left empty selects all.
type Query struct {
	// Lock and Record are paths, as in [Options]. Only a record that is named
	// here must exist.
	Lock, Record string
	// Server is as [lock.File.Called] takes it.
	Server string
	Tool   string
	// At is as [lock.ParseDay] takes it. For a moment, the calls are those of its
	// day until then.
	At string
}

// A History is what was approved, and what was called.
type History struct {
	Format  int             `json:"format"`
	At      string          `json:"at,omitempty"`
	Tool    string          `json:"tool,omitempty"`
	Servers []ServerHistory `json:"servers"`
	// Record is nil if there is none.
	Record []*Entry `json:"record,omitzero"`
	// Damaged holds the numbers of the record's lines that could not be read.
	Damaged []int `json:"damaged,omitempty"`
}

// A ServerHistory is one server's approvals, oldest first.
type ServerHistory struct {
	Name      string      `json:"name"`
	Approvals []lock.Term `json:"approvals"`
}

// ReadHistory reads a lock file and its record.
func ReadHistory(q Query) (*History, error) {
	from, to := time.Time{}, time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	if q.At != "" {
		var err error
		if from, to, err = lock.ParseDay(q.At); err != nil {
			return nil, fmt.Errorf("--at %w", err)
		}
	}
	q.Lock = cmp.Or(q.Lock, lock.DefaultPath)
	file, err := lock.Load(q.Lock)
	if err != nil {
		return nil, err
	}
	servers := file.Servers
	if q.Server != "" {
		if servers = file.Called(q.Server); len(servers) == 0 {
			_, err := file.One(q.Server)
			return nil, err
		}
	}
	h := &History{Format: roster.Format, At: q.At, Tool: q.Tool, Servers: []ServerHistory{}}
	named := map[string]bool{}
	for _, server := range servers {
		named[server.Name] = true
		terms := slices.DeleteFunc(server.During(from, to), func(t lock.Term) bool {
			return q.Tool != "" && !slices.ContainsFunc(t.Tools, func(tool lock.Tool) bool { return tool.Name == q.Tool })
		})
		if len(terms) > 0 {
			h.Servers = append(h.Servers, ServerHistory{server.Name, terms})
		}
	}
	from = from.Truncate(24 * time.Hour)
	err = h.readRecord(cmp.Or(q.Record, DefaultRecord(q.Lock)), func(e *Entry) bool {
		return (q.Server == "" || named[e.Server]) && (q.Tool == "" || e.Tool == q.Tool) && !e.Time.Before(from) && !e.Time.Truncate(time.Second).After(to)
	})
	if q.Record == "" && errors.Is(err, fs.ErrNotExist) {
		return h, nil
	}
	return h, err
}

// readRecord takes the entries that keep accepts, and joins each call to its result.
func (h *History) readRecord(path string, keep func(*Entry) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	type place struct {
		session string
		seq     int
	}
	calls := map[place]*Entry{}
	h.Record = []*Entry{}
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineSize)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(lines.Bytes())
		entry := decodeEntry(line)
		if entry == nil && len(line) > 0 {
			h.Damaged = append(h.Damaged, number)
			// A guard may have appended to the half line that another left.
			entry = decodeEntry(line[max(0, bytes.LastIndex(line, []byte(`{"time":"`))):])
		}
		switch {
		case entry == nil:
		case entry.Event == Result:
			if call := calls[place{entry.Session, entry.Seq}]; call != nil {
				call.Result = entry.Result
			}
		case keep(entry):
			h.Record, calls[place{entry.Session, entry.Seq}] = append(h.Record, entry), entry
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s: a line is past the limit of %d MiB", path, maxLineSize>>20)
	}
	return lines.Err()
}

// maxLineSize leaves room for the longest message, with every character escaped.
const maxLineSize = 256 << 20

func decodeEntry(line []byte) *Entry {
	entry := &Entry{}
	if json.Unmarshal(line, entry) != nil || entry.Session == "" || !slices.Contains([]Event{Call, Result, Withheld}, entry.Event) {
		return nil
	}
	return entry
}
