package console_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/effects/console"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/policy"
)

func explain(f *guardtest.Fixture, dialect, command string) policy.Decision {
	a := guardtest.Shell(command)
	a.Dir, a.Dialect = f.Dir, dialect
	return f.Gate().Explain(a)
}

func wantRule(t *testing.T, f *guardtest.Fixture, c example) {
	t.Helper()
	d := explain(f, c.Dialect, c.Command)
	if d.Verdict.Stops() != (c.Rule != "") || c.Rule != "" && d.Rule != c.Rule || strings.Contains(d.Receipt, "Beam failed") {
		t.Errorf("%s: %.300s\n\twant %q, got %s by %q: %.300s", c.Dialect, c.Command, c.Rule, d.Verdict, d.Rule, d.Receipt)
	}
}

func TestEachCommandGetsItsRule(t *testing.T) {
	f := guardtest.New(t)
	for _, c := range readCases(t) {
		wantRule(t, f, c)
	}
}

func TestTheProjectSeenFromWindows(t *testing.T) {
	f := guardtest.New(t)
	for _, server := range []string{`\\wsl$\Ubuntu`, `\\wsl.localhost\Debian`, `\\?\UNC\wsl$\Ubuntu`} {
		root := server + strings.ReplaceAll(f.Project.Root, "/", `\`)
		for folder, rule := range map[string]string{"SRC": "loss.delete", "dist": ""} {
			wantRule(t, f, example{Dialect: action.PowerShell, Command: "ri -r '" + root + `\` + folder + "'", Rule: rule})
		}
	}
}

func TestScriptsAsPeopleSaveThem(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	forms := []func(string) string{crlf, strings.ToUpper, strings.TrimSpace,
		func(text string) string { return "\ufeff" + text },
		func(text string) string {
			data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+crlf(text))))
			return string(data)
		}}
	const script = "<#\n.SYNOPSIS\nTidies.\n#>\n[CmdletBinding()]\nparam(\n  [ValidateSet('a]', 'b')]\n  [string] $Kind,\n  [string] $Name = 'TARGET'\n)\n" +
		"$root = Split-Path -Parent $PSScriptRoot\nif (-not $Kind)\n{\n  Remove-Item (Join-Path $root $Name) `\n    -Recurse\n}\nelse { exit 1 }\n"
	const batch = "@echo off\nsetlocal EnableDelayedExpansion\ncd /d \"%~dp0..\"\nif \"%~1\"==\"\" goto tidy\nexit /b 1\n\n:tidy\n" +
		"for %%d in (build TARGET) do (\n  :: one at a time\n  set \"D=%%d\"\n  call :remove \"!D!\"\n)\ngoto :eof\nrd /s /q notes\n\n:remove\nrd /s ^\n /q %1\n"
	f := guardtest.New(t)
	for _, save := range forms {
		for target, rule := range map[string]string{"src": "loss.delete", "dist": ""} {
			f.Project.Write("tools/tidy.ps1", save(strings.ReplaceAll(script, "TARGET", target)))
			f.Project.Write("tools/tidy.cmd", strings.ReplaceAll(save(strings.ReplaceAll(batch, "TARGET", target)), "%~DP0", "%~dp0"))
			for _, c := range []example{
				{Dialect: action.PowerShell, Command: `.\tools\tidy.ps1`}, {Dialect: action.PowerShell, Command: `& "$PWD\TOOLS\tidy.cmd"`},
				{Dialect: action.Cmd, Command: `tools\tidy`}, {Dialect: action.Cmd, Command: `powershell -ep bypass -File tools\tidy.ps1`},
				{Command: "pwsh tools/tidy.ps1"}, {Command: "./tools/tidy.cmd"},
			} {
				c.Rule = rule
				wantRule(t, f, c)
			}
		}
	}
}

func TestWorkIsBounded(t *testing.T) {
	f := guardtest.New(t)
	const many = 100_000
	for dialect, commands := range map[string][]string{
		action.PowerShell: {strings.Repeat("(", many), strings.Repeat(`"$(`, many), strings.Repeat("1+", many) + "1", strings.Repeat("-not ", many) + "1",
			"$a" + strings.Repeat(".b", many), strings.Repeat("a && ", many) + "a", strings.Repeat("[", many), "a" + strings.Repeat(" >b", many),
			"$a='aa'" + strings.Repeat("; $a=$a,$a", 100) + "; echo \"$a\"", "$a=@{}; $a.a=$a; \"$a\"", "$c='iex $c'; iex $c",
			"$b={1 | % $b}; & $b", strings.Repeat("while($x){", 40) + strings.Repeat("}", 40),
			strings.Repeat("class a { b() {", many), strings.Repeat("@{a=", many), strings.Repeat("if (1) {} else", many), strings.Repeat("[a(\"$(", many),
			"$a='a'" + strings.Repeat("; $a=[Convert]::ToBase64String([Text.Encoding]::Unicode.GetBytes($a))", 100),
			"$c='$($x.ExpandString($c))'; $x.ExpandString($c)", strings.Repeat("echo a;", 4*many)},
		action.Cmd: {strings.Repeat("(", many), strings.Repeat("if a==a ", many), strings.Repeat("call ", many) + "a", strings.Repeat("cmd /c ", many),
			"set A=aaaa" + strings.Repeat("\nset A=%A%%A%", 100), strings.Repeat("for %a in (1 2 3 4) do ", 40) + "echo",
			strings.Repeat("start ", many), strings.Repeat("echo a&", 4*many), strings.Repeat("a^\n", 8*many)},
	} {
		for _, command := range commands {
			wantRule(t, f, example{Dialect: dialect, Command: command, Rule: "unchecked"})
		}
	}
}

func TestFields(t *testing.T) {
	if got, want := console.Fields(`a  "b c"d "" "e \"f\" g" "h""i" "j\"`, true), []string{"a", "b cd", "", `e "f" g`, `h"i`, `j\`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func fuzz(f *testing.F, dialect string) {
	fixture := guardtest.New(f)
	for _, c := range readCases(f) {
		if c.Dialect == dialect {
			f.Add(c.Command)
		}
	}
	f.Fuzz(func(t *testing.T, command string) {
		if d := explain(fixture, dialect, command); strings.Contains(d.Receipt, "Beam failed") {
			t.Error(d.Receipt)
		}
	})
}

func FuzzPowerShell(f *testing.F) { fuzz(f, action.PowerShell) }
func FuzzCmd(f *testing.F)        { fuzz(f, action.Cmd) }
