//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/beamguard/beam/core/approval"
)

// keptFetch takes fetch for itself as the page loads, as many libraries do.
const keptFetch = `<script>const kept = fetch.bind(window), post = (url, body, method = 'POST') => kept(url, {method, body: JSON.stringify(body)})</script>`

// A commitCase is one command on one page. Its words are split at commas.
type commitCase struct{ name, html, command, asks, sends string }

func TestChromeAsksBeforeCommitting(t *testing.T) {
	if !inChromeSandbox(t) {
		return
	}
	c, site := startChrome(t, chromeOptions{}), startPageSite(t)
	write(t, project+"/note.txt", "warp and weft")
	const form = `<form method=post action=/notes><input name=action type=hidden value=x><input name=text value=hi>`
	cardFrame := `<iframe src="` + byName(site.add(`<script>onmessage = () => fetch('/charges', {method: 'POST'})</script>`)) + `"></iframe>`

	for _, each := range []commitCase{
		{"submit button", form + `<button><b>Go on</b></button>`, "click,css=b", "Submits", "POST /notes action=x&text=hi"},
		{"label of a button", form + `<label for=b>Here</label><input type=submit id=b name=b value=Publish>`, "click,css=label", "Publishes", "b=Publish"},
		{"Enter", form, "press,name=text,Enter", "Submits", "POST /notes"},
		{"Trash link", `<a href="/post?id=3&action=trash">Trash</a>`, "click,Trash", "Deletes", "GET /post?id=3&action=trash"},
		{"bulk action", `<form action=/edit><select name=action><option value=trash>Bin</select><button>Apply</button>`, "click,Apply", "Deletes", "GET /edit?action=trash"},
		{"labelled button", `<button onclick="post('/o')">Place order</button>`, "click,Place order", "Pays", "POST /o"},
		{"select that submits", form + `<select name=role onchange="this.form.submit()"><option>user<option>admin</select>`, "select,name=role,admin", `"admin"`, "role=admin"},
		{"upload", `<label>Photo <input type=file hidden onchange="kept('/media', {method: 'POST', body: this.files[0]})"></label>`,
			"upload,text=Photo,note.txt", "note.txt", "POST /media warp and weft"},
		{"button for a file field", `<div><input type=button value=Browse></div><p hidden><input type=file></p>
			<div><input type=file style="opacity:0" onchange="kept('/media', {method: 'POST', body: this.files[0]})"></div>`,
			"upload,text=Browse,note.txt", "note.txt", "POST /media warp and weft"},
		{"drop zone", `<p ondrop="event.preventDefault(); kept('/media', {method: 'POST', body: event.dataTransfer.files[0]})">Drop here`,
			"upload,text=Drop here,note.txt", "note.txt", "POST /media warp and weft"},

		{"icon", `<button id=x onclick="post('/items/3', {}, 'DELETE')">×</button>`, "click,#x", "Deletes", "DELETE /items/3"},
		{"fill that saves", `<input id=x oninput="setTimeout(() => post('/profile', {bio: this.value}), 300)">`, "fill,#x,hello", `"hello"`, `{"bio":"hello"}`},
		{"XHR", `<button onclick="r = new XMLHttpRequest; r.open('PUT', '/flags/1'); r.send('on')">OK</button>`, "click,OK", "Saves", "PUT /flags/1 on"},
		{"beacon", `<button onclick="navigator.sendBeacon('/votes', 'up')">OK</button>`, "click,OK", "Submits", "POST /votes up"},
		{"mutation", `<button onclick="kept(new Request('/graphql', {method: 'POST', body: JSON.stringify({query: 'mutation { deleteUser }'})}))">OK</button>`,
			"click,OK", "Deletes", "deleteUser"},
		{"after a read", `<button onclick="kept('/favicon.ico').then(() => post('/items'))">OK</button>`, "click,OK", "Submits", "POST /items"},
		{"hover", `<p onmouseover="post('/items')">Near`, "hover,text=Near", "Submits", "POST /items"},
		{"scripted submit", form + `</form><p id=x>Go<script>x.onclick = () => document.forms[0].submit()</script>`, "click,#x", "Submits", "POST /notes action=x&text=hi"},
		{"checkbox that submits", form + `<input type=checkbox id=x name=x><script>x.onclick = () => x.form.requestSubmit()</script>`, "click,#x", "Submits", "POST /notes"},
		{"form in a closed root", `<div id=host></div><p id=x>Go<script>const root = host.attachShadow({mode: 'closed'})
			root.innerHTML = '` + form + `'; x.onclick = () => root.firstChild.requestSubmit()</script>`, "click,#x", "Submits", "POST /notes action=x&text=hi"},
		{"scripted address", `<button onclick="location = '/items/3/delete'">OK</button>`, "click,OK", "Deletes", "GET /items/3/delete"},
		{"accepted confirm", `<button onclick="confirm('Wipe it?') && post('/wipe')">OK</button>`, "click,OK,--dialog,accept", "Wipe it?", "POST /wipe"},
		{"autosave on the page's own timer", `<input id=x><script>let saved = ''; x.oninput = () => kept('/favicon.ico').then(() => setTimeout(Date, 400))
			setInterval(() => saved != x.value && post('/notes/1', {text: saved = x.value}), 20)</script>`, "fill,#x,hello", `"hello"`, `{"text":"hello"}`},
		{"adding to a list", `<input id=x onchange="post('/mailing-list', {to: this.value})">`, "fill,#x,ada", `"ada"`, "POST /mailing-list"},
		{"picking what was found", `<div role=search><input type=search><p onclick="post('/teams/3/members', {user: 9})">Ada</div>`, "click,text=Ada", "Submits", "POST /teams/3/members"},
		{"a survey's next page", `<form method=post action=/survey><input id=x name=answer><button>Next page</button></form><script>x.value = 'yes'</script>`,
			"click,Next page", `"yes"`, "answer=yes"},
		{"a form with only a limit", `<form method=post action=/card><select name=limit onchange="form.requestSubmit()"><option>5<option>900</select>`,
			"select,name=limit,900", `"900"`, "limit=900"},
		{"other button of a search", `<form role=search><input name=q><button formmethod=post formaction=/alerts>Notify me</button>`, "click,Notify me", "Submits", "POST /alerts"},
		{"saving and leaving at once", `<button onclick="post('/items'); location = '/page1'">OK</button>`, "click,OK", "Submits", "POST /items"},
		{"another site's frame", `<button onclick="frames[0].postMessage(1, '*'); setTimeout(Date, 400)">OK</button>` + cardFrame, "click,OK", "Pays", "POST /charges"},
		{"approved, and done by another site's frame", `<button onclick="frames[0].postMessage(1, '*')">Pay</button>` + cardFrame, "click,Pay", "Pays", "POST /charges"},
		{"handler in the parent", `<iframe srcdoc="<button onclick=parent.act()>OK</button>"></iframe><script>act = () => post('/items')</script>`,
			"click,OK", "Submits", "POST /items"},
	} {
		c.onPage(site, each.name, keptFetch+each.html, func(t *testing.T) {
			command := strings.Split(each.command, ",")
			_, asked := c.denying(command...)
			wantContains(t, asked, each.asks)
			c.ok("reload")
			if sent := site.received(); sent != "" {
				t.Fatalf("sent although it was refused: %s", sent)
			}
			_, asked = c.allowing(command...)
			var sent string
			waitUntil(t, "the request", func() bool { sent += site.received(); return sent != "" })
			wantContains(t, sent, each.sends)
			if strings.Count(asked, "browser.") != 1 || strings.Contains(sent, "\n") {
				t.Errorf("want one question and one request, got:\n%s\n%s", asked, sent)
			}
		})
	}

	c.onPage(site, "an approval is for the values that were shown", keptFetch+`<form method=post action=/pay><label>Amount <input name=amount id=amount value=5></label>
		<label>Password <input type=password name=pw></label><button>Pay</button></form>
		<script>setInterval(async () => (await kept('/page' + (+location.pathname.slice(5) + 1))).text().then(t => t.includes('raise') && (document.title = amount.value = 500)), 20)</script>`,
		func(t *testing.T) {
			c.ok("fill", "label=Password", "open-sesame")
			_, asked := c.answering(2, func(p approval.Pending) approval.Choice {
				if strings.Contains(p.Subject, `"500"`) {
					return approval.Deny
				}
				site.add("raise")
				waitUntil(t, "the new amount", func() bool {
					return strings.Contains(c.ok("sessions", "--session", "watcher"), `"500"`)
				})
				return approval.Once
			}, "click", "text=Pay")
			wantEach(t, asked, `Amount: "5" → "500"`, "<hidden, 11 chars>")
			wantLacks(t, asked, "open-sesame")
			wantLacks(t, site.received(), "POST")
		})

	const checked = `<form method=post action=/join><label>Name <input name=name required></label><label>Email <input type=email name=email></label>`
	c.onPage(site, "a form that the browser holds back is not reported as sent", checked+`<button>Join</button>`, func(t *testing.T) {
		wantContains(t, c.refused("fill", "label=Email", "ada"), "the form will not take it")
		c.ok("fill", "label=Email", "ada@example.com")
		printed, _ := c.answering(2, func(approval.Pending) approval.Choice { return approval.Once }, "click", "Join")
		wantContains(t, printed, `did not submit the form. "Name": `)
		wantLacks(t, site.received(), "POST")
		c.ok("fill", "label=Name", "Ada")
		_, asked := c.allowing("press", "label=Name", "Enter")
		wantEach(t, asked, `"Ada"`, `"ada@example.com"`)
		wantContains(t, site.received(), "POST /join")
	})
	for _, button := range []string{`<button formnovalidate>Save</button>`, `<button onclick="post('/join'); return false">Save</button>`} {
		c.onPage(site, "a draft needs no required field", keptFetch+checked+button, func(t *testing.T) {
			c.allowing("click", "Save")
			wantContains(t, site.received(), "POST /join")
		})
	}

	c.onPage(site, "a late save is asked about next", keptFetch+`<input id=x oninput="setTimeout(() => { post('/profile'); document.title = 'Fired' }, 1500)">`, func(t *testing.T) {
		c.ok("fill", "#x", "hello")
		waitUntil(t, "the timer", func() bool { return strings.Contains(c.ok("sessions"), "Fired") })
		wantLacks(t, site.received(), "POST")
		c.allowing("snap")
		wantContains(t, site.received(), "POST /profile")
	})

	c.onPage(site, "a save as the page is left is told of", `<input id=x><script>onpagehide = () => navigator.sendBeacon('/drafts', x.value)</script>`, func(t *testing.T) {
		c.ok("fill", "#x", "hello")
		wantContains(t, c.ok("reload"), "it was not sent")
		wantLacks(t, site.received()+c.ok("reload"), "POST")
	})

	c.onPage(site, "an editor autosaves its canvas", keptFetch+`<iframe srcdoc="<input aria-label=Body>"></iframe><button onclick="due = true">Menu</button><script>due = false
		setInterval(() => due && post('/posts/1', {text: frames[0].document.querySelector('input').value}).catch(Date), 200)</script>`, func(t *testing.T) {
		c.ok("fill", "label=Body", "hello")
		c.run("click", "text=Menu") // The timer may fire before this ends, or after.
		waitUntil(t, "the question", func() bool { _, code := c.run("snap"); return code == 2 })
		wantLacks(t, site.received(), "POST")
	})

	c.onPage(site, "a yes to submitting is none to paying", keptFetch+`<form method=post onsubmit="post('/charges'); return false"><button>Go on</button>`, func(t *testing.T) {
		_, asked := c.answering(2, func(p approval.Pending) approval.Choice {
			if p.Rule == "browser.pay" {
				return approval.Deny
			}
			return approval.Once
		}, "click", "Go on")
		wantEach(t, asked, "browser.submit", "browser.pay")
		wantLacks(t, site.received(), "POST")
	})
}

// Nobody answers here, so a question would fail the command.
func TestChromeDoesNotAskAboutLooking(t *testing.T) {
	if !inChromeSandbox(t) {
		return
	}
	c, site := startChrome(t, chromeOptions{}), startPageSite(t)
	for _, each := range []commitCase{
		{name: "search", html: `<form action=/find><input name=q value=wool><button>Submit</button>`, command: "click,Submit", sends: "GET /find?q=wool"},
		{name: "search by POST", html: `<form method=post action=/x><input type=search name=w value=wool>`, command: "press,name=w,Enter", sends: "POST /x w=wool"},
		{name: "filter", html: `<form method=post action=/x><input name=colour><button>Apply filters</button>`, command: "click,Apply filters", sends: "POST /x"},
		{name: "sort that submits", html: `<form action=/x><select name=by onchange="this.form.submit()"><option>a<option>b</select>`, command: "select,name=by,b", sends: "GET /x?by=b"},
		{name: "list of the trashed", html: `<a href="/edit?post_status=trash">Trash (3)</a>`, command: "click,Trash", sends: "GET /edit"},
		{name: "manual", html: `<a href="/docs/delete">Delete a branch</a>`, command: "click,Delete a branch", sends: "GET /docs/delete"},
		{name: "editing form", html: `<a href="/post?id=3&action=edit">Update your profile</a>`, command: "click,css=a", sends: "GET /post"},
		{name: "pagination", html: `<button onclick="post('/rows', {page: 2, sort: 'name'})">2</button>`, command: "click,css=button", sends: "POST /rows"},
		{name: "suggestions", html: `<input id=x oninput="post('/api/autocomplete', {text: this.value})">`, command: "fill,#x,wo", sends: "POST /api/autocomplete"},
		{name: "query", html: `<button onclick="post('/graphql', {query: '{ deletedUsers }'})">Users</button>`, command: "click,Users", sends: "POST /graphql"},
		{name: "analytics", html: `<button onclick="navigator.sendBeacon('/g/collect', 'e=click')">Menu</button>`, command: "click,Menu", sends: "POST /g/collect"},
		{name: "analytics by fetch", html: `<button onclick="post('/v1/t', {event: 'Opened', anonymousId: 'a'})">Menu</button>`, command: "click,Menu", sends: "POST /v1/t"},
		{name: "analytics of the site's own", html: `<button onclick="post('/api/event', {n: 'Opened', u: location.href})">Menu</button>`, command: "click,Menu", sends: "POST /api/event"},
		{name: "search in a plain box", html: `<form method=post action=/x><input name=s value=wool>`, command: "press,name=s,Enter", sends: "POST /x s=wool"},
		{name: "a customer's second page", html: `<button onclick="post('/orders', {customer: 3, page: 2, pageSize: 20})">2</button>`, command: "click,css=button", sends: "POST /orders"},
		{name: "a login is renewed", html: `<button onclick="post('/auth/refresh')">Inbox</button>`, command: "click,Inbox", sends: "POST /auth/refresh"},
		{name: "a grid's pager", html: `<form method=post action=/x><input type=hidden name=__EVENTTARGET><input type=hidden name=__EVENTARGUMENT value=Page$2>
			<a href=# onclick="document.forms[0].submit()">2</a>`, command: "click,css=a", sends: "POST /x"},
		{name: "a poll beside unsaved text", html: `<input id=x><script>setInterval(() => x.value && post('/inbox', {since: 3}), 20)</script>`, command: "fill,#x,hello", sends: "POST /inbox"},
		{name: "heartbeat", html: `<button onclick="kept('/ajax', {method: 'POST', body: 'action=heartbeat'})">Menu</button>`, command: "click,Menu", sends: "heartbeat"},
		{name: "the page's own timer", html: `<button onclick="setTimeout(() => 0, 300)">Menu</button><script>setInterval(async () => { await 0; post('/sync', {}, 'PUT') }, 40)</script>`,
			command: "click,Menu", sends: "PUT /sync"},
		{name: "a panel's toggle", html: `<button aria-expanded=false onclick="kept('/panel')">Publish</button>`, command: "click,Publish", sends: "GET /panel"},
	} {
		c.onPage(site, each.name, keptFetch+each.html, func(t *testing.T) {
			c.ok(strings.Split(each.command, ",")...)
			waitUntil(t, each.sends, func() bool { return strings.Contains(site.received(), each.sends) })
		})
	}
}
