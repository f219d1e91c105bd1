package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

const postgresValued = "-h -p -U -d -c -f -o -v -F -P -O -T -E -j -n --host --port --username --dbname --command --file --output --set"

var databasePrograms = []Program{
	{Names: "psql pgcli", Valued: postgresValued, Does: psql,
		Stops: []string{`psql "$PROD_URL" -c "insert into t values (1)"`, `psql "$DATABASE_URL" -c 'delete from users'`, "psql app -c 'drop table users'",
			"PGHOST=db.example.com psql app_test -c 'truncate t'", `psql -c '\! rm -rf src'`},
		Passes: []string{"psql -h localhost app_test -c 'drop table users'", "psql -c 'drop database if exists app_test'", "psql -p 55432 -c 'truncate t'",
			"psql -h db.prod.example.com -c 'begin; delete from t; rollback'", "psql app -c 'delete from t where id = 1'"}},
	{Names: "dropdb createdb pg_restore", Valued: "-h -p -U -d -f -O -T -j --host --port --username --dbname", Output: "-f", DryRun: "-l --list", Does: postgresTool,
		Stops: []string{"dropdb app", "pg_restore --clean -h db.example.com -d app a.dump"}, Passes: []string{"dropdb app_test", "createdb a && dropdb a"}},
	{Names: "pg_dump pg_dumpall mysqldump mariadb-dump", Valued: "-h -U -d -f -F -t --file", Output: "-f --file", Does: dumps,
		Stops: []string{"mysqldump app | mysql -h db.example.com app"}, Passes: []string{"pg_dump -h db.prod.example.com -f /tmp/a.sql"}},
	{Names: "mysql mariadb mycli mysqladmin", Valued: "-h -P -u -D -e -S --host --port --user --database --execute --socket", Does: mysql,
		Stops: []string{"mysql -uroot -psecret shop -e 'drop table t'", "mysqladmin -f drop shop"}, Passes: []string{"mysql shop_test -e 'truncate t'"}},
	{Names: "sqlite3 duckdb litecli", Valued: "-cmd -c -init -separator", Does: sqlite,
		Stops: []string{"sqlite3 notes/draft.md 'delete from t'", "sqlite3 prod.db 'drop table t'"}, Passes: []string{"sqlite3 /tmp/a.db 'drop table t'"}},
	{Names: "sqlcmd clickhouse-client clickhouse cqlsh cockroach snowsql cypher-shell trino usql", Valued: "-a -c -S -Q -q -e -i -f -d -h --host --url --query --execute --database", Does: sqlClient,
		Stops: []string{"clickhouse-client -h ch.example.com -q 'drop table t'", "cqlsh db.example.com -e 'truncate t'"}, Passes: []string{"sqlcmd -S prod -Q 'select 1'"}},
	{Names: "redis-cli valkey-cli", Valued: "-h -p -a -n -u -s --user --pattern", Does: redis,
		Stops:  []string{"redis-cli flushall", "redis-cli -u redis://prod.example.com set a 1", "redis-cli -h r.example.com --scan | xargs redis-cli -h r.example.com del"},
		Passes: []string{"redis-cli -p 6390 flushall", "redis-cli -n 15 flushdb", "redis-cli -h prod.example.com get flushall"}},
	{Names: "mongosh mongo mongorestore mongoimport", Valued: "--eval --host --port --uri -u -p -f --file -d --db", Does: mongo,
		Stops:  []string{"mongosh app --eval 'db.users.deleteMany({})'", "mongorestore --drop --uri mongodb://db.example.com/app"},
		Passes: []string{"mongosh app_test --eval 'db.dropDatabase()'", `mongosh mongodb://prod.example.com --eval 'db.a.find({b: ".drop()"})'`}},
	{Names: "kafka-topics kafka-topics.sh etcdctl rabbitmqctl influx", System: effects.Database,
		Verbs: []Verb{{"--delete", destroys}, {"... del|delete*|purge*|reset|force_reset", destroys}}, Stops: []string{"kafka-topics.sh --delete --topic orders"}},
}

func (c *Call) postgres(name string) world.Database {
	d := world.Database{Host: cmp.Or(c.Value("-h --host"), c.Getenv("PGHOST"), c.Getenv("PGSERVICE")), Port: cmp.Or(c.Value("-p --port"), c.Getenv("PGPORT"))}
	if user := cmp.Or(c.Value("-U --username"), c.Getenv("PGUSER")); strings.Contains(user, "test") {
		d.Labels = user
	}
	d.Connect(cmp.Or(c.Value("-d --dbname"), name, c.Getenv("PGDATABASE")))
	return d
}

// statements follows SQL given inline, in files, or else on the standard input, with the client's own commands in it.
func (c *Call) statements(d world.Database, inline, files []string) {
	var script strings.Builder
	for _, text := range inline {
		c.addStatements(&script, text, ".", 0)
	}
	for _, path := range files {
		c.addStatements(&script, c.Code(c.read(path)), filepath.Dir(path), 0)
	}
	if len(inline)+len(files) == 0 {
		c.awaitsInput()
		c.addStatements(&script, c.Code(c.Stdin), ".", 0)
	}
	if c.captured && readsWholeTables(script.String()) {
		c.emit(c.Records(d))
	}
	if c.SQL(d, script.String()); mark.Index(strings.TrimLeft(script.String(), "; \n")) == 0 {
		c.ChangeDatabase(d, "statements that cannot be seen beforehand", false)
	}
}

// readsWholeTables reports whether a script prints rows, with nothing in it that picks or sums them.
func readsWholeTables(script string) bool {
	return strings.Contains(script, ".dump") || words.AnyOf("select copy", script) && words.AnyOf("from stdout", script) &&
		!words.AnyOf("where limit top group count sum avg max min", script)
}

// addStatements adds text to a script, with the files that it includes. dir is the folder of the file that it is from.
func (c *Call) addStatements(script *strings.Builder, text, dir string, depth int) {
	const maxIncludes = 8
	defer script.WriteString(";\n")
	for line := range strings.Lines(text) {
		switch command, rest, _ := strings.Cut(strings.TrimSpace(line), " "); command {
		case `\!`, ".shell", ".system":
			c.shell(rest)
		case `\i`, `\ir`, ".read", "source", "SOURCE":
			path := strings.Trim(rest, `;'"`)
			if command == `\ir` {
				path = filepath.Join(dir, path)
			}
			if depth == maxIncludes {
				c.Unchecked("SQL files include one another too deeply")
			} else if c.Step() {
				c.addStatements(script, c.Code(c.Read(path)), filepath.Dir(path), depth+1)
			}
		case `\copy`:
			script.WriteString(";" + line[1:] + ";")
		default:
			script.WriteString(line)
		}
	}
}

func psql(c *Call) {
	c.statements(c.postgres(operand(c.Operands, 0)), c.Values("-c --command"), c.Values("-f --file"))
}

func postgresTool(c *Call) {
	switch d := c.postgres(operand(c.Operands, 0)); c.Program {
	case "createdb":
		c.Remember("database "+d.Name, "made")
		c.ChangeDatabase(d, "CREATE DATABASE", false)
	case "dropdb":
		c.ChangeDatabase(d, "DROP DATABASE", true)
	default:
		if c.Has("-d --dbname") {
			c.ChangeDatabase(d, "a restore", c.Has("-c --clean"))
		} else {
			dumps(c)
		}
	}
}

// dumps prints the kind of statement that a dump holds, for whatever loads it.
func dumps(c *Call) {
	if c.Has("-c --clean") || !strings.HasPrefix(c.Program, "pg_") {
		c.emit("DROP TABLE " + mark.Unknown + ";\n")
	}
	records := mark.Unknown
	if !c.Has("--schema-only --no-data") && (c.Program != "pg_dump" || !c.Has("-s")) {
		records = c.Records(c.postgres(operand(c.Operands, 0)))
	}
	c.emit("INSERT INTO " + records + ";\n")
}

func mysql(c *Call) {
	// A password is joined to -p, and its letters are no flags.
	c.Options = parse(slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return strings.HasPrefix(arg, "-p") }), c.row.Valued, -1)
	d := world.Database{Host: cmp.Or(c.Value("-h --host -S --socket"), c.Getenv("MYSQL_HOST")), Port: c.Value("-P --port")}
	if c.Program == "mysqladmin" {
		if d.Name = operand(c.Operands, 1); operand(c.Operands, 0) == "drop" {
			c.ChangeDatabase(d, "DROP DATABASE", true)
		}
		return
	}
	d.Connect(cmp.Or(c.Value("-D --database"), operand(c.Operands, 0)))
	c.statements(d, c.Values("-e --execute"), nil)
}

func sqlite(c *Call) {
	// Its flags have one dash, so they must not be read as clusters.
	args := slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool {
		return words.Match("-*", arg) && !words.Has(c.row.Valued, arg) && !strings.Contains(arg, " ")
	})
	o := parse(args, c.row.Valued, 0)
	d := world.Database{File: operand(o.Operands, 0)}
	if strings.HasPrefix(d.File, "file:") {
		d.Connect(d.File)
	}
	if c.Read(d.File); c.Has("-readonly") {
		if c.captured && readsWholeTables(strings.Join(from(o.Operands, 1), " ")) {
			c.emit(c.Records(d))
		}
		return
	}
	d.File = cmp.Or(d.File, ":memory:")
	c.statements(d, append(o.Values("-cmd -c"), from(o.Operands, 1)...), nil)
}

func sqlClient(c *Call) {
	d := world.Database{Host: c.Value("-S -h --host"), Name: c.Value("-d --database")}
	d.Connect(c.Value("--url -a"))
	inline := c.Values("-Q -q -e -c --query --execute")
	for _, arg := range c.Operands {
		switch {
		case strings.Contains(arg, " "):
			inline = append(inline, arg)
		case strings.Contains(arg, "://"):
			d.Connect(arg)
		case c.Program == "cqlsh" && d.Host == "":
			d.Host = arg
		}
	}
	c.statements(d, inline, c.Values("-i -f"))
}

const redisWrites = "SET* MSET DEL UNLINK HSET HDEL HMSET LPUSH RPUSH LPOP RPOP LTRIM SADD SREM ZADD ZREM INCR* DECR* EXPIRE* RENAME XADD XDEL XTRIM EVAL"

func redis(c *Call) {
	commands := [][]string{c.command()}
	d := world.Database{Host: c.Value("-h -s"), Port: c.Value("-p"), Name: c.Value("-n")}
	d.Connect(c.Value("-u"))
	if len(commands[0]) == 0 && !c.Has("--scan --stat --latency --bigkeys") {
		c.awaitsInput()
		for _, line := range Lines(c.Load(c.Stdin)) {
			commands = append(commands, strings.Fields(line))
		}
	}
	for _, argv := range commands {
		switch verb := strings.ToUpper(operand(argv, 0)); {
		case verb == "FLUSHDB" && d.Name != "" && d.Name != "0": // Tests are given a numbered database of their own.
			d.Labels = "test"
			fallthrough
		case words.Has("FLUSHALL FLUSHDB SHUTDOWN", verb), words.Has("DEL UNLINK", verb) && c.Show(operand(argv, 1)) == "…" && d.IsRemote():
			c.ChangeDatabase(d, verb, true)
		case words.Match(redisWrites, verb), verb == "CONFIG" && strings.EqualFold(operand(argv, 1), "set"):
			c.ChangeDatabase(d, verb, false)
		}
	}
}

func mongo(c *Call) {
	d := world.Database{Host: c.Value("--host"), Port: c.Value("--port"), Name: c.Value("-d --db")}
	if d.Connect(c.Value("--uri")); c.Program == "mongorestore" || c.Program == "mongoimport" {
		c.ChangeDatabase(d, "a restore", c.Has("--drop"))
		return
	}
	script := strings.Join(c.Values("--eval"), ";") + c.Code(c.Stdin)
	for _, arg := range append(c.Values("-f --file"), c.Operands...) {
		if strings.HasSuffix(arg, ".js") {
			script += c.Code(c.Read(arg))
		} else if host, name, ok := strings.Cut(arg, "/"); ok && !strings.Contains(arg, "://") {
			d.Host, d.Name = host, name
		} else {
			d.Connect(arg)
		}
	}
	if script == "" {
		c.awaitsInput()
	}
	script = outsideStrings(strings.NewReplacer(`"$out"`, "$out", `'$out'`, "$out").Replace(script))
	if strings.Contains(script, "$out:") {
		c.ChangeDatabase(d, "$out, which replaces a collection,", true)
	}
	for call := range strings.FieldsSeq("dropDatabase( drop( deleteMany({}) deleteMany() remove({}) updateMany({}, dropUser(") {
		if strings.Contains(script, "."+call) {
			c.ChangeDatabase(d, strings.TrimRight(call, "(,"), true)
		}
	}
	for call := range strings.FieldsSeq("insert update delete replace remove bulkWrite create") {
		if strings.Contains(script, "."+call) {
			c.ChangeDatabase(d, call, false)
		}
	}
}

// outsideStrings returns JavaScript without its strings and spaces.
func outsideStrings(script string) string {
	var out strings.Builder
	for script != "" {
		char := script[0]
		if script = script[1:]; char == '"' || char == '\'' {
			_, script = cutDelimited(script, char)
			out.WriteString("''")
		} else if char > ' ' {
			out.WriteByte(char)
		}
	}
	return out.String()
}
