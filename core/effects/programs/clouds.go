package programs

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
)

// The verbs that most cloud CLIs share.
const (
	readingVerbs  = "list|ls|describe|show|get|view|status|logs|log|info|inspect|help|wait|tail|read|query|search|list-*|describe-*|get-*|show-*"
	deletingVerbs = "delete|destroy|remove|rm|purge|terminate|reset|delete-*|*-delete|*:delete|*:destroy|*:remove|*:reset|*:disable"
	changingVerbs = "create|update|deploy|set|unset|add|put|patch|start|stop|restart|scale|resize|import|restore|rollback|promote|enable|disable|" +
		"apply|set-*|add-*|remove-*|update-*|*:set|*:unset|*:scale|*:restart|*:create|*:rollback|*:stop|*:promote|*:on"
)

const bucketValued = "--exclude --include --acl --content-type --cache-control --storage-class --sse"

var cloudPrograms = []Program{
	{Names: "terraform tofu terragrunt", System: effects.Cloud, Context: "TF_WORKSPACE", Locate: byFolder,
		Verbs: []Verb{{"... plan|validate|fmt|init|show", harmless}, {"... destroy", destroys}, {"... apply -refresh-only", changes}, {"... apply", applies},
			{"state rm|push", destroys}, {"workspace delete", destroys}, {"force-unlock", disrupts}, {"state mv", changes}, {"import|taint", changes},
			{"output -raw|-json", printsNamedSecret}, {"state pull", printsSecret}},
		Stops: []string{"terraform apply plan.out", "terraform state rm a.b", "terraform output -raw db_password"}, Passes: []string{"terraform output -raw url", "terraform destroy -help"}},
	{Names: "pulumi", DryRun: "--preview-only", System: effects.Cloud, Locate: byFolder,
		Verbs: []Verb{{"destroy|down", destroys}, {"stack rm", destroys}, {"state delete", destroys}, {"up|update", applies}, {"--show-secrets", printsSecret}},
		Stops: []string{"pulumi up --yes"}, Passes: []string{"pulumi preview -s prod"}},
	{Names: "cdk cdktf sam serverless sls sst", System: effects.Cloud, Context: "AWS_PROFILE", Verbs: []Verb{{"destroy|delete|remove", destroys}, {"deploy", changes}},
		Stops: []string{"cdk destroy --all", "serverless deploy --stage prod"}, Passes: []string{"cdk diff"}},
	{Names: "aws", Valued: bucketValued + " --region --profile --output --query --endpoint-url", DryRun: "--dryrun --dry-run --generate-cli-skeleton", System: effects.Cloud,
		Context: "AWS_PROFILE", Locate: awsEndpoint,
		Verbs: []Verb{
			{"... help", harmless}, {"s3 cp|sync|mv", bucketCopy}, {"s3 rm|rb", destroys},
			{"secretsmanager *get-secret-value", printsSecret}, {"ssm get-parameter* --with-decryption", printsSecret}, {"configure get", printsNamedSecret},
			{"configure export-credentials", printsSecret}, {"sts get-session-token|assume-role*", printsSecret}, {"kms decrypt", printsSecret},
			{"ecr*|eks|codeartifact|rds get-login*|get-token|get-authorization-token|generate-db-auth-token", printsSecret}, {"configure set", configures},
			{"iam create-access-key|create-login-profile|attach-*|put-*-policy|add-user-to-group", disrupts},
			{"s3api put-bucket-acl|put-bucket-policy|put-object-acl", disrupts}, {"ec2 authorize-security-group-ingress", disrupts}, {"cloudtrail stop-logging", disrupts},
			{"route53 change-*", disrupts}, {"s3api put-bucket-lifecycle*|put-public-access-block", disrupts}, {"ssm send-command", disrupts},
			{"* delete*|terminate*|purge*|deregister*|batch-delete*|schedule-key-deletion|remove*|close-account", destroys}, {"eks update-kubeconfig", harmless},
			{"* start-query|start-session|start-live-tail", harmless},
			{"* create*|update*|put*|modify*|start*|stop*|reboot*|run*|deploy|invoke|set*|change*|attach*|detach*|restore*|revoke*|disable*|send*|publish", changes},
		},
		Stops: []string{"aws s3 sync dist s3://a --delete", "aws s3 cp .env s3://a/", "aws ecr get-login-password", "aws --profile prod ecs update-service --service a"},
		Passes: []string{"aws --endpoint-url http://localhost:4566 s3 rb s3://a", "aws s3 cp s3://prod/a.log /tmp/", "aws s3 cp dist/app.js s3://a/",
			"aws ecr get-login-password | docker login --password-stdin example.com"}},
	{Names: "gcloud", Valued: bucketValued + " --project --region --zone --format --filter --command", DryRun: "--dry-run", System: effects.Cloud, Context: "CLOUDSDK_CORE_PROJECT",
		Verbs: []Verb{{"auth ... print-*-token", printsSecret}, {"secrets versions access", printsSecret}, {"config|auth|components", harmless}, {"compute ssh", cloudShell},
			{"storage cp|rsync|mv", bucketCopy}, {"... add-iam-policy-binding|set-iam-policy", disrupts}, {"iam ... keys create", disrupts},
			{"... " + readingVerbs, harmless}, {"... " + deletingVerbs, destroys}, {"... " + changingVerbs, changes}},
		Stops: []string{"gcloud sql instances delete a", "gcloud run deploy api --project app-prod"}, Passes: []string{"gcloud config set project app-prod"}},
	{Names: "gsutil rclone s3cmd mc azcopy", Valued: bucketValued, DryRun: "-n --dry-run", System: effects.Cloud,
		Verbs: []Verb{{"rm|rb|del|delete|purge|remove", destroys}, {"cp|mv|rsync|sync|copy|move|put|mirror", bucketCopy}, {"iam|acl ch|set", disrupts}},
		Stops: []string{"gsutil -m rm -r gs://a", "rclone sync dist remote:a"}, Passes: []string{"gsutil ls gs://prod"}},
	{Names: "bq", DryRun: "--dry_run", System: effects.Database, Verbs: []Verb{{"rm", destroys}, {"query", queriesService}}, Stops: []string{"bq query 'drop table a.b'"}},
	{Names: "az", Valued: "-g -n -o --resource-group --name --subscription --query --output", DryRun: "--what-if --dryrun", System: effects.Cloud,
		Verbs: []Verb{{"account get-access-token", printsSecret}, {"keyvault secret show|download", printsSecret}, {"... keys|credential list|show", printsSecret},
			{"... show-connection-string|create-for-rbac", printsSecret}, {"account|login|config|extension", harmless}, {"role assignment create", disrupts},
			{"... " + readingVerbs, harmless}, {"... " + deletingVerbs, destroys}, {"... deallocate|" + changingVerbs, changes}},
		Stops: []string{"az group delete -n a --yes"}, Passes: []string{"az vm list -g prod"}},
	{Names: "doctl hcloud linode-cli oci openstack scw vultr-cli", System: effects.Cloud,
		Verbs: []Verb{{"... " + readingVerbs, harmless}, {"... " + deletingVerbs, destroys}, {"... " + changingVerbs, changes}}, Stops: []string{"doctl compute droplet delete a"}},
}

func awsEndpoint(c *Call) (string, bool) {
	endpoint := c.Value("--endpoint-url") + c.Getenv("AWS_ENDPOINT_URL")
	return "", endpoint != "" && world.IsLocal(world.ParseAddress(endpoint).Host)
}

// printsNamedSecret is printsSettings for commands that print nothing secret unless it is asked for by name.
func printsNamedSecret(c *Call) {
	if len(c.rest) > 0 {
		printsSettings(c)
	}
}

func cloudShell(c *Call) {
	c.remote(world.Machine{Name: operand(c.rest, 0), Labels: c.Value("--project"), System: effects.Server}, c.Value("--command"))
}

// queriesService runs the SQL on the command line of a hosted database's CLI.
func queriesService(c *Call) {
	statements := append(c.Values("--command"), slices.DeleteFunc(slices.Clone(c.rest), func(arg string) bool { return !strings.Contains(arg, " ") })...)
	c.statements(world.Database{Host: c.Program + ".service", Labels: c.labels()}, statements, c.Values("--file"))
}

// bucketCopy copies between this machine and object storage.
func bucketCopy(c *Call) {
	inBucket := func(path string) bool { _, _, remote := remotePath(path); return remote }
	source, dest := operand(c.rest, 0), operand(c.rest, len(c.rest)-1)
	mirrors := c.Has("--delete -d --delete-unmatched-destination-objects --remove") || c.Program == "rclone" && c.Operands[0] == "sync"
	switch {
	case dest == "-":
		c.emit(c.Download(source))
	case !inBucket(dest) && mirrors:
		c.DeleteSelection(world.Selection{Root: dest}, true)
	case !inBucket(dest) && c.IsDir(dest):
		c.Fill(dest, mark.Unknown)
	case !inBucket(dest):
		c.Write(dest, mark.Unknown, world.Replace)
	case mirrors:
		destroys(c)
	case strings.HasPrefix(c.Value("--acl"), "public"):
		disrupts(c)
	default:
		changes(c)
	}
	if inBucket(dest) && !inBucket(source) {
		c.Send(dest, c.Stdin+c.ReadTree(source, excluded(c.Values("--exclude"))))
	}
}
