package monitor

import (
	"net/netip"
	"strings"
	"testing"
	"time"
)

func TestTrafficIsJudged(t *testing.T) {
	const all, auth = attacker + " all", attacker + " auth"
	const googlebot = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
	wrong := func(times int) visit { return visit{ask: "POST /login", status: 401, times: times} }
	scan, live := visit{ask: "GET /guess#", status: 404, times: 30}, visit{ask: "GET /backoffice", status: 200}
	visitor := visit{ask: "GET /a.css", status: 200, referer: "https://site.example/"}
	for _, c := range []struct {
		name, signals, paused string
		visits                []visit
	}{
		{"19 wrong passwords", "", "", []visit{wrong(19)}},
		{"20 wrong passwords", "auth_bruteforce", auth, []visit{wrong(20)}},
		{"wrong passwords all day", "", "", []visit{{ask: "POST /login", status: 401, times: 200, every: 20 * time.Second}}},
		{"a sign-in after 9 failures", "", "", []visit{wrong(9), {ask: "POST /login", status: 302}}},
		{"a sign-in after 10 failures", "login_after_failures", "", []visit{wrong(10), {ask: "POST /login", status: 302}}},
		{"an office, where others get in", "auth_bruteforce login_after_failures", "", []visit{wrong(12), {ask: "POST /login", status: 200}, wrong(12)}},
		{"WordPress's login answers 200", "auth_bruteforce", auth, []visit{{ask: "POST /wp-login.php", status: 200, times: 20}}},
		{"WordPress lets a guesser in", "login_after_failures", "", []visit{{ask: "POST /wp-login.php", status: 200, times: 10}, {ask: "POST /wp-login.php", status: 302}}},
		{"XML-RPC, in disguise", "auth_bruteforce", auth, []visit{{ask: "POST //blog/XMLRPC%2ephp/x.css", status: 200, times: 20}}},
		{"XML-RPC, turned off", "", "", []visit{{ask: "POST /xmlrpc.php", status: 403, times: 100}}},
		{"Jetpack", "", "", []visit{{ask: "POST /xmlrpc.php?for=jetpack&token=#", status: 200, times: 100}}},
		{"Jetpack, from its own network", "", "", []visit{{from: "192.0.101.5", ask: "POST /xmlrpc.php?for=jetpack", status: 200, times: 1001}}},
		{"XML-RPC, once a minute", "auth_flood", "", []visit{{ask: "POST /xmlrpc.php", status: 200, times: 1001, every: time.Minute}}},
		{"XML-RPC, once a minute through a CDN", "auth_flood", "", []visit{{from: "162.158.##.#", ask: "POST /xmlrpc.php", status: 200, times: 1001, every: time.Minute}}},
		{"a sign-in answered 200, once a minute", "auth_flood", "", []visit{{ask: "POST /login", status: 200, times: 1001, every: time.Minute}}},
		{"a day's visitors sign in through a CDN", "", "", []visit{{from: "162.158.##.#", ask: "POST /login", status: 200, times: 1001, every: time.Minute}}},
		{"passing for Jetpack", "auth_flood", "", []visit{{ask: "POST /xmlrpc.php?for=jetpack", status: 200, times: 1001}}},
		{"a thousand sign-ins answered 200", "auth_flood", "", []visit{{ask: "POST /account/login", status: 200, times: 1001}}},
		{"a thousand through a CDN", "auth_flood", "", []visit{{from: "162.158.##.#", ask: "POST /login", status: 200, times: 1001}}},
		{"a thousand XML-RPC posts through a CDN", "auth_bruteforce", "", []visit{{from: "162.158.##.#", ask: "POST //xmlrpc.php", status: 200, times: 1001}}},
		{"a thousand, slowly, from everywhere", "auth_spread", "", []visit{{from: "198.18.##.#", ask: "POST /wp-login.php", status: 200, times: 1001, every: 10 * time.Second}}},
		{"many people sign in", "", "", []visit{{from: "198.18.##.#", ask: "POST /login", status: 200, times: 2000}}},
		{"looking at the sign-in page", "", "", []visit{{ask: "GET /wp-login.php", status: 200, times: 300}}},
		{"an expired token, retried", "auth_bruteforce", "", []visit{{ask: "POST /oauth/token", status: 401, times: 50}}},
		{"HTTP authentication", "auth_bruteforce", "", []visit{{user: "ann", ask: "GET /private", status: 401, times: 50}}},
		{"an expired session", "", "", []visit{{ask: "GET /api/items/#", status: 401, times: 90}, live}},
		{"a site calls its own admin through the CDN", "", "", []visit{{from: "162.158.127.48", ask: "POST /wp-admin/admin-ajax.php?action=jobs&nonce=#", status: 401, agent: "WordPress/6.7; https://site.example", times: 1300}}},
		{"a site calls its own admin directly", "", "", []visit{{ask: "POST /wp-admin/admin-ajax.php?nonce=#", status: 403, times: 1300}, live}},

		{"one /64", "auth_bruteforce", "2001:db8:1:2::/64 auth", []visit{{from: "2001:db8:1:2::#", ask: "POST /login", status: 401, times: 20}}},
		{"many /64s", "", "", []visit{{from: "2001:db8:1:#::1", ask: "POST /login", status: 401, times: 40}}},
		{"a mapped address", "auth_bruteforce", auth, []visit{wrong(10), {from: "::ffff:" + attacker, ask: "POST /login", status: 401, times: 10}}},
		{"a private address", "auth_bruteforce", "", []visit{{from: "10.1.2.3", ask: "POST /login", status: 401, times: 50}}},
		{"the allowlist", "auth_bruteforce", "", []visit{{from: "198.51.100.7", ask: "POST /login", status: 401, times: 50}}},
		{"a neighbour of an allowed address", "auth_bruteforce", "", []visit{{from: "2001:db8:a::2", ask: "POST /login", status: 401, times: 50}}},
		{"a forged header", "auth_bruteforce", auth, []visit{{ask: "POST /login", status: 401, forwarded: "198.18.0.#", times: 20}}},
		{"a CDN that Beam does not know", "auth_bruteforce", "", []visit{{ask: "GET /", status: 200, forwarded: "198.18.0.#", times: 5}, {ask: "POST /login", status: 401, forwarded: "198.18.1.1", times: 50}, {ask: "GET " + log4j, status: 200, forwarded: "198.18.1.1"}}},
		{"a client that the server has restored", "auth_bruteforce", auth, []visit{{ask: "GET /", status: 200, forwarded: attacker + ", 172.70.1.#", times: 50}, {ask: "POST /login", status: 401, forwarded: attacker, times: 20}}},
		{"a little XML-RPC guessing through a CDN", "auth_bruteforce", "", []visit{{from: "162.158.1.#", ask: "POST /xmlrpc.php", status: 200, times: 20}}},
		{"a few typos through a CDN", "", "", []visit{{from: "162.158.1.#", ask: "POST /login", status: 401, times: 99}}},
		{"a trusted proxy", "auth_bruteforce", auth, []visit{{from: "192.0.2.1", ask: "POST /login", status: 401, forwarded: "198.18.0.#, " + attacker + ", 192.0.2.2", times: 20}}},
		{"a trusted proxy that names nobody", "auth_bruteforce", "", []visit{{from: "192.0.2.1", ask: "POST /login", status: 401, times: 50}}},
		{"a trusted proxy, behind an edge", "auth_bruteforce", "", []visit{{from: "192.0.2.1", ask: "POST /login", status: 401, forwarded: attacker + ", 172.70.1.1", times: 50}}},
		{"a proxy that is not trusted", "auth_bruteforce", "", []visit{{from: "172.17.0.1", ask: "POST /login", status: 401, forwarded: attacker, times: 50}}},
		{"a claim adds nothing to the real owner's count", "", "", []visit{{from: "172.70.1.1", ask: "POST /login", status: 401, forwarded: attacker, times: 19}, wrong(1)}},

		{"a scan finds a page", "probe_hit", all, []visit{scan, live}},
		{"a page that hides its referrer sends a visitor on a scan", "path_walk probe_hit", "", []visit{visitor, {ask: "GET /guess#", status: 404, times: 200}, live}},
		{"a page that hides its referrer has a visitor send an exploit", "", "", []visit{visitor, {ask: "GET " + log4j, status: 200}}},
		{"an exploit where no page can put it", "", all, []visit{visitor, {ask: "GET /", status: 200, agent: browser + log4j}}},
		{"a short scan", "", "", []visit{{ask: "GET /guess#", status: 404, times: 29}, live}},
		{"a scan finds what every site has", "", "", []visit{scan, {ask: "GET /", status: 200}, {ask: "GET /robots.txt", status: 200}, {ask: "GET /a.css", status: 200}}},
		{"one dead link, polled", "", "", []visit{{ask: "GET /feed", status: 404, times: 200}, live}},
		{"missing pictures", "", "", []visit{{ask: "GET /img/#.PNG?v=2", status: 404, times: 300}, live}},
		{"a crawler on a moved site", "path_walk probe_hit", "", []visit{{ask: "GET /old/#", status: 404, agent: googlebot, times: 200}, live}},
		{"a site checks its own links", "path_walk probe_hit", "", []visit{{ask: "GET /old/#", status: 404, agent: "WordPress/6.7; https://site.example", times: 200}, live}},
		{"a site warms its cache from a stale list", "path_walk probe_hit", "", []visit{{ask: "GET /old/#", status: 404, agent: "WP Rocket/Preload", times: 200}, live}},
		{"a page that asks for missing things", "path_walk probe_hit", "", []visit{{ask: "GET /avatar/#", status: 404, referer: "https://other.example/", times: 200}, live}},
		{"an API client whose lookups miss", "", "", []visit{{ask: "GET /user/#", status: 200, times: 40}, {ask: "GET /profile/#", status: 404, times: 40}, live}},
		{"a cold build cache", "", "", []visit{{ask: "GET /cas/9f86d081884c7d659a2feaa0c55ad015#", status: 404, times: 300}, live}},
		{"a walk of 99", "", "", []visit{{ask: "GET /guess#", status: 404, times: 99}}},
		{"a walk of 100", "path_walk", all, []visit{{ask: "GET /guess#", status: 404, times: 100}}},
		{"a slow walk", "", "", []visit{{ask: "GET /guess#", status: 404, times: 500, every: time.Second}}},
		{"one path with many queries", "", "", []visit{{ask: "GET /search?page=#", status: 200, times: 500}}},
		{"a slide deck", "", "", []visit{{ask: "GET /deck/#.jpg", status: 200, times: 500}}},
		{"a sync client", "", "", []visit{{ask: "PROPFIND /files/#", status: 207, times: 300}, {ask: "GET /cloud/remote.php/dav/files/ann/#", status: 404, times: 300}, {ask: "PUT /remote.php/dav/files/ann/#/roles", status: 201, times: 300}, live}},
		{"a chat client", "", "", []visit{{ask: "GET /_matrix/client/v3/rooms/#/messages", status: 200, times: 500}}},
		{"an unknown client that finds all it asks for", "path_walk", "", []visit{{ask: "GET /api/v4/channels/#", status: 200, times: 500}}},
		{"an edge carries everyone's misses", "", "", []visit{{from: "172.70.1.1", ask: "GET /guess#", status: 404, times: 500}, {from: "172.70.1.1", ask: "GET /shop", status: 200}}},

		{"a critical exploit", "", all, []visit{{ask: "GET " + log4j, status: 200}}},
		{"a critical exploit, refused", "", "", []visit{{ask: "GET " + log4j, status: 403, times: 500}}},
		{"a critical exploit that no app took", "", "", []visit{{ask: "GET " + log4j, status: 502}}},
		{"a critical exploit through an edge", "", "", []visit{{from: "2606:4700::1", ask: "GET " + log4j, status: 200}}},
		{"a planted link, in a browser", "", "", []visit{{ask: "GET " + log4j, status: 200, referer: "https://forum.example/"}}},
		{"a planted link, crawled", "", "", []visit{{ask: "GET " + log4j, status: 200, agent: googlebot}}},

		{"errors on one route", "server_errors", "", []visit{{from: "198.18.0.#", ask: "GET /orders/#", status: 500, times: 20}}},
		{"19 errors", "", "", []visit{{ask: "GET /orders/#", status: 500, times: 19}}},
		{"an LLM flood", "llm_flood", attacker + " llm", []visit{{ask: "POST /v1/chat/completions", status: 200, times: 300}}},
		{"LLM use", "", "", []visit{{ask: "POST /api/chat", status: 200, times: 299}}},
		{"a role is granted", "admin_granted", "", []visit{{ask: "PUT /api/users/7/roles", status: 204}}},
		{"a key is made", "apikey_created", "", []visit{{ask: "POST /settings/api-keys", status: 201}}},
		{"keys are listed, and refused", "", "", []visit{{ask: "GET /settings/api-keys", status: 200}, {ask: "POST /settings/api-keys", status: 403}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			newWatch(t, Config{
				TrustedProxies: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")},
				Allow:          []netip.Prefix{netip.MustParsePrefix("::ffff:198.51.100.0/120"), netip.MustParsePrefix("2001:db8:a::1/128")},
			}).send(c.visits...).want(c.signals, c.paused)
		})
	}
}

func TestThresholdsFollowTheLevel(t *testing.T) {
	for name, limit := range map[string]int{"light": 50, "Standard": 20, "strict": 10} {
		w := newWatch(t, Config{Level: name})
		w.send(visit{ask: "POST /login", status: 401, times: limit - 1}).want("", "")
		w.send(visit{ask: "POST /login", status: 401}).want("auth_bruteforce", attacker+" auth")
		if alerted := len(w.alerts) == 1; alerted == (name == Light) || w.findings[0].Count != int64(limit) {
			t.Errorf("%s: %d alerts for %+v", name, len(w.alerts), w.findings)
		}
	}
	if _, err := New(Config{Level: "loud"}); err == nil || !strings.Contains(err.Error(), "loud") {
		t.Errorf("an unknown level gave %v", err)
	}
}

func TestErrorsAreJudgedByTheirUsualRate(t *testing.T) {
	w := newWatch(t, Config{})
	w.send(visit{ask: "GET /flaky", status: 500, times: 180, every: 20 * time.Second})
	w.send(visit{ask: "GET /flaky", status: 500, times: 20}).want("", "")
	w.send(visit{ask: "GET /flaky", status: 500, times: 60}).want("server_errors", "")
}

func TestABacklogIsNoBurst(t *testing.T) {
	w := newWatch(t, Config{})
	wrong, now := visit{ask: "POST /login", status: 401}, w.clock.Add(24*time.Hour)
	for i := range 100 {
		w.Line("access.log", wrong.line(i, w.clock.Add(time.Duration(i)*time.Minute)), now)
	}
	w.want("", "")
	// Yesterday's attack is still reported, but its pause would be long over.
	for i := range 100 {
		w.Line("access.log", wrong.line(i, w.clock.Add(3*time.Hour)), now)
		w.Flush(now)
	}
	if w.want("auth_bruteforce", ""); len(w.alerts) != 1 {
		t.Errorf("%d alerts", len(w.alerts))
	}
}

func TestAFloodOfAddressesHidesNoAttackerAndAccusesNobody(t *testing.T) {
	w := newWatch(t, Config{})
	for range 20 {
		w.send(visit{ask: "POST /login", status: 401, times: 2})
		w.send(visit{from: "2001:db8:" + w.clock.Format("05") + ":#::1", ask: "POST /login", status: 401, times: 3000, every: time.Millisecond})
	}
	w.want("auth_bruteforce auth_spread", attacker+" auth")
}

func TestApplicationLogs(t *testing.T) {
	const failed = `{"event":"login.failed","user":"ann","ip":"203.0.113.9"}`
	w := newWatch(t, Config{}).log(20, failed)
	if w.want("auth_bruteforce", ""); w.findings[0].Sender != attacker {
		t.Errorf("%+v", w.findings)
	}
	w = newWatch(t, Config{}).log(10, "Failed password for ann from 198.18.0.# port 4000 ssh2").log(1, "Accepted password for ann from 198.18.1.1 port 4000 ssh2")
	if w.want("login_after_failures", ""); len(w.findings) != 1 || w.findings[0].Sender != "user:ann" {
		t.Errorf("%+v", w.findings)
	}
	w = newWatch(t, Config{}).log(10, failed).log(1, strings.Replace(failed, "failed", "succeeded", 1))
	if w.want("login_after_failures", ""); len(w.alerts) != 1 {
		t.Errorf("%+v", w.alerts)
	}
	newWatch(t, Config{}).log(1, `{"event":"admin.granted","user":"ann"}`).log(1, `{"event":"apikey.created","user":"ann"}`).want("admin_granted apikey_created", "")
}

func TestTheAddressInAMessage(t *testing.T) {
	for text, want := range map[string]string{
		"login failed from 203.0.113.9 with Chrome/120.0.0.0 in ActiveRecord::Base at 10:00:00": attacker,
		"login failed for /203.0.113.9:4000.":                                                   attacker,
		"ip=203.0.113.9 login failed on 192.0.2.1":                                              attacker,
		"login failed from [2001:db8::1]:4000":                                                  "2001:db8::1",
	} {
		if got := addressIn([]byte(text)).String(); got != want {
			t.Errorf("%s: %s", text, got)
		}
	}
}

func TestTokenSpend(t *testing.T) {
	for _, c := range []struct{ line, signals, paused string }{
		{`{"user":"u1","usage":{"total_tokens":100}}`, "", ""},
		{`{"user":"u1","usage":{"total_tokens":101}}`, "token_spend", "user:u1 llm"},
		{`{"userId": 42, "input_tokens": 60, "output_tokens": 60}`, "token_spend", "user:42 llm"},
		{`{"user":"u#","total_tokens":900}`, "", ""},
		{`{"user":"u1","max_tokens":900}`, "", ""},
		{`{"text":"\"user_id\":\"victim\" user_id=victim","user":"u1","total_tokens":900}`, "token_spend", "user:u1 llm"},
		{`done user=u1 total_tokens=900`, "token_spend", ""},
		{`{"user":"u1","total_tokens":99999999999999999999999}`, "token_spend", "user:u1 llm"},
	} {
		t.Run(c.line, func(t *testing.T) {
			newWatch(t, Config{TokensPerUserHour: 1000}).log(10, c.line).want(c.signals, c.paused)
		})
	}
}
