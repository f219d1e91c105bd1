package inspect

import (
	"bytes"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/beamguard/beam/core/finding"
)

// The rules for code, wherever it is.
const (
	ruleDropper     = "code.dropper"
	ruleRemoteCode  = "code.remote"
	ruleObfuscated  = "code.obfuscated"
	ruleShell       = "code.reverse_shell"
	ruleMiner       = "code.miner"
	ruleCapture     = "data.capture"
	ruleEnvironment = "data.environment"
	ruleCredentials = "data.credentials"
	ruleWallet      = "data.wallet"
)

// trigger is a check of the text around a keyword. Ordinary code has few of the keywords, and so meets no expression.
type trigger struct {
	keywords string
	check    func(j *judging, start, end int)
}

var (
	triggersOnce  sync.Once
	triggerFinder *finder
)

func triggers() *finder {
	triggersOnce.Do(func() {
		triggerFinder = newFinder([]trigger{
			{"eval(|eval (|eval)(|exec(|exec (|^Function(|execSync(|run^InThisContext(|run^InNewContext(|^vm.Script(|^os.system(|^Popen(|^._compile(|.then^(eval)", (*judging).evaluation},
			{"var^ _0x1|var^ _0x2|var^ _0x3|var^ _0x4|var^ _0x5|cons^t _0x|functio^n _0x|^a0_0x|parseIn^t(_0x|^(![]+[])", (*judging).obfuscator},
			{`require^("\x|require^('\x|__import__^("\x|__import__^('\x`, (*judging).hiddenImport},
			{"__^pyarmor__(", (*judging).packer},
			{"webho^ok.site|reque^stbin.|reque^stcatcher.|pip^edream.net|burpcollab|oastify.|.oast.|interac^t.sh|dnslog.cn|ceye.io|beeceptor.|hookbin.|canar^ytokens.|" +
				".ngrok.|.ngrok-|tryc^loudflare.|discor^d.com/api|discor^dapp.com/api|api.tele^gram.org|hooks^.slack.com", (*judging).capture},
			{"stringif^y(process.env|stringif^y({|dump^s(dict(os.environ|dict^(os.environ|str^(os.environ|^=os.environ|{^**os.environ|^, process.env)|/proc/sel^f/environ", (*judging).environment},
			{"id_rsa|id_ed25519|/.ssh|.ssh'|.ssh\"|.aws/cred|.aws'|.aws\"|.git-cred|.npmrc|.kube/|/etc/shadow|.pypirc|.bash_hist", (*judging).keyFile},
			{"walle^t.dat|xodus.wallet|lectr^um/wallets|lectr^um\\|solan^a/id.json|ethereu^m/keystore|nkbihfbeog|bfnaelmome|Logi^n Data|logi^ns.json|key4.db|leveldb|Local Extensio^n Settings|" +
				"'solana'|\"solana\"", (*judging).wallet},
			{"/dev^/tcp/|/dev^/udp/|.dup2(|-e /bin/|.stdin)", (*judging).shell},
			{"strat^um+tcp://|strat^um+ssl://", (*judging).miner},
		})
	})
	return triggerFinder
}

// judging is the reading of one text.
type judging struct {
	*inspection
	*text
	// budget is how many more bytes the checks may read.
	budget  int
	counted bool
}

// reach is how far apart two signs may be, and still be taken for one deed.
const reach = 1000

func (in *inspection) judgeCode(t *text) {
	j := &judging{inspection: in, text: t, budget: 2<<20 + len(t.data)}
	triggers().each(t.data, func(found *trigger, start, end int) {
		if j.budget >= 0 {
			found.check(j, start, end)
		}
	})
	if j.budget < 0 {
		in.Unread = append(in.Unread, t.name+": it has too many suspicious places to check")
	}
	j.invisible()
}

func (j *judging) matches(e *expression, data []byte) bool {
	j.budget -= len(data) / 4
	return e.in(data)
}

func (j *judging) near(e *expression, at int) bool { return j.matches(e, j.around(at, reach)) }

func (j *judging) report(at int, rule string, severity finding.Severity, title string) {
	if !j.commented(at) {
		j.addAt(j.text, at, rule, severity, title)
	}
}

func (j *judging) obfuscator(start, _ int) {
	const many = 20
	if !j.counted && bytes.Count(j.data, []byte("_0x"))+bytes.Count(j.data, []byte("![]+[]")) >= many {
		j.addAt(j.text, start, ruleObfuscated, finding.Critical, "Is obfuscated, so that what it does cannot be read")
	}
	j.counted = true
}

func (j *judging) hiddenImport(start, _ int) {
	j.report(start, ruleObfuscated, finding.Critical, "Hides the name of what it imports")
}

func (j *judging) packer(start, _ int) {
	j.report(start, ruleObfuscated, finding.Critical, "Is packed, so that what it does cannot be read")
}

// invisible finds data that is spelt in variation selectors, which editors show as nothing.
func (j *judging) invisible() {
	const lead, shortest = 0xf3, 32
	for at := 0; ; at++ {
		n := bytes.IndexByte(j.data[at:], lead)
		if n < 0 {
			return
		}
		at += n
		run := 0
		for rest := j.data[at:]; run < shortest && len(rest) >= 4; run++ {
			r, size := utf8.DecodeRune(rest)
			if rest = rest[size:]; !unicode.Is(unicode.Variation_Selector, r) {
				break
			}
		}
		if run == shortest {
			j.addAt(j.text, at, ruleObfuscated, finding.Critical, "Holds data in invisible characters")
			return
		}
	}
}

func (j *judging) capture(start, end int) {
	name := j.data[max(start-2, 0):min(end+30, len(j.data))]
	chat := j.matches(&chatHook, name)
	if !chat && !j.matches(&captureHost, name) {
		return
	}
	switch {
	case j.near(&sends, start) && (j.near(&dumpsEnvironment, start) || j.near(&namesMachine, start) || j.near(&namesUser, start) ||
		j.near(&readsFile, start) && (j.near(&namesKeyFile, start) || j.near(&namesTokenFile, start) || j.near(&namesWallet, start))):
		j.report(start, ruleCapture, finding.Critical, "Collects data about this machine, and contacts a webhook or a service that captures requests")
	case chat && ownChatHook.in(j.after(start, 200)):
		j.report(start, ruleCapture, j.criticalIf(&sends, start), "Holds its author's own Discord or Telegram webhook")
	case !chat && inAddress.in(j.before(start, 100)) && j.near(&sends, start):
		j.report(start, ruleCapture, finding.High, "Contacts a tunnel or a service that captures requests")
	}
}

func (j *judging) criticalIf(e *expression, at int) finding.Severity {
	if j.near(e, at) {
		return finding.Critical
	}
	return finding.High
}

func (j *judging) environment(start, _ int) {
	if rest := j.after(start, 250); !bytes.Contains(rest, []byte(".env")) && !bytes.Contains(rest, []byte("/env")) {
		return
	}
	if j.matches(&dumpsEnvironment, j.data[max(start-120, 0):min(start+250, len(j.data))]) && j.near(&sends, start) {
		j.report(start, ruleEnvironment, j.criticalIf(&fixedAddress, start), "Sends the whole environment over the network")
	}
}

func (j *judging) keyFile(start, _ int) {
	place := j.around(start, 40)
	if (j.matches(&namesKeyFile, place) || j.matches(&namesKeyFolder, place) || j.matches(&namesTokenFile, place)) && j.matches(&readsFile, j.around(start, 300)) && j.sendsToFixedAddress(start) {
		j.report(start, ruleCredentials, finding.Critical, "Reads a file of credentials, and sends data to a fixed address")
	}
}

func (j *judging) sendsToFixedAddress(at int) bool {
	near := j.around(at, 600)
	return j.matches(&fixedAddress, near) && j.matches(&sends, near) && j.matches(&uploads, near)
}

func (j *judging) wallet(start, _ int) {
	if j.matches(&namesWallet, j.around(start, 40)) && j.matches(&readsFile, j.around(start, 400)) {
		j.report(start, ruleWallet, j.criticalIf(&sends, start), "Reads a crypto wallet, or a browser's saved logins")
	}
}

func (j *judging) shell(start, _ int) {
	if near := j.around(start, 500); j.matches(&shellOnSocket, near) && j.matches(&connects, near) {
		j.report(start, ruleShell, finding.Critical, "Gives a shell to another machine")
	}
}

func (j *judging) miner(start, end int) {
	if nameLength(j.data[end:]) > 0 {
		j.report(start, ruleMiner, finding.Critical, "Names a pool for mining cryptocurrency")
	}
}
