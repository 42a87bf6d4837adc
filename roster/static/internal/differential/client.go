package differential

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"time"
)

const (
	patience = time.Minute
	greeting = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"0"}}}` + "\n"
	question = `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"tools/list"}` + "\n"
)

type definition = map[string]any

// ask starts the program in dir, and returns its tools by name.
func (rt Runtime) ask(ctx context.Context, dir string) (map[string]definition, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, rt.Command[0], rt.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append([]string{}, rt.Env...), &stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	tools, last := converse(stdin, stdout)
	cancel()
	_ = cmd.Wait() // it was killed
	if tools == nil {
		return nil, fmt.Errorf("the program does not serve: %s %s", last, &stderr)
	}
	return tools, nil
}

// converse returns the tools, or else the last line that it read. A write that
// fails shows as the lack of an answer.
func converse(stdin io.Writer, stdout io.Reader) (map[string]definition, string) {
	_, _ = io.WriteString(stdin, greeting)
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		var message struct {
			ID     int
			Result *struct{ Tools []definition }
		}
		switch {
		case json.Unmarshal(lines.Bytes(), &message) != nil || message.ID == 0:
		case message.Result == nil:
			return nil, lines.Text()
		case message.ID == 1:
			_, _ = io.WriteString(stdin, question)
		default:
			tools := map[string]definition{}
			for _, tool := range message.Result.Tools {
				tools[fmt.Sprint(tool["name"])] = tool
			}
			return tools, ""
		}
	}
	return nil, ""
}
