package device

import (
	"context"
	"errors"
	"time"

	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/fleet"
)

// Link is a connection with its token at hand. Its policy and its uploads may each be worked by one goroutine.
type Link struct {
	Connection
	stateDir, version, token string
	folder                   folder
	network                  network.Reused
	// passed is the serial of the last bundle that came, whether or not it was taken.
	passed int64
}

// Open returns the link to this machine's workspace, or ErrNotConnected.
func Open(ctx context.Context, stateDir, version string) (*Link, error) {
	c, err := Connected(stateDir)
	if err != nil {
		return nil, err
	}
	l := &Link{Connection: c, stateDir: stateDir, version: version, folder: folder(stateDir)}
	// Damaged settings take their safe values, by which a token in a file may not be read. FetchPolicy reports a failure.
	_ = l.change(ctx, func() error { return l.folder.unpack(l.folder.cached(l.Member)) })
	l.token, err = tokenFor(ctx, stateDir, c.URL)
	return l, err
}

func (l *Link) post(ctx context.Context, path string, in, out any) error {
	http, err := l.network.For(settings.ForUser(l.stateDir))
	if err != nil {
		return err
	}
	return (&fleet.Client{URL: l.URL, Token: l.token, HTTP: http}).Call(ctx, "POST "+path, in, out)
}

// change runs work on the files, unless the machine has left this connection meanwhile.
func (l *Link) change(ctx context.Context, work func() error) error {
	return l.folder.locked(ctx, func() error {
		if now, err := Connected(l.stateDir); err != nil || now.Device != l.Device {
			return ErrNotConnected
		}
		return work()
	})
}

// Contact is how the last exchanges with the workspace went.
type Contact struct {
	// At is when the workspace last took a report.
	At time.Time `json:"at,omitzero"`
	// Revoked is true while the workspace refuses this device's token.
	Revoked bool `json:"revoked,omitzero"`
	// Failure is why the last request for policy or enrolment failed, and Unsent why the last upload did.
	Failure string `json:"failure,omitempty"`
	Unsent  string `json:"unsent,omitempty"`
	// Untaken is why the last policy that came was not installed.
	Untaken string `json:"untaken,omitempty"`
}

// note changes the record of contact. That is only for showing, so a failure to keep it stops nothing.
func (l *Link) note(ctx context.Context, edit func(*Contact)) {
	_ = l.change(ctx, func() error { return l.folder.note(edit) })
}

func (f folder) note(edit func(*Contact)) error {
	before := f.contact()
	after := before
	if edit(&after); after == before {
		return nil
	}
	return f.write(contactFile, after)
}

func (f folder) contact() (c Contact) {
	_ = f.read(contactFile, &c) // A damaged one is as none.
	return c
}

func message(err error) string {
	if err == nil || errors.Is(err, context.Canceled) {
		return ""
	}
	return err.Error()
}

// Synced is what Sync did.
type Synced struct {
	NewPolicy bool `json:"new_policy"`
	Events    int  `json:"events"`
}

// Sync fetches the policy, then sends the events that wait and a report. Whatever that policy keeps back is kept back.
func (l *Link) Sync(ctx context.Context) (s Synced, err error) {
	s.NewPolicy, err = l.FetchPolicy(ctx, false)
	if isRevoked(err) {
		return s, ErrRevoked
	} else if err != nil && !errors.Is(err, ErrUntaken) {
		return s, err
	}
	var uploadErr error
	s.Events, uploadErr = l.Upload(ctx)
	return s, errors.Join(err, uploadErr, l.sendReport(ctx, report(l.stateDir, l.version)))
}

// ErrRevoked is what a person is told of a device that its workspace refuses.
var ErrRevoked = errors.New("the workspace has revoked this device, or disabled its user. Its last policy still applies; run `beam connect` to join again")

// Status is all that this machine knows of its place in a workspace.
type Status struct {
	Connection
	Contact
	// Serial is that of the policy in force, or 0 before the first.
	Serial int64
	// Waiting and Lost are bytes of the journal: those not yet looked at, and those that it dropped before they could be.
	Waiting, Lost int64
}

// StatusOf asks nobody. With ErrNotConnected, Failure may say why enrolment has failed.
func StatusOf(stateDir string) (s Status, err error) {
	f := folder(stateDir)
	s.Contact = f.contact()
	if s.Connection, err = Connected(stateDir); err != nil {
		return s, err
	}
	s.Serial = f.cached(s.Member).Serial
	q, err := f.queue()
	s.Waiting, s.Lost = q.waiting(), q.Lost
	return s, err
}
