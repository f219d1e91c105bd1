package people_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/people"
)

func TestThereIsOneFirstOwner(t *testing.T) {
	s := serve(t)
	links := []string{s.firstLink(), s.firstLink()}
	s.browser().want(http.StatusOK, "GET "+links[0]) // As a chat program does, for a preview.
	counts := together(4, func(i int) int {
		return s.browser().do("POST "+links[i%2], "email", fmt.Sprint(i, "@example.com"), "password", password, "again", password).Status
	})
	if counts[http.StatusSeeOther] != 1 || counts[http.StatusGone] != 3 {
		t.Errorf("got %v", counts)
	}
	if link := s.firstLink(); link != "/join/" {
		t.Errorf("with an owner, got %s", link)
	}
}

func TestAnInvitationMakesOnlyItsOwnAccount(t *testing.T) {
	s := serve(t)
	owner := s.owner()
	replaced, link := owner.invite("new@example.com", "admin"), owner.invite(" New@Example.COM ", "member")
	s.browser().join(http.StatusGone, replaced)
	for _, weak := range []string{"short", "aaaaaaaaaaaaaa", "abcabcabcabc", "123456789012", "Password1234!", "new@example.com", strings.Repeat("long phrase", 30) + "."} {
		body := s.browser().want(http.StatusBadRequest, "POST "+link, "password", weak, "again", weak, "name", "As Typed").Body
		if !strings.Contains(body, `value="As Typed"`) {
			t.Errorf("the name is gone from %s", body)
		}
	}
	s.browser().join(http.StatusBadRequest, link, "again", "another")
	s.browser().join(http.StatusSeeOther, link, "email", "other@example.com", "role", "owner").wantSignedIn(true)
	if role := s.user("new@example.com").Role; role != people.Member {
		t.Errorf("got %s", role)
	}
	s.browser().join(http.StatusGone, link)
	s.browser().signIn(http.StatusSeeOther, "NEW@example.com", password)
	for _, email := range []string{"new@example.com", "", "a", "A <a@example.com>", "\u212aate@example.com", "a@example.com, b@example.com", "a\x00@example.com"} {
		owner.want(http.StatusBadRequest, "POST /users/invitations", "email", email, "role", "member")
	}
	owner.want(http.StatusBadRequest, "POST /users/invitations", "email", "a@example.com", "role", "root")

	late := owner.invite("late@example.com", "member")
	s.exec(`UPDATE user_links SET expires_us = expires_us - $1`, (7 * 24 * time.Hour).Microseconds())
	s.browser().join(http.StatusGone, late)
}

func TestAnAdminManagesOnlyMembers(t *testing.T) {
	s := serve(t)
	owner := s.owner()
	admin := owner.add("admin@example.com", "admin")
	owner.add("peer@example.com", "admin")
	admin.add("member@example.com", "member")
	for _, action := range []string{"reset", "sign-out", "unlink", "disable", "enable"} {
		admin.want(http.StatusForbidden, s.post("owner", action))
		admin.want(http.StatusForbidden, s.post("peer", action))
		if status := admin.do(s.post("member", action)).Status; status >= http.StatusBadRequest {
			t.Errorf("%s of a member: got %d", action, status)
		}
	}
	admin.want(http.StatusForbidden, s.post("admin", "role"), "role", "owner")
	admin.want(http.StatusForbidden, "POST /users/invitations", "email", "a@example.com", "role", "admin")

	owner.invite("second@example.com", "owner")
	admin.want(http.StatusForbidden, "POST /users/invitations", "email", "second@example.com", "role", "member")
	withdraw := "POST " + regexp.MustCompile(`/users/invitations/\S+/withdraw`).FindString(owner.do("GET /users/invitations").Body)
	admin.want(http.StatusForbidden, withdraw)
	owner.want(http.StatusSeeOther, withdraw)
	owner.want(http.StatusNotFound, withdraw)

	kept := admin.link(s.post("member", "reset"))
	owner.want(http.StatusSeeOther, s.post("member", "role"), "role", "owner")
	s.browser().join(http.StatusGone, kept)
}

func TestWhatAPersonHandedOutEndsWithTheirRank(t *testing.T) {
	for _, action := range []string{"disable", "role"} {
		s := serve(t)
		owner := s.owner()
		admin := owner.add("admin@example.com", "admin")
		link := admin.invite("friend@example.com", "member")
		bearer := "Bearer " + regexp.MustCompile(`beam_export_\w+`).FindString(admin.want(http.StatusOK, "POST /settings/tokens", "name", "SIEM", "scope", "records").Body)
		export := func() int {
			return s.Do(dashboard.Caller{}, "GET /v1/export/audit", nil, "Authorization", bearer).Status
		}
		before := export()
		owner.want(http.StatusSeeOther, s.post("admin", action), "role", "member")
		if after := export(); before != http.StatusOK || after != http.StatusUnauthorized {
			t.Errorf("%s: the token got %d, then %d", action, before, after)
		}
		s.browser().join(http.StatusGone, link)
		if admin.do("GET /users").Status == http.StatusOK {
			t.Errorf("%s: they still see the users", action)
		}
	}
}

func TestTheLastOwnerStays(t *testing.T) {
	s := serve(t)
	owner := s.owner()
	owner.want(http.StatusBadRequest, s.post("owner", "disable"))
	owner.want(http.StatusBadRequest, s.post("owner", "role"), "role", "admin")
	both := []*browser{owner, owner.add("second@example.com", "owner")}
	requests := []string{s.post("owner", "role"), s.post("second", "role")}
	for range 10 {
		if counts := together(2, func(i int) int { return both[i].do(requests[i], "role", "member").Status }); counts[http.StatusSeeOther] != 1 {
			t.Fatalf("two owners stepped down at once: %v", counts)
		}
		s.exec(`UPDATE users SET role = 'owner'`)
	}
}

func TestSessionsEnd(t *testing.T) {
	s := serve(t)
	owner := s.owner()
	member := owner.add("member@example.com", "member")
	const changed = "five other plain words here"
	for _, c := range []struct {
		name string
		end  func(b *browser)
	}{
		{"signing out", func(b *browser) {
			s.Do(dashboard.Caller{}, "POST /sign-out", nil, "Cookie", "beam_session="+b.cookies["beam_session"])
		}},
		{"signing out of others", func(*browser) { member.want(http.StatusSeeOther, "POST /account/sign-out-others") }},
		{"an admin", func(*browser) { owner.do(s.post("member", "sign-out")) }},
		{"disabling", func(*browser) { owner.do(s.post("member", "disable")); owner.do(s.post("member", "enable")) }},
		{"a reset", func(*browser) { member.join(http.StatusSeeOther, owner.link(s.post("member", "reset"))) }},
		{"a shorter life", func(b *browser) {
			s.exec(`UPDATE user_sessions SET created_us = created_us - $1 WHERE user_id = $2`, (2 * time.Hour).Microseconds(), s.user("member@example.com").ID)
			b.wantSignedIn(true)
			owner.want(http.StatusSeeOther, "POST /settings", "days", "90", "hours", "1")
		}},
		{"a new password", func(*browser) {
			member.signIn(http.StatusSeeOther, "member@example.com", password)
			member.want(http.StatusBadRequest, "POST /account/password", "current", "wrong", "password", changed, "again", changed)
			member.want(http.StatusSeeOther, "POST /account/password", "current", password, "password", changed, "again", changed)
			member.wantSignedIn(true)
		}},
	} {
		t.Log(c.name)
		b := s.browser()
		b.signIn(http.StatusSeeOther, "member@example.com", password)
		b.wantSignedIn(true)
		c.end(b)
		b.wantSignedIn(false)
		owner.wantSignedIn(true)
	}
	s.browser().signIn(http.StatusBadRequest, "member@example.com", password)
	s.browser().signIn(http.StatusSeeOther, "member@example.com", changed)
	if err := s.Sections[1].Chores[0].Do(t.Context()); err != nil {
		t.Fatal(err)
	}
	owner.wantSignedIn(true)
}

func TestAFailedSignInTellsNothingOfTheAccount(t *testing.T) {
	s := serve(t)
	owner := s.owner()
	owner.add("gone@example.com", "member")
	owner.do(s.post("gone", "disable"))
	s.write(func(tx *sql.Tx) error {
		_, err := people.Add(t.Context(), tx, "sso@example.com", "", people.Member)
		return err
	})
	answers := map[string]bool{}
	for email, guess := range map[string]string{"owner@example.com": "wrong", "nobody@example.com": password, "gone@example.com": password, "sso@example.com": ""} {
		answers[strings.ReplaceAll(s.browser().signIn(http.StatusBadRequest, email, guess).Body, email, "")] = true
	}
	if len(answers) != 1 {
		t.Errorf("got %v", answers)
	}
}

func TestGuessesAreLimitedAcrossReplicas(t *testing.T) {
	first := serve(t)
	first.owner()
	replicas := []site{first, serve(t, func(s *dashboard.Site) { s.Store = first.Store })}
	from := func(replica int, address string) *browser {
		b := replicas[replica%2].browser()
		b.address = address
		return b
	}
	for _, email := range []string{"owner@example.com", "nobody@example.com"} {
		counts := together(14, func(i int) int {
			return from(i, fmt.Sprint("2001:db8::", i)).do("POST /sign-in", "email", email, "password", "wrong").Status
		})
		if counts[http.StatusBadRequest] != 10 || counts[http.StatusTooManyRequests] != 4 {
			t.Errorf("%s: got %v", email, counts)
		}
	}
	from(0, "2001:db8::99").signIn(http.StatusTooManyRequests, "OWNER@example.com", password)
	for range 11 { // Right ones do not count.
		from(1, "203.0.113.9").signIn(http.StatusSeeOther, "owner@example.com", password)
	}
	first.exec(`UPDATE attempts SET until_us = until_us - $1`, (15 * time.Minute).Microseconds())
	from(0, "2001:db8::99").signIn(http.StatusSeeOther, "owner@example.com", password)
}

func TestSignInLeadsOnlyToThisSite(t *testing.T) {
	owner := serve(t).owner()
	for next, want := range map[string]string{
		"/connect?code=A-B": "/connect?code=A-B", "": "/", "//example.com": "/", `/\example.com`: "/", "https://example.com": "/",
		"/\t/example.com": "/", "javascript:0": "/", `/./\example.com`: "/", "/.//example.com": "/example.com",
	} {
		if got := owner.do("GET /sign-in?next=" + url.QueryEscape(next)).Header.Get("Location"); got != want {
			t.Errorf("%q leads to %q, want %q", next, got, want)
		}
	}
}

func TestPagesListEverythingOnceAsText(t *testing.T) {
	s := serve(t)
	owner := s.owner()
	const count, script = 120, `"><script>alert(1)</script>` + "\u202e"
	s.write(func(tx *sql.Tx) error {
		for i := range count {
			email := fmt.Sprintf("listed_%d@example.com", i)
			if _, err := people.Add(t.Context(), tx, email, script, people.Member); err != nil {
				return err
			}
			if err := audit.Record(t.Context(), tx, audit.Entry{Actor: script, Action: "a.b", Target: email, Detail: script}); err != nil {
				return err
			}
		}
		return nil
	})
	for _, path := range []string{"/users", "/audit"} {
		var found []string
		for query := "?q=LISTED_"; query != ""; {
			body := owner.want(http.StatusOK, "GET "+path+query).Body
			if strings.Contains(body, "<script") || strings.Contains(body, "\u202e") {
				t.Fatalf("%s: %s", path, body)
			}
			found = append(found, regexp.MustCompile(`>listed_\d+`).FindAllString(body, -1)...)
			query = strings.ReplaceAll(regexp.MustCompile(`\?q=\w+&amp;after=[^"]+`).FindString(body), "&amp;", "&")
		}
		slices.Sort(found)
		if len(found) != count || len(slices.Compact(found)) != count {
			t.Errorf("%s lists %v", path, found)
		}
		if body := owner.do("GET " + path + "?q=%25").Body; strings.Contains(body, "listed_") {
			t.Errorf("%s took %% for a wildcard", path)
		}
	}
}

func TestTheAuditExportGivesEachSettledEntryOnce(t *testing.T) {
	s := serve(t)
	owner := s.owner()
	link := owner.invite("a@example.com", "member")
	settle := func() { s.exec(`UPDATE audit SET time_us = time_us - $1`, audit.Settling.Microseconds()) }
	settle()
	owner.want(http.StatusBadRequest, "POST /settings", "days", "0", "hours", "24")
	owner.want(http.StatusSeeOther, "POST /settings", "days", "30", "hours", "24")
	body := owner.want(http.StatusOK, "GET /v1/export/audit").Body
	ids := regexp.MustCompile(`"id":"([^"]+)"`).FindAllStringSubmatch(body, -1)
	if len(ids) != 2 || strings.Contains(body, strings.TrimPrefix(link, "/join/")) {
		t.Fatalf("got %s", body)
	}
	settle()
	if rest := owner.want(http.StatusOK, "GET /v1/export/audit?cursor="+ids[1][1]).Body; strings.Count(rest, "\n") != 1 || !strings.Contains(rest, "30 days") {
		t.Errorf("got %s", rest)
	}
	owner.want(http.StatusBadRequest, "GET /v1/export/audit?cursor=7")
}
