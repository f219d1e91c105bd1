//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const (
	workspaceOwner    = "owner@example.com"
	workspacePassword = "four plain unrelated words"
)

// onEachDatabase runs body in a sandbox with a workspace on SQLite, and in another with one on PostgreSQL.
func onEachDatabase(t *testing.T, body func(t *testing.T, w *workspaceRig), flags ...string) {
	t.Parallel()
	for _, name := range []string{"sqlite", "postgres"} {
		t.Run(name, func(t *testing.T) {
			sandboxed(t, func() {
				database := ""
				if name == "postgres" {
					database = startPostgres(t)
				}
				body(t, startWorkspace(t, database, flags...))
			}, "TRAY=0")
		})
	}
}

// workspaceMounts shows the workspace's tests the files that are shipped for it.
func workspaceMounts(t *testing.T) []string {
	if !strings.HasPrefix(t.Name(), "TestWorkspace") {
		return nil
	}
	return []string{"--ro-bind", "../../installer/workspace", "/opt/workspace"}
}

func freeLoopbackAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// postgresProgram finds one of PostgreSQL's, which Debian keeps off the PATH.
func postgresProgram(t *testing.T, name string) string {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name)
	if len(found) == 0 {
		t.Fatalf("there is no %s: install the package postgresql", name)
	}
	return found[len(found)-1]
}

// startPostgres returns the address of an empty database in a new server.
func startPostgres(t *testing.T) string {
	t.Helper()
	var jail []string
	if os.Getenv(insideVariable) == "" { // PostgreSQL will not run as root, and all its processes must end with the test.
		jail = strings.Fields("bwrap --unshare-user --uid 65534 --gid 65534 --unshare-pid --unshare-ipc --die-with-parent --dev-bind / / --tmpfs /dev/shm")
	}
	command := func(name string, args ...string) []string {
		return slices.Concat(jail, []string{postgresProgram(t, name)}, args)
	}
	data := filepath.Join(t.TempDir(), "data")
	create := command("initdb", "--no-sync", "--auth=trust", "--username=beam", "--encoding=UTF8", "--locale=C.UTF-8", data)
	run(t, create[0], create[1:]...)
	host, port, err := net.SplitHostPort(freeLoopbackAddress(t))
	check(t, err)
	serve := command("postgres", "-D", data, "-h", host, "-p", port, "-k", "", "-F", "-N", "200")
	startServer(t, exec.Command(serve[0], serve[1:]...))
	for start := time.Now(); exec.Command(postgresProgram(t, "pg_isready"), "-h", host, "-p", port, "-U", "beam").Run() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("PostgreSQL did not start")
		}
	}
	return "postgres://beam@" + host + ":" + port + "/postgres"
}

// workspaceRig is a running `beam workspace serve`, with a state folder that is not the sandbox user's.
type workspaceRig struct {
	t *testing.T
	// URL stays the same when it is started again.
	URL string
	// Link is the first owner's, if it printed one.
	Link           string
	Home, Database string

	flags  []string
	server *exec.Cmd
}

func startWorkspace(t *testing.T, database string, flags ...string) *workspaceRig {
	t.Helper()
	mustBeSandboxed(t)
	w := &workspaceRig{t: t, Home: t.TempDir(), Database: database, flags: append([]string{"--listen", freeLoopbackAddress(t)}, flags...)}
	w.start()
	return w
}

// command returns `beam workspace` with arguments, for this workspace's data.
func (w *workspaceRig) command(args ...string) *exec.Cmd {
	cmd := exec.Command("beam", append([]string{"--home", w.Home, "workspace"}, args...)...)
	cmd.Env = append(os.Environ(), "BEAM_WORKSPACE_DATABASE="+w.Database)
	cmd.Stderr = w.t.Output()
	return cmd
}

// start returns once the server listens.
func (w *workspaceRig) start() {
	w.t.Helper()
	w.server, w.Link = w.command(append([]string{"serve"}, w.flags...)...), ""
	stdout, err := w.server.StdoutPipe()
	check(w.t, err)
	startServer(w.t, w.server)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.Contains(lines.Text(), "/join/") {
			w.Link = strings.TrimSpace(lines.Text())
		}
		if address, ready := strings.CutPrefix(lines.Text(), "The workspace is at "); ready {
			w.URL = address
			return
		}
	}
	w.t.Fatal("the workspace did not start")
}

// stop asks the server to stop, which it must do cleanly.
func (w *workspaceRig) stop() {
	w.t.Helper()
	check(w.t, w.server.Process.Signal(syscall.SIGTERM))
	check(w.t, w.server.Wait())
}

// workspaceBrowser is one person's Chromium. Elements are named by CSS selectors.
type workspaceBrowser struct {
	t    *testing.T
	tab  context.Context
	base string
}

// browser starts a Chromium that has no cookies.
func (w *workspaceRig) browser() *workspaceBrowser {
	w.t.Helper()
	write(w.t, "/etc/fonts/fonts.conf", screenFonts)
	// Debian's wrapper needs files in /etc that the sandbox lacks.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("/usr/lib/chromium/chromium"), chromedp.NoSandbox,
		chromedp.DisableGPU, chromedp.IgnoreCertErrors, chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(2*time.Minute))
	program, stop := chromedp.NewExecAllocator(context.Background(), options...)
	w.t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(program)
	w.t.Cleanup(closeTab)
	check(w.t, chromedp.Do(tab))
	return &workspaceBrowser{t: w.t, tab: tab, base: w.URL}
}

// owner returns a browser in which the first owner has used the server's link.
func (w *workspaceRig) owner() *workspaceBrowser {
	w.t.Helper()
	b := w.browser()
	b.open(w.Link)
	b.fill("email", workspaceOwner)
	b.choosePassword("Create the account")
	return b
}

// invite returns the link with which someone joins.
func (b *workspaceBrowser) invite(email, role string) string {
	b.t.Helper()
	b.open("/users/invitations")
	b.fill("email", email, "role", role)
	b.press("Make a link")
	return b.text("#link")
}

func (b *workspaceBrowser) choosePassword(button string) {
	b.t.Helper()
	b.fill("password", workspacePassword, "again", workspacePassword)
	b.press(button)
}

// do runs a step in the tab, and shows the page if it fails.
func (b *workspaceBrowser) do(what string, step func(context.Context) error) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, time.Minute)
	defer cancel()
	if err := step(ctx); err != nil {
		page, _ := chromedp.Run(b.tab, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`)) // Only to explain the failure.
		b.t.Fatalf("%s: %v\n%s", what, err, page)
	}
}

func (b *workspaceBrowser) evaluate(script string) (result string) {
	b.t.Helper()
	b.do(script, func(ctx context.Context) (err error) {
		result, err = chromedp.Run(ctx, chromedp.Evaluate[string](script))
		return err
	})
	return result
}

// open goes to a path of the workspace, or to a whole address.
func (b *workspaceBrowser) open(address string) {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.base + address
	}
	b.do("open "+address, func(ctx context.Context) error {
		err := chromedp.Do(ctx, chromedp.Navigate(address))
		// The sign-in page may be on its way to the private path, and a page that goes fails the question.
		for settled := false; err == nil && !settled; err = ctx.Err() {
			settled, _ = chromedp.Run(ctx, chromedp.Evaluate[bool](
				`document.readyState == "complete" && !(document.querySelector('script[data-path=""]') && localStorage.length)`))
		}
		return err
	})
}

// fill takes pairs of a field's name and its value.
func (b *workspaceBrowser) fill(pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		b.evaluate(fmt.Sprintf(`document.querySelector('[name=%q]:not([type=hidden])').value = %q`, pairs[i], pairs[i+1]))
	}
}

// press clicks the first button or link that has this text, and waits for the next page.
func (b *workspaceBrowser) press(label string) {
	b.t.Helper()
	b.do("press "+label, func(ctx context.Context) error {
		_, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.Search(`(//*[self::button or self::a][normalize-space()=`+strconv.Quote(label)+`])[1]`)))
		return err
	})
}

// unfold opens the first <details> whose summary starts with this text.
func (b *workspaceBrowser) unfold(summary string) {
	b.t.Helper()
	b.do("unfold "+summary, func(ctx context.Context) error {
		return chromedp.Do(ctx, chromedp.Click(chromedp.Search(`(//summary[starts-with(normalize-space(), `+strconv.Quote(summary)+`)])[1]`)))
	})
}

func (b *workspaceBrowser) reload() {
	b.t.Helper()
	b.do("reload", func(ctx context.Context) error { return chromedp.Do(ctx, chromedp.Reload()) })
}

func (b *workspaceBrowser) text(selector string) string {
	b.t.Helper()
	return b.evaluate(fmt.Sprintf(`document.querySelector(%q).innerText`, selector))
}

// sees fails unless the page has each text.
func (b *workspaceBrowser) sees(texts ...string) {
	b.t.Helper()
	page := b.text("body")
	for _, text := range texts {
		if !strings.Contains(page, text) {
			b.t.Fatalf("the page lacks %q:\n%s", text, page)
		}
	}
}
