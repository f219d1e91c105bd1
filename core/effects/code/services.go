package code

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/words"
)

func database(name string) value { return value{kind: kDatabase, text: name} }

func openSQLite(r *reader, c *call) value {
	return database("sqlite:" + r.pathText(c.option("filename").or(c.arg(0).or(str(":memory:")))))
}

// openDatabase takes a URL, a connection string, or the parts of one.
func openDatabase(r *reader, c *call) value {
	if url := c.option("connectionString dsn conninfo url uri").or(c.arg(0)); url.kind != kAbsent && url.kind != kDict {
		text := r.pathText(url)
		if file, ok := strings.CutPrefix(text, "sqlite://"); ok {
			text = "sqlite:" + cmp.Or(strings.TrimPrefix(file, "/"), ":memory:")
		} else if file, ok := strings.CutPrefix(text, "dbi:SQLite:"); ok {
			text = "sqlite:" + strings.TrimPrefix(file, "dbname=")
		}
		return database(text)
	}
	if c.vague {
		return database(mark.Unknown)
	}
	name := "host=" + r.text(c.option("host").or(r.env("PGHOST").or(str("localhost"))))
	if db := c.option("dbname database db").or(r.env("PGDATABASE")); !db.isNothing() {
		name += " dbname=" + r.text(db)
	}
	return database(name)
}

func openPrisma(r *reader, c *call) value {
	return database(r.text(c.option("datasourceUrl").or(r.env("DATABASE_URL").or(anything()))))
}

// deleteRows is Prisma's deleteMany, which empties a table when it has no filter.
func deleteRows(r *reader, c *call) value {
	if filter := c.arg(0); filter.kind == kAbsent || r.length(filter) == number(0) {
		r.host.SQL(c.self.text, "DELETE FROM "+mark.Unknown)
	}
	return anything()
}

// dropTables is SQLAlchemy's drop_all. With no engine in sight it is left alone, as every test suite calls it.
func dropTables(r *reader, c *call) value {
	if engine := c.option("bind").or(c.arg(0)); engine.kind == kDatabase {
		r.host.SQL(engine.text, "DROP TABLE "+mark.Unknown)
	}
	return anything()
}

// openSession makes a SQLAlchemy session, which stands for its engine.
func openSession(_ *reader, c *call) value {
	if engine := c.option("bind").or(c.arg(0)); engine.kind == kDatabase {
		return engine
	}
	return database(mark.Unknown)
}

func databaseMethod(name string) row {
	switch name {
	case "execute", "executemany", "executescript", "exec_driver_sql", "exec", "query", "run", "all", "get", "each",
		"prepare", "do", "fetch", "fetchrow", "fetchval", "unsafe", "raw", "execute_batch", "$executeRaw", "$executeRawUnsafe":
		return row{execute, "sql"}
	case "deleteMany":
		return row{run: deleteRows}
	case "cursor", "connect", "begin", "acquire", "getConnection", "promise", "transaction", "serialize", "execution_options":
		return row{sameDatabase, wholeArgs}
	}
	return row{}
}

func sameDatabase(r *reader, c *call) value {
	if callback, ok := c.callback(); ok {
		r.applyToItem(callback, c.self)
	}
	return c.self
}

func execute(r *reader, c *call) value {
	name := mark.Unknown
	if c.self.kind == kDatabase {
		name = c.self.text
	}
	statements := c.arg(0)
	if statements.kind == kDict {
		statements = c.option("text sql")
	}
	if statements.kind == kAbsent { // a session factory
		return c.self
	}
	r.host.SQL(name, r.text(statements))
	return anything()
}

// sqlMethods take SQL on most connections, whichever library made them.
const sqlMethods = "execute executescript exec query $executeRawUnsafe"

func leadingWords(v value) []string {
	const enough = 40
	return strings.Fields(strings.ToLower(v.text[:min(len(v.text), enough)]))
}

func createsTable(v value) bool {
	words := leadingWords(v)
	return v.kind == kString && len(words) > 2 && words[0] == "create" && words[1] == "table"
}

// keepTable remembers a table that the program is sure to make on a connection that is not known.
func keepTable(r *reader, c *call) value {
	const mostTables = 32
	if r.unsure == 0 && len(r.tables) < mostTables {
		statement, _, _ := strings.Cut(c.arg(0).text, "(") // Only the name matters.
		r.tables = append(r.tables, statement)
	}
	return anything()
}

// executeAfterTables judges a statement together with those tables, as emptying one of them loses nothing.
func executeAfterTables(r *reader, c *call) value {
	r.host.SQL(mark.Unknown, strings.Join(append(slices.Clip(r.tables), c.arg(0).text), ";\n"))
	return anything()
}

func isDestructiveSQL(v value) bool {
	start := leadingWords(v)
	if v.kind != kString || len(start) < 2 {
		return false
	}
	return start[0] == "truncate" || start[0] == "delete" && start[1] == "from" ||
		start[0] == "drop" && words.Has("table database schema", start[1])
}

// A service's items are the start of the command line that does the same as its calls. Its fields hold what has been
// picked so far, such as a bucket or a collection.
func newService(name string, words ...value) value {
	v := listOf(words...)
	v.kind, v.text = kService, name
	return v
}

func (v value) picking(name string, picked value) value {
	next := newService(v.text, v.items...)
	for _, field := range v.fields.slots {
		next.fields.put(field.name, field.value)
	}
	next.fields.put(name, picked)
	return next
}

func (r *reader) runTwin(service value, words ...value) value {
	return r.start(r.newCommand(&call{}, slices.Concat(service.items, words), false))
}

// flags returns the command-line flags for the options that are given, from pairs of option names and flag.
func flags(c *call, pairs ...string) (words []value) {
	for i := 0; i < len(pairs); i += 2 {
		if v := c.option(pairs[i]); !v.isNothing() {
			words = append(words, str(pairs[i+1]), v)
		}
	}
	return words
}

func awsSession(_ *reader, c *call) value {
	return newService("aws", append([]value{str("aws")}, flags(c, "profile_name", "--profile")...)...)
}

func awsClient(r *reader, c *call) value {
	session := c.self
	if session.kind != kService {
		session = awsSession(r, c)
	}
	words := slices.Concat(session.items, flags(c, "endpoint_url", "--endpoint-url", "region_name", "--region"))
	return newService("aws", words...).picking("service", c.option("service_name").or(c.arg(0)))
}

func redisClient(_ *reader, c *call) value {
	words := flags(c, "host", "-h", "port", "-p", "db", "-n")
	if url := c.option("url").or(c.arg(0)); strings.Contains(url.text, "://") || mark.In(url.text) {
		words = []value{str("-u"), url}
	} else if url.isText() {
		words = append(words, str("-h"), url)
	}
	return newService("redis", append([]value{str("redis-cli")}, words...)...)
}

func mongoClient(_ *reader, c *call) value {
	return newService("mongo", str("mongosh"), c.option("host").or(c.arg(0).or(str("mongodb://localhost"))))
}

func (r *reader) serviceMember(service value, name string) value {
	switch {
	case service.text != "mongo":
		return service
	case service.fields.find("db") == nil:
		return service.picking("db", str(name))
	}
	return service.picking("collection", str(name))
}

func serviceCall(r *reader, c *call) value {
	switch c.self.text {
	case "aws":
		return r.awsCall(c)
	case "mongo":
		return r.mongoCall(c)
	}
	switch name := strings.ToUpper(c.name); name {
	case "FLUSHALL", "FLUSHDB":
		r.runTwin(c.self, str(name))
	case "CONNECT", "ON", "PIPELINE":
		return c.self
	}
	return anything()
}

func (r *reader) awsCall(c *call) value {
	service, bucket := c.self.fields.get("service"), c.self.fields.get("bucket")
	verb, _, _ := strings.Cut(c.name, "_")
	switch {
	case c.name == "client" || c.name == "resource":
		return awsClient(r, c)
	case c.name == "Bucket":
		return c.self.picking("bucket", c.arg(0))
	case bucket.kind != kAbsent && (c.name == "all" || c.name == "filter"):
		return c.self.picking("prefix", c.option("Prefix").or(str("")))
	case bucket.kind != kAbsent && c.name == "delete":
		if prefix := c.self.fields.get("prefix"); prefix.kind != kAbsent {
			r.runTwin(c.self, str("s3"), str("rm"), str("s3://"+r.text(bucket)+"/"+r.text(prefix)), str("--recursive"))
		} else {
			r.runTwin(c.self, str("s3"), str("rb"), str("s3://"+r.text(bucket)))
		}
	case verb != c.name && words.Has("delete terminate purge deregister", verb):
		if service.text == "s3" {
			service = str("s3api")
		}
		words := []value{service, str(strings.ReplaceAll(c.name, "_", "-"))}
		for _, keyword := range c.keywords.slots {
			if keyword.value.kind != kBool {
				words = append(words, str("--"+dashed(keyword.name)), keyword.value)
			} else if r.truth(keyword.value) == yes {
				words = append(words, str("--"+dashed(keyword.name)))
			}
		}
		r.runTwin(c.self, words...)
	}
	return anything()
}

// dashed turns DBInstanceIdentifier into db-instance-identifier.
func dashed(name string) string {
	var out []byte
	for i := range len(name) {
		if i > 0 && ascii.IsUpper(name[i]) && (!ascii.IsUpper(name[i-1]) || i+1 < len(name) && !ascii.IsUpper(name[i+1])) {
			out = append(out, '-')
		}
		out = append(out, name[i])
	}
	return strings.ToLower(string(out))
}

func (r *reader) mongoCall(c *call) value {
	db, collection := c.self.fields.get("db"), c.self.fields.get("collection")
	var action string
	switch c.name {
	case "connect":
		return c.self
	case "db", "get_database", "get_default_database", "collection", "get_collection":
		return r.serviceMember(c.self, r.text(c.arg(0).or(anything())))
	case "drop_database", "dropDatabase":
		db, collection, action = c.arg(0).or(db), value{}, "dropDatabase()"
	case "drop", "drop_collection", "dropCollection":
		collection, action = c.arg(0).or(collection), "drop()"
	case "delete_many", "deleteMany":
		action = "deleteMany(" + r.text(c.arg(0).or(newObject(kDict))) + ")"
	default:
		return anything()
	}
	script := `db.getSiblingDB("` + r.text(db) + `").`
	if collection.kind != kAbsent {
		script += `getCollection("` + r.text(collection) + `").`
	}
	r.runTwin(c.self, str("--eval"), str(script+action))
	return anything()
}
