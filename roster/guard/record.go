package guard

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/roster/review"
)

// DefaultRecord returns the path of the record that belongs to a lock file.
func DefaultRecord(lockPath string) string {
	return filepath.Join(filepath.Dir(lockPath), "rollcall.record.jsonl")
}

// An Event is what a line of the record tells of.
type Event string

// The events.
const (
	Call     Event = "call"     // written before the call is passed on
	Result   Event = "result"   // written before the result is, with its call's Seq
	Withheld Event = "withheld" // a tool, or the instructions, was not as approved
)

// A Decision is what became of a call.
type Decision string

// The decisions.
const (
	Allowed Decision = "allowed"
	Refused Decision = "refused"
)

// A Confirmer is who confirmed a destructive call.
type Confirmer string

// The confirmers.
const (
	ByUser   Confirmer = "user"   // whom the guard asked
	ByClient Confirmer = "client" // on the approval's word
)

// An Entry is one line of the record.
type Entry struct {
	Time time.Time `json:"time"`
	// Session names one run of the guard, and Seq is the order within it, from 1.
	Session string `json:"session"`
	Seq     int    `json:"seq"`
	Event   Event  `json:"event"`
	Server  string `json:"server"`
	// Tool is empty where the instructions were withheld.
	Tool string `json:"tool"`
	// Fingerprint is that of the approved definition, if there is one.
	Fingerprint string    `json:"fingerprint,omitempty"`
	Approval    Approval  `json:"approval,omitzero"`
	Decision    Decision  `json:"decision,omitempty"`
	ConfirmedBy Confirmer `json:"confirmedBy,omitempty"`
	Reason      string    `json:"reason,omitempty"`
	// Arguments have their secrets masked.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Result    *Outcome        `json:"result,omitempty"`
}

// Approval names one of a server's approvals in the lock file.
type Approval struct {
	Approver   string    `json:"approver"`
	ApprovedAt time.Time `json:"approvedAt"`
	Digest     string    `json:"digest,omitempty"`
}

func approvalOf(p *policy) Approval {
	return Approval{p.Approver, p.ApprovedAt, p.Image.Digest}
}

// An Outcome describes a result, whose content is never kept.
type Outcome struct {
	// Size and Hash are those of the JSON of the result or error, as it was sent.
	Size    int    `json:"size"`
	Hash    string `json:"hash"`
	IsError bool   `json:"isError,omitempty"`
	// Untrusted is always true.
	Untrusted bool `json:"untrusted"`
	// Findings is nil if the result was not scanned.
	Findings []Finding `json:"findings,omitzero"`
}

// A Finding is text in a result that is aimed at the model.
type Finding struct {
	Rule     string          `json:"rule"`
	Severity review.Severity `json:"severity"`
	Message  string          `json:"message"`
}

// A recorder appends one session's entries. It is safe for concurrent use.
//
// Each line is one write to a file opened for appending, which the system keeps
// apart from the writes of other guards, and which no kill can take back.
type recorder struct {
	path, server, session string

	mu  sync.Mutex
	seq int
	// intact is false while the file may end in half a line.
	intact bool
}

func openRecord(path, server string) (*recorder, error) {
	r := &recorder{path: path, server: server, session: rand.Text()[:12]}
	if err := r.write(nil); err != nil {
		return nil, &ociread.Error{Err: err, Advice: "name another file with --record"}
	}
	return r, nil
}

// add completes an entry and writes it.
func (r *recorder) add(entry *Entry) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry.Time, entry.Session, entry.Server = time.Now().UTC(), r.session, r.server
	if entry.Seq == 0 {
		r.seq++
		entry.Seq = r.seq
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(entry); err != nil {
		return fmt.Errorf("the record cannot be written: %w", err)
	}
	return r.write(document.EscapeUnseen(line.String()))
}

// write opens the file each time, so that it can be rotated at any moment.
func (r *recorder) write(line []byte) error {
	file, err := os.OpenFile(r.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		if !r.intact && endsMidLine(file) {
			line = append([]byte("\n"), line...)
		}
		_, err = file.Write(line)
		err = cmp.Or(err, file.Close())
	}
	r.intact = err == nil
	if err != nil {
		return fmt.Errorf("the record cannot be written: %w", err)
	}
	return nil
}

func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	last := make([]byte, 1)
	_, err = file.ReadAt(last, info.Size()-1)
	return err == nil && last[0] != '\n'
}

// maskArguments masks what the server was given, and what looks like a secret.
func maskArguments(raw []byte, given *secret.Masker) json.RawMessage {
	var arguments any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&arguments) != nil {
		return nil // there are none
	}
	var masked bytes.Buffer
	encoder := json.NewEncoder(&masked)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(mask("", arguments, given)) // they were just decoded
	return masked.Bytes()
}

// maxArgumentText is the longest string that is kept whole. Masking a large file
// would delay its call.
const maxArgumentText = 16 << 10

// mask takes a value with the name that it goes by.
func mask(name string, value any, given *secret.Masker) any {
	switch value := value.(type) {
	case string:
		if len(value) <= maxArgumentText {
			return secret.Redact(name, given.Text(value))
		}
		// The cut may have split a secret, so what stands near it goes too.
		start := secret.Redact(name, given.Text(value[:maxArgumentText]))
		return fmt.Sprintf("%s… (%d bytes)", strings.ToValidUTF8(start[:len(start)/2], ""), len(value))
	case json.Number:
		if masked := mask(name, value.String(), given); masked != value.String() {
			return masked
		}
	case []any:
		masked, itemName := make([]any, len(value)), name
		for i, item := range value {
			masked[i], itemName = mask(itemName, item, given), name
			if flag, _ := item.(string); len(flag) > 1 && flag[0] == '-' && secret.IsName(flag) {
				itemName = flag
			}
		}
		return masked
	case map[string]any:
		masked := make(map[string]any, len(value))
		for key, item := range value {
			// A pair such as {"name": "API_KEY", "value": …} names its own value.
			names := []any{name}
			if key == "value" {
				names = append(names, value["name"], value["key"])
			}
			itemName := key
			for _, name := range names {
				if name, _ := name.(string); name != "" && secret.IsName(name) {
					itemName = name
				}
			}
			masked[secret.Redact("", given.Name(key))] = mask(itemName, item, given)
		}
		return masked
	}
	return value
}
