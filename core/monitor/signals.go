package monitor

import "github.com/beamguard/beam/core/finding"

// The signals: patterns over many lines, where a rule is about one.
var (
	bruteForce          = kind{"signal.auth_bruteforce", "auth", "Repeated failed sign-ins", finding.High}
	spreadGuessing      = kind{"signal.auth_spread", "auth", "Many failed sign-ins on one route, spread over senders or time", finding.High}
	signInFlood         = kind{"signal.auth_flood", "auth", "A flood of sign-in attempts", finding.High}
	signInAfterFailures = kind{"signal.login_after_failures", "auth", "A sign-in succeeded after a run of failures", finding.High}
	adminGranted        = kind{"signal.admin_granted", "account", "A role or admin right was granted", finding.Medium}
	keyCreated          = kind{"signal.apikey_created", "account", "A new API key or token was made", finding.Medium}
	scanHit             = kind{"signal.probe_hit", "recon", "A scan found a live path", finding.High}
	pathWalk            = kind{"signal.path_walk", "recon", "One address is walking the app's paths", finding.Medium}
	errorJump           = kind{"signal.server_errors", "errors", "Server errors jumped on one route", finding.High}
	llmFlood            = kind{"signal.llm_flood", "llm", "One sender is flooding the LLM routes", finding.High}
	tokenSpend          = kind{"signal.token_spend", "llm", "One user's LLM spend is past the hourly budget", finding.High}
)
