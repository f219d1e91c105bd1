package hub

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gorilla/websocket"

	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/browser"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/extension/chrome"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/nativehost"
)

func newHub(t *testing.T, stateDir string) *Hub {
	h := New(stateDir, "1.0", approval.NewBroker(approval.Folder(stateDir), func(string) approval.Rules { return approval.DefaultRules() }, nil))
	t.Cleanup(func() { must.Succeed(t, h.Close()) })
	return h
}

// openHub keeps off the usual port, where a real extension may be waiting.
func openHub(t *testing.T, h *Hub) *Hub {
	t.Helper()
	h.mutex.Lock()
	defer h.mutex.Unlock()
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must.Succeed(t, err)
	h.serve(listener)
	return h
}

func (h *Hub) address() string { return "127.0.0.1:" + strconv.Itoa(h.Port()) }

// extension is the far end of a link.
type extension struct {
	t *testing.T
	*link
}

// connect greets the hub with a key, and returns the hub's last word.
func connect(t *testing.T, h *Hub, key, profile string) (extension, browser.Message) {
	t.Helper()
	conn, response, err := websocket.DefaultDialer.Dial("ws://"+h.address()+browser.SocketPath, http.Header{"Origin": {extensionOrigin(chrome.ID)}})
	must.Succeed(t, err)
	defer response.Body.Close()
	e := extension{t, newLink(conn, "", time.Minute)}
	t.Cleanup(e.close)
	must.Succeed(t, e.write(browser.Message{Type: browser.Hello, Version: browser.Version, Nonce: "n", Profile: profile}))
	challenge := e.next()
	if challenge.Proof != browser.Proof(pairingKey(t, h), "hub", h.Port(), "n", challenge.Nonce) {
		t.Error("the hub's proof is wrong")
	}
	must.Succeed(t, e.write(browser.Message{Type: browser.Prove, Proof: browser.Proof(key, "extension", h.Port(), "n", challenge.Nonce)}))
	return e, e.next()
}

func pairingKey(t *testing.T, h *Hub) string {
	key, err := h.folder.pairingKey()
	must.Succeed(t, err)
	return key
}

// next has no Type once the hub has hung up.
func (e extension) next() browser.Message {
	must.Succeed(e.t, e.conn.SetReadDeadline(time.Now().Add(time.Minute)))
	m, _ := e.read()
	return m
}

// order starts a step, and returns what waits for all that it says.
func order(t *testing.T, h *Hub, op browser.Op) (wait func() string) {
	said := make(chan string, 1)
	go func() {
		reports, err := Client{h.folder, h.Port()}.Do(t.Context(), browser.Order{Version: browser.Version, Session: "s", Steps: []browser.Step{{Op: op}}})
		switch {
		case err != nil:
			said <- err.Error()
		case reports[0].Error != nil:
			said <- reports[0].Error.Message
		default:
			said <- strings.Join(reports[0].Lines, "\n")
		}
	}()
	return func() string { return <-said }
}

func TestOnlyAProgramWithTheTokenGetsIn(t *testing.T) {
	h := openHub(t, newHub(t, t.TempDir()))
	token, err := h.folder.Token()
	must.Succeed(t, err)
	if info, _ := os.Stat(h.folder.path("token")); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the token's mode is %v", info.Mode())
	}
	client, err := outbound.New(outbound.Config{})
	must.Succeed(t, err)
	for _, c := range []struct {
		route, token, header, value string
		want                        int
	}{
		{"GET /health", token, "Accept", "*/*", 200},
		{"POST /cmd", token, "Accept", "*/*", 400},
		{"GET /health", "", "Accept", "*/*", 401},
		{"POST /cmd", token[1:], "Accept", "*/*", 401},
		{"POST /cmd", pairingKey(t, h), "Accept", "*/*", 401},
		{"POST /cmd", token, "Origin", "http://127.0.0.1:1", 403},
		{"POST /cmd", token, "Origin", extensionOrigin(chrome.ID), 403},
		{"POST /cmd", token, "Sec-Fetch-Site", "none", 403},
		{"GET /health", token, "Host", "rebound.example:" + strconv.Itoa(h.Port()), 403},
		{"GET /extension", token, "Origin", "https://example.com", 403},
		{"GET /extension", token, "Accept", "*/*", 403},
		{"GET /extension", token, "Origin", extensionOrigin(strings.Repeat("a", 32)), 403},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, "http://"+h.address()+path, nil)
		must.Succeed(t, err)
		request.Header.Set(tokenHeader, c.token)
		if request.Header.Set(c.header, c.value); c.header == "Host" {
			request.Host = c.value
		}
		response, err := client.Do(request, outbound.Limits{})
		must.Succeed(t, err)
		if must.Succeed(t, response.Body.Close()); response.StatusCode != c.want {
			t.Errorf("%+v gave %d", c, response.StatusCode)
		}
	}
	must.Contain(t, h.State().Problem, "its id is aaaa")
}

func TestAnExtensionMustProveTheKeyAndTheLastTakesOver(t *testing.T) {
	h := openHub(t, newHub(t, t.TempDir()))
	must.Contain(t, order(t, h, browser.Tabs)(), "run `beam extension`")
	answers := func(e extension) {
		t.Helper()
		wait, title := order(t, h, browser.Tabs), strings.Repeat("x", 200<<10)
		m := e.next()
		for m.Type == browser.Ping {
			m = e.next()
		}
		must.Succeed(t, e.write(browser.Message{Type: browser.Done, ID: m.ID, Result: &browser.Result{Tabs: []browser.Tab{{ID: 7, Title: title}}}}))
		must.Contain(t, wait(), `tab 7 "xxx`)
	}
	first, _ := connect(t, h, pairingKey(t, h), "first")
	answers(first)

	token, err := h.folder.Token()
	must.Succeed(t, err)
	if _, word := connect(t, h, token, "impostor"); word.Type != browser.Refused {
		t.Errorf("a wrong key got %+v", word)
	}
	answers(first)

	second, _ := connect(t, h, pairingKey(t, h), "second")
	answers(second)
	for word := first.next(); word.Type != browser.Replaced; word = first.next() {
		if word.Type == "" {
			t.Fatal("the first was not told that it was replaced")
		}
	}
}

func TestStudioAndTheJoinedWorkspaceAreBeamsOwn(t *testing.T) {
	stateDir := t.TempDir()
	h := newHub(t, stateDir)
	h.KeepOff(func() int { return 4000 })
	workspace := filepath.Dir(mdm.Folders{State: stateDir}.Path(mdm.Workspace, mdm.PolicyFile))
	must.Succeed(t, os.MkdirAll(workspace, 0o700))
	must.Succeed(t, os.WriteFile(filepath.Join(workspace, "connection.json"), []byte(`{"v":1,"value":{"url":"http://beam.example:7480","device":"d"}}`), 0o600))
	sites := h.sitesOf(h.settings(), browser.DefaultPort)
	for address, own := range map[string]bool{"http://localhost:4000/x": true, "http://beam.example:7480/policy": true, "http://beam.example": false} {
		if err := sites.Check(address); (err != nil) != own {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestASilentExtensionIsDropped(t *testing.T) {
	h := newHub(t, t.TempDir())
	h.heartbeat, h.patience = 10*time.Millisecond, 2*time.Second
	e, _ := connect(t, openHub(t, h), pairingKey(t, h), "p")
	must.Contain(t, order(t, h, browser.Tabs)(), "stopped answering")
	for m := e.next(); m.Type != browser.Ping; m = e.next() {
		if m.Type == "" {
			t.Fatal("it was not pinged")
		}
	}
}

func TestTheHubListensOnlyFromItsFirstUseUntilItIsStopped(t *testing.T) {
	stateDir := t.TempDir()
	restarted := func() int {
		h := newHub(t, stateDir)
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { ended <- h.Run(ctx) }()
		remembered, _ := h.folder.recall()
		for remembered.Open && h.Port() == 0 {
			time.Sleep(time.Millisecond)
		}
		port := h.Port()
		cancel()
		must.Succeed(t, <-ended)
		return port
	}
	if restarted() != 0 || Folder(stateDir).Used() {
		t.Error("it opened unasked")
	}
	holder := openHub(t, newHub(t, t.TempDir()))
	h, port := newHub(t, stateDir), holder.Port()
	if _, err := h.Open(Wish{Port: port}); err == nil || !strings.Contains(err.Error(), "BEAM_PORT") {
		t.Errorf("a port that is taken gave %v", err)
	}
	must.Succeed(t, holder.Close())
	must.Succeed(t, h.folder.remember(memory{Open: true, Wish: Wish{Port: port}}))
	if got := restarted(); got != port {
		t.Errorf("it came back on %d, not %d", got, port)
	}
	must.Succeed(t, h.Close())
	if remembered, _ := h.folder.recall(); remembered.Open {
		t.Error("it would come back after a stop")
	}
}

func TestTheHostHandsOverTheKey(t *testing.T) {
	h := newHub(t, t.TempDir())
	for request, want := range map[string]browser.Pairing{
		`{"version":1}`: {Version: 1, Secret: pairingKey(t, h), Port: browser.DefaultPort},
		`{"version":9}`: {Version: 1, Error: errOtherVersion.Error()},
	} {
		var in, out bytes.Buffer
		must.Succeed(t, nativehost.Write(&in, []byte(request)))
		must.Succeed(t, h.folder.ServeHost(t.Context(), &in, &out))
		answer, err := nativehost.Read(&out)
		var got browser.Pairing
		if must.Succeed(t, err); json.Unmarshal(answer, &got) != nil || got != want {
			t.Errorf("%s gave %s", request, answer)
		}
	}
	if h.folder.ServeHost(t.Context(), strings.NewReader("typed by hand\n"), io.Discard) == nil {
		t.Error("it took text for a message")
	}
}

func TestRemovingLeavesTheHomeAsItWas(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the registry is not the test's own; app/e2e covers it")
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	mine, other := Folder(filepath.Join(home, "it's mine")), Folder(filepath.Join(home, "other"))
	for _, f := range []Folder{other, mine} {
		_, err := f.Register(chrome.ID, filepath.Join(home, "work"))
		must.Succeed(t, err)
	}
	must.Succeed(t, mine.CopyExtension())
	must.Succeed(t, other.Remove())
	if got := mine.Registered(); len(got) != 3 || mine.ExtensionIsStale() {
		t.Errorf("registered with %q, stale %v", got, mine.ExtensionIsStale())
	}
	must.Succeed(t, mine.Remove())
	must.Succeed(t, filepath.WalkDir(home, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.Errorf("%s is left", path)
		}
		return err
	}))
}
