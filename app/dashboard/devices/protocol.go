package devices

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/devices"
	"github.com/beamguard/beam/core/fleet/policies"
	"github.com/beamguard/beam/core/fleet/throttle"
	"github.com/beamguard/beam/core/store"
)

func (s *section) protocol() []dashboard.Route {
	const small = 16 << 10
	return []dashboard.Route{
		{Pattern: "POST " + fleet.SignInPath, Who: dashboard.Stranger, Handle: s.startSignIn, MaxBody: small,
			Summary: "Get the code by which a person lets a device in", In: fleet.Join{}, Out: fleet.SignIn{}},
		{Pattern: "POST " + fleet.OutcomePath, Who: dashboard.Stranger, Handle: s.outcome, MaxBody: small,
			Summary: "Learn whether a person has confirmed the device's code", In: fleet.Join{}, Out: fleet.Outcome{}},
		{Pattern: "POST " + fleet.EnrolPath, Who: dashboard.Stranger, Handle: s.enrol, MaxBody: small,
			Summary: "Join by an enrolment token", In: fleet.Join{}, Out: fleet.Member{}},
		{Pattern: "POST " + fleet.PolicyPath, Who: dashboard.Device, Handle: s.sendPolicy, MaxBody: small,
			Summary: "Get the device's signed policy, or wait up to 25 seconds for a newer one", In: fleet.PolicyRequest{}, Out: fleet.PolicyReply{}},
		{Pattern: "POST " + fleet.ReportPath, Who: dashboard.Device, Handle: s.report, MaxBody: fleet.MaxReport,
			Summary: "Report the health of the device's hooks, and its MCP servers", In: fleet.Report{}, Out: fleet.Member{}},
		{Pattern: "POST " + fleet.LeavePath, Who: dashboard.Device, Handle: s.leave, MaxBody: small,
			Summary: "Revoke the device that calls, unless IT enrolled it", In: struct{}{}, Out: struct{}{}},
	}
}

// signInsPerNetwork allows for an office behind one address.
const signInsPerNetwork = 300

func (s *section) startSignIn(c *dashboard.Call) error {
	var join fleet.Join
	if err := c.Decode(&join); err != nil {
		return err
	}
	limit := throttle.Limit{Key: "device sign-in " + throttle.Network(c.Address()), Attempts: signInsPerNetwork, Period: 10 * time.Minute}
	if err := throttle.Take(c, s.Store, limit); err != nil {
		return err
	}
	var in fleet.SignIn
	if err := s.Store.Write(c, func(tx *sql.Tx) (err error) {
		in, err = devices.StartSignIn(c, tx, join, c.Address().String())
		return err
	}); err != nil {
		return err
	}
	return c.JSON(in)
}

func (s *section) outcome(c *dashboard.Call) error {
	var join fleet.Join
	if err := c.Decode(&join); err != nil {
		return err
	}
	var outcome fleet.Outcome
	done, err := devices.SignedIn(c, s.Store.Read(), join.Token)
	if done {
		outcome.Member, err = s.member(c, join.Token)
	}
	if err != nil {
		return err
	}
	return c.JSON(outcome)
}

func (s *section) member(ctx context.Context, secret string) (*fleet.Member, error) {
	d, err := devices.Identify(ctx, s.Store.Read(), secret)
	if errors.Is(err, store.ErrNotFound) {
		return nil, devices.ErrRevoked
	} else if err != nil {
		return nil, err
	}
	policy, err := s.feed.Now(ctx)
	if err != nil {
		return nil, err
	}
	return &fleet.Member{Device: d.ID, User: d.Email, Enrolled: d.Enrolment != "", Key: policy.Key()}, nil
}

func (s *section) sendMember(c *dashboard.Call, secret string) error {
	member, err := s.member(c, secret)
	if err != nil {
		return err
	}
	return c.JSON(member)
}

func (s *section) enrol(c *dashboard.Call) error {
	var join fleet.Join
	if err := c.Decode(&join); err != nil {
		return err
	}
	if policy, err := s.feed.Now(c); err != nil {
		return err
	} else if len(join.Key) > 0 && !join.Key.Equal(policy.Key()) {
		return dashboard.Refuse(http.StatusBadRequest, "This workspace signs with another key than the device has pinned. Run `beam connect` to trust it.")
	}
	if err := s.Store.Write(c, func(tx *sql.Tx) error {
		used, err := devices.Enrol(c, tx, join)
		if err != nil || used == nil {
			return err
		}
		d, err := devices.Identify(c, tx, join.Token)
		if err != nil {
			return err
		}
		return audit.Record(c, tx, audit.Entry{Actor: "enrolment token " + used.Name, Address: c.Address().String(), Action: "device.enrol", Target: d.Name, Detail: d.ID})
	}); err != nil {
		return err
	}
	return s.sendMember(c, join.Token)
}

func (s *section) sendPolicy(c *dashboard.Call) error {
	var request fleet.PolicyRequest
	if err := c.Decode(&request); err != nil {
		return err
	}
	policy, err := s.awaitPolicy(c, request)
	if err != nil {
		return err
	}
	if policy.Serial(c.ID, c.User) <= request.After {
		return c.JSON(fleet.PolicyReply{})
	}
	// It may have been revoked, or given to someone else, while it waited.
	if policy.Changed(c.ID, request.After) {
		if c.Caller, err = s.identify(c.R); err != nil {
			return err
		} else if !c.Is(dashboard.Device) {
			return dashboard.Refuse(http.StatusUnauthorized, "%v", devices.ErrRevoked)
		}
	}
	signed, err := policy.Sign(c.ID, c.User)
	if err != nil {
		return err
	}
	return c.JSON(fleet.PolicyReply{Policy: signed})
}

func (s *section) awaitPolicy(c *dashboard.Call, request fleet.PolicyRequest) (*policies.Snapshot, error) {
	if !request.Wait {
		return s.feed.Now(c)
	}
	ctx, cancel := context.WithTimeout(c, fleet.MaxWait)
	defer cancel()
	go func() {
		select {
		case <-s.Stopping:
			cancel()
		case <-ctx.Done():
		}
	}()
	return s.feed.Wait(ctx, c.ID, c.User, request.After)
}

func (s *section) report(c *dashboard.Call) error {
	var report fleet.Report
	if err := c.Decode(&report); err != nil {
		return err
	}
	if err := s.Store.Write(c, func(tx *sql.Tx) error { return devices.Record(c, tx, c.ID, report) }); err != nil {
		return err
	}
	return s.sendMember(c, dashboard.Bearer(c.R))
}

func (s *section) leave(c *dashboard.Call) error {
	if err := c.Change("device.disconnect", func(tx *sql.Tx, entry *audit.Entry) error {
		d, err := devices.Get(c, tx, c.ID)
		if err != nil {
			return err
		}
		if d.Enrolment != "" {
			return errEnrolled
		}
		entry.Target, entry.Detail = d.Name, d.ID
		return devices.Revoke(c, tx, d.ID)
	}); err != nil {
		return err
	}
	return c.JSON(struct{}{})
}
