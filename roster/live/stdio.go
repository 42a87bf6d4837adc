package live

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/rollcall/rollcall/roster/internal/mcp"
)

// stdio is the transport of one message a line, on a guest's standard streams.
type stdio struct {
	guest
	// logs receives the lines on stdout that are not messages, and strayLines
	// counts them.
	logs       *tail
	strayLines int
}

func (t *stdio) send(message object, _ string) { t.write(append(encode(message), '\n')) }

func (t *stdio) listen(string) {}

var errFlood = fmt.Errorf("the server was stopped for sending more than %d MiB", maxOutput>>20)

// receive passes on messages until the guest ends, and returns why it did.
func (t *stdio) receive(s *session) error {
	output := &io.LimitedReader{R: t.stdout(), N: maxOutput}
	lines := bufio.NewScanner(output)
	lines.Buffer(make([]byte, 64<<10), mcp.MaxMessageSize)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		// Checking the first byte keeps a flood of log lines cheap.
		if line[0] == '{' {
			e, err := decode(line)
			if err != nil {
				return err
			}
			if e.message != nil {
				s.deliver(e)
				continue
			}
		}
		t.strayLines++
		if t.strayLines > maxStrayLines {
			return fmt.Errorf("the server was stopped for writing more than %d log lines to stdout", maxStrayLines)
		}
		t.logs.addLine(line)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return mcp.ErrLongMessage
	}
	return cmp.Or(lines.Err(), errFlood)
}
