//go:build e2e

package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// planting makes up secrets, each with a harmless marker to go beside it, and looks for both in all that Beam kept or sent.
// Each has its number near its start, so that one which was cut short or put in lower case is found too.
type planting struct {
	t *testing.T

	mutex sync.Mutex
	// places says where each was planted, by its number.
	places []string
	// sinks holds what was sent or printed, by its receiver.
	sinks map[string][]byte
	// inputs are the files and folders that are not Beam's work.
	inputs []string
}

var plantedTag = regexp.MustCompile(`(?i)([lm])k(\d{5})zq`)

func (p *planting) pair(place string) (marker, password string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.places = append(p.places, place)
	return fmt.Sprintf("mk%05dzq", len(p.places)-1), fmt.Sprintf("Lk%05dZq7Vx2Np9Ts4Wd6Yb0Hc5Fg8Ua1E3", len(p.places)-1)
}

// key is a vendor's token, which is a secret wherever it stands.
func (p *planting) key(place string) string {
	marker, password := p.pair(place)
	return marker + ".ghp_" + password
}

// login is the part of an address before its host.
func (p *planting) login(place string) string {
	marker, password := p.pair(place)
	return marker + ":" + password + "@"
}

var plantedSlot = regexp.MustCompile(`<(key|login|password|custom)>`)

// fill plants a secret in each slot of a text. A <password> is one only by the words around it, and has no marker.
// Only the policy's own detector knows a <custom>.
func (p *planting) fill(place, text string) string {
	return plantedSlot.ReplaceAllStringFunc(text, func(slot string) string {
		place := place + ": " + slot + " in " + strconv.Quote(text[:min(len(text), 90)])
		switch slot {
		case "<key>":
			return p.key(place)
		case "<login>":
			return p.login(place)
		}
		marker, password := p.pair(place)
		if slot == "<custom>" {
			return marker + ".acme_" + password
		}
		return password
	})
}

// write fills a file that is an input.
func (p *planting) write(path, text string) {
	p.inputs = append(p.inputs, path)
	write(p.t, path, p.fill(filepath.Base(path), text))
}

func (p *planting) received(sink string, data []byte) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.sinks[sink] = append(append(p.sinks[sink], data...), '\n')
}

// beam runs a command line with its slots filled, and takes all that it prints for a sink. Many are meant to fail.
func (p *planting) beam(stdin, line string) string {
	p.t.Helper()
	printed, _ := attempt(p.t, p.fill("input of beam "+line, stdin), "sh", "-c", "cd "+project+" && beam "+p.fill("beam", line))
	p.t.Logf("beam %s\n%.300s", line, printed)
	wantLacks(p.t, printed, " --help`") // A command that was not understood proves nothing.
	wantLacks(p.t, printed, "there is no command")
	p.received("the output of beam "+line, []byte(printed))
	return printed
}

// serve returns the address of a sink that answers as the handler does.
func (p *planting) serve(sink string, handler http.HandlerFunc) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // What came is searched, even if it is not all.
		p.received(sink, fmt.Append(nil, r.RequestURI, " ", r.Header, " ", string(body)))
		r.Body = io.NopCloser(bytes.NewReader(body))
		handler(w, r)
	}))
	p.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// relay returns the address of a sink that stands before a server.
func (p *planting) relay(sink, to string) string {
	address, err := url.Parse(to)
	check(p.t, err)
	return p.serve(sink, httputil.NewSingleHostReverseProxy(address).ServeHTTP)
}

// everything returns each sink, and each file that Beam made, with its name.
func (p *planting) everything() map[string][]byte {
	p.mutex.Lock()
	all := maps.Clone(p.sinks)
	p.mutex.Unlock()
	for _, root := range []string{home, "/tmp"} {
		check(p.t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if input := slices.Contains(p.inputs, path); input && entry.IsDir() {
				return fs.SkipDir
			} else if err == nil && !input && entry.Type().IsRegular() {
				data, _ := os.ReadFile(path) // It may have been a temporary one.
				all[path] = append([]byte(path+"\n"), data...)
			}
			return nil
		}))
	}
	return all
}

var (
	base64Run = regexp.MustCompile(`[\w+/-]{16,}`)
	escaped   = regexp.MustCompile(`(?:%|\\+u00|\\+x)[[:xdigit:]]{2}`)
)

// plainForms returns data as it is, with the escapes of URLs and JSON undone, and with base64 decoded wherever it starts.
func plainForms(data []byte) [][]byte {
	unescaped := escaped.ReplaceAllFunc(data, func(escape []byte) []byte {
		code, _ := strconv.ParseUint(string(escape[len(escape)-2:]), 16, 8)
		return []byte{byte(code)}
	})
	var decoded []byte
	for _, run := range base64Run.FindAll(unescaped, -1) {
		run = bytes.ReplaceAll(bytes.ReplaceAll(run, []byte("-"), []byte("+")), []byte("_"), []byte("/"))
		for start := range 4 {
			decoded, _ = base64.RawStdEncoding.AppendDecode(decoded, run[start:]) // All but an odd last letter is decoded.
		}
	}
	return [][]byte{data, unescaped, decoded}
}

// tagsIn returns the text around each secret and each marker in data, by its number.
func tagsIn(data []byte) (secrets, markers map[int]string) {
	secrets, markers = map[int]string{}, map[int]string{}
	for _, form := range plainForms(data) {
		for _, at := range plantedTag.FindAllSubmatchIndex(form, -1) {
			number, _ := strconv.Atoi(string(form[at[4]:at[5]]))
			found := markers
			if form[at[2]]|0x20 == 'l' {
				found = secrets
			}
			found[number] = string(form[max(0, at[0]-60):at[1]])
		}
	}
	return secrets, markers
}

// reaches is the control: it waits until the search finds a marker from a place in each sink, or file, whose name has that text.
func (p *planting) reaches(place string, sinks ...string) {
	p.t.Helper()
	for _, sink := range sinks {
		waitUntil(p.t, "a marker from "+place+" is in "+sink, func() bool {
			for name, data := range p.everything() {
				if !strings.Contains(name, sink) {
					continue
				}
				_, markers := tagsIn(data)
				for number := range markers {
					if strings.Contains(p.places[number], place) {
						return true
					}
				}
			}
			return false
		})
	}
}

const mcpName = "the name of an MCP server or tool"

// What must know a file, a server or a tool again keeps its name as it is. Anywhere else, that is a leak too.
var (
	keepsMCPNames = regexp.MustCompile(`\.beam/mcp/|beam mcp`)
	keepsPaths    = regexp.MustCompile(`\.beam/(sessions|approvals)/|beam approv`)
	exactPath     = regexp.MustCompile(`"/[^"]*"|/home/dev/\S*`)
)

func (p *planting) wantNoSecret() {
	all := p.everything()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if keepsPaths.MatchString(name) {
			all[name] = exactPath.ReplaceAll(all[name], nil)
		}
		secrets, _ := tagsIn(all[name])
		for _, number := range slices.Sorted(maps.Keys(secrets)) {
			if p.places[number] == mcpName && keepsMCPNames.MatchString(name) {
				continue
			}
			p.t.Errorf("leaked into %.60s\tfrom %.130s\tas %q", name, p.places[number], secrets[number])
		}
	}
	p.t.Logf("%d secrets were looked for in %d files and sinks", len(p.places), len(all))
}

func TestTheSearchForLeaksUndoesEncodings(t *testing.T) {
	key := (&planting{}).key("")
	var percents, escapes string
	for _, letter := range key {
		percents, escapes = percents+fmt.Sprintf("%%%02X", letter), escapes+fmt.Sprintf(`\\u%04x`, letter)
	}
	for _, text := range []string{strings.ToUpper(key), percents, escapes, "Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+key)),
		"x" + base64.RawURLEncoding.EncodeToString([]byte("\xff\xfe"+key))} {
		if secrets, markers := tagsIn([]byte(text)); len(secrets) != 1 || len(markers) != 1 {
			t.Errorf("%s: found %v and %v", text, secrets, markers)
		}
	}
}
