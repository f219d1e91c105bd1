package console

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/beamguard/beam/mdm"
)

// proposal is a change that waits for the next line.
type proposal struct {
	question string
	// about shows what it would act on.
	about []Line
	// grave is true for a deletion or a bulk change, which takes a code typed back.
	grave bool
	// purpose is set if the settings may have the system check the person too. It completes "Beam is trying to".
	purpose string
	apply   func(ctx context.Context) error

	code string
}

type answer struct {
	yes  bool
	code string
}

func parseAnswer(line string) (reply answer, ok bool) {
	word, code := cutWord(strings.ToLower(line))
	reply = answer{word == "y" || word == "yes", code}
	return reply, reply.yes || word == "n" || word == "no"
}

func (p *proposal) howToAnswer() string {
	return "Type " + strings.TrimSpace("y "+p.code) + " to confirm or n to cancel. (yes / no)"
}

// propose shows a proposal, and arms it if a person is there.
func (s *Session) propose(p proposal) error {
	nobody := errors.New("piped input comes before the question, so it cannot answer it. Use the window's console, or run “beam console” in a terminal")
	if s.Person != nil {
		nobody = s.Person()
	}
	if nobody == nil && p.grave {
		var code [2]byte
		_, _ = rand.Read(code[:]) // It never fails.
		p.code = hex.EncodeToString(code[:])
	}
	s.say(Proposal, p.question)
	for _, line := range p.about {
		s.Show(line)
	}
	s.say(Proposal, p.howToAnswer())
	if nobody != nil {
		s.refused = true
		s.fail("Nobody is here to confirm this, so it was NOT run and nothing was changed.")
		return nobody
	}
	s.waiting = &p
	return nil
}

func (s *Session) answer(ctx context.Context, reply answer) error {
	p := s.waiting
	switch {
	case p == nil && s.refused:
		return errors.New("that answer was ignored, since the proposal above has been refused already")
	case p == nil:
		return errors.New("nothing is waiting on that answer, so it was ignored")
	case !reply.yes:
		s.Withdraw()
		return nil
	case reply.code == "" && p.code != "":
		s.say(Proposal, "A bare y is not enough for this. "+p.howToAnswer())
		return nil
	case reply.code != p.code:
		s.say(Proposal, "That is not the answer. "+p.howToAnswer())
		return nil
	}
	s.waiting = nil
	if err := s.authenticate(ctx, p.purpose); err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	return p.apply(ctx)
}

func (s *Session) authenticate(ctx context.Context, purpose string) error {
	if purpose == "" {
		return nil
	}
	config, err := s.Settings()
	if err != nil || !config.Value(mdm.OSAuthentication).Bool() {
		return err
	}
	return s.Authenticate(ctx, purpose)
}

// Waiting reports whether the next line answers a proposal.
func (s *Session) Waiting() bool { return s.waiting != nil }

// Withdraw cancels the proposal that waits, if one does. A face calls it when the person goes, or before a line that
// they cannot have written in answer.
func (s *Session) Withdraw() {
	if s.waiting != nil {
		s.waiting = nil
		s.say(Text, "Cancelled: nothing was changed.")
	}
}
