package autostart

import (
	"slices"
	"strings"
	"testing"

	"howett.net/plist"
)

func TestOddPathsStayOneArgument(t *testing.T) {
	argv := []string{"/opt/my apps/beam", "--home", "/a \"$b\" `c` 5% <&> \\"}
	for f, want := range map[form]string{
		desktopEntry: `"/opt/my apps/beam" "--home" "/a \\"\\$b\\" ` + "\\\\`c\\\\`" + ` 5%% <&> \\\\"`,
		systemdUnit:  `:"/opt/my apps/beam" "--home" "/a \"$b\" ` + "`c`" + ` 5%% <&> \\"`,
	} {
		if content, err := f.render(argv); err != nil || f.command(content) != want {
			t.Errorf("%v, want %s in:\n%s", err, want, content)
		}
	}
	content, _ := launchAgent.render(argv)
	var agent struct{ ProgramArguments []string }
	if _, err := plist.Unmarshal([]byte(content), &agent); err != nil || !slices.Equal(agent.ProgramArguments, argv) {
		t.Errorf("%v:\n%s", err, content)
	}
	const want = `"C:\Program Files\Beam\beam-tray.exe" "--home" "D:\\"`
	if line, err := runValue.render([]string{`C:\Program Files\Beam\beam-tray.exe`, "--home", `D:\`}); line != want {
		t.Errorf("%s, %v", line, err)
	}
}

func TestWhatCannotBeWrittenIsRefused(t *testing.T) {
	for _, f := range []form{desktopEntry, systemdUnit, launchAgent, runValue} {
		if content, err := f.render([]string{"/beam", "/a\nExecStartPre=/other"}); err == nil {
			t.Errorf("a new line went into:\n%s", content)
		}
	}
	if _, err := runValue.render([]string{strings.Repeat("a", maxRunValue)}); err == nil {
		t.Error("a command that Windows would skip was taken")
	}
}

func TestTheProgramOfAnInstallersItem(t *testing.T) {
	agent, _ := launchAgent.render([]string{"/Applications/Beam.app/beam-tray", "--home"})
	for _, c := range []struct {
		form          form
		content, want string
	}{
		{desktopEntry, "[Desktop Entry]\nTryExec=/other\nExec=/usr/bin/beam-tray\n", "/usr/bin/beam-tray"},
		{systemdUnit, "[Service]\nExecStart=/usr/bin/beam service run\n", "/usr/bin/beam"},
		{launchAgent, agent, "/Applications/Beam.app/beam-tray"},
		{launchAgent, "<plist>", ""},
		{runValue, `"C:\Program Files\Beam\beam-tray.exe"`, `C:\Program Files\Beam\beam-tray.exe`},
	} {
		if got := c.form.program(c.content); got != c.want {
			t.Errorf("got %q from %s", got, c.content)
		}
	}
}
