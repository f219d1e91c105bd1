package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/chat"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/assistant"
	"github.com/beamguard/beam/core/plain"
)

func newAsk(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "ask QUESTION...",
		Short: "Ask the assistant about what agents did, or about Beam",
		Long: `Ask a model that can search Beam's log, findings, policy and manual, your notes and the web.
It can change nothing, and is off until assistant.provider names a provider.
Exits 2 if the model proposed something that was not run.`,
		Example: `  beam config set assistant.provider ollama && beam config set assistant.model qwen3
  beam ask "why was my deploy stopped?"
  beam ask --set assistant.context=off "how do I undo a call?"`,
		Annotations: agentMayRun(false),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, fmt.Errorf("%s needs a question", cmd.Name()))
			}
			return a.runAsk(cmd.Context(), strings.Join(args, " "), asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the whole answer as one JSON object")
	return cmd
}

func (a *app) runAsk(ctx context.Context, question string, asJSON bool) error {
	s, err := a.settings()
	if err != nil {
		return err
	}
	m, err := a.machine()
	if err != nil {
		return err
	}
	printer := &answerPrinter{Streams: a.Streams, silent: asJSON}
	face := assistant.Face{Show: printer.show}
	if a.checkPerson(m) == nil {
		face.Approve = func(_ context.Context, r approval.Request) bool {
			for line := range strings.Lines(r.Subject) {
				fmt.Fprintln(a.Err, "  "+plain.Exact(strings.TrimSuffix(line, "\n")))
			}
			return a.confirm(r.Receipt, false)
		}
	}
	conversation, err := chat.Open(ctx, chat.Options{StateDir: m.StateDir, Settings: s, Dir: ".", ReadOnly: true, Face: face})
	if err != nil {
		return err
	}
	defer conversation.Close()
	fmt.Fprintln(a.Err, a.paint(faint, conversation.Place().String()))
	reply, err := conversation.Send(ctx, question)
	printer.endLine()
	switch {
	case err != nil:
		for _, notice := range reply.Notices {
			a.note("%s", notice)
		}
	case asJSON:
		err = printJSON(a.Out, struct {
			assistant.Reply
			Place assistant.Place `json:"place"`
		}{reply, conversation.Place()})
	default:
		// They go with the answer, so that one which is saved or piped keeps its labels.
		for _, notice := range reply.Notices {
			fmt.Fprintln(a.Out, a.paint(yellow, notice))
		}
	}
	if err == nil && reply.Refused {
		return errRefused
	}
	return err
}

// answerPrinter writes an answer as it comes, and beside it what the tools do.
type answerPrinter struct {
	Streams
	silent, midLine bool
}

func (p *answerPrinter) show(e assistant.Event) {
	if e.Kind != assistant.Text {
		p.endLine()
		fmt.Fprintln(p.Err, p.paint(faint, "  "+e.Text))
		return
	}
	if p.silent {
		return
	}
	fmt.Fprint(p.Out, keepingLayout(e.Text))
	p.midLine = !strings.HasSuffix(e.Text, "\n")
}

func (p *answerPrinter) endLine() {
	if p.midLine {
		fmt.Fprintln(p.Out)
	}
	p.midLine = false
}
