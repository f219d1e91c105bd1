package dashboard

import (
	"bytes"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/beamguard/beam/core/plain"
)

//go:embed *.html
var frame embed.FS

// Page is a template for what goes inside the frame. It is parsed when it is first shown.
type Page func() (*template.Template, error)

// NewPage returns the page in the first of the files. The rest hold templates that it calls.
func NewPage(files fs.FS, names ...string) Page {
	return sync.OnceValues(func() (*template.Template, error) {
		t, err := template.New("frame.html").Funcs(functions()).ParseFS(frame, "frame.html", "parts.html")
		if err == nil {
			_, err = t.ParseFS(files, names...)
		}
		if err != nil {
			return nil, err
		}
		_, err = t.AddParseTree("content", t.Lookup(path.Base(names[0])).Tree.Copy())
		return t, err
	})
}

var refusalPage = NewPage(frame, "refusal.html")

func functions() template.FuncMap {
	return template.FuncMap{
		// line and text make hidden characters visible, in what someone else wrote.
		"line":  plain.Line,
		"text":  plainLines,
		"count": humanize.Comma,
		"ago":   humanize.Time,
		"utc":   func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
	}
}

func plainLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = plain.Line(strings.ReplaceAll(line, "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

// view is what a template is given.
type view struct {
	Site          *Site
	Caller        Caller
	Title, Notice string
	Menu          []menuGroup
	// Query is the request's, for the fields of a filter.
	Query url.Values
	// Remember is the private path of a person's sign-in, and Resume marks the page that leads back to it.
	Remember string
	Resume   bool
	Data     any
}

// Render answers with a page, which finds data at .Data.
func (c *Call) Render(page Page, title string, data any) error {
	return c.RenderStatus(http.StatusOK, page, title, data)
}

// RenderStatus is Render for a form that is shown again with what is wrong in it.
func (c *Call) RenderStatus(status int, page Page, title string, data any) error {
	t, err := page()
	if err != nil {
		return err
	}
	var body bytes.Buffer
	v := view{Site: c.site, Caller: c.Caller, Title: title, Notice: c.takeNotice(), Menu: c.menu(), Query: c.R.URL.Query(), Data: data}
	if c.IsPerson() {
		v.Remember = c.private
	} else {
		v.Resume = c.site.sharesHost() && c.private == "" && c.R.Method == http.MethodGet && c.R.URL.Path == SignInPath
	}
	if err := t.Execute(&body, v); err != nil {
		return err
	}
	c.send(status, "text/html; charset=utf-8", body.Bytes())
	return nil
}

const noticeCookie = "beam_notice"

// Redirect ends a form's request by sending the browser to a page, which shows the notice once.
func (c *Call) Redirect(to, notice string) error {
	if notice != "" {
		c.SetCookie(noticeCookie, url.QueryEscape(notice), time.Minute)
	}
	if strings.HasPrefix(to, "/") {
		to = c.private + to
	}
	http.Redirect(c.W, c.R, to, http.StatusSeeOther)
	return nil
}

func (c *Call) takeNotice() string {
	notice, _ := url.QueryUnescape(c.site.Cookie(c.R, noticeCookie))
	if notice != "" {
		c.SetCookie(noticeCookie, "", -time.Second)
	}
	return notice
}

// PageSize is how many rows a list shows at a time.
const PageSize = 50

// Paged cuts rows down to a page. If there were more, it also returns the next page's address.
func Paged[T any](c *Call, path string, rows []T, after func(T) string) ([]T, string) {
	if len(rows) <= PageSize {
		return rows, ""
	}
	query := c.R.URL.Query()
	query.Set("after", after(rows[PageSize-1]))
	return rows[:PageSize], (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}
