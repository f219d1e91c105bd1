package mdm

// The keys of the settings.
const (
	PolicyMode        = "policy.mode"
	PolicyPreset      = "policy.preset"
	UserMayRelax      = "policy.userMayRelax"
	CapturePromptText = "capture.promptText"
	MaskOutput        = "secrets.maskOutput"
	StopPrompts       = "secrets.stopPrompts"
	ApprovalTimeout   = "approvals.timeoutSeconds"
	ApprovalDialog    = "approvals.dialog"
	LastingGrants     = "approvals.lastingGrants"
	OSAuthentication  = "approvals.osAuthentication"
	AllowPause        = "approvals.allowPause"
	UndoEnabled       = "undo.enabled"
	UndoMegabytes     = "undo.maxMegabytes"
	UndoDays          = "undo.keepDays"
	KeyFileFallback   = "keychain.fileFallback"
	StartAtLogin      = "service.startAtLogin"
	WindowTheme       = "window.theme"
	AutoSetup         = "agents.autoSetup"
	WorkspaceURL      = "workspace.url"
	EnrolmentToken    = "workspace.enrolmentToken"
	Proxy             = "network.proxy"
	NoProxy           = "network.noProxy"
	ExtraCA           = "network.extraCA"
	AutoUpdate        = "update.auto"
	UpdateChannel     = "update.channel"
	UpdatePin         = "update.pin"
	UpdateDelay       = "update.delayDays"
	UpdateSpread      = "update.spreadDays"
	UpdatePrivileged  = "update.privileged"
	UpdateFeed        = "update.feed"
	UpdateKeys        = "update.keys"
	InstallLookups    = "installs.lookUp"
	NewPackageDays    = "installs.newDays"
	AdvisoryAPI       = "advisories.api"
	AdvisoryDownloads = "advisories.downloads"
	AdvisoryKEV       = "advisories.kev"
	AdvisoryOffline   = "advisories.offline"
	AdvisoryMaxAge    = "advisories.maxAgeDays"
	PrivatePackages   = "advisories.privatePackages"
	PackageMirrors    = "advisories.mirrors"
	MinimumAge        = "packages.minimumAgeHours"
	MinimumAgeExclude = "packages.minimumAgeExclude"
	PackageExceptions = "packages.exceptions"
	RequireAdvisories = "packages.requireAdvisories"
	SendPrivateNames  = "advisories.sendPrivateNames"
)

// Settings defines every setting of Beam's.
var Settings = Table{
	{
		Key: PolicyMode, Type: Enum, Choices: []string{"enforce", "observe"}, Default: "enforce",
		Description: "Whether calls are stopped, or only recorded with what would have happened.",
		Layers:      Anyone, Relaxes: true, Tightens: func(_, to Value) bool { return to == "enforce" },
	},
	{
		Key: PolicyPreset, Type: Enum, Choices: []string{"relaxed", "balanced", "strict", "container"}, Default: "balanced",
		Description: "How much the built-in rules let through.",
		// Relaxed and container each allow something that the other stops, so neither tightens the other.
		Layers: Anyone, Relaxes: true,
		Tightens: func(from, to Value) bool { return to == "strict" || to == "balanced" && from != "strict" },
	},
	{
		Key: UserMayRelax, Type: Bool, Default: "true", Fallback: "false",
		Description: "Whether a user's policy, mode and preset may relax built-in rules.",
		Layers:      Organisation, Relaxes: true, Tightens: turnsOff,
	},
	{
		Key: CapturePromptText, Type: Bool, Default: "false",
		Description: "Whether the text of prompts is kept in the log, with secrets redacted.",
		Layers:      Anyone, Tightens: turnsOff,
	},
	{
		Key: MaskOutput, Type: Bool, Default: "true",
		Description: "Whether secrets in a tool's output are masked before the model sees them.",
		Layers:      Anyone, Tightens: turnsOn,
	},
	{
		Key: StopPrompts, Type: Bool, Default: "true",
		Description: "Whether a prompt that holds a live-looking key is stopped.",
		Layers:      Anyone, Tightens: turnsOn,
	},
	{
		// The hook is registered for 300 seconds, and must answer before they are up.
		Key: ApprovalTimeout, Type: Int, Min: 2, Max: 240, Default: "120",
		Description: "How long a dialog waits for an answer before the call is refused.",
		Layers:      Personal,
	},
	{
		Key: ApprovalDialog, Type: Enum, Choices: []string{"auto", "beam", "system"}, Default: "auto",
		Description: "Whose dialog asks: Beam's, or the system's. Auto takes the system's for a screen reader, or where Beam cannot draw.",
		Layers:      Personal,
	},
	{
		Key: LastingGrants, Type: Bool, Default: "true", Fallback: "false",
		Description: "Whether a person may allow a call for a whole session or project, or grant a rule beforehand.",
		Layers:      Anyone, Tightens: turnsOff,
	},
	{
		Key: OSAuthentication, Type: Bool, Default: "false",
		Description: "Whether the system must confirm that it is you for what undo cannot cover, lasting grants, pausing, removing a hook or a saved copy, and loosening a setting in the window.",
		Layers:      Personal, Tightens: turnsOn,
	},
	{
		Key: AllowPause, Type: Bool, Default: "true", Fallback: "false",
		Description: "Whether a person may pause Beam's questions for a time.",
		Layers:      Anyone, Tightens: turnsOff,
	},
	{
		Key: UndoEnabled, Type: Bool, Default: "true",
		Description: "Whether what a call would delete, overwrite or discard is saved first.",
		Layers:      Personal, Tightens: turnsOn,
	},
	{
		Key: UndoMegabytes, Type: Int, Min: 1, Max: 1 << 20, Default: "2048",
		Description: "How much disk the saved copies may take. Old copies of routine calls go first.",
		Layers:      Personal, Tightens: grows,
	},
	{
		Key: UndoDays, Type: Int, Min: 1, Max: 365, Default: "7",
		Description: "How many days the saved copies are kept.",
		Layers:      Personal, Tightens: grows,
	},
	{
		Key: RunReadable, Type: List, Default: "[]",
		Description: "More files, folders and sockets that a command under beam run may read, each beginning with / or ~/.",
		Layers:      Personal, Tightens: addsNothing,
	},
	{
		Key: RunWritable, Type: List, Default: "[]",
		Description: "More files and folders that a command under beam run may write, each beginning with / or ~/.",
		Layers:      Personal, Tightens: addsNothing,
	},
	{
		Key: RunVariables, Type: List, Default: "[]",
		Description: "Environment variables that a command under beam run gets although they hold a secret. A * stands for any text.",
		Layers:      Personal, Tightens: addsNothing,
	},
	{
		Key: KeyFileFallback, Type: Bool, Default: "true", Fallback: "false",
		Description: "Whether keys may be kept in a private file on a machine that has no keychain.",
		Layers:      Personal, Tightens: turnsOff,
	},
	{
		Key: StartAtLogin, Type: Bool, Default: "true",
		Description: "Whether Beam starts each time that the user logs in.",
		Layers:      Personal,
	},
	{
		Key: WindowTheme, Type: Enum, Choices: []string{"system", "light", "dark"}, Default: "system",
		Description: "Whether Beam's windows are light, dark, or as the desktop is.",
		Layers:      Personal,
	},
	{
		Key: AutoSetup, Type: Enum, Choices: []string{"auto", "on", "off"}, Default: "auto",
		Description: "Whether the service guards each agent that it finds, and puts back a removed hook. Auto is on where there are managed settings.",
		Layers:      Personal, Tightens: func(from, to Value) bool { return to == "on" || from == "off" },
	},
	{
		Key: WorkspaceURL, Type: String,
		Description: "The address of the team's workspace. In the managed layer, it is the only one that a device may join.",
		Layers:      Organisation,
	},
	{
		Key: EnrolmentToken, Type: String, Secret: true,
		Description: "The token with which the service joins that workspace by itself. It counts only in the managed layer.",
		Layers:      Organisation,
	},
	{
		Key: SendEvents, Type: Enum, Choices: []string{"all", "flagged", "none"}, Default: "all", Fallback: "none",
		Description: "Which events go to the workspace. Flagged ones are the calls that were or would be stopped or masked, and people's answers.",
		Layers:      Organisation, Tightens: func(from, to Value) bool { return to == "none" || from == "all" },
	},
	{
		Key: SendText, Type: Bool, Default: "true", Fallback: "false",
		Description: "Whether commands, paths, addresses and receipts go to the workspace, with secrets redacted.",
		Layers:      Organisation, Tightens: turnsOff,
	},
	{
		Key: SendPrompts, Type: Bool, Default: "false",
		Description: "Whether the text of prompts goes to the workspace, where the log keeps it.",
		Layers:      Organisation, Tightens: turnsOff,
	},
	{
		Key: SendTokens, Type: Bool, Default: "true", Fallback: "false",
		Description: "Whether the counts of tokens that models used go to the workspace.",
		Layers:      Organisation, Tightens: turnsOff,
	},
	{
		Key: SendServers, Type: Bool, Default: "true", Fallback: "false",
		Description: "Whether the list of MCP servers goes to the workspace.",
		Layers:      Organisation, Tightens: turnsOff,
	},
	{
		Key: Proxy, Type: String,
		Description: "The proxy, as http://USER:PASSWORD@HOST:PORT. Without it, HTTPS_PROXY and HTTP_PROXY apply.",
		Layers:      Personal, Conceal: concealPassword,
	},
	{
		Key: NoProxy, Type: List, Default: "[]",
		Description: "The hosts, domains and address ranges that are reached without the proxy.",
		Layers:      Personal,
	},
	{
		Key: ExtraCA, Type: String,
		Description: "Certificate authorities to trust beside the system's: PEM text, or the absolute path of a PEM file.",
		Layers:      Personal, Tightens: func(_, to Value) bool { return to == "" },
	},
	{
		Key: BrowserEnabled, Type: Bool, Default: "true", Fallback: "false",
		Description: "Whether agents may drive the browser through Beam.",
		Layers:      Anyone, Tightens: turnsOff,
	},
	{
		Key: AllowedSites, Type: List, Default: "[]", Fallback: `["none.invalid"]`,
		Description: "The only sites that agents may drive, each with its subdomains. While it is empty, all may be.",
		Layers:      Anyone, Check: checkSites, Tightens: allowsNoMore,
	},
	{
		Key: BlockedSites, Type: List, Default: "[]", Fallback: `["*"]`,
		Description: "The sites that agents may neither drive nor read, each with its subdomains.",
		Layers:      Anyone, Check: checkSites, Tightens: keepsAll,
	},
	{
		Key: ExtensionID, Type: String,
		Description: "The id of your organisation's own package of the extension, in place of Beam's. With it, the browser is set up at login.",
		Layers:      Personal, Check: CheckExtensionID,
	},
	{
		Key: AutoUpdate, Type: Bool, Default: "true",
		Description: "Whether Beam looks for a new release once a day, and installs it.",
		Layers:      Personal,
	},
	{
		Key: UpdateChannel, Type: Enum, Choices: []string{"stable", "beta"}, Default: "stable",
		Description: "Which releases are taken. Beta takes stable ones too.",
		Layers:      Personal,
	},
	{
		Key: UpdatePin, Type: String,
		Description: "The versions that may be installed, as a range such as ~1.4 or 1.4.2.",
		Layers:      Personal,
	},
	{
		Key: UpdateDelay, Type: Int, Min: 0, Max: 90, Default: "0",
		Description: "How many days a release must have been out before it is installed automatically.",
		Layers:      Personal,
	},
	{
		Key: UpdateSpread, Type: Int, Min: 0, Max: 90, Default: "0",
		Description: "Over how many more days a fleet's machines take their turns.",
		Layers:      Personal,
	},
	{
		Key: UpdatePrivileged, Type: Bool, Default: "false",
		Description: "Whether the system's own task updates a Beam that is installed for all users.",
		Layers:      Administrator,
	},
	{
		Key: UpdateFeed, Type: String,
		Description: "The address of the folder that releases come from, in place of the build's.",
		Layers:      Administrator, Conceal: concealPassword,
	},
	{
		Key: UpdateKeys, Type: List, Default: "[]",
		Description: "The minisign public keys that may sign the feed, in place of the build's.",
		Layers:      Administrator,
	},
	{
		Key: AdvisoryAPI, Type: String, Default: "https://api.osv.dev",
		Description: "The address of OSV's API, which is sent the names and versions of public packages.",
		Layers:      Personal, Conceal: concealPassword,
	},
	{
		Key: AdvisoryDownloads, Type: String, Default: "https://storage.googleapis.com/osv-vulnerabilities",
		Description: "The address of the folder with OSV's zips, from which the local database is built.",
		Layers:      Personal, Conceal: concealPassword,
	},
	{
		Key: AdvisoryKEV, Type: String, Default: "https://www.cisa.gov/sites/default/files/feeds/known_exploited_vulnerabilities.json",
		Description: "The address of CISA's catalogue of exploited vulnerabilities.",
		Layers:      Personal, Conceal: concealPassword,
	},
	{
		Key: AdvisoryOffline, Type: Bool, Default: "false", Fallback: "true",
		Description: "Whether packages are looked up only in the local database, so that no name leaves the machine.",
		Layers:      Personal, Tightens: turnsOn,
	},
	{
		Key: AdvisoryMaxAge, Type: Int, Min: 1, Max: 365, Default: "7",
		Description: "How many days old the local database may be before a check that relies on it fails.",
		Layers:      Personal,
	},
	{
		Key: PrivatePackages, Type: List, Default: "[]",
		Description: "The names of your own packages, as globs such as @acme or acme-*, beside those that come from a private registry.",
		Layers:      Personal,
	},
	{
		Key: PackageMirrors, Type: List, Default: "[]",
		Description: "The registries, by host or address, whose packages count as public.",
		Layers:      Personal,
	},
	{
		Key: SendPrivateNames, Type: Bool, Default: "false",
		Description: "Whether the names of private packages may go to a public service.",
		Layers:      Personal, Tightens: turnsOff,
	},
	{
		Key: InstallLookups, Type: Bool, Default: "true",
		Description: "Whether a package that an agent installs by name is looked up in its registry and among the advisories.",
		Layers:      Personal, Relaxes: true, Tightens: turnsOn,
	},
	{
		Key: NewPackageDays, Type: Int, Min: 0, Max: 365, Default: "7",
		Description: "For how many days after its first release an agent must ask to install a package.",
		Layers:      Anyone, Relaxes: true, Tightens: grows,
	},
	{
		Key: JevMode, Type: Enum, Choices: []string{"off", "observe", "enforce"}, Default: "off",
		Description: "Whether TypeSafe's Jev is sent each call that would pass, redacted, and whether it may stop one.",
		Layers:      saved, Tightens: enforces,
	},
	{
		Key: JevPrimitive, Type: Enum, Choices: []string{"noul", "score", "both"}, Default: "both",
		Description: "What Jev is asked: two questions of risk (noul), a grade of the damage (score), or both.",
		Layers:      saved, Tightens: func(_, to Value) bool { return to == "both" },
	},
	{
		Key: JevModel, Type: String, Default: "jev-latest",
		Description: "The version of Jev. Naming one keeps its answers from drifting.",
		Layers:      saved,
	},
	{
		Key: JudgeMode, Type: Enum, Choices: []string{"off", "observe", "enforce"}, Default: "off",
		Description: "Whether a judge of your own is sent each call that would pass, redacted, and whether it may stop one.",
		Layers:      saved, Tightens: enforces,
	},
	{
		Key: JudgeProvider, Type: Enum, Choices: []string{"none", "llm", "http"}, Default: "none",
		Description: "What that judge is: a language model (llm), or a decision service (http).",
		Layers:      saved,
	},
	{
		Key: JudgeURL, Type: String,
		Description: "The address of the decision service, or of the model's API if that is not OpenAI's.",
		Layers:      saved, Conceal: concealPassword,
	},
	{
		Key: JudgeModel, Type: String,
		Description: "The model that judges. A known provider's small one is the default.",
		Layers:      saved,
	},
	{
		Key: JudgeTimeout, Type: Int, Min: 500, Max: 15000, Default: "3000",
		Description: "How many milliseconds that judge has to answer.",
		Layers:      saved,
	},
	{
		Key: AssistantEnabled, Type: Bool, Default: "true", Fallback: "false",
		Description: "Whether the assistant may be used. It is off all the same until a provider is chosen.",
		Layers:      Anyone, Tightens: turnsOff,
	},
	{
		Key: AssistantProvider, Type: Enum, Choices: assistantProviders, Default: "none",
		Description: "Whose model the assistant asks. Ollama, and a custom server on loopback, keep the conversation on this machine.",
		Layers:      saved, Tightens: func(_, to Value) bool { return to == "none" },
	},
	{
		Key: AssistantModel, Type: String,
		Description: "The assistant's model. A hosted provider's small one is the default.",
		Layers:      saved,
	},
	{
		Key: AssistantURL, Type: String,
		Description: "The address of the model's API, in place of the provider's own.",
		Layers:      saved, Conceal: concealPassword, Tightens: clears,
	},
	{
		Key: AssistantContext, Type: Bool, Default: "true", Fallback: "false",
		Description: "Whether the assistant may read what is on this machine: the log, notes, file names, the screen. The console calls it ai-context.",
		Layers:      Anyone, Tightens: turnsOff,
	},
	{
		Key: AssistantAutoRun, Type: Bool, Default: "false",
		Description: "Run tools automatically: whether the assistant may change things without asking. Policy still applies.",
		Layers:      saved, Tightens: turnsOff,
	},
	{
		Key: AssistantToolsOff, Type: List, Default: "[]", Fallback: `["*"]`,
		Description: "The tools that the assistant does not have, each a name or a glob such as mcp_*.",
		Layers:      Anyone, Check: checkTools, Tightens: keepsAll,
	},
	{
		Key: AssistantServers, Type: Object, Default: "{}",
		Description: "The MCP servers whose tools join a chat. Each member is a name and the shell command that starts it.",
		Layers:      saved, Check: checkServers, Conceal: concealCommands, Tightens: func(_, to Value) bool { return to == "{}" },
	},
	{
		Key: AssistantCalendar, Type: String, Secret: true,
		Description: "The calendar that the assistant may read: the absolute path of an ICS file, or its https or webcal address.",
		Layers:      saved,
	},
	{
		Key: AssistantSearch, Type: String, Default: "https://lite.duckduckgo.com/lite/",
		Description: "Where the assistant's web searches go. It must answer as DuckDuckGo Lite does.",
		Layers:      saved, Conceal: concealPassword,
	},
	{
		Key: MinimumAge, Type: Int, Min: 0, Max: 8760, Default: "24",
		Description: "How many hours old a version must be before beam add package installs it. Until this is set, a younger dependency with no install script only warns.",
		Layers:      Personal | 1<<Project, Tightens: grows,
	},
	{
		Key: MinimumAgeExclude, Type: List, Default: "[]",
		Description: "Your own packages, as globs such as @acme or acme-*, which may be of any age.",
		Layers:      Personal, Tightens: func(_, to Value) bool { return to == "[]" },
	},
	{
		Key: PackageExceptions, Type: List, Default: "[]",
		Description: "The findings that do not count, each as NAME@VERSION RULE, with an optional until YYYY-MM-DD.",
		Layers:      Personal, Relaxes: true, Tightens: func(_, to Value) bool { return to == "[]" },
	},
	{
		Key: RequireAdvisories, Type: Bool, Default: "false",
		Description: "Whether a package scan or install fails when known vulnerabilities cannot be looked up.",
		Layers:      Personal | 1<<Project, Tightens: turnsOn,
	},
	{
		Key: MonitorFiles, File: MonitorFile, Type: List, Default: "[]",
		Description: "The log files that the monitor follows. Each may be a glob.",
		Layers:      Anyone,
	},
	{
		Key: MonitorApp, File: MonitorFile, Type: String,
		Description: "The app's folder, from which its stack is detected. Its dependencies are checked daily.",
		Layers:      Anyone,
	},
	{
		Key: MonitorStack, File: MonitorFile, Type: String,
		Description: "The app's framework, such as django. Attacks on others are only counted.",
		Layers:      Anyone,
	},
	{
		Key: MonitorLevel, File: MonitorFile, Type: Enum, Choices: []string{"light", "standard", "strict"}, Default: "standard",
		Description: "How little it takes to raise an alert or to pause a sender.",
		Layers:      Operator,
	},
	{
		Key: MonitorMaxCPU, File: MonitorFile, Type: Int, Min: 1, Max: 100, Default: "25",
		Description: "How much of one core the monitor may use, in percent.",
		Layers:      Anyone,
	},
	{
		Key: MonitorLLM, File: MonitorFile, Type: Object, Default: "{}",
		Description: "The model that gives a second opinion: provider, model, baseUrl and apiKeyEnv. A project may name only a known provider and a model.",
		Layers:      Anyone, Check: checkLLM,
	},
	{
		Key: MonitorWebhooks, File: MonitorFile, Type: Object, Default: "{}",
		Description: "Where alerts go, by name. Each has url or urlEnv, and may have minSeverity and secretEnv.",
		Layers:      Operator, Check: checkWebhooks, Conceal: concealWebhooks,
	},
	{
		Key: MonitorProxies, File: MonitorFile, Type: List, Default: "[]",
		Description: "The addresses and ranges of your proxies, whose word on a client's address is believed.",
		Layers:      Operator,
	},
	{
		Key: MonitorTokens, File: MonitorFile, Type: Int, Min: 0, Max: 1 << 30, Default: "0",
		Description: "How many LLM tokens one user may spend in an hour. With 0 the level decides.",
		Layers:      Operator,
	},
	{
		Key: MonitorMetrics, File: MonitorFile, Type: String,
		Description: "The HOST:PORT on which the monitor serves Prometheus metrics.",
		Layers:      Operator,
	},
	{
		Key: PauseMode, File: MonitorFile, Type: Enum, Choices: []string{"off", "dry-run", "on"}, Default: "dry-run",
		Description: "Whether attackers are paused, or only listed. A pause made by hand applies in every mode.",
		Layers:      Operator,
	},
	{
		Key: PauseAllow, File: MonitorFile, Type: List, Default: "[]",
		Description: "The addresses and ranges that are never paused.",
		Layers:      Operator,
	},
	{
		Key: DenyFile, File: MonitorFile, Type: String,
		Description: "The file that lists the addresses paused from the whole app, and from sign-in routes unless those have a file.",
		Layers:      Operator,
	},
	{
		Key: AuthDenyFile, File: MonitorFile, Type: String,
		Description: "The file that lists the addresses paused from sign-in routes.",
		Layers:      Operator,
	},
	{
		Key: LLMDenyFile, File: MonitorFile, Type: String,
		Description: "The file that lists the addresses paused from LLM routes.",
		Layers:      Operator,
	},
	{
		Key: DenyFormat, File: MonitorFile, Type: Enum, Choices: []string{"nginx", "plain"}, Default: "nginx",
		Description: "How the deny files are written: as nginx's deny lines, or as one address a line.",
		Layers:      Operator,
	},
	{
		Key: DenyReload, File: MonitorFile, Type: String,
		Description: "The shell command that is run after a deny file changes.",
		Layers:      Personal,
	},
}

func turnsOn(_, to Value) bool  { return to.Bool() }
func turnsOff(_, to Value) bool { return !to.Bool() }
func grows(from, to Value) bool { return to.Int() >= from.Int() }

// Loosens reports whether a value, as a person typed it, would make Beam less safe. One that will be refused does not.
func (s *Setting) Loosens(from Value, typed string) bool {
	to, err := s.parse(typed)
	return err == nil && s.Tightens != nil && !s.tightens(from, to)
}
