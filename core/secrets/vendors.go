package secrets

// vendor is a credential format: a prefix, in exact case, then a run of body
// bytes. Many of the formats come from gitleaks; see THIRD_PARTY_NOTICES.md.
type vendor struct {
	rule   string
	prefix string
	body   class
	// min is the shortest body. It is below the real length where the prefix
	// leaves no doubt, so that a cut-off key or a new length is still caught.
	min   int
	check check
}

// check is a further test, for a prefix that also occurs in ordinary text.
type check uint8

const (
	anyBody  check = iota
	notWords       // not just words joined by dashes or underscores
	random         // upper case, lower case and digits
	hexBody        // starts with min hexadecimal digits
	exact          // exactly min bytes, with no letter or digit after
	urlPath        // any body, and the prefix is an address that stays visible
)

// vendors is tried in order, so a prefix comes before any shorter one that it starts with.
var vendors = [...]vendor{
	{"beam-app-token", "beam_app_", base64URL, 16, notWords},
	{"beam-device-token", "beam_device_", alnum, 26, anyBody},
	{"beam-enrolment-token", "beam_enrol_", alnum, 26, anyBody},
	{"beam-export-token", "beam_export_", alnum, 26, anyBody},
	{"beam-link-token", "beam_link_", alnum, 26, anyBody},
	{"beam-private-path", "beam_path_", alnum, 26, anyBody},
	{"beam-session-token", "beam_session_", alnum, 26, anyBody},

	// Models and agent tools.
	{"anthropic-api-key", "sk-ant-", base64URL, 12, anyBody},
	{"openrouter-api-key", "sk-or-v1-", base64URL, 16, anyBody},
	{"openai-api-key", "sk-proj-", base64URL, 12, anyBody},
	{"openai-api-key", "sk-svcacct-", base64URL, 12, anyBody},
	{"openai-api-key", "sk-admin-", base64URL, 20, notWords},
	{"sk-api-key", "sk-", base64URL, 20, notWords}, // older OpenAI keys, and many imitators
	{"huggingface-token", "hf_", alnum, 30, anyBody},
	{"huggingface-token", "api_org_", alnum, 30, anyBody},
	{"groq-api-key", "gsk_", alnum, 40, anyBody},
	{"xai-api-key", "xai-", alnum, 40, anyBody},
	{"perplexity-api-key", "pplx-", alnum, 40, anyBody},
	{"replicate-token", "r8_", alnum, 36, anyBody},
	{"nvidia-api-key", "nvapi-", base64URL, 40, notWords},
	{"langsmith-api-key", "lsv2_", identifier, 32, notWords},
	{"pinecone-api-key", "pcsk_", identifier, 40, notWords},
	{"tavily-api-key", "tvly-", base64URL, 24, notWords},

	// Code hosts and registries.
	{"github-pat", "ghp_", identifier, 16, anyBody},
	{"github-fine-grained-pat", "github_pat_", identifier, 22, notWords},
	{"github-oauth", "gho_", identifier, 16, anyBody},
	{"github-app-token", "ghu_", identifier, 16, anyBody},
	{"github-app-token", "ghs_", dotted, 16, anyBody},
	{"github-refresh-token", "ghr_", identifier, 16, anyBody},
	{"gitlab-pat", "glpat-", dotted, 16, anyBody},
	{"gitlab-token", "glcbt-", dotted, 20, anyBody},
	{"gitlab-token", "gldt-", dotted, 20, anyBody},
	{"gitlab-token", "glffct-", dotted, 20, anyBody},
	{"gitlab-token", "glft-", dotted, 20, anyBody},
	{"gitlab-token", "glimt-", dotted, 20, anyBody},
	{"gitlab-token", "glagent-", dotted, 20, anyBody},
	{"gitlab-token", "gloas-", dotted, 20, anyBody},
	{"gitlab-token", "glptt-", dotted, 20, anyBody},
	{"gitlab-token", "glrt-", dotted, 20, anyBody},
	{"gitlab-token", "glsoat-", dotted, 20, anyBody},
	{"gitlab-token", "GR1348941", base64URL, 20, anyBody},
	{"atlassian-token", "ATATT3", base64URL | equals, 40, anyBody},
	{"atlassian-token", "ATCTT3", base64URL | equals, 40, anyBody},
	{"sourcegraph-token", "sgp_", identifier, 40, notWords},
	{"npm-token", "npm_", alnum, 30, anyBody},
	{"pypi-token", "pypi-AgE", base64URL, 20, anyBody},
	{"rubygems-token", "rubygems_", alnum, 48, hexBody},
	{"clojars-token", "CLOJARS_", alnum, 60, anyBody},
	{"docker-token", "dckr_pat_", base64URL, 20, anyBody},
	{"docker-token", "dckr_oat_", base64URL, 20, anyBody},
	{"artifactory-token", "AKCp", alnum, 69, exact},
	{"artifactory-token", "cmVmd", alnum, 59, exact},
	{"circleci-token", "CCIPAT_", identifier, 40, anyBody},
	{"buildkite-token", "bkua_", alnum, 40, anyBody},
	{"sonar-token", "squ_", alnum, 40, hexBody},
	{"sonar-token", "sqp_", alnum, 40, hexBody},

	// Clouds and hosting.
	{"aws-access-key", "AKIA", upper | digit, 16, anyBody},
	{"aws-access-key", "ASIA", upper | digit, 16, exact},
	{"aws-access-key", "ABIA", upper | digit, 16, exact},
	{"aws-bedrock-key", "ABSK", base64, 100, random},
	{"aws-bedrock-key", "bedrock-api-key-", base64, 28, anyBody},
	{"google-api-key", "AIza", base64URL, 30, anyBody},
	{"google-oauth-secret", "GOCSPX-", base64URL, 20, anyBody},
	{"google-oauth-token", "ya29.", dotted, 20, anyBody},
	{"google-oauth-token", "1//0", base64URL, 40, random},
	{"alibaba-access-key", "LTAI", alnum, 20, exact},
	{"digitalocean-token", "dop_v1_", alnum, 32, anyBody},
	{"digitalocean-token", "doo_v1_", alnum, 32, anyBody},
	{"digitalocean-token", "dor_v1_", alnum, 32, anyBody},
	{"fly-token", "fo1_", base64URL, 43, notWords},
	{"fly-token", "fm2_", base64, 100, anyBody},
	{"heroku-token", "HRKU-", base64URL, 32, anyBody},
	{"netlify-token", "nfp_", alnum, 36, anyBody},
	{"openshift-token", "sha256~", base64URL, 43, anyBody},
	{"pulumi-token", "pul-", alnum, 40, hexBody},
	{"terraform-token", "atlasv1.", base64URL | equals, 60, anyBody},
	{"tailscale-key", "tskey-", base64URL, 20, notWords},

	// Data and secret stores.
	{"databricks-token", "dapi", alnum | dash, 32, hexBody},
	{"planetscale-token", "pscale_tkn_", dotted | equals, 32, anyBody},
	{"planetscale-token", "pscale_oauth_", dotted | equals, 32, anyBody},
	{"planetscale-token", "pscale_pw_", dotted | equals, 32, anyBody},
	{"supabase-token", "sbp_", identifier, 40, notWords},
	{"supabase-token", "sb_secret_", base64URL, 20, notWords},
	{"vault-token", "hvs.", dotted, 24, random},
	{"vault-token", "hvb.", dotted, 24, random},
	{"doppler-token", "dp.pt.", dotted, 40, anyBody},
	{"doppler-token", "dp.st.", dotted, 40, anyBody},
	{"1password-token", "ops_eyJ", base64 | base64URL, 40, anyBody},
	{"age-secret-key", "AGE-SECRET-KEY-", upper | digit | dash, 40, anyBody},

	// Payments and commerce.
	{"stripe-key", "sk_live_", identifier, 10, anyBody},
	{"stripe-key", "sk_test_", identifier, 10, notWords},
	{"stripe-key", "rk_live_", identifier, 10, anyBody},
	{"stripe-key", "rk_test_", identifier, 10, notWords},
	{"webhook-secret", "whsec_", base64, 20, anyBody},
	{"square-token", "sq0atp-", base64URL, 22, anyBody},
	{"square-token", "sq0csp-", base64URL, 22, anyBody},
	{"shopify-token", "shpat_", alnum, 32, anyBody},
	{"shopify-token", "shpca_", alnum, 32, anyBody},
	{"shopify-token", "shppa_", alnum, 32, anyBody},
	{"shopify-token", "shpss_", alnum, 32, anyBody},

	// Messaging.
	{"slack-token", "xoxb-", base64URL, 10, anyBody},
	{"slack-token", "xoxp-", base64URL, 10, anyBody},
	{"slack-token", "xoxa-", base64URL, 10, anyBody},
	{"slack-token", "xoxc-", base64URL, 10, anyBody},
	{"slack-token", "xoxe-", base64URL, 10, anyBody},
	{"slack-token", "xoxr-", base64URL, 10, anyBody},
	{"slack-token", "xoxs-", base64URL, 10, anyBody},
	{"slack-token", "xapp-", base64URL, 20, notWords},
	{"slack-webhook", "hooks.slack.com/services/", alnum | slash, 20, urlPath},
	{"slack-webhook", "hooks.slack.com/workflows/", alnum | slash, 20, urlPath},
	{"slack-webhook", "hooks.slack.com/triggers/", alnum | slash, 20, urlPath},
	{"discord-webhook", "discord.com/api/webhooks/", base64URL | slash, 40, urlPath},
	{"discord-webhook", "discordapp.com/api/webhooks/", base64URL | slash, 40, urlPath},
	{"teams-webhook", "/IncomingWebhook/", base64URL | slash, 40, urlPath},
	{"telegram-bot-token", "telegram.org/bot", base64URL | colon, 40, urlPath},
	{"sendgrid-key", "SG.", dotted, 50, random},
	{"brevo-key", "xkeysib-", base64URL, 64, anyBody},

	// Monitoring and team tools.
	{"grafana-token", "glc_", base64, 32, anyBody},
	{"grafana-token", "glsa_", identifier, 32, notWords},
	{"grafana-token", "eyJrIjoi", base64, 70, anyBody},
	{"sentry-token", "sntrys_", base64 | underscore, 40, anyBody},
	{"sentry-token", "sntryu_", alnum, 40, anyBody},
	{"dynatrace-token", "dt0c01.", alnum | dot, 80, anyBody},
	{"new-relic-key", "NRAK-", alnum, 27, anyBody},
	{"postman-key", "PMAK-", alnum | dash, 50, anyBody},
	{"linear-key", "lin_api_", alnum, 32, anyBody},
	{"notion-token", "ntn_", alnum, 40, anyBody},
	{"figma-token", "figd_", base64URL, 32, anyBody},
}
