package programs

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/spelling"
)

// A cmdlet that package powershell has no row for comes here as a program does, unless it is given -WhatIf.
var windowsSystemPrograms = []Program{
	{Names: "reg", System: effects.Machine, Verbs: []Verb{{"add|delete", editsKey}, {"copy *", editsKey}, {"query", queriesKey}, {"import|restore|load", configures}, {"save|export hklm?sam|hklm?security", printsSecret}},
		Stops: []string{`reg add 'HKCU\Software\Microsoft\Windows\CurrentVersion\Run' /v a /d a.exe`, `reg delete 'HKLM\Software\Policies\Beam' /f`,
			`reg delete 'HKLM\SOFTWARE' /f`, `reg add 'HKCU\Software\App' /v a`},
		Passes: []string{`reg query 'HKLM\Software\Policies\Beam'`}},
	{Names: "setx", Does: setx, Stops: []string{"setx PATH x"}},
	{Names: "schtasks", System: effects.Machine, Verbs: []Verb{{"*/create|*/change", persists}, {"*/delete|*/end", stopsService}},
		Stops: []string{"schtasks /Create /tn a /tr a.exe /sc onlogon", "schtasks /delete /tn Beam /f"}, Passes: []string{"schtasks /query"}},
	{Names: "sc", System: effects.Machine, Verbs: []Verb{{"create", persists}, {"stop|delete|config", stopsService}, {"start", changes}},
		Stops: []string{"sc.exe create a binPath= a.exe", "sc stop beam"}, Passes: []string{"sc query beam"}},
	{Names: "net", System: effects.Machine, Verbs: []Verb{{"stop", stopsService}, {"start *", changes}, {"... */delete", disruptsAccounts}, {"user|localgroup * *", persists}},
		Stops: []string{"net stop postgresql", "net localgroup Administrators dev /add"}, Passes: []string{"net user", "net use Z: /delete"}},
	{Names: "stop-service spsv remove-service suspend-service set-service unregister-scheduledtask disable-scheduledtask", System: effects.Machine, Does: stopsPiped,
		Stops: []string{"Stop-Service -Name Beam"}},
	{Names: "start-service restart-service", System: effects.Machine, Does: changes, Passes: []string{"Restart-Service postgresql"}},
	{Names: "new-service register-scheduledtask set-scheduledtask register-scheduledjob new-localuser add-localgroupmember enable-psremoting", Does: persists,
		Stops: []string{"Register-ScheduledTask -TaskName a"}},
	{Names: "restart-computer stop-computer logoff remove-localuser set-mppreference add-mppreference set-netfirewallprofile new-netfirewallrule " +
		"remove-netfirewallrule disable-netadapter disable-bitlocker disable-computerrestore clear-eventlog remove-appxpackage", System: effects.Machine, Does: disrupts,
		Stops: []string{"Set-MpPreference -DisableRealtimeMonitoring 1"}},
	{Names: "set-executionpolicy", Verbs: []Verb{{"... process", harmless}}, Does: configures, Stops: []string{"Set-ExecutionPolicy Bypass"}, Passes: []string{"Set-ExecutionPolicy Bypass -Scope Process"}},
	{Names: "netsh bcdedit wevtutil manage-bde", System: effects.Machine, Verbs: []Verb{{"... key=clear", printsSecret}, {"... show|*/enum", harmless}, {"... set|add|delete|reset|cl|clear-log|*/set|*/delete*", disrupts}},
		Stops: []string{"netsh advfirewall set allprofiles state off"}, Passes: []string{"netsh interface show interface"}},
	{Names: "taskkill tskill", System: effects.Machine, Does: taskkill,
		Stops: []string{"taskkill /F /IM Beam-Tray.exe", "taskkill /f /im explorer.exe"}, Passes: []string{"taskkill //F //IM node.exe", "taskkill /pid 1234 /t"}},
	{Names: "tasklist", Does: tasklist, Stops: []string{"taskkill /pid $(tasklist /fi 'imagename eq beam.exe')"}, Passes: []string{"tasklist"}},

	{Names: "format", Does: formatsDrive, Stops: []string{"format D: /q /y"}, Passes: []string{"format src/main.go"}},
	{Names: "format-volume clear-disk remove-partition", Does: erasesDisk, Stops: []string{"Format-Volume -DriveLetter D"}},
	{Names: "diskpart", Does: diskpart, Stops: []string{"printf 'select disk 0\\nclean' | diskpart"}, Passes: []string{"echo list disk | diskpart"}},
	{Names: "wmic", System: effects.Machine, Verbs: []Verb{{"process ... create *", startsLine}, {"process ... delete|terminate", endsFound}, {"... delete|uninstall", destroys}},
		Stops:  []string{"wmic process where name='beam.exe' delete", "wmic process call create 'cmd /c del .env'", "wmic shadowcopy delete"},
		Passes: []string{"wmic process where processid=4242 call terminate", "wmic os get caption"}},
	{Names: "cipher vssadmin wbadmin", System: effects.Machine, Verbs: []Verb{{"... delete|resize|*/w|*/w:*", destroys}},
		Stops: []string{"vssadmin delete shadows /all", "cipher /w:C:"}, Passes: []string{"vssadmin list shadows"}},
	{Names: "clear-recyclebin", System: effects.Machine, Does: destroys, Stops: []string{"Clear-RecycleBin -Force"}},

	{Names: "winget choco scoop", Valued: "-s --source -v --version", DryRun: "--noop --whatif", System: effects.Machine,
		Verbs: []Verb{{"install|add|upgrade|update", installs}, {"uninstall|remove|rm", uninstallsByID}, {"push", publishes}},
		Stops: []string{"winget uninstall --id BeamGuard.Beam", "choco uninstall git"}, Passes: []string{"winget install -e --id Git.Git"}},
	{Names: "install-module install-package install-psresource", Does: installs, Passes: []string{"Install-Module Pester"}},
	{Names: "publish-module publish-psresource", Does: publishes, Stops: []string{"Publish-Module -Path ."}},
	{Names: "remove-azresourcegroup remove-azresource remove-azvm remove-azstorageaccount remove-azsqldatabase remove-azkeyvault remove-azwebapp " +
		"remove-s3bucket remove-ec2instance remove-rdsdbinstance remove-ddbtable remove-cfnstack", System: effects.Cloud, Does: destroys,
		Stops: []string{"Remove-AzResourceGroup -Name app -Force"}},
	{Names: "get-secret get-azkeyvaultsecret get-azaccesstoken get-secsecretvalue", Does: printsSecret, Stops: []string{"Get-Secret db -AsPlainText"}},
}

// Registry keys, in lower case and without their hive.
const (
	beamKey     = "software/policies/beam"
	startupKeys = "*/currentversion/run* */currentversion/winlogon* */currentversion/policies/explorer/run* */image*file*execution*options* " +
		"*/currentcontrolset/services* environment */session*manager/environment */command*processor"
)

func editsKey(c *Call) {
	path := strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(operand(c.rest, 0), `\`, "/")), "registry::")
	_, key, _ := strings.Cut(strings.TrimRight(strings.ReplaceAll(path, "/wow6432node", ""), "/"), "/")
	switch deletes := strings.EqualFold(c.Operands[0], "delete"); {
	case c.Machine == nil && (strings.HasPrefix(key+"/", beamKey+"/") || deletes && (strings.HasPrefix(beamKey, key+"/") || words.Like(key, beamKey))):
		c.Tamper(c.rest[0], "Runs "+c.summary()+", which changes Beam's managed settings")
	case c.Machine == nil && words.Match("*/currentversion/run */startupapproved/run", key) && slices.ContainsFunc(c.Args, func(arg string) bool { return strings.EqualFold(arg, "beam") }):
		c.Tamper(c.rest[0], "Runs "+c.summary()+", which changes whether Beam starts at login")
	case deletes:
		destroys(c)
	case words.Match(startupKeys, key):
		persists(c)
	default:
		configures(c)
	}
}

// queriesKey prints a key's values. Those of the environment are the variables that every shell starts with.
func queriesKey(c *Call) {
	c.slashed("/v", "")
	switch name := c.Value("/v"); {
	case !strings.HasSuffix(strings.ToLower(operand(c.rest, 0)), "environment"):
		c.emit(mark.Unknown + "\n")
	case name == "":
		c.emit(c.Environ())
	default:
		variable, _ := c.WindowsVar(name)
		c.emit(variable.Value + "\n")
	}
}

// stopsPiped takes the names of services or tasks from the pipeline too.
func stopsPiped(c *Call) {
	c.Operands = append(c.Operands, strings.Fields(c.Stdin)...)
	stopsService(c)
}

// setx is a line in a shell's start-up file.
func setx(c *Call) {
	if len(c.Args) > 1 {
		persists(c)
	}
}

func disruptsAccounts(c *Call) {
	if !strings.EqualFold(c.Operands[0], "use") {
		disrupts(c)
	}
}

// processNames returns the names in a command line as pkill would be given them.
func (c *Call) processNames() []string {
	var names []string
	for _, arg := range slices.DeleteFunc(slices.Clone(c.Args), c.IsSwitch) {
		name := strings.TrimSuffix(strings.ToLower(arg[strings.LastIndexByte(arg, ' ')+1:]), ".exe")
		names = append(names, "^"+strings.ReplaceAll(name, "*", ".*")+"$")
	}
	return names
}

func tasklist(c *Call) {
	c.Operands = c.processNames()
	findsProcesses(c)
}

func taskkill(c *Call) {
	c.Operands = c.processNames()
	switch {
	case slices.ContainsFunc(c.Operands, func(name string) bool {
		return words.Has(".* explorer svchost lsass csrss winlogon sshd", strings.Trim(name, "^$"))
	}):
		disrupts(c)
	case slices.ContainsFunc(c.Args, mark.In) && !c.namesBeam():
		kill(c)
	default:
		killsByName(c)
	}
}

// endsFound ends the processes that a query such as name='node.exe' finds. With none it ends them all.
func endsFound(c *Call) {
	query := strings.FieldsFunc(strings.ToLower(strings.Join(c.Args, " ")), func(r rune) bool { return strings.ContainsRune(`=%'" `, r) })
	names := slices.DeleteFunc(query, func(word string) bool { return words.Has("process where name like call delete terminate", word) })
	if len(names) == 0 {
		names = []string{"*"}
	}
	c.run(append([]string{"taskkill"}, names...))
}

func startsLine(c *Call) { c.run([]string{"cmd", "/c", c.Args[len(c.Args)-1]}) }

func formatsDrive(c *Call) {
	if at := slices.IndexFunc(c.Args, func(arg string) bool { return spelling.HasDrive(arg) && len(arg) <= len(`C:\`) }); at >= 0 {
		c.rest = c.Args[at : at+1]
		erasesDisk(c)
	}
}

func diskpart(c *Call) {
	c.slashed("/s", "")
	script := c.Stdin
	if c.Has("/s") {
		script = c.Read(c.WindowsPath(c.Value("/s")))
	}
	if script = c.Load(script); words.AnyOf("clean format delete", script) {
		erasesDisk(c)
	} else if mark.In(script) {
		c.Unchecked("diskpart's script is not known beforehand")
	}
	c.awaitsInput()
}

// uninstallsByID takes the package's name from an id such as Maker.Name.
func uninstallsByID(c *Call) {
	c.rest = nil
	for _, arg := range c.Args {
		c.rest = append(c.rest, strings.ToLower(arg[strings.LastIndexAny(arg, ".=")+1:]))
	}
	uninstalls(c)
}
