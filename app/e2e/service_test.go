//go:build e2e && unix

package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/platform/process"
)

const waitsForThePerson = "beam approve"

func TestServiceAnswersEachOfFiftyRequests(t *testing.T) {
	t.Run("linux", func(t *testing.T) { answersEachOfFifty(linuxRig(t)) })
	t.Run("wine", func(t *testing.T) {
		r, _ := wineRig(t)
		answersEachOfFifty(r)
	})
}

func answersEachOfFifty(r *serviceRig) {
	p, replies := r.startPresenter(), map[string]func() string{}
	for i := range 50 {
		table := fmt.Sprintf("table%02d", i)
		replies[table] = r.startHook(table)
	}
	live := p.showing(len(replies))
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(live), func(i, j int) { live[i], live[j] = live[j], live[i] })
	for i, request := range live {
		p.answer(request, []approval.Choice{approval.Once, approval.Deny}[i%2], "keep "+request.Session)
	}
	for i, request := range live {
		if reply := replies[request.Session](); i%2 == 1 {
			wantContains(r.t, reply, "keep "+request.Session)
		} else if reply != "" {
			r.t.Errorf("%s was allowed, and got %s", request.Session, reply)
		}
	}
}

func TestServiceKilledAtAnyPointAllowsNothing(t *testing.T) {
	t.Run("linux", func(t *testing.T) { killedAtAnyPoint(linuxRig(t)) })
	t.Run("wine", func(t *testing.T) {
		r, _ := wineRig(t)
		killedAtAnyPoint(r)
	})
}

func killedAtAnyPoint(r *serviceRig) {
	const points = 16
	var replies []func() string
	var untilShown time.Duration
	stateDir := r.stateDir
	for point := range points {
		// Each has a folder of its own, or the next service would take its request up.
		r.stateDir = fmt.Sprint(stateDir, point)
		p, began := r.startPresenter(), time.Now()
		replies = append(replies, r.startHook("users"))
		switch point {
		case 0:
			p.showing(1)
			untilShown = time.Since(began)
		case 1:
			p.answer(p.showing(1)[0], approval.Deny, "")
		default:
			// These fall from before the hook has started to after its request is on show.
			time.Sleep(untilShown * time.Duration(point-2) / (points / 2))
		}
		p.kill()
	}
	for _, reply := range replies {
		wantContains(r.t, reply(), `"deny"`)
	}
}

func TestServiceThatFreezesOrLosesItsAgent(t *testing.T) {
	r := linuxRig(t)
	p := r.startPresenter()

	// The agent starts its hook through a shell, which outlives it.
	agent := r.command("beam-hook", "codex")
	agent.Path, agent.Args = "/usr/bin/timeout", append([]string{"timeout", "100", "sh", "-c", `"$@"; :`, "sh"}, agent.Args...)
	agent.Stdin = strings.NewReader(r.dropCall("orphan"))
	check(t, agent.Start())
	p.showing(1)
	check(t, agent.Process.Kill())
	_ = agent.Wait()
	p.showing(0)

	write(t, r.stateDir+"/settings.json", `{"version": 1, "approvals.timeoutSeconds": 5}`)
	reply := r.startHook("during")
	p.showing(1)
	check(t, p.cmd.Process.Signal(syscall.SIGSTOP))
	wantContains(t, r.startHook("after")(), waitsForThePerson)
	wantContains(t, reply(), waitsForThePerson)
	r.beam("service", "restart")
	if status := r.status(); status.PID == 0 || status.PID == p.cmd.Process.Pid {
		t.Errorf("after a restart: %+v", status)
	}
}

func TestServiceStartsOnceAndYieldsToTheTray(t *testing.T) {
	t.Run("linux", func(t *testing.T) { startsOnceAndYields(linuxRig(t)) })
	t.Run("wine", func(t *testing.T) {
		r, w := wineRig(t)
		startsOnceAndYields(r)

		const runKey = `\Software\Microsoft\Windows\CurrentVersion\Run`
		r.beam("setup", "--yes")
		wantContains(t, w.run("reg", "query", "HKCU"+runKey), `"`+wineBeam+`" "service" "start" "--headless" "--home" "`+r.stateDir+`"`)
		r.beam("setup", "--yes", "--set", "service.startAtLogin=false")
		w.run("reg", "add", "HKLM"+runKey, "/v", "Beam", "/d", `"`+wineBeam+`" service start`)
		wantContains(t, r.beam("setup", "--yes"), "started by HKLM")
		if _, _, code := w.try("", "reg", "query", "HKCU"+runKey, "/v", "Beam"); code == 0 {
			t.Error("the user has a login item beside the machine's")
		}

		knock := []string{"/c", winePrograms + `\presenter.exe`, "--knock", "--home", r.stateDir}
		wantContains(t, w.run("cmd", knock...), "no terminal")
		w.run("cmd", "/c", "copy", `C:\windows\system32\cmd.exe`, `C:\codex.exe`)
		wantContains(t, w.run(`C:\codex.exe`, knock...), "Codex started it")
	})
}

func startsOnceAndYields(r *serviceRig) {
	t := r.t
	wantContains(t, r.startHook("alone")(), waitsForThePerson)
	if status := r.status(); status.PID != 0 {
		t.Errorf("the hook started a service: %+v", status)
	}

	var starts []func() string
	for range 6 {
		starts = append(starts, r.startBeam("service", "start"))
	}
	var said []string
	for _, wait := range starts {
		said = append(said, wait())
	}
	if said = slices.Compact(said); len(said) != 1 || !strings.Contains(said[0], fmt.Sprintf("headless, as process %d.", r.status().PID)) {
		t.Errorf("commands that started it at once said %q", said)
	}
	wantContains(t, r.startHook("headless")(), waitsForThePerson)

	p := r.startPresenter()
	if status := r.status(); !status.Tray || !status.Attended {
		t.Errorf("with a tray: %+v", status)
	}
	wantContains(t, r.beam("service", "run"), "already running")
	wantContains(t, r.beam("service", "stop"), "Stopped")
	check(t, p.cmd.Wait())
	wantContains(t, r.beam("service", "stop"), "not running")
	wantContains(t, r.beam("service", "logs"), "it was asked to")
}

func TestServiceHealsAfterAnUpgrade(t *testing.T) {
	r := linuxRig(t)
	tray := r.bin + "/beam-tray"
	run(t, "cp", r.bin+"/presenter", tray)
	old := r.command("presenter")
	old.Env = append(old.Env, "DISPLAY=:77", "API_KEY=fake")
	startServer(t, old)
	waitUntil(t, "the old tray runs", func() bool { return r.status().Tray })

	// This command has no desktop, and the tray that it finds is another version's.
	r.beam("service", "start", "--headless")
	healed := r.status()
	lineage, err := process.Lineage(healed.PID)
	check(t, err)
	if p := lineage[0]; healed.Program != tray || p.Getenv("DISPLAY") != ":77" || p.Getenv("API_KEY") != "" || p.Terminal {
		t.Errorf("%+v, with %q", healed, p.Env)
	}
	if r.beam("service", "start"); r.status().PID != healed.PID {
		t.Error("a tray was restarted although the one on disk is no newer")
	}

	run(t, "install", r.bin+"/presenter", tray)
	waitUntil(t, "the new program takes over by itself", func() bool { return r.status().Started.After(healed.Started) })

	write(t, tray+".new", "#!/bin/sh\necho no OpenGL >&2; exit 1\n")
	run(t, "install", tray+".new", tray)
	wantContains(t, r.beam("service", "restart"), "headless")

	last, err := process.Find(r.status().PID)
	check(t, errors.Join(err, os.RemoveAll(r.stateDir)))
	waitUntil(t, "a service with no folder ends", func() bool { return !last.Running() })
}

// No hook is registered here, so only the look at a process's ancestors stands in the agent's way.
func TestServiceTellsAPersonFromAnAgent(t *testing.T) {
	sandboxed(t, func() {
		makeProject(t, project)
		const pause = "beam pause --for 1h"
		inOwnTerminal := func(command string) call {
			return claude.shell(`echo y | env -i HOME="$HOME" PATH="$PATH" script -qec '` + command + `' /dev/null`)
		}
		seen := claude.run(t, unchecked, inOwnTerminal(pause), inOwnTerminal("beam uninstall"))
		wantContains(t, seen.results[0], "Claude Code started it")
		wantContains(t, seen.results[1], "Claude Code started it")
		wantContains(t, failing(t, 1, "echo y | script -qec 'setsid -w "+pause+"' /dev/null"), "no terminal")
		if _, paused := approval.Folder(home + "/.beam").PausedUntil(); paused {
			t.Fatal("it is paused")
		}
		consenting(t, pause)
		if _, paused := approval.Folder(home + "/.beam").PausedUntil(); !paused {
			t.Error("a person could not pause")
		}
	})
}
