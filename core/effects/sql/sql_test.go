package sql

import (
	"strings"
	"testing"
)

// In want, ! marks a statement that destroys.
var examples = map[string]string{
	"SELECT * FROM deleted WHERE note = 'DROP TABLE a; it''s' -- DROP TABLE b": "",
	"/* TRUNCATE a; */ select truncate(1.5, 0), (\"delete\") from t":           "",
	"explain delete from t":                                           "",
	"BEGIN; DROP TABLE t; ROLLBACK;":                                  "",
	"\ufeffdrop table IF EXISTS t;\r\n\r\nTrUnCaTe u\r\n":             "!DROP TABLE IF EXISTS t|!TRUNCATE u",
	"BEGIN; DELETE FROM t; COMMIT; ROLLBACK":                          "!DELETE FROM t with no WHERE",
	"delete from t where id = 3":                                      "DELETE FROM t",
	"delete from t where 1 = 1":                                       "!DELETE FROM t with no WHERE",
	"update t set a = (select b from u where c)":                      "!UPDATE t with no WHERE",
	"with d as (delete from t returning *) select * from d where a":   "!DELETE FROM t with no WHERE",
	"explain analyze delete from t":                                   "!DELETE FROM t with no WHERE",
	"insert into t values (1) on conflict (a) do update set b = 1":    "INSERT INTO t",
	"alter table t drop column a; alter table t drop constraint c":    "!ALTER TABLE t|ALTER TABLE t",
	"drop index i; create temp table t (a int); drop table t":         "DROP INDEX i|CREATE TEMP TABLE t|DROP TABLE t",
	"create table if not exists t (a int); drop table t":              "CREATE TABLE IF NOT EXISTS t|!DROP TABLE t",
	"create function f() returns void as $x$ delete from t; $x$":      "CREATE FUNCTION f",
	"do $$ begin truncate t; end $$":                                  "!TRUNCATE t",
	"do $$ begin execute 'DROP TABLE ' || name; end $$":               "!DROP TABLE",
	"select 'it\\'s'; /*!40000 DROP DATABASE d */":                    "!DROP DATABASE d",
	"\\set a 1\n.mode csv\nselect 1\nGO\ndrop table t":                "!DROP TABLE t",
	"create table c (p int references t on delete cascade); select 1": "CREATE TABLE c",
}

func TestWrites(t *testing.T) {
	for text, want := range examples {
		var got []string
		for _, statement := range Writes(text) {
			got = append(got, map[bool]string{true: "!"}[statement.Destroys]+statement.Summary)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q\n got %q\nwant %q", text, strings.Join(got, "|"), want)
		}
	}
}

func FuzzWrites(f *testing.F) {
	for text := range examples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if found := Writes("DROP TABLE t;" + text); len(found) == 0 || !found[0].Destroys {
			t.Errorf("what follows a statement hid it: %v", found)
		}
	})
}
