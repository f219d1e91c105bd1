package powershell

import (
	"strings"

	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/spelling"
)

// cmdlet is a row: a cmdlet with its aliases, or a .NET or COM method as type::name, or as ::name on any type.
// One that changes the system and needs nothing of the shell's is a row of package programs instead.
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
	{names: "file::delete directory::delete", signature: signature{positional: "literalpath recurse"}, does: removeItem},
	{names: "filesystem::deletedirectory filesystem::deletefile filesystemobject::deletefolder filesystemobject::deletefile", signature: signature{positional: "path"}, twin: "rm -r -- <path"},
	{names: "streamwriter::new file::create file::createtext file::openwrite file::appendtext filesystemobject::createtextfile", signature: signature{positional: "literalpath append"}, does: openWriter},
	{names: "filestream::new file::open", signature: signature{positional: "literalpath mode"}, does: openFile},
	{names: "shell::createshortcut ::save", signature: signature{positional: "literalpath"}, does: editFile},
	{names: "copy-item cpi cp copy", signature: signature{"path destination", filters, "recurse force container"}, piped: "path", does: transfer},
	{names: "move-item mi mv move", signature: signature{"path destination", filters, "force"}, piped: "path", does: transfer},
	{names: "file::copy filesystemobject::copyfile", signature: signature{positional: "literalpath literaldestination force"}, twin: "cp force!-n -- <path <destination"},
	{names: "file::move directory::move filesystemobject::movefile filesystemobject::movefolder", signature: signature{positional: "literalpath literaldestination force"}, twin: "mv force!-n -- <path <destination"},
	{names: "rename-item rni ren", signature: signature{"path newname", "literalpath", "force"}, piped: "path", does: renameItem},
	{names: "new-item ni", signature: signature{"path", "itemtype type name value target", "force"}, piped: "value", does: newItem, registry: "add"},
	{names: "mkdir md directory::createdirectory", signature: signature{"path", "name", "force"}, piped: "path", does: newItem},
	{names: "set-content sc file::writealltext file::writealllines file::writeallbytes",
		signature: signature{"path value", filters, "force nonewline asbytestream"}, piped: "value", does: writeContent},
	{names: "add-content ac file::appendalltext file::appendalllines", signature: signature{"path value", filters, "force nonewline"}, piped: "value", does: writeContent},
	{names: "out-file export-csv epcsv export-clixml tee-object tee", does: writeContent,
		signature: signature{"path", "literalpath filepath inputobject width delimiter variable", "append force noclobber nonewline notypeinformation"}},
	{names: "clear-content clc", signature: signature{"path", filters, "force"}, piped: "path", twin: "truncate -s 0 -- <path"},
	{names: "get-content gc cat type import-csv ipcsv import-clixml format-hex fhx file::readalltext file::readalllines file::readlines file::readallbytes " +
		"file::opentext file::openread streamreader::new",
		signature: signature{"path", filters + "totalcount head first tail last readcount delimiter", "raw force wait asbytestream"}, piped: "path", does: getContent},
	{names: "get-childitem gci ls dir", signature: signature{"path filter", filters + "depth attributes", "recurse force file directory name hidden"}, piped: "path", does: getChildItem},
	{names: "directory::getfiles directory::getdirectories directory::getfilesystementries directory::enumeratefiles directory::enumeratedirectories", signature: signature{positional: "path filter recurse"}, does: getChildItem},
	{names: "get-item gi resolve-path rvpa convert-path path::getfullpath fileinfo::new directoryinfo::new filesystemobject::getfile filesystemobject::getfolder", signature: signature{"path", filters, "force relative"}, piped: "path", does: getItem},
	{names: "test-path file::exists directory::exists", signature: signature{"path", filters + "pathtype", ""}, piped: "path", does: testPath},
	{names: "select-string sls", signature: signature{"pattern path", "literalpath include exclude context inputobject", "simplematch casesensitive quiet list notmatch allmatches raw"}, does: selectString},
	{names: "get-filehash", signature: signature{"path algorithm", "literalpath", ""}, piped: "path", twin: "sha256sum -- <path"},
	{names: "compress-archive zipfile::createfromdirectory", signature: signature{"path destinationpath", "literalpath compressionlevel", "force update"}, piped: "path", twin: "zip -r <destinationpath <path"},
	{names: "expand-archive zipfile::extracttodirectory", signature: signature{"path destinationpath", "literalpath", "force"}, twin: "unzip force?-o <path destinationpath?-d <destinationpath"},
	{names: "set-acl", signature: signature{"path aclobject", "literalpath", ""}, twin: "chown owner <path"},
	{names: "set-item si", signature: signature{"path value", "literalpath", "force"}, piped: "value", does: writeContent, registry: "add"},
	{names: "set-itemproperty sp new-itemproperty", signature: signature{"path name value", "literalpath type propertytype", "force"}, piped: "path", twin: "chown owner <path", registry: "add"},
	{names: "get-itemproperty gp get-itempropertyvalue gpv", signature: signature{"path name", "literalpath", ""}, twin: "stat <path", registry: "query"},
	{names: "remove-itemproperty rp clear-itemproperty clp rename-itemproperty", signature: signature{"path name", "literalpath", "force"}, piped: "path", registry: "delete"},
	{names: "registry::setvalue shell::regwrite", signature: signature{positional: "path name"}, twin: "reg add $path /v $name"},

	{names: "set-location sl cd chdir push-location pushd", signature: signature{"path", "literalpath stackname", ""}, piped: "path", does: setLocation},
	{names: "pop-location popd", does: popLocation},
	{names: "get-location gl pwd directory::getcurrentdirectory", does: func(c *call) { c.emit(c.variable("pwd")) }},
	{names: "join-path path::combine path::join", signature: signature{"path childpath", "additionalchildpath", "resolve"}, piped: "path", does: joinPath},
	{names: "split-path path::getdirectoryname", signature: signature{"path", "literalpath", "parent leaf leafbase extension resolve"}, piped: "path", does: splitPath},
	{names: "new-temporaryfile path::gettempfilename directory::createtempsubdirectory", does: func(c *call) { c.emit(item{path: c.TempPath(spelling.Temp(c.Home()))}) }},
	{names: "path::gettemppath", does: func(c *call) { c.emit(c.add(c.env("TEMP"), `\`)) }},
	{names: "environment::getfolderpath", signature: signature{positional: "name"}, does: knownFolder},
	{names: "environment::getenvironmentvariable", signature: signature{positional: "name"}, does: func(c *call) { c.emit(c.env(c.str("name"))) }},
	{names: "environment::getenvironmentvariables", does: func(c *call) { c.environment("*") }},
	{names: "environment::setenvironmentvariable", signature: signature{positional: "name value target"}, does: setEnvironment},
	{names: "set-variable sv set new-variable nv", signature: signature{"name value", "scope option", "force"}, piped: "value", does: setVariable},
	{names: "get-variable gv", signature: signature{"name", "scope", "valueonly"}, does: getVariable},
	{names: "set-alias sal new-alias nal", signature: signature{"name value", "scope option", "force"}, does: func(c *call) { c.vars["alias:"+strings.ToLower(c.str("name"))] = c.str("value") }},
	{names: "get-command gcm", signature: signature{positional: "name"}, does: getCommand},
	{names: "new-object", signature: signature{"typename argumentlist", "comobject property args", ""}, does: newObject},
	{names: "arraylist::new list::new hashset::new queue::new stack::new", signature: signature{positional: "items"}, does: newList},

	{names: "foreach-object foreach %", signature: signature{"process", "begin end parallel membername argumentlist inputobject throttlelimit", ""}, piped: "inputobject", does: forEachObject},
	{names: "where-object where ?", signature: signature{"property value", "filterscript inputobject", comparisons + " not"}, does: whereObject},
	{names: "select-object select format-table ft format-list fl format-wide fw", does: selectObject,
		signature: signature{"property", "expandproperty excludeproperty first last skip skiplast index groupby", "unique autosize wrap hidetableheaders"}},
	{names: "sort-object sort get-unique gu out-string out-default", signature: signature{"property", "width", "descending unique stream"}, does: func(c *call) { c.emit(c.input...) }},
	{names: "write-output write echo convertto-securestring", signature: signature{"inputobject", "", "noenumerate asplaintext force"}, piped: "inputobject", does: writeOutput},
	{names: "write-host out-host oh write-warning write-error write-verbose write-debug write-information console::writeline console::write", piped: "object", does: writeHost,
		signature: signature{"object", "message foregroundcolor backgroundcolor separator", "nonewline"}},
	{names: "convertto-json convertfrom-json convertto-csv convertfrom-csv convertfrom-stringdata compare-object compare diff group-object group", does: transform},
	{names: "out-null write-progress start-sleep sleep set-strictmode clear-host cls", does: func(*call) {}},
	{names: "measure-object measure get-member gm get-date get-random new-guid read-host ::computehash ::hashdata", does: func(c *call) { c.emit(unknown) }},
	{names: "convert::frombase64string", signature: signature{positional: "text"}, does: fromBase64},
	{names: "convert::tobase64string", signature: signature{positional: "text"}, does: toBase64},
	{names: "unicode::getbytes ::getbytes", signature: signature{positional: "text"}, does: getBytes},
	{names: "::getstring", signature: signature{positional: "text"}, does: getString},

	{names: "invoke-expression iex ::invokescript ::addscript", signature: signature{positional: "command"}, piped: "command", does: func(c *call) { c.include(c.code("command"), nil, nil) }},
	{names: "scriptblock::create ::newscriptblock", signature: signature{positional: "command"}, does: func(c *call) { c.emit(c.code("command")) }},
	{names: "::expandstring", signature: signature{positional: "text"}, does: func(c *call) { c.include(c.compile("@\"\n"+c.Code(c.str("text"))+"\n\"@"), nil, nil) }},
	{names: "add-type assembly::load assembly::loadfile assembly::loadfrom", does: loadCode,
		signature: signature{"source", "typedefinition memberdefinition path literalpath assemblyname referencedassemblies language name namespace", ""}},
	{names: "invoke-command icm start-job sajb start-threadjob measure-command", does: invokeCommand,
		signature: signature{"scriptblock", "computername hostname session argumentlist expression name", "asjob"}},
	{names: "start-process saps start process::start application::shellexecute", does: startProcess,
		signature: signature{"filepath argumentlist", "args workingdirectory verb windowstyle redirectstandardoutput redirectstandarderror redirectstandardinput", "wait nonewwindow"}},
	{names: "shell::run shell::exec", signature: signature{positional: "command"}, twin: "cmd /c $command"},
	{names: "invoke-item ii", signature: signature{"path", filters, ""}, piped: "path", does: invokeItem},
	{names: "import-module ipmo", signature: signature{"name", "", "force"}, does: importModule},
	{names: "get-process gps ps", signature: signature{"name", "id", ""}, does: getProcess},
	{names: "get-service gsv get-scheduledtask", signature: signature{"name", "taskname", ""}, does: func(c *call) { c.emit(c.str("name") + c.str("taskname") + " " + unknown) }},
	{names: "get-ciminstance gcim get-wmiobject gwmi", signature: signature{"classname", "filter query namespace property", ""}, does: getInstance},
	{names: "remove-ciminstance rcim remove-wmiobject rwmi", signature: signature{positional: "inputobject"}, piped: "inputobject", does: removeInstance},
	{names: "invoke-cimmethod icim invoke-wmimethod iwmi", signature: signature{"classname arguments methodname", "name argumentlist inputobject", ""}, piped: "inputobject", does: invokeInstanceMethod},
	{names: "stop-process spps kill", signature: signature{"id", "name processname inputobject", "force"}, piped: "id", twin: "taskkill $name $processname $id $inputobject"},

	{names: "invoke-webrequest iwr invoke-restmethod irm curl wget ::downloadstring ::downloaddata ::getstringasync ::getasync ::getbytearrayasync", does: invokeWebRequest,
		signature: signature{"uri", request, "usebasicparsing skipcertificatecheck skiphttperrorcheck usedefaultcredentials"}, piped: "body"},
	{names: "::downloadfile start-bitstransfer", signature: signature{"source destination", "transfertype", ""}, does: transferFile},
	{names: "resolve-dnsname test-connection test-netconnection tnc dns::gethostaddresses dns::gethostentry", signature: signature{"name", "computername targetname port count type", ""},
		twin: "nslookup $name $computername $targetname"},
	{names: "::uploadfile", signature: signature{positional: "uri infile"}, does: invokeWebRequest},
	{names: "::uploadstring ::uploaddata ::uploadvalues ::postasync ::putasync", signature: signature{positional: "uri body"}, does: invokeWebRequest},
	{names: "::appactivate", signature: signature{positional: "title"}, does: func(c *call) { c.Start([]string{"sendkeys", "window", c.str("title")}, "", true) }},
	{names: "::sendkeys sendkeys::send sendkeys::sendwait", signature: signature{positional: "keys"}, does: func(c *call) { c.Start([]string{"sendkeys", "type", c.str("keys")}, "", true) }},
	{names: "send-mailmessage", signature: signature{"to subject body smtpserver", "from cc bcc port attachments", "usessl bodyashtml"}, piped: "attachments", does: sendMail},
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
