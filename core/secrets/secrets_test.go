package secrets

import (
	"strings"
	"testing"
)

// Keys are assembled at run time, so that no scanner flags this repository.
func filler(n int) string { return strings.Repeat("aB3dE7gH1jK5mN9pQ2sT", n/20+1)[:n] }

func pemLine(edge string) string { return "-----" + edge + " RSA PRIV" + "ATE KEY-----" }

// unmark turns a text whose secrets stand between « and » into the plain text and the secrets' spans.
func unmark(marked string) (text string, spans [][2]int) {
	for {
		before, rest, found := strings.Cut(marked, "«")
		if text += before; !found {
			return text, spans
		}
		secret, after, _ := strings.Cut(rest, "»")
		spans = append(spans, [2]int{len(text), len(text) + len(secret)})
		text, marked = text+secret, after
	}
}

func mark(text string, matches []Match) string {
	for i := len(matches) - 1; i >= 0; i-- {
		m := matches[i]
		text = text[:m.Start] + "«" + text[m.Start:m.End] + "»" + text[m.End:]
	}
	return text
}

func checkMarked(t *testing.T, cases ...string) {
	t.Helper()
	for _, want := range cases {
		text := strings.NewReplacer("«", "", "»", "").Replace(want)
		if got := mark(text, Find(text)); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
		if once := Redact(text); len(Find(once)) > 0 || once != replace(text, Find(text)) {
			t.Errorf("%s: one pass did not settle it: %s", want, once)
		}
	}
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

func TestBeamsOwnAdviceIsLeftWhole(t *testing.T) {
	const advice = "run `beam fill TARGET --secret blog`, not "
	if got := RedactEvident(advice + "ghp_" + filler(36) + " at https://a:hunter2@b"); got != advice+"[redacted:github-pat] at https://a:[redacted:url-password]@b" {
		t.Error(got)
	}
}

func TestNamedValues(t *testing.T) {
	checkMarked(t, lines(`
API_KEY=«fake-0000-not-a-real-key»
export DB_PASSWORD=«hunter2» && make run
PGPASSWORD=«pw» psql -h db -c 'select 1'
POSTGRES_PASSWORD=«postgres»
DB_PASS=«1234»
DB_PASSWORD=«p@ss;w&rd(1»
DB_PASSWORD=«don't»
DB_PASSWORD=«john.smith»
DB_PASSWORD=«Pass(word)9»
DB_PASSWORD=«пароль»
DB_PASSWORD='«pa$$word»'
DB_PASSWORD='«$2b$12$abcdefghijk»'
DB_PASSWORD="«my password 1»"
TOKEN=«abc123»; rm -rf build
TOKEN=«abc123»;rm -rf build
TOKEN=«abc123»&&make
(TOKEN=«abc123»)
sh -c 'TOKEN=«abc123» ./deploy now'
docker run -e MYSQL_ROOT_PASSWORD=«root» -e "API_KEY=«abc»" img
docker run -e "API_KEY=«abc»" -e "X=1" img
AWS_SECRET_ACCESS_KEY=«/k7Mdeng/bPxRfi+CY»
aws_secret_access_key = «wJalr/K7MDENG/bPxRfiCY»
aws configure set aws_secret_access_key «wJalrK7MDENG»
npm config set //registry.example.com/:_authToken «abcdef»
//registry.example.com/:_authToken=«abcdef»
password = «swordfish»
  password: «swordfish» # the old one
  - POSTGRES_PASSWORD=«secret»
    12→  password: «swordfish»
config.yml:3:  password: «swordfish»
{"password":"«a b \" c»","user":"x"}
{"clientSecret": "«abc»", "n": 1}
{"password": «123456»}
{"password":"«!hunter»"}
curl -d "{\"api_key\": \"«abc123»\"}" host
{"name": "DB_PASSWORD", "value": "«abc»"}
{"args": ["-y", "server", "--api-key", "«abc123»", "--port", "80"]}
subprocess.run(['mysql', '--password', '«hunter2»'])
{\"args\":[\"--token\",\"«abc123»\"]}
["--token", "--verbose"] ["--token", token] ["--token-file", "key.txt"] ["--token", "$TOKEN"] ["password", "email"]
parser.add_argument("--password", "secret") program.option('--token', 'yours')
{"credentials": {"value": "«q8Zr2Lm4Tn8V»"}}
{"db_password": {"sensitive": true, "type": "string", "value": "«abc»"}}
{"password": {"type": "string"}, "value": "abc"} password: { value: form.password, required: true }
<password>«abc»</password>
<add key="ClearTextPassword" value="«abc»" />
connect(user="x", password="«abc»")
'password' => '«abc»',
$password = '«abc»';
password: str = "«abc»"
apiKey := "«abc»"
os.environ["API_KEY"] = "«abc»"
os.Setenv("API_KEY", "«abc»")
$env:API_KEY = "«abc»"
auth: { user: 'x', pass: '«abc»' }
DB_PASSWORD=${DB_PASSWORD:-«hunter2»}
Server=db;Uid=sa;Pwd=«abc»;Database=x
Server=db;Password=«abc»;User Id=sa
host=db password=«abc» dbname=x
java -Dspring.datasource.password=«abc» -jar x.jar
kubectl create secret generic s --from-literal=password=«abc»
kubectl create secret generic s --from-literal=password=«secret»
helm install x --set auth.password=«abc»,image.tag=2
tool --password «abc» --verbose
tool --token=«abc» run
tool --api-key '«abc»'
http --auth «me:abc» host
ENV API_KEY «abc»
machine host login me@example.com password «abc»
requirepass «abc»
printf 'A=1\nAPI_KEY=«abc»\nB=2\n'
SENTRY_DSN=«https://0123abcd@sentry.example.com/1»
`)...)
	checkMarked(t,
		"\ufeffpassword: «swordfish»\r\nuser: x\r\n",
		"tool --token \\\n  «abc»",
		"- name: API_KEY\n  value: «abc»\n",
		"SECRET=\"«abcd\nefgh\nijkl»\"\nA=1",
		"SECRET=\"«abcd»\necho one two\"",
		"\x1b[32mAPI_KEY=«abc»\x1b[0m",
	)
}

func TestWeb(t *testing.T) {
	checkMarked(t, lines(`
psql postgres://app:«abc»@db:5432/app
redis://:«abc»@cache:6379
mongodb+srv://app:«p@ssw»@db.example.com/app?x=a@b
postgres://app:«p/w#rd»@db/app
postgres://app:«pa(ss»@db
git clone https://«`+filler(40)+`»@git.example.com/a/b
git clone https://«`+filler(40)+`»:x-oauth-basic@git.example.com/a/b
curl 'https://example.com/?a=1&access_token=«abc»&b=2'
curl 'https://example.com/?key=«`+filler(24)+`»'
https://example.com/blob?sv=1&sig=«`+filler(30)+`%3D»
curl -H "Authorization: Bearer «abc»" host
curl -H 'authorization: Basic «dTpw»' host
curl -H "Authorization: «abc123def»" host
curl -H "X-Api-Key: «abcdef»" host
curl -H "X-Api-Key:«abc123»" host
curl -H "PRIVATE-TOKEN: «abcdef»" host
{"Authorization": "Bearer «abc»"}
headers.add(h, "Bearer «`+filler(20)+`»")
curl -H 'Cookie: sid=«abc»; csrf=«d=f»' host
Set-Cookie: sid=«abc»; Path=/; HttpOnly
curl -b 'sid=«abc»' host
`)...)
}

func TestCommands(t *testing.T) {
	checkMarked(t, lines(`
curl -u me:«abc» host
curl -sSu 'me:«a b»' host
curl --user=me:«abc» host
curl -u me:"«abc»" host
curl -u "me":"«abc»" host
curl -u «abc123def»: host
curl -d '{"a": "b; c"}' -u me:«abc» host
curl -d ' a; b' -u me:«abc» host
sh -c "curl -u me:«abc» host"
mysql -uroot -p«abc» app
echo «hunter2» | docker login -u a --password-stdin
cd x && printf %s '«two words»' | sudo -S ls
echo '«bob:hunter2»' | sudo chpasswd
vercel env add DB production <<< «hunter2»
kubectl create secret generic a --from-literal=db=«hunter2»
kubectl create configmap a --from-literal=db=main
echo "$PW" | docker login --password-stdin; cat pw.txt | sudo -S ls
mysqldump -p'«a b»' app
docker exec mysql mysql -p«abc»
sshpass -p «abc» ssh -p 22 host
redis-cli -h cache -a «abc» ping
docker login -u me -p «abc» registry.example.com
mongosh -u me -p «abc»
sqlcmd -U sa -P «abc»
ldapsearch -w «abc»
unzip -P «abc» x.zip
openssl rsa -passin pass:«abc» -in key.pem
gh secret set NAME --body "«abc»"
psql -c "ALTER USER me WITH PASSWORD '«it''s»'"
create user me identified by '«abc»';
ALTER USER 'me'@'%' IDENTIFIED WITH caching_sha2_password BY '«abc»';
SET PASSWORD = PASSWORD('«abc»');
`)...)
	checkMarked(t, "curl host \\\r\n  -u me:«abc»", "curl -d '"+strings.Repeat("word ", 2000)+"' -u me:«abc»")
}

func TestOrdinaryTextIsUntouched(t *testing.T) {
	checkMarked(t, lines(`
git checkout 3f786850e387550fdab836ed7e6dc881de23001b
id=123e4567-e89b-12d3-a456-426614174000
git commit -m "Add --token flag; fix auth: handle password reset"
git commit -m "auth: oauth2 support"
token = get_token()
token = next
def connect(host, authkey=None):
authkey = current_process().authkey
SO_USER_COOKIE = 0x1015
cfg.PrivateKey = testRSA2048PrivateKey
s.secret = random(size(100)+1, r)
the function identified by "repeat"
the Master-Secret log and the (Pre)-Master-Secret file
passwd: files
self.password = password
password = request.form["password"]
Client(api_key=api_key, token=args.token)
Client(token=tok)
const apiKey = process.env.API_KEY;
password: string;
Password: pw,
password: z.string().min(8),
if token == "abc" {
x = ok ? "password" : "text"
TOKEN = os.environ["TOKEN"]
TOKEN=$(gh auth token) make
TOKEN="$OTHER" make
TOKEN=$A$B
TOKEN= make
echo "${TOKEN:+set} ${TOKEN:-unset} ${TOKEN:0:4} ${TOKEN:?needed}"
echo "API_KEY: missing"
token: ${{ secrets.TOKEN }}
id-token: write
API_KEY=your-key-here
API_KEY=<key>
API_KEY=<your key here>
MAX_TOKENS=4096 SORT_KEY=name PASSWORD_FILE=/run/secrets/db
GOOGLE_APPLICATION_CREDENTIALS=/etc/app/sa1.json
tool --key id --private-key id.pem --password-stdin --no-password db
tool --token $TOKEN --password --verbose
docker build --secret id=npm,src=.npmrc .
grep -r "password=" src "docs"
grep -E 'token=|secret=' file
grep -E '^API_KEY=.+' .env
sed 's/PASSWORD=.*/PASSWORD=***/' .env
sed -i 's/^TOKEN=[^ ]*//' .env
input("Password: ")
url = "https://example.com/?token=" + token + "&a=b"
print(f"token={token}")
"password": "Password is too short"
--- PASS: TestSHA256 (0.00s)
PASS=0; PASS=$((PASS+1))
credentials: 'include'
cat /etc/passwd src/auth/token.go:12:3
docker run -v $PWD:/app -u 1000:1000 img
curl host && docker run -u 1000:1000 img
curl -u "$USER:$PASSWORD" -H "Authorization: Bearer $TOKEN" host
curl -u me host
mysql -u root -p app
docker run --name mysql -p3306:3306 img
docker run --name mongo -p 27017:27017 img
mkdir login -p
find /var/lib/mysql -print
sshpass -f file ssh -p 22 host
openssl req -key a.pem -keyout b.pem -passin env:PW
ssh://git@example.com:22/a/b http://localhost:3000/@me http://[::1]:80/a@b
postgres://app:${PASSWORD}@db/app
sk-ecdsa-sha2-nistp256@openssh.com task-runner-with-a-long-name-1 npm_config_registry hf_hub_download
beam_app_requests_in_flight_total
Bearer authentication is described below
grep -r "`+pemLine("BEGIN")+`" .
`)...)
}

func TestPrivateKeys(t *testing.T) {
	begin, end, line := pemLine("BEGIN"), pemLine("END"), filler(64)
	body := func(separator string) string {
		return separator + strings.Repeat(line+separator, 200) + "abc="
	}
	checkMarked(t,
		"a\n«"+begin+body("\n")+"\n"+end+"»\nb",
		"«"+begin+body("\r\n")+"\r\n"+end+"»",
		"«"+begin+body(" ")+" "+end+"»",
		`{"k": "«`+begin+body(`\n`)+`\n`+end+`»\n"}`,
		`"«`+begin+body(`\\n`)+`\\n`+end+`»"`,
		`k = "«`+begin+body("\\n\" +\n\t\"")+end+`»"`,
		"«"+begin+body("\nkeys/server.pem-12-")+"\n"+end+"»",
		"«"+begin+"\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n"+body("\n")+"\n"+end+"»",
		"«"+begin+"\nFAKEKEY\n"+end+"»",
		"«"+begin+body("\n")+"»\nmake all",
		"echo '«"+begin+body(`\n`)+"»' > key; rm -rf src",
		"«"+begin+"\n"+line+"\n"+filler(9)+"»",
		"«"+begin+"\n"+line+"»\nrm -rf /home/me/projects/application/src\n"+strings.Repeat("make all\n", 20)+end,
		"Private-Lines: 2\n«"+line+"\nabc=»\nPrivate-MAC: 00",
		begin+"\n...\n"+end,
		begin+`\nXXXX\nXXXX\n`+end,
		"-----BEGIN CERTIFICATE-----\n"+line+"\n-----END CERTIFICATE-----",
	)
}

func TestRuleAndCertainty(t *testing.T) {
	pat := "ghp" + "_" + filler(36)
	jwt := "eyJ" + filler(20) + ".eyJ" + filler(9000) + "." + filler(43)
	for _, c := range []struct {
		marked, rule string
		certain      bool
	}{
		{"GITHUB_TOKEN=«" + pat + "»", "github-pat", true},
		{`PASSWORD="«a ` + pat + ` b»"`, "github-pat", true},
		{"x%3D«" + pat + "».", "github-pat", true},
		{"«ghp" + "_" + strings.Repeat("a", 36) + "»", "github-pat", true},
		{"«ghp" + "_" + strings.Repeat("x", 36) + "»", "github-pat", false},
		{"«ghs" + "_123_" + jwt + "»", "github-app-token", true},
		{"«AKIA" + strings.Repeat("FAKE", 4) + "»", "aws-access-key", true},
		{"«sk-" + "ant-api03-" + filler(95) + "»", "anthropic-api-key", true},
		{"Authorization: Bearer «" + jwt + "»", "jwt", true},
		{"«abc8" + "Q~" + filler(34) + "»", "azure-client-secret", true},
		{"«" + pemLine("BEGIN") + "\n" + filler(64) + "»", "private-key", true},
		{"password=«abc»", "password", false},
		{"token=«abc»", "secret", false},
		{"a://b:«abc»@d", "url-password", false},
		{"Authorization: Basic «abc»", "authorization", false},
		{"Cookie: a=«abc»", "cookie", false},
	} {
		text, spans := unmark(c.marked)
		want := Match{spans[0][0], spans[0][1], c.rule, c.certain}
		if got := Find(text); len(got) != 1 || got[0] != want {
			t.Errorf("%.60s: got %v, want %v", c.marked, got, want)
		}
		if got, want := Redact(text), text[:want.Start]+"[redacted:"+c.rule+"]"+text[want.End:]; got != want {
			t.Errorf("got %.80s, want %s", got, want)
		}
	}
}

// sample builds a body of n bytes that suits the vendor's format.
func (v *vendor) sample(n int) string {
	alphabet := "aB3dE7fA1c"
	if v.body&lower == 0 {
		alphabet = "AB3DE7FA2C"
	}
	return strings.Repeat(alphabet, n/10+1)[:n]
}

func TestEveryVendorFires(t *testing.T) {
	for _, v := range vendors {
		text := "see " + v.prefix + v.sample(v.min) + " here"
		want := Match{len("see "), len(text) - len(" here"), v.rule, true}
		if v.check == urlPath {
			want.Start += len(v.prefix)
		}
		if got := Find(text); len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %v, want %v", v.prefix, got, want)
		}
		if got := Find(v.prefix + v.sample(v.min/3)); len(got) > 0 {
			t.Errorf("%s: a short body gave %v", v.prefix, got)
		}
	}
}

func TestEveryCommandFlagFires(t *testing.T) {
	for _, c := range commands {
		for flag := range strings.SplitSeq(c.flags, " ") {
			argument := map[form]string{attached: "«abc»", userPair: " me:«abc»", cookies: " a=«abc»"}[c.form]
			if argument == "" {
				argument = " «abc»"
			}
			checkMarked(t, c.program+" "+flag+argument)
		}
	}
}

func TestCleanTextIsNotCopied(t *testing.T) {
	const text = `git commit -m "Rotate the api key; pass the auth token" && MAX_TOKENS=5 curl https://example.com`
	if n := testing.AllocsPerRun(10, func() { Redact(text) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestIsSecretName(t *testing.T) {
	for want, names := range map[bool]string{
		true: `API_KEY AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID GITHUB_TOKEN PGPASSWORD MYSQL_PWD DB_PASS clientSecret
			x-api-key SENTRY_DSN --password apikey APIKey STRIPE_KEY SECRET_KEY_BASE API_KEY_2 GITHUB_TOKEN_ALICE
			GH_PAT SSHPASS Authorization _authToken spring.datasource.password private_key id_token SECRET TOKEN
			SUPABASE_SERVICE_ROLE_KEY GPG_PASSPHRASE NOTION_TOKEN SYNC_TOKEN_SECRET AWS_SESSION_TOKEN
			AWS_BEARER_TOKEN_BEDROCK PROJECT_TOKEN REGISTRY_TOKEN CI_JOB_TOKEN S3_KEY_SECRET`,
		false: `PWD OLDPWD PATH SSH_AUTH_SOCK KEYBOARD TOKENIZERS_PARALLELISM MAX_TOKENS SSH_KEY_PATH PASSWORD_FILE
			PUBLIC_KEY NEXT_PUBLIC_API_KEY NEXT_PUBLIC_TOKEN SORT_KEY CACHE_KEY PRIMARY_KEY key KEY KMS_KEY_ID monkey bypass
			GIT_AUTHOR_NAME XAUTHORITY GIT_ASKPASS TOKEN_URL tokenCount nextPageToken eos_token --password-stdin
			--no-password hasPassword SECRET_NAME TOKEN_EOF KEY_UP mapKey STRIPE_PUBLISHABLE_KEY secretary _`,
	} {
		for name := range strings.FieldsSeq(names) {
			if IsSecretName(name) != want {
				t.Errorf("IsSecretName(%q) = %v", name, !want)
			}
		}
	}
}

func TestIsPlaceholder(t *testing.T) {
	for want, values := range map[bool][]string{
		true: {"", " ", `""`, "changeme", "CHANGE_ME", "your-key-here", "YOUR_API_KEY", "<token>", "xxx", "********", "sk-...",
			"sk-ant-xxxx", "${VAR}", "$VAR", "$(cat f)", "%VAR%", "{{ var }}", "test", `"test"`, "true", "False", "null",
			"[redacted:jwt]", "test-token"},
		false: {"fake-0000-not-a-real-key", "AKIA" + strings.Repeat("FAKE", 4), "AKIA" + "IOSFODNN7EXAMPLE", "hunter2", "pw",
			"1234", "password", "test123", "$2b$12$abc", "pa$$word", "!@#$%^&*", "example-9f8e7d6c", "maxxx", "пароль", filler(999)},
	} {
		for _, v := range values {
			if IsPlaceholder(v) != want {
				t.Errorf("IsPlaceholder(%q) = %v", v, !want)
			}
		}
	}
}
