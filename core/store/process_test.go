package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/platform/must"
)

const roleVariable = "BEAM_TEST_ROLE"

// TestMain lets the test binary play a writer or a taker, so that there are real processes to race and to kill.
func TestMain(m *testing.M) {
	var err error
	switch os.Getenv(roleVariable) {
	case "write":
		err = writeEntries(os.Args[1], os.Args[2], entriesPerWriter)
	case "take":
		err = takeOnce(os.Args[1])
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

const entriesPerWriter = 20

// receiptFor varies in length, so that entries cross pages, and depends on the subject, so that a mix-up shows.
func receiptFor(subject string) string {
	return strings.Repeat(subject, 1+3*int(subject[len(subject)-1]-'0')*len(subject))
}

func writeEntries(dir, writer string, count int) error {
	for i := range count {
		subject := fmt.Sprint(writer, "/", i)
		if err := journal.Append(dir, journal.Entry{Subject: subject, Receipt: receiptFor(subject)}); err != nil {
			return err
		}
	}
	return nil
}

func takeOnce(dir string) error {
	fmt.Println("started")
	s, err := Open(context.Background(), dir)
	if err != nil {
		return err
	}
	taken, err := s.Intake(context.Background())
	fmt.Println(taken.Entries, taken.Damaged)
	return errors.Join(err, s.Close())
}

func process(t *testing.T, role string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must.Succeed(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env, cmd.Stderr = []string{roleVariable + "=" + role}, os.Stderr
	return cmd
}

func wantEachOnce(t *testing.T, s *Store, count int) {
	t.Helper()
	seen, devices := map[string]bool{}, map[string]bool{}
	_, err := s.Each(t.Context(), Filter{}, func(r journal.Record) error {
		if seen[r.Subject] || r.Receipt != receiptFor(r.Subject) {
			return fmt.Errorf("repeated or garbled: %s", r.JSON)
		}
		seen[r.Subject], devices[r.Device] = true, true
		return nil
	})
	if err != nil || len(seen) != count || len(devices) != 1 {
		t.Fatalf("%d of %d entries, from %d devices: %v", len(seen), count, len(devices), err)
	}
}

func TestWritersAndTakersAtOnce(t *testing.T) {
	const writers = 64
	dir := t.TempDir()
	var running []*exec.Cmd
	var reports []*strings.Builder
	for i := range writers {
		running = append(running, process(t, "write", dir, fmt.Sprint("writer", i)))
		if i%4 == 0 {
			taker, report := process(t, "take", dir), &strings.Builder{}
			taker.Stdout = report
			running, reports = append(running, taker), append(reports, report)
		}
	}
	for _, cmd := range running {
		must.Succeed(t, cmd.Start())
	}
	for _, cmd := range running {
		must.Succeed(t, cmd.Wait())
	}
	left := writers * entriesPerWriter
	for _, report := range reports {
		var entries int
		_, err := fmt.Sscanf(report.String(), "started\n%d 0\n", &entries)
		must.Succeed(t, err)
		left -= entries
	}
	s := open(t, dir)
	take(t, s, Taken{Entries: left})
	wantEachOnce(t, s, writers*entriesPerWriter)
}

func TestKilledTakerLosesAndRepeatsNothing(t *testing.T) {
	const perRound = 1500
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	written, cutShort := 0, 0
	for round := 0; round < 12 || (cutShort < 6 && round < 60); round++ {
		must.Succeed(t, writeEntries(dir, fmt.Sprint("r", round), perRound))
		written += perRound
		taker := process(t, "take", dir)
		pipe, err := taker.StdoutPipe()
		must.Succeed(t, err)
		must.Succeed(t, taker.Start())
		_, err = bufio.NewReader(pipe).ReadString('\n')
		must.Succeed(t, err)
		// The window grows, so that early kills fall in the making of the store and later ones among its batches.
		time.Sleep(time.Duration(random.Int64N(int64(round%12+1) * int64(10*time.Millisecond))))
		_ = taker.Process.Kill()
		if taker.Wait() != nil {
			cutShort++
		}
	}
	if cutShort == 0 {
		t.Fatal("every intake finished before it was killed")
	}
	s := open(t, dir)
	if taken, err := s.Intake(t.Context()); err != nil || taken.Damaged > 0 {
		t.Fatal(taken, err)
	}
	wantEachOnce(t, s, written)
}
