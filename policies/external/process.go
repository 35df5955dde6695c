// Package external runs policies in other processes, and serves environments to them. docs/protocol.md describes what they say to each other.
// The folder also holds the Python package.
package external

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/virga/virga/engine"
)

// protocol is the version of what is said.
const protocol = 1

// Options are those of a policy in another process.
type Options struct {
	Command []string       `key:"command" doc:"the program and its arguments; no shell is used"`
	Inputs  []string       `key:"inputs" json:"-" doc:"the files that decide what it does; only with these are its runs reused"`
	Options map[string]any `key:"options" doc:"a table that is handed to it"`
	Timeout engine.Time    `key:"timeout" json:"-" above:"0" doc:"the real time that it may take to start, and for each decision"`
	Folder  string         `key:"folder" json:"-" doc:"where it starts; by default the scenario's"`
}

// Defaults allows a minute.
func Defaults() Options { return Options{Timeout: engine.Minute} }

// Check wants a command.
func (o *Options) Check() error {
	if len(o.Command) == 0 || o.Command[0] == "" {
		return errors.New(`needs a command, like command = ["python3", "mine.py"]`)
	} else if _, err := json.Marshal(o.Options); err != nil {
		return fmt.Errorf("its options cannot be sent as JSON: %w", err)
	}
	return nil
}

// Random is true, since the program is given a seed.
func (Options) Random() bool { return true }

type object = map[string]any

// A Process is a running policy. After its first fault it answers nothing more, and the run's context is done.
type Process struct {
	Policy any // for the slot that it was started for

	cmd     *exec.Cmd
	input   *os.File
	output  *os.File
	answers *bufio.Scanner
	tail    tail
	timeout time.Duration
	alarm   *time.Timer
	exited  chan struct{}

	ctx  context.Context
	fail context.CancelCauseFunc
}

const mostAnswer = 256 << 20

// Start runs the program, and greets it. It calls fail, now or later, if the program breaks the protocol.
// Unless there is an error, the caller must call Close.
func Start(ctx context.Context, fail context.CancelCauseFunc, o Options, in Setting) (*Process, error) {
	p := &Process{cmd: exec.Command(o.Command[0], o.Command[1:]...), timeout: time.Duration(o.Timeout), exited: make(chan struct{}), fail: fail}
	p.cmd.Dir, p.cmd.Stderr, p.cmd.WaitDelay, p.tail.log = o.Folder, &p.tail, 200*time.Millisecond, in.Log
	if err := p.launch(); err != nil {
		if strings.Contains(o.Command[0], " ") {
			err = fmt.Errorf(`%w; give each word on its own, like command = ["python3", "mine.py"]`, err)
		}
		return nil, fmt.Errorf("cannot be started: %w", err)
	}
	p.ctx, p.alarm = ctx, time.AfterFunc(p.timeout, func() { p.fault("gave no answer within its timeout of %v", p.timeout) })
	go func() {
		select {
		case <-ctx.Done():
		case <-p.exited:
		}
		// Its children may hold the pipes open.
		killGroup(p.cmd.Process)
		if ctx.Err() != nil {
			p.input.Close()
			p.output.Close()
		}
	}()
	if err := p.greet(o, in); err != nil {
		p.fault("%w", err)
	}
	return p, nil
}

// launch makes the pipes itself, so that the last answer can still be read after the process has ended.
func (p *Process) launch() error {
	theirInput, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirInput.Close()
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return errors.Join(err, input.Close())
	}
	defer theirOutput.Close()
	p.cmd.Stdin, p.cmd.Stdout, p.input, p.output, p.answers = theirInput, theirOutput, input, output, bufio.NewScanner(output)
	p.answers.Buffer(nil, mostAnswer)
	ownGroup(p.cmd)
	if err := p.cmd.Start(); err != nil {
		return errors.Join(err, input.Close(), output.Close())
	}
	go func() {
		p.cmd.Wait() // its state says how it ended
		close(p.exited)
	}()
	return nil
}

// blamed marks the cause of a run's end as this process's.
type blamed struct {
	error
	process *Process
}

func (p *Process) fault(format string, args ...any) { p.fail(blamed{fmt.Errorf(format, args...), p}) }

// ask sends a message, and reads the answer. Like send and read, it reports whether all went well.
func (p *Process) ask(message, answer any) bool {
	p.alarm.Reset(p.timeout)
	defer p.alarm.Stop()
	return p.send(message) && p.read(answer)
}

func (p *Process) send(message any) bool {
	if p.ctx.Err() != nil {
		return false
	} else if err := json.NewEncoder(p.input).Encode(message); err != nil {
		p.lost(err)
	}
	return p.ctx.Err() == nil
}

func (p *Process) read(answer any) bool {
	if !p.answers.Scan() {
		p.lost(p.answers.Err())
		return false
	}
	line := bytes.TrimSpace(p.answers.Bytes())
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(answer); err != nil || line[0] != '{' || decoder.InputOffset() < int64(len(line)) {
		p.fault("answered %.200q, which is not in the protocol; print anything else to standard error", line)
	}
	return p.ctx.Err() == nil
}

func (p *Process) lost(err error) {
	select {
	case <-p.exited:
		p.fault("ended before the run did (%v)", p.cmd.ProcessState)
	case <-p.ctx.Done():
	case <-time.After(grace):
		p.fault("stopped talking (%v)", cmp.Or(err, io.EOF))
	}
}

const grace = 3 * time.Second

// Close ends the process and all that it started. It gives its fault, if it had one, with the end of its error output.
func (p *Process) Close() error {
	p.alarm.Stop()
	p.input.Close()
	select {
	case <-p.exited:
	case <-time.After(grace):
	}
	killGroup(p.cmd.Process)
	<-p.exited
	p.output.Close()
	cause, ok := errors.AsType[blamed](context.Cause(p.ctx))
	if !ok || cause.process != p {
		return nil
	} else if said := p.tail.String(); said != "" {
		return fmt.Errorf("%w. Its error output ends:\n%s", cause.error, said)
	}
	return cause.error
}

// A tail keeps the end of a process's error output, and logs its lines.
type tail struct {
	sync.Mutex
	kept, line []byte
	log        func(string)
}

func (t *tail) Write(data []byte) (int, error) {
	const most = 4000
	t.Lock()
	defer t.Unlock()
	t.kept = append(t.kept, data...)
	t.kept = t.kept[max(0, len(t.kept)-most):]
	for part := range bytes.Lines(data) {
		if t.line = append(t.line, part...); part[len(part)-1] == '\n' || len(t.line) > most {
			t.log(strings.TrimSpace(string(t.line)))
			t.line = t.line[:0]
		}
	}
	return len(data), nil
}

func (t *tail) String() string {
	t.Lock()
	defer t.Unlock()
	return strings.ToValidUTF8(strings.TrimSpace(strings.ReplaceAll(string(t.kept), "\r", "")), "?")
}
