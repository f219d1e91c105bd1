package device

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/user"
	"runtime"
	"strings"
	"time"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/sleep"
)

// Managed is the workspace that IT has named. Either field may be empty.
type Managed struct{ URL, Token string }

// ByIT reads the managed layer alone, since the user can write the others.
func ByIT() (Managed, error) {
	s := settings.ForUser("")
	enrolment := s.Entry(mdm.EnrolmentToken)
	if s.Value(mdm.WorkspaceURL) == "" {
		return Managed{}, nil
	}
	address, err := fleet.CleanURL(string(s.Value(mdm.WorkspaceURL)))
	if err != nil {
		return Managed{}, fmt.Errorf("the managed setting %s: %w", mdm.WorkspaceURL, err)
	}
	return Managed{URL: address, Token: strings.TrimSpace(string(enrolment.Whole()))}, nil
}

func thisMachine(version string) fleet.Machine {
	m := fleet.Machine{OS: runtime.GOOS + "/" + runtime.GOARCH, Version: version}
	m.Name, _ = os.Hostname() // The workspace calls it "unnamed".
	if account, err := user.Current(); err == nil {
		m.Account = account.Username
	}
	return m
}

// Joiner is one attempt to join a workspace. However often it is repeated, it makes one device.
type Joiner struct {
	stateDir string
	client   *fleet.Client
	join     fleet.Join
	// was is the device that this machine was when the attempt began, if any.
	was string
}

// NewJoiner begins an attempt. With keep, a device that the workspace has known asks as that device, and not as a new one.
func NewJoiner(ctx context.Context, stateDir, version, address string, keep bool) (*Joiner, error) {
	// Nobody is sent to a browser for a token that has nowhere to go.
	if _, err := keyStore(stateDir).Where(ctx); err != nil {
		return nil, err
	}
	j := &Joiner{stateDir: stateDir, join: fleet.Join{Token: token.Device.New(), Machine: thisMachine(version)}}
	before, _ := Connected(stateDir)
	if j.was = before.Device; keep {
		if old, err := tokenFor(ctx, stateDir, address); err == nil {
			j.join.Token = old
		} else if !errors.Is(err, errNoToken) {
			return nil, err
		}
	}
	var err error
	j.client, err = newClient(stateDir, address, "")
	return j, err
}

// Enrol joins by IT's token.
func (j *Joiner) Enrol(ctx context.Context, enrolment string) error {
	// The service and a command may set out together, and only the first need go.
	lock, err := folder(j.stateDir).lock(ctx, "enrolment.lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	if now, _ := Connected(j.stateDir); now.URL == j.client.URL && now.Device != j.was {
		return nil
	}
	var member fleet.Member
	join := j.join
	join.Enrolment = enrolment
	if err := j.client.Call(ctx, "POST "+fleet.EnrolPath, join, &member); err != nil {
		return fmt.Errorf("enrol at %s: %w", j.client.URL, err)
	}
	return j.settle(ctx, member)
}

// enrolAgain is for a device that its workspace refuses. It shows the token that it has, so one that was revoked stays
// out, while one that a restored backup has never heard of comes back, with the events that waited.
func enrolAgain(ctx context.Context, stateDir, version, enrolment string) error {
	c, err := Connected(stateDir)
	if err != nil {
		return err
	}
	secret, err := tokenFor(ctx, stateDir, c.URL)
	if err != nil {
		return err
	}
	j := &Joiner{stateDir: stateDir, join: fleet.Join{Token: secret, Machine: thisMachine(version), Key: c.Key}, was: c.Device}
	if j.client, err = newClient(stateDir, c.URL, ""); err != nil {
		return err
	}
	return j.Enrol(ctx, enrolment)
}

const askEvery = time.Second

// SignIn has show tell the person where to confirm a code, and waits until they have.
func (j *Joiner) SignIn(ctx context.Context, show func(link, code string)) error {
	var in fleet.SignIn
	if err := j.client.Call(ctx, "POST "+fleet.SignInPath, j.join, &in); err != nil {
		return fmt.Errorf("sign in at %s: %w", j.client.URL, err)
	}
	show(j.client.URL+fleet.ConfirmPath+"?code="+url.QueryEscape(in.Code), in.Code)
	ctx, cancel := context.WithTimeout(ctx, fleet.CodeLife+time.Minute)
	defer cancel()
	for sleep.For(ctx, askEvery) {
		var outcome fleet.Outcome
		// Any other failure may be a server that restarts, and the code outlives that.
		if err := j.client.Call(ctx, "POST "+fleet.OutcomePath, fleet.Join{Token: j.join.Token}, &outcome); fleet.Refused(err, http.StatusBadRequest) {
			return err
		} else if err == nil && outcome.Member != nil {
			return j.settle(ctx, *outcome.Member)
		}
	}
	return errors.New("the code was not confirmed; run `beam connect` for a new one")
}

// settle keeps the token and pins the key.
func (j *Joiner) settle(ctx context.Context, member fleet.Member) error {
	returning := j.join.Key != nil
	if member.Device == "" || len(member.Key) != ed25519.PublicKeySize || returning && !j.join.Key.Equal(member.Key) {
		return fmt.Errorf("%s did not answer as a Beam workspace does", j.client.URL)
	}
	f := folder(j.stateDir)
	return f.locked(ctx, func() error {
		if _, err := keyStore(j.stateDir).Set(ctx, KeyName, j.client.URL+" "+j.join.Token); err != nil {
			return fmt.Errorf("keep this device's token: %w", err)
		}
		if old, err := Connected(j.stateDir); err == nil && old.URL == j.client.URL && old.Device == member.Device {
			old.User = member.User
			return f.write(connectionFile, old)
		} else if err == nil && returning {
			old.Member = member
			return errors.Join(f.remove(contactFile), f.write(connectionFile, old))
		}
		// What was recorded before now was not recorded for this workspace. The old policy stays until there is a new one.
		queue, err := emptyQueue(j.stateDir)
		if err = errors.Join(err, f.write(queueFile, queue), f.remove(contactFile)); err != nil {
			return err
		}
		return f.write(connectionFile, Connection{URL: j.client.URL, Member: member, Since: time.Now()})
	})
}
