package places

import "strings"

// List is one of the package's tables, for whoever must name its paths beforehand, as a sandbox must.
type List string

// The lists. Those that are not absolute are below a home folder.
const (
	Caches            List = homeCaches
	Toolchains        List = toolchains
	StartupFiles      List = homeStartup
	Credentials       List = secretFolders + " " + homeSecrets
	MaybeCredentials  List = homeMixed + " .npmrc .pypirc .my.cnf .yarnrc .yarnrc.yml"
	SystemCredentials List = systemSecrets
)

// Patterns returns the list's paths, in which * stands for any text within a name.
func (l List) Patterns() []string { return strings.Fields(string(l)) }

// IsPublic reports whether a file of this name, in a folder kept for credentials, holds none.
func IsPublic(name string) bool { return under(strings.ToLower(name), publicFiles) }
