package library

import (
	"cmp"
	"database/sql"
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/library"
	"github.com/beamguard/beam/core/store"
)

//go:embed *.html
var files embed.FS

var (
	listPage  = dashboard.NewPage(files, "list.html", "status.html")
	sharePage = dashboard.NewPage(files, "share.html", "status.html")
	formPage  = dashboard.NewPage(files, "form.html")
)

// closed is true when the library is off for this caller. Admins can still look, and clean up.
func (c call) closed() bool { return c.mode == library.Off && !c.by.Admin }

func (s section) showList(c call) (err error) {
	data := struct {
		Mode    library.Mode
		Closed  bool
		Waiting []library.Version
		library.Listing
	}{Mode: c.mode, Closed: c.closed()}
	if !data.Closed {
		if data.Listing, err = library.List(c, s.Store.Read(), c.by, c.Form("q"), c.Form("after")); err != nil {
			return err
		}
		if data.Waiting, err = library.Waiting(c, s.Store.Read(), c.by); err != nil {
			return err
		}
	}
	return c.Render(listPage, "Team library", data)
}

const historyShown = 100

func (s section) showShare(c call) error {
	if c.closed() {
		return library.ErrOff
	}
	name := c.R.PathValue("name")
	number, err := c.number()
	if err != nil {
		return err
	}
	history, err := library.History(c, s.Store.Read(), c.by, name, historyShown)
	if err != nil || len(history) == 0 {
		return cmp.Or(err, store.ErrNotFound)
	}
	v, err := library.Get(c, s.Store.Read(), c.by, name, cmp.Or(number, history[0].Number))
	if err != nil {
		return err
	}
	var before library.Version
	if at := slices.IndexFunc(history, func(old library.Version) bool { return old.Number < v.Number && old.Status == library.Approved }); at >= 0 {
		if before, err = library.Get(c, s.Store.Read(), c.by, name, history[at].Number); err != nil {
			return err
		}
	}
	return c.Render(sharePage, v.Title, map[string]any{
		"Version": v, "History": history, "Manages": c.by.Manages(v), "Before": before.Number, "Changes": changes(before, v),
	})
}

// changes returns the differences between two versions, or "" if there is no earlier one.
func changes(before, after library.Version) string {
	if before.Number == 0 {
		return ""
	}
	var paths []string
	old, current := map[string]string{}, map[string]string{}
	for _, file := range before.Files {
		old[file.Path], paths = file.Text, append(paths, file.Path)
	}
	for _, file := range after.Files {
		current[file.Path], paths = file.Text, append(paths, file.Path)
	}
	slices.Sort(paths)
	var all strings.Builder
	for _, path := range slices.Compact(paths) {
		// The first line only repeats the next two.
		_, text, _ := strings.Cut(string(diff.Diff(path, []byte(old[path]), path, []byte(current[path]))), "\n")
		all.WriteString(text)
	}
	return all.String()
}

type form struct {
	library.Draft
	Kinds         []library.Kind
	Text, Problem string
}

func (s section) showForm(c call) error {
	if c.mode == library.Off {
		return library.ErrOff
	}
	return c.Render(formPage, "Share something", form{Draft: library.Draft{Title: c.Form("title"), Kind: library.Kind(c.Form("kind"))}, Kinds: library.Kinds})
}

func (s section) publishForm(c call) error {
	if err := c.R.ParseMultipartForm(maxUpload); err != nil {
		return dashboard.Invalid(err)
	}
	f := form{Kinds: library.Kinds, Text: c.R.FormValue("text"), Draft: library.Draft{Title: c.Form("title"), Kind: library.Kind(c.Form("kind")), Note: c.Form("note")}}
	var v library.Version
	err := dashboard.Invalid(f.addFiles(c))
	if err == nil {
		v, err = s.publish(c, f.Draft)
	}
	if refused, ok := dashboard.AsRefusal(refusal(err)); ok {
		f.Problem = "Nothing was shared: " + refused.Message + "."
		return c.RenderStatus(refused.Status, formPage, "Share something", f)
	} else if err != nil {
		return err
	}
	if v.Status == library.Pending {
		return c.Redirect(pathOf(v.Name, v.Number), "It waits for an admin's review.")
	}
	return c.Redirect(pathOf(v.Name, v.Number), "It is shared.")
}

func (f *form) addFiles(c call) error {
	for _, header := range c.R.MultipartForm.File["files"] {
		file, err := header.Open()
		if err != nil {
			return err
		}
		if err := cmp.Or(f.Add(header.Filename, file), file.Close()); err != nil {
			return err
		}
	}
	if strings.TrimSpace(f.Text) == "" {
		return nil
	}
	name := map[library.Kind]string{library.Skill: "SKILL.md", library.Instructions: "AGENTS.md"}[f.Kind]
	// Browsers send a text box's line ends as CRLF.
	return f.Add(cmp.Or(name, library.NameOf(f.Title)+".md"), strings.NewReader(strings.ReplaceAll(f.Text, "\r\n", "\n")))
}

func pathOf(name string, number int64) string {
	return fmt.Sprintf("/library/shares/%s?version=%d", name, number)
}

func (s section) review(action string, status library.Status) func(call) error {
	return func(c call) error {
		number, err := c.number()
		if err != nil {
			return err
		}
		v := library.Version{Name: c.R.PathValue("name"), Number: number}
		if err := c.Change(action, func(tx *sql.Tx, entry *audit.Entry) error {
			entry.Target, entry.Detail = v.Label(), c.Form("reason")
			return library.Review(c, tx, v.Name, v.Number, status, entry.Detail)
		}); err != nil {
			return err
		}
		return c.Redirect(pathOf(v.Name, v.Number), fmt.Sprintf("%s is %s.", v.Label(), status))
	}
}

func (s section) deleteForm(c call) error {
	if err := s.delete(c); err != nil {
		return err
	}
	return c.Redirect("/library", c.R.PathValue("name")+" is no longer shared. Copies that people installed stay.")
}

func (s section) setMode(c call) error {
	if err := c.Change("library.mode", func(tx *sql.Tx, entry *audit.Entry) error {
		entry.Detail = c.Form("mode")
		return library.SetMode(c, tx, library.Mode(entry.Detail))
	}); err != nil {
		return err
	}
	return c.Redirect("/library", "Saved.")
}
