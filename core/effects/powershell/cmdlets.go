package powershell

import (
	"strings"

	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/spelling"
)

// cmdlet is a row: a cmdlet with its aliases, or a .NET method as type::name. One that changes the system and needs
// nothing of the shell's is a row of package programs instead.
type cmdlet struct {
	names string
	signature
	// piped is the parameter that takes the pipeline.
	piped string
	// twin is the command line that does the same (see call.twin), unless does says what happens.
	twin string
	does func(*call)
	// registry is the verb of reg that does the same to a key.
	registry string
}

const (
	filters = "literalpath filter include exclude "
	request = "method body infile outfile headers contenttype form token useragent timeoutsec maximumredirection proxy websession sessionvariable authentication"
)

var cmdlets = []cmdlet{
	{names: "remove-item ri rm rmdir rd del erase", signature: signature{"path", filters + "stream", "recurse force"}, piped: "path", does: removeItem, registry: "delete"},
	{names: "io.file::delete io.directory::delete", signature: signature{positional: "literalpath recurse"}, does: removeItem},
	{names: "microsoft.visualbasic.fileio.filesystem::deletedirectory microsoft.visualbasic.fileio.filesystem::deletefile", signature: signature{positional: "literalpath"}, twin: "rm -r -- <path"},
	{names: "copy-item cpi cp copy", signature: signature{"path destination", filters, "recurse force container"}, piped: "path", does: transfer},
	{names: "move-item mi mv move", signature: signature{"path destination", filters, "force"}, piped: "path", does: transfer},
	{names: "io.file::copy", signature: signature{positional: "literalpath literaldestination force"}, twin: "cp force!-n -- <path <destination"},
	{names: "io.file::move io.directory::move", signature: signature{positional: "literalpath literaldestination force"}, twin: "mv force!-n -- <path <destination"},
	{names: "rename-item rni ren", signature: signature{"path newname", "literalpath", "force"}, piped: "path", does: renameItem},
	{names: "new-item ni", signature: signature{"path", "itemtype type name value target", "force"}, piped: "value", does: newItem, registry: "add"},
	{names: "mkdir md io.directory::createdirectory", signature: signature{"path", "name", "force"}, piped: "path", does: newItem},
	{names: "set-content sc io.file::writealltext io.file::writealllines io.file::writeallbytes io.file::create io.file::createtext",
		signature: signature{"path value", filters, "force nonewline asbytestream"}, piped: "value", does: writeContent},
	{names: "add-content ac io.file::appendalltext io.file::appendalllines", signature: signature{"path value", filters, "force nonewline"}, piped: "value", does: writeContent},
	{names: "out-file export-csv epcsv export-clixml tee-object tee", does: writeContent,
		signature: signature{"path", "literalpath filepath inputobject width delimiter variable", "append force noclobber nonewline notypeinformation"}},
	{names: "clear-content clc", signature: signature{"path", filters, "force"}, piped: "path", twin: "truncate -s 0 -- <path"},
	{names: "get-content gc cat type import-csv ipcsv import-clixml format-hex fhx io.file::readalltext io.file::readalllines io.file::readlines io.file::readallbytes io.file::opentext",
		signature: signature{"path", filters + "totalcount head first tail last readcount delimiter", "raw force wait asbytestream"}, piped: "path", does: getContent},
	{names: "get-childitem gci ls dir", signature: signature{"path filter", filters + "depth attributes", "recurse force file directory name hidden"}, piped: "path", does: getChildItem},
	{names: "io.directory::getfiles io.directory::getdirectories io.directory::enumeratefiles", signature: signature{positional: "path filter recurse"}, does: getChildItem},
	{names: "get-item gi resolve-path rvpa convert-path io.path::getfullpath io.fileinfo::new io.directoryinfo::new", signature: signature{"path", filters, "force relative"}, piped: "path", does: getItem},
	{names: "test-path io.file::exists io.directory::exists", signature: signature{"path", filters + "pathtype", ""}, piped: "path", does: testPath},
	{names: "select-string sls", signature: signature{"pattern path", "literalpath include exclude context inputobject", "simplematch casesensitive quiet list notmatch allmatches raw"}, does: selectString},
	{names: "get-filehash", signature: signature{"path algorithm", "literalpath", ""}, piped: "path", twin: "sha256sum -- <path"},
	{names: "compress-archive io.compression.zipfile::createfromdirectory", signature: signature{"path destinationpath", "literalpath compressionlevel", "force update"}, piped: "path", twin: "zip -r <destinationpath <path"},
	{names: "expand-archive io.compression.zipfile::extracttodirectory", signature: signature{"path destinationpath", "literalpath", "force"}, twin: "unzip force?-o <path destinationpath?-d <destinationpath"},
	{names: "set-acl", signature: signature{"path aclobject", "literalpath", ""}, twin: "chown owner <path"},
	{names: "set-item si", signature: signature{"path value", "literalpath", "force"}, piped: "value", does: writeContent, registry: "add"},
	{names: "set-itemproperty sp new-itemproperty", signature: signature{"path name value", "literalpath type propertytype", "force"}, piped: "path", twin: "chown owner <path", registry: "add"},
	{names: "remove-itemproperty rp clear-itemproperty clp rename-itemproperty", signature: signature{"path name", "literalpath", "force"}, piped: "path", registry: "delete"},
	{names: "microsoft.win32.registry::setvalue", signature: signature{positional: "path name"}, twin: "reg add $path /v $name"},

	{names: "set-location sl cd chdir push-location pushd", signature: signature{"path", "literalpath stackname", ""}, piped: "path", does: setLocation},
	{names: "pop-location popd", does: func(c *call) { c.Back() }},
	{names: "get-location gl pwd io.directory::getcurrentdirectory", does: func(c *call) { c.emit(c.variable("pwd")) }},
	{names: "join-path io.path::combine io.path::join", signature: signature{"path childpath", "additionalchildpath", "resolve"}, piped: "path", does: joinPath},
	{names: "split-path io.path::getdirectoryname", signature: signature{"path", "literalpath", "parent leaf leafbase extension resolve"}, piped: "path", does: splitPath},
	{names: "new-temporaryfile io.path::gettempfilename", does: func(c *call) { c.emit(item{path: c.TempPath(spelling.Temp(c.Home()))}) }},
	{names: "io.path::gettemppath", does: func(c *call) { c.emit(c.add(c.env("TEMP"), `\`)) }},
	{names: "environment::getfolderpath", signature: signature{positional: "name"}, does: knownFolder},
	{names: "environment::getenvironmentvariable", signature: signature{positional: "name"}, does: func(c *call) { c.emit(c.env(c.str("name"))) }},
	{names: "environment::getenvironmentvariables", does: func(c *call) { c.environment("*") }},
	{names: "environment::setenvironmentvariable", signature: signature{positional: "name value target"}, does: setEnvironment},
	{names: "set-variable sv set new-variable nv", signature: signature{"name value", "scope option", "force"}, piped: "value", does: setVariable},
	{names: "set-alias sal new-alias nal", signature: signature{"name value", "scope option", "force"}, does: func(c *call) { c.vars["alias:"+strings.ToLower(c.str("name"))] = c.str("value") }},
	{names: "get-command gcm", signature: signature{positional: "name"}, does: getCommand},
	{names: "new-object", signature: signature{"typename argumentlist", "comobject property", ""}, does: func(c *call) { c.emit(c.derived(c.get("argumentlist"), c.get("property"))) }},

	{names: "foreach-object foreach %", signature: signature{"process", "begin end parallel membername inputobject throttlelimit", ""}, piped: "inputobject", does: forEachObject},
	{names: "where-object where ?", signature: signature{"property value", "filterscript inputobject", ""}, does: whereObject},
	{names: "select-object select format-table ft format-list fl format-wide fw", does: selectObject,
		signature: signature{"property", "expandproperty excludeproperty first last skip skiplast index groupby", "unique autosize wrap hidetableheaders"}},
	{names: "sort-object sort get-unique gu out-string out-default", signature: signature{"property", "width", "descending unique stream"}, does: func(c *call) { c.emit(c.input...) }},
	{names: "write-output write echo convertto-securestring", signature: signature{"inputobject", "", "noenumerate asplaintext force"}, piped: "inputobject", does: writeOutput},
	{names: "write-host out-host oh write-warning write-error write-information console::writeline console::write", piped: "object", does: writeHost,
		signature: signature{"object", "message foregroundcolor backgroundcolor separator", "nonewline"}},
	{names: "convertto-json convertfrom-json convertto-csv convertfrom-csv convertfrom-stringdata compare-object compare diff group-object group", does: transform},
	{names: "out-null write-verbose write-debug write-progress start-sleep sleep set-strictmode clear-host cls", does: func(*call) {}},
	{names: "measure-object measure get-member gm get-date get-random new-guid read-host", does: func(c *call) { c.emit(unknown) }},
	{names: "convert::frombase64string", signature: signature{positional: "text"}, does: fromBase64},
	{names: "::getstring", signature: signature{positional: "text"}, does: getString},

	{names: "invoke-expression iex", signature: signature{positional: "command"}, piped: "command", does: func(c *call) { c.include(c.code("command"), nil, nil) }},
	{names: "scriptblock::create management.automation.scriptblock::create", signature: signature{positional: "command"}, does: func(c *call) { c.emit(c.code("command")) }},
	{names: "invoke-command icm start-job sajb start-threadjob measure-command", does: invokeCommand,
		signature: signature{"scriptblock", "computername hostname session argumentlist expression name", "asjob"}},
	{names: "start-process saps start diagnostics.process::start", does: startProcess,
		signature: signature{"filepath argumentlist", "args workingdirectory verb windowstyle redirectstandardoutput redirectstandarderror redirectstandardinput", "wait nonewwindow"}},
	{names: "import-module ipmo", signature: signature{"name", "", "force"}, does: importModule},
	{names: "get-process gps ps", signature: signature{"name", "id", ""}, twin: "tasklist $name"},
	{names: "stop-process spps kill", signature: signature{"id", "name processname inputobject", "force"}, piped: "id", twin: "taskkill $name $processname $id $inputobject"},

	{names: "invoke-webrequest iwr invoke-restmethod irm curl wget ::downloadstring ::downloaddata ::getstringasync", does: invokeWebRequest,
		signature: signature{"uri", request, "usebasicparsing skipcertificatecheck skiphttperrorcheck usedefaultcredentials"}, piped: "body"},
	{names: "::downloadfile start-bitstransfer", signature: signature{"source destination", "", ""}, twin: "curl $source -o <destination"},
	{names: "::uploadfile", signature: signature{positional: "uri infile"}, does: invokeWebRequest},
	{names: "::uploadstring ::uploaddata", signature: signature{positional: "uri body"}, does: invokeWebRequest},
	{names: "invoke-sqlcmd", signature: signature{"query", "serverinstance database inputfile username password", ""},
		twin: "sqlcmd serverinstance?-S $serverinstance database?-d $database query?-Q $query inputfile?-i <inputfile"},
}

func (sh *shell) findCmdlet(name string) *cmdlet {
	for i := range sh.cmdlets {
		if words.Has(sh.cmdlets[i].names, name) {
			return &sh.cmdlets[i]
		}
	}
	return nil
}
