package programs

import (
	"cmp"
	"strings"

	"github.com/beamguard/beam/core/effects/world"
)

var migrationPrograms = []Program{
	{Names: "prisma", Valued: "--schema --url --file --name",
		Verbs: []Verb{{"migrate reset", resets}, {"db push --force-reset", resets}, {"db push --accept-data-loss", rollsBack}, {"db execute", executes},
			{"migrate dev", rollsBack}, {"migrate deploy|resolve", migrates}, {"db push|seed", migrates}},
		Stops:  []string{"DATABASE_URL=postgres://db.example.com/a prisma db push --accept-data-loss", "prisma migrate reset --force"},
		Passes: []string{"prisma migrate dev --name a", "DATABASE_URL=postgres://localhost/app_test prisma migrate reset --force", "DATABASE_URL=file:./test.db prisma migrate reset"}},
	{Names: "rails rake", Valued: "-e",
		Verbs: []Verb{{"... db:drop*|db:reset|db:purge*|db:schema:load|db:truncate_all|db:migrate:reset|db:seed:replant", resets},
			{"... db:rollback|db:migrate:down|db:migrate:redo", rollsBack}, {"... db:migrate|db:seed|db:setup", migrates}, {"credentials:show", printsSecret}, {"release", publishes}},
		Stops: []string{"RAILS_ENV=production bin/rails db:migrate", "rails db:drop"}, Passes: []string{"rails db:drop db:create RAILS_ENV=test", "rails db:rollback"}},
	{Names: "manage.py django-admin", Verbs: []Verb{{"flush|reset_db", resets}, {"migrate --plan|--check", harmless}, {"migrate * zero", rollsBack}, {"migrate|loaddata", migrates}},
		Stops: []string{"python manage.py flush --noinput", "python manage.py migrate --settings=app.production"}, Passes: []string{"python manage.py migrate"}},
	{Names: "alembic", DryRun: "--sql", Verbs: []Verb{{"downgrade", rollsBack}, {"upgrade|stamp", migrates}},
		Stops: []string{"DATABASE_URL=postgres://db.example.com/a alembic downgrade base"}, Passes: []string{"alembic downgrade -1"}},
	{Names: "artisan console", DryRun: "--pretend",
		Verbs: []Verb{{"migrate:fresh|migrate:reset|migrate:refresh|db:wipe|doctrine:*:drop", resets}, {"migrate:rollback", rollsBack}, {"migrate|db:seed", migrates}},
		Stops: []string{"php artisan migrate:fresh --force"}, Passes: []string{"php artisan migrate:fresh --env=testing"}},
	{Names: "knex sequelize typeorm drizzle-kit mikro-orm", Verbs: []Verb{{"db:drop|schema:drop|schema:fresh", resets},
		{"migrate:rollback|migrate:down|db:migrate:undo*|migration:revert|schema:sync", rollsBack}, {"push --force", rollsBack},
		{"migrate|migrate:latest|migrate:up|db:migrate|migration:run|push|seed:run", migrates}},
		Stops: []string{"npx knex migrate:rollback --all --env production", "npx sequelize-cli db:drop"}, Passes: []string{"npx drizzle-kit generate"}},
	{Names: "flyway liquibase goose migrate dbmate sqlx diesel atlas", DryRun: "--dry-run",
		Verbs: []Verb{{"... status|info|version|validate|create|new", harmless}, {"... clean|dropall|drop-all|drop|reset", resets},
			{"... down*|undo|rollback*|revert|redo", rollsBack}, {"... migrate|up|update|run|apply", migrates}},
		Stops: []string{"flyway -url=jdbc:postgresql://db.example.com/a clean"}, Passes: []string{"goose postgres postgres://localhost/app down"}},
	{Names: "mix", Verbs: []Verb{{"ecto.drop|ecto.reset", resets}, {"ecto.rollback", rollsBack}, {"ecto.migrate", migrates}, {"hex.publish", publishes}},
		Passes: []string{"MIX_ENV=test mix ecto.reset"}},
	{Names: "dotnet", Verbs: []Verb{{"ef database drop", resets}, {"ef database update", migrates}, {"nuget push|delete", publishes}, {"add|restore", installs}},
		Stops: []string{"dotnet ef database drop -f"}},
}

const environmentFlags = "-e --env --environment --settings --config"

// database works out where a migration tool connects: by its arguments, the environment, or the .env that it loads.
func (c *Call) database() world.Database {
	c.LoadEnv(".env", false)
	var d world.Database
	d.Connect(cmp.Or(c.Getenv("DATABASE_URL"), c.Getenv("DB_URL"), c.Getenv("GOOSE_DBSTRING"), c.Getenv("FLYWAY_URL")))
	d.Host, d.Name = cmp.Or(d.Host, c.Getenv("DB_HOST")), cmp.Or(d.Name, c.Getenv("DB_DATABASE"), c.Getenv("DB_NAME"))
	for _, arg := range c.Args {
		if _, value, ok := strings.Cut(arg, "="); ok && (arg[0] == '-' || strings.HasPrefix(arg, "DATABASE_URL=")) {
			arg = value
		}
		if strings.Contains(arg, "://") || strings.Contains(arg, "host=") || strings.HasPrefix(c.Show(arg), "$") {
			d.Connect(strings.TrimPrefix(arg, "jdbc:"))
		} else if strings.Contains(arg, "_ENV=") {
			d.Labels += " " + arg
		}
	}
	d.Labels += " " + strings.Join(parse(c.Args, environmentFlags, -1).Values(environmentFlags), " ")
	for name := range strings.FieldsSeq("RAILS_ENV RACK_ENV NODE_ENV APP_ENV MIX_ENV DJANGO_SETTINGS_MODULE") {
		d.Labels += " " + c.Getenv(name)
	}
	return d
}

func migrates(c *Call) { c.ChangeDatabase(c.database(), c.summary(), false) }
func resets(c *Call)   { c.ChangeDatabase(c.database(), c.summary(), true) }

// rollsBack may drop data, which is everyday work on one's own database and not on anyone else's.
func rollsBack(c *Call) {
	d := c.database()
	c.ChangeDatabase(d, c.summary(), d.IsRemote())
}

func executes(c *Call) { c.statements(c.database(), nil, c.Values("--file")) }
