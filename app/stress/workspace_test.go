//go:build stress && linux

package stress

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/fleet/activity/activitytest"
	"github.com/beamguard/beam/core/fleet/devices"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/policies"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/library"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/scan"
	"github.com/beamguard/beam/core/store"
)

const (
	serverDir = stateDir + "/server"
	// peerHome is the state folder of a workspace that is on another machine, where no fault reaches it.
	peerHome = "/tmp/peer"
	// eventsABatch and batches are what a device sends in one act.
	eventsABatch, batches = 20, 3
)

func (m *machine) changeWorkspace(dir string, change func(*sql.Tx) error) {
	s, err := store.OpenWorkspace(m.t.Context(), dir, "")
	m.must(err)
	defer s.Close()
	m.must(s.Write(m.t.Context(), change))
}

func (m *machine) makeEnrolment(dir string) {
	m.changeWorkspace(dir, func(tx *sql.Tx) error {
		owner, err := people.Add(m.t.Context(), tx, "owner@example.com", "", people.Owner)
		if err != nil {
			return err
		}
		m.fixed["owner"] = owner.ID
		m.fixed["enrolment"], err = devices.NewEnrolment(m.t.Context(), tx, devices.Enrolment{Name: "laptops"})
		return err
	})
}

var listening = regexp.MustCompile(`The workspace is at (\S+)\n`)

// startWorkspace returns no address if the server did not start.
func (m *machine) startWorkspace(stateDir string) (server *process, address string) {
	server = m.start("beam workspace serve --listen 127.0.0.1:0 --home "+stateDir, "")
	if !m.await(server, func() bool { return listening.MatchString(server.output()) }) {
		return server, ""
	}
	return server, listening.FindStringSubmatch(server.output())[1]
}

func (m *machine) device(address, secret string) *fleet.Client {
	client, err := outbound.New(outbound.Config{})
	m.must(err)
	return &fleet.Client{URL: address, Token: secret, HTTP: client}
}

// newDevice joins a workspace with no Beam behind it.
func (m *machine) newDevice(address string) *fleet.Client {
	device, secret := m.device(address, ""), token.Device.New()
	m.must(device.Call(m.t.Context(), "POST "+fleet.EnrolPath, fleet.Join{Token: secret, Enrolment: m.fixed["enrolment"], Machine: fleet.Machine{Name: "laptop"}}, new(fleet.Member)))
	device.Token = secret
	return device
}

// send gives the workspace the same events each time, as a device does that has had no answer.
func (m *machine) send(device *fleet.Client, subject string) bool {
	entries := activitytest.New(1).Session(time.Now(), batches*eventsABatch)
	for i := range entries {
		entries[i].ID, entries[i].Subject = fmt.Sprintf("%x-%d", subject, i), subject
	}
	for batch := range slices.Chunk(entries, eventsABatch) {
		if device.Call(m.t.Context(), "POST "+activity.Path, activitytest.Batch(batch...), new(activity.Receipt)) != nil {
			return false
		}
	}
	return true
}

func prepareWorkspace(m *machine) {
	m.makeEnrolment(serverDir)
	server, address := m.startWorkspace(stateDir)
	device := m.newDevice(address)
	m.fixed["device"] = device.Token
	m.need(m.send(device, "older") && m.stop(server))
}

func sendEvents(m *machine) bool {
	server, address := m.startWorkspace(stateDir)
	defer m.stop(server)
	return address != "" && m.send(m.device(address, m.fixed["device"]), "newer")
}

// hasEvents reports whether a workspace's store has each event exactly once.
func (m *machine) hasEvents(dir string) (older, newer bool) {
	stored := strings.Join(m.column(dir, `SELECT body FROM events`), "\n")
	return strings.Count(stored, `"older"`) == batches*eventsABatch, strings.Count(stored, `"newer"`) == batches*eventsABatch
}

// startPeer starts a workspace that outlives the trials.
func (m *machine) startPeer() {
	m.makeEnrolment(peerHome + "/server")
	m.block("older")
	elsewhere := m.as(m.version)
	elsewhere.trial = &trial{}
	_, m.fixed["workspace"] = elsewhere.startWorkspace(peerHome)
}

func (m *machine) block(server string) {
	m.changeWorkspace(peerHome+"/server", func(tx *sql.Tx) error { return policies.AddBlock(m.t.Context(), tx, policies.Block{Name: server}) })
}

func (m *machine) enrol() bool {
	return second(m.feed("beam connect --token-stdin "+m.fixed["workspace"], m.fixed["enrolment"]))
}

// syncEvent records one event for the trial, however often it acts.
func syncEvent(m *machine) bool {
	m.meanwhile(func() {
		if m.memo == "" {
			m.memo = rand.Text()[:10]
			m.record(m.memo, 1)
		}
	})
	return m.does("sync")
}

// share publishes the next version of a skill.
func (m *machine) share(text string) {
	draft := library.Draft{Title: "notes", Kind: library.Skill}
	for name, data := range skillFiles(text) {
		draft.Files = append(draft.Files, library.File{Path: name, Text: data})
	}
	m.changeWorkspace(peerHome+"/server", func(tx *sql.Tx) error {
		_, err := library.Publish(m.t.Context(), tx, library.Person{ID: m.fixed["owner"]}, draft, scan.Report{})
		return err
	})
}

func (m *machine) installShare(version int) bool {
	return m.does(fmt.Sprint("share install --agent claude notes@", version))
}
