package mcp

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/platform/files"
)

// Upstream is the way to a server.
type Upstream interface {
	// Open starts the server, and hands what comes from it to the receiver.
	Open(to Receiver) error
	// Send takes a message or a batch. It does not wait for the server to read it.
	Send(data []byte)
	// Close lets the server finish, for a short while or until the context ends, and then ends it.
	Close(ctx context.Context)
}

// Receiver takes what comes from a server.
type Receiver interface {
	Receive(data []byte)
	// Fail says that a request, by its id, will get no reply.
	Fail(id []byte, why error)
	// Ended says that the server is gone.
	Ended(why error)
}

// Proxy stands between one agent's session and one server.
type Proxy struct {
	Gate     Gate
	Upstream Upstream
	// Server may lack its Agent, which is then taken from the name that the client gives itself.
	Server       Server
	Session, Dir string
	// Timeout is how long a server may be silent while it owes a reply.
	Timeout time.Duration
	// Linger is how long replies are still waited for once the input has ended, as that of a pipeline does at once.
	Linger time.Duration
	// Log takes what the person may want to know, as agents keep a server's standard error.
	Log io.Writer

	ctx context.Context
	// stop ends the session, with its cause.
	stop context.CancelCauseFunc
	// judging counts the requests that are with the Gate, and outMu guards out.
	judging sync.WaitGroup
	out     *bufio.Writer
	outMu   sync.Mutex
	// recording is held for reading from a reply's arrival until its call is recorded.
	recording sync.RWMutex

	mu      sync.Mutex
	pending map[string]*request
	calls   int
	// tasks holds the calls that go on as tasks, by the id that the server gave each.
	tasks map[string]Call
	held  map[string]string
	silence
}

// Serve relays messages until the agent's input ends, which is no error, or the server does.
func (p *Proxy) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	p.ctx, p.stop = context.WithCancelCause(ctx)
	p.out, p.pending, p.tasks, p.held = bufio.NewWriterSize(out, lineBuffer), map[string]*request{}, map[string]Call{}, map[string]string{}
	defer p.stop(nil)

	// The first message is waited for, since it may name the agent, and is needed to tell it of any refusal.
	lines := bufio.NewReaderSize(in, lineBuffer)
	first := make(chan []byte, 1)
	go func() { first <- p.nextLine(lines) }()
	var line []byte
	select {
	case line = <-first:
	case <-ctx.Done():
	}
	if line == nil {
		return nil
	}
	if err := p.start(line); err != nil {
		messages, _, _ := parse(line)
		p.write(errorReply(messages[0].id, codeInternal, err.Error()))
		return err
	}

	var watching sync.WaitGroup
	watching.Go(p.watch)
	go func() {
		for ; line != nil && p.ctx.Err() == nil; line = p.nextLine(lines) {
			p.fromClient(line)
		}
		p.withdrawQuestions()
		p.judging.Wait()
		for end := time.Now().Add(p.Linger); len(p.waiting()) > 0 && p.ctx.Err() == nil && time.Now().Before(end); {
			time.Sleep(10 * time.Millisecond)
		}
		p.stop(io.EOF)
	}()
	<-p.ctx.Done()
	p.Upstream.Close(ctx)
	watching.Wait()
	why := context.Cause(p.ctx)
	if errors.Is(why, io.EOF) || ctx.Err() != nil {
		p.failAll(errors.New("did not answer before the session ended"))
		return nil
	}
	p.failAll(why)
	return errors.New(p.blame(why))
}

// nextLine returns the agent's next message, or nil at the end of its input.
func (p *Proxy) nextLine(lines *bufio.Reader) []byte {
	for {
		switch line, err := readLine(lines); {
		case errors.Is(err, errTooLarge):
			messages, _, _ := parse(line)
			p.write(errorReply(messages[0].id, codeParams, "Beam: "+err.Error()))
		case err != nil:
			return nil
		case len(line) > 0:
			return line
		}
	}
}

func (p *Proxy) start(first []byte) error {
	if p.Server.Agent == "" {
		client := strings.ToLower(textOf(member(first, "params", "clientInfo", "name")) + textOf(member(first, "params", "_meta", metaClient, "name")))
		names := agents.Names()
		p.Server.Agent = "mcp"
		if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(client, name) }); i >= 0 {
			p.Server.Agent = names[i]
		}
	}
	reply, err := p.consult(p.ctx, Query{Op: OpStart})
	if err != nil {
		return err
	}
	if reply.Refusal != "" {
		return errors.New(reply.Refusal)
	}
	if err := p.Upstream.Open(p); err != nil {
		return errors.New(p.blame(fmt.Errorf("could not be started: %w", err)))
	}
	return nil
}

func (p *Proxy) consult(ctx context.Context, q Query) (Reply, error) {
	q.Server, q.Call.Session, q.Call.Dir = p.Server, cmp.Or(q.Call.Session, p.Session), cmp.Or(q.Call.Dir, p.Dir)
	reply, err := p.Gate.Consult(ctx, q)
	if reply.Problem != "" {
		p.note(reply.Problem)
	}
	if err != nil {
		return reply, fmt.Errorf("this could not be checked by Beam, so it went no further: %w", err)
	}
	return reply, nil
}

const maxQuoted = 1000

// quotable makes what a server wrote fit for a message of Beam's.
func quotable(text string) string {
	return plain.Line(plain.Shorten(secrets.Redact(plain.Shorten(text, 16*maxQuoted)), maxQuoted))
}

func (p *Proxy) note(text string) { fmt.Fprintln(p.Log, "beam:", quotable(files.Advise(text))) }

func (p *Proxy) blame(why error) string {
	return "the MCP server " + p.Server.Name + " " + quotable(why.Error())
}

func (p *Proxy) write(data []byte) {
	p.outMu.Lock()
	defer p.outMu.Unlock()
	_, _ = p.out.Write(data) // Flush reports it.
	_ = p.out.WriteByte('\n')
	if p.out.Flush() != nil {
		p.stop(io.EOF)
	}
}

// Fail answers a request in the server's place.
func (p *Proxy) Fail(id []byte, why error) {
	if r := p.take(idKey(id), true); r != nil {
		p.answer(r, errorReply(r.id, codeInternal, "Beam: "+p.blame(why)))
	}
}

// Ended ends the session.
func (p *Proxy) Ended(why error) { p.stop(why) }

func (p *Proxy) failAll(why error) {
	for _, r := range p.waiting() {
		if p.take(r.key, false) != nil {
			p.answer(r, errorReply(r.id, codeInternal, "Beam: "+p.blame(why)))
		}
	}
}

func (p *Proxy) waiting() []*request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.pending))
}
