//go:build e2e

package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/store/storetest"
)

func TestWorkspacePeople(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, w *workspaceRig) {
		const invited = "member@example.com"
		firstLink := w.Link
		owner := w.owner()
		link := owner.invite(invited, "member")

		member := w.browser()
		member.open(firstLink)
		member.sees("This link has been used")
		member.open(link)
		member.fill("name", "<script>document.title='ran'</script>")
		member.choosePassword("Create the account")
		member.open("/users")
		member.sees("You do not have access")
		member.press("Sign out")
		member.open("/account")
		member.fill("email", invited, "password", workspacePassword)
		member.press("Sign in")
		member.sees("Your account", "this browser")

		w.stop()
		if w.start(); w.Link != "" {
			t.Errorf("a workspace that has an owner printed %s", w.Link)
		}
		owner.open("/users")
		owner.sees("<script>document.title='ran'</script>")
		owner.press(invited)
		owner.press("Disable")
		member.open("/account")
		member.sees("Forgot your password?")
		owner.press("Audit log")
		owner.sees("user.invite", "user.join", "user.disable")

		// The backup of a running server is restored into the other kind of database.
		backup, other := t.TempDir()+"/beam.db", ""
		check(t, w.command("backup", backup).Run())
		if w.Database == "" {
			other = startPostgres(t)
		}
		w.stop()
		w.Home, w.Database = t.TempDir(), other
		check(t, w.command("restore", backup).Run())
		w.start()
		recovery, err := w.command("recover", invited, "--url", w.URL).Output()
		check(t, err)
		member.open(strings.TrimSpace(string(recovery)))
		member.choosePassword("Save and sign in")
		member.open("/audit")
		member.sees("user.disable", "workspace.restore", "as owner, by recovery link")
		owner.open("/users")
		owner.fill("email", workspaceOwner, "password", workspacePassword)
		owner.press("Sign in")
		owner.sees("Invite someone")
	})
}

func TestWorkspaceKeepsItsSignInFromOtherPorts(t *testing.T) {
	sandboxed(t, func() {
		w := startWorkspace(t, "")
		b := w.owner()
		// The other server shows the request that it got. Its own cookie proves that cookies would be seen.
		other := httptest.NewServer(http.HandlerFunc(func(page http.ResponseWriter, r *http.Request) {
			page.Header().Set("Set-Cookie", "its_own=1; Path=/")
			fmt.Fprintf(page, `<html><p>%s</p><script>document.write(document.cookie, JSON.stringify(localStorage))</script><a href="%s/users">Back</a>`,
				html.EscapeString(fmt.Sprint(r.Header)), w.URL)
		}))
		defer other.Close()
		b.evaluate(fmt.Sprintf(`document.querySelector("main").appendChild(Object.assign(document.createElement("a"), {href: %q, text: "Leave"})).text`, other.URL))
		b.press("Leave")
		wantLacks(t, b.text("body"), "beam_")
		for _, path := range []string{"/", "/users", "/sign-in", "/beam_path_" + strings.Repeat("A", 26) + "/"} {
			b.open(other.URL + path)
			b.sees("Cookie:[its_own=1]")
			wantLacks(t, b.text("body"), "beam_")
		}

		// The plain address still finds the person signed in, until they sign out.
		b.open("/users")
		b.sees("Invite someone")
		b.press("Sign out")
		b.sees("You have signed out.")
		b.open("/users")
		b.fill("email", workspaceOwner, "password", workspacePassword)
		b.press("Sign in")
		b.sees("Invite someone")
	}, "TRAY=0")
}

// The server's own tests run on SQLite in `make test`, which needs no other program.
func TestWorkspacePackagesOnPostgres(t *testing.T) {
	t.Parallel()
	// With -trimpath it reuses what `make build` has compiled, and vet would go through every dependency again.
	args := []string{"test", "-count=1", "-trimpath", "-vet=off"}
	for line := range strings.Lines(run(t, "go", "list", "-f", "{{.ImportPath}} {{.TestImports}} {{.XTestImports}}", "../...")) {
		if name, imports, _ := strings.Cut(line, " "); strings.Contains(imports, "/dashboardtest") || strings.Contains(imports, "/storetest") {
			args = append(args, name)
		}
	}
	// It is not held to the time that other programs are, as it compiles while every other test runs.
	tests := exec.CommandContext(t.Context(), "go", args...)
	tests.Env = append(os.Environ(), storetest.PostgresVariable+"="+startPostgres(t))
	if printed, err := tests.CombinedOutput(); err != nil || !strings.Contains(string(printed), "app/workspace") {
		t.Errorf("the server's tests failed, or were not among these: %v\n%s", err, printed)
	}
}

func TestWorkspaceUnitIsSoundAndHardened(t *testing.T) {
	unit := t.TempDir() + "/beam-workspace.service"
	write(t, unit, strings.ReplaceAll(read(t, "../../installer/workspace/beam-workspace.service"), "/opt/beam/bin/beam", "/bin/true"))
	wantLacks(t, wantExit(t, 0, "systemd-analyze", "verify", "--man=no", unit), "beam-")
	run(t, "systemd-analyze", "security", "--offline=true", "--threshold=20", unit)
}
