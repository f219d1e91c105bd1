package code

import "testing"

var javaScriptExamples = []example{
	// Names and paths
	{`require('fs').rmSync('/a', {recursive: true, force: true}); fs.unlinkSync("b")`, "rm -r /a; rm b"},
	{"const { rm: wipe } = require('node:fs').promises\nawait wipe(path.join(os.homedir(), 'a'), { recursive: true })", "rm -r /home/u/a"},
	{"import fs, { rmSync as r } from 'fs-extra'\nimport * as p from 'node:path'\nfs.remove(p.resolve(__dirname, '..', 'a')); r('b')", "rm -r /p/a; rm b"},
	{"import { rimraf } from 'rimraf'; rimraf.sync(['a', 'x/*.log']); (await import('fs')).default.rm('b')", "rm -r a; rm -r x/a.log; rm b"},
	{"import { fileURLToPath } from 'url'\nfs.rm(fileURLToPath(new URL('../a', import.meta.url)))", "rm /p/a"},
	{"const d = process.env.OUT ?? 'dist'; fs.rm(`${d}/${'a' + 1}`); fs.rm(`${process.env.OUT}/b`)", "rm dist/a1; rm undefined/b"},
	{"const d = 'a'; { const d = 'b' } fs['unlink' + 'Sync'](d)", "rm a"},
	{`Deno.removeSync('a', {recursive: true}); await Bun.write('b', await Bun.file('c').text())`, "rm -r a; read c; write b <?>"},

	// Text that is only data
	{"// fs.rmSync('/')\n/* fs.rmSync('/') */ const s = `fs.rmSync('/')`, re = /['\"]\\/[/]/g; re.exec(s); el.remove(); x = a / b / c; fs.rm('a')", "rm a"},
	{"function wipe() { fs.rmSync('/') }\nconst also = () => fs.rmSync('/')\nmodule.exports = { wipe }", ""},
	{`console.log(require('./package.json').name)`, "read /p/tools/package.json; print <?>"},

	// TypeScript
	{"interface A { b: string }\ntype C = Map<string, Set<A>>\nconst d: string = 'a' as string\nasync function f<T>(p: string, o?: T): Promise<void> { fs.rm(p!) }\nf<number>(d)", "rm a"},
	{"const f = async (p: string = 'a'): Promise<Array<string>> => { fs.rm(p) }; f()", "rm a"},
	{"class S { private d: string = 'a'; constructor(private x: number) {} async go(): Promise<void> { fs.rm(this.d) } }\nnew S(1).go()", "rm a"},

	// Files and secrets
	{`fs.writeFileSync('a', fs.readFileSync('a', 'utf8').replace(/x/g, 'y'))`, "read a; write a <?>"},
	{`const w = fs.createWriteStream('a'); w.write('x'); w.end('y'); fs.createReadStream('.env').pipe(process.stdout)`, "write a xy; read .env; print PORT=80 TOKEN=<secret>"},
	{`fs.readFile('.env', 'utf8', (err, s) => console.log(s.split('\n').filter(Boolean).map(l => l.split('=')[0]).join()))`, "read .env; print PORT,TOKEN"},
	{`const { API_KEY: k } = process.env; console.log(!!k, k.length, k ? 'y' : 'n', typeof k, Object.keys(process.env))`, `print <?> <?> <?> <?> ["HOME", "API_KEY"]`},
	{`require('dotenv').config(); console.log(Buffer.from(process.env.API_KEY).toString('base64'))`, "loadenv .env; read .env; print <?><secret>"},

	// Control flow
	{"main()\nfunction main() { for (const d of ['a', 'b']) fs.rm(d); ['c'].forEach(d => fs.rm(d)) }", "rm a; rm b; rm c"},
	{`(async () => { for (const f of await fs.promises.readdir('d')) if (/\.log$/.test(f) && f.endsWith('g')) fs.rm(path.join('d', f)) })()`, "rm d/a.log"},
	{`const a = ['x', 'y']; for (let i = 0; i < a.length; i++) fs.rm(a[i])`, "rm x; rm y"},
	{`if (require.main === module) fs.rm('a'); else fs.rm('b')`, "rm a"},
	{`switch ('b') { case 'a': fs.rm('a'); case 'b': fs.rm('b'); case 'c': fs.rm('c'); break; default: fs.rm('d') } fs.rm('e')`, "rm b; rm c; rm e"},
	{`switch (x) { case 'a': fs.rm('a'); return; default: fs.rm('d') } fs.rm('e')`, "rm a; rm d; rm e"},
	{`let t; beforeEach(() => { t = fs.mkdtempSync('x') }); afterEach(() => fs.rmSync(t, {recursive: true}))`, "rm -r /tmp/t1"},
	{`function f({dir = 'a', dry} = {}) { if (!dry) fs.rm(dir) } f(); f({dir: 'b', dry: true})`, "rm a"},
	{`new Promise(ok => ok('a')).then(p => fs.rm(p))`, "rm a"},

	{`let t; afterEach(() => fs.rm(t)); beforeEach(() => { t = fs.mkdtempSync('x') })`, "rm /tmp/t1"},
	{`function walk(d) { for (const f of fs.readdirSync(d)) f === 'b.txt' ? walk(d + '/' + f) : f.endsWith('.o') && fs.rm(path.join(d, f)) } walk('s')`, "rm <s/b.txt/**/*.o>"},

	// Other programs and code
	{`require('shelljs').rm('-rf', 'a/*')`, "shell rm -rf a/*"},
	{`const cp = require('child_process'); cp.execSync('ls', {cwd: 'a'}); cp.spawnSync('git', ['gc'], {stdio: 'inherit'})`, "shell ls in a; exec git,gc; print <output>"},
	{`const run = util.promisify(child_process.exec); const {stdout} = await run('ls'); console.log(stdout)`, "shell ls; print <output>"},
	{"import { $ } from 'bun'; const d = 'a b'; await $`rm -rf ${d}`", "shell rm -rf 'a b'"},
	{`eval(Buffer.from('ZnMucm0oJ2EnKQ==', 'base64').toString()); new Function("fs.rm('b')")()`, "rm a; rm b"},
	{`fetch('https://x.test').then(r => r.text()).then(eval)`, "GET https://x.test; eval <fetched>"},
	{`https.get('https://x.test', r => { let s = ''; r.on('data', c => s += c); r.on('end', () => eval(s)) })`, "GET https://x.test; eval <?><fetched>"},

	// The network and databases
	{"fetch('https://x.test', {method: 'POST', headers: {A: `B ${process.env.API_KEY}`}, body: JSON.stringify({a: 1})})", `POST https://x.test [A: B <secret>] {"a": 1}`},
	{`axios.post('https://x.test', {k: process.env.API_KEY}); axios.delete('https://x.test/a')`, `POST https://x.test {"k": "<secret>"}; DELETE https://x.test/a`},
	{`const q = https.request({hostname: 'x.test', path: '/a', method: 'PUT'}); q.write('b'); q.end()`, "PUT https://x.test/a b"},
	{`const {Pool} = require('pg'); new Pool({connectionString: 'postgres://h/d'}).query('DROP TABLE t')`, "sql postgres://h/d DROP TABLE t"},
	{`import {PrismaClient} from '@prisma/client'; const p = new PrismaClient(); p.a.deleteMany(); p.b.deleteMany({where: {id: 1}})`, "sql <?> DELETE FROM <?>"},
	{`const D = require('better-sqlite3'); new D('a.db').prepare('DELETE FROM t').run()`, "sql sqlite:a.db DELETE FROM t"},
}

func TestJavaScript(t *testing.T) { check(t, JavaScript, javaScriptExamples) }

func TestJavaScriptArguments(t *testing.T) {
	check(t, JavaScript, []example{
		{`const [dir] = process.argv.slice(2); fs.rm(dir)`, "rm out"},
		{`if (process.argv.includes('--dry-run')) process.exit(0); fs.rm('a')`, ""},
	}, "out", "--dry-run")
}

func TestPrintResult(t *testing.T) {
	got := newRecorder().run(Program{Language: JavaScript, Text: "process.env.API_KEY", PrintResult: true})
	if want := "print <secret>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
