package install

import "path/filepath"

// Several unrelated programs front the Jev service, and they share no hook.
var jev = Agent{Name: "jev", Title: "Jev's CLIs", programs: []string{"jev", "jev-cli", "jev-axi", "jev-guard"}}

// JevStatus says whether any of Jev's CLIs is there.
func JevStatus(host Host) Status {
	status := Status{Agent: jev.Name, Title: jev.Title, State: NotFound}
	for _, program := range jev.programs {
		if (Site{Agent: &jev, Dir: filepath.Join(host.folder("XDG_CONFIG_HOME", ".config"), program)}).Found(host) {
			status.State = ListedOnly
		}
	}
	return status
}
