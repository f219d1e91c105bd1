package code

import "strings"

// perlLibrary is the table of Perl functions that matter. Modules export their functions, so a package's name is
// left out, except before a class method.
func perlLibrary(name string) row {
	if i := strings.LastIndex(name, "::"); i >= 0 && !strings.Contains(name, ".") {
		name = name[i+2:]
	}
	switch name {
	// Files
	case "open":
		return row{run: perlOpen}
	case "close":
		return row{run: closeHandle}
	case "readline", "read_file", "read_text":
		return row{run: readFile}
	case "write_file", "write_text":
		return row{run: writeFile}
	case "truncate":
		return row{run: truncate}
	case "unlink", "rmdir":
		return row{run: deleteFile}
	case "rmtree", "remove_tree":
		return row{run: deleteTree}
	case "rename", "move", "mv":
		return row{run: move}
	case "copy", "cp":
		return row{run: copyFile}
	case "symlink", "link":
		return row{run: link}
	case "mkdir", "make_path", "mkpath":
		return row{run: makeFolder}
	case "chmod", "chown":
		return row{run: chmod}
	case "glob":
		return row{run: globPaths}
	case "opendir":
		return row{run: listFolder}
	case "find", "finddepth":
		return row{run: findFiles}

	// Paths
	case "File::Spec.catfile", "File::Spec.catdir", "catfile", "catdir":
		return row{run: joinPaths}
	case "abs_path":
		return row{run: absolutePath}
	case "dirname":
		return row{run: parentPath}
	case "basename":
		return row{run: baseName}
	case "cwd", "getcwd":
		return row{run: workingFolder}
	case "chdir":
		return row{run: changeFolder}
	case "tempdir":
		return row{run: tempPath}

	// The terminal and other programs
	case "print", "printf", "say", "warn":
		return row{show, wholeArgs}
	case "exit":
		return row{exit, wholeArgs}
	case "system", "exec":
		return row{run: system}
	case "eval":
		return row{run: evaluate}

	// The network and databases
	case "get":
		return row{run: requestText}
	case "getstore":
		return row{run: download}
	case "LWP::UserAgent.new", "HTTP::Tiny.new":
		return row{run: newClient}
	case "IO::Socket::INET.new":
		return row{run: newSocket}
	case "DBI.connect":
		return row{run: openDatabase}

	// Values
	case "join":
		return row{run: joinItems}
	case "split":
		return row{run: split}
	case "sprintf":
		return row{run: formatText}
	case "push":
		return row{appendItems, wholeArgs}
	case "shift", "pop":
		return row{takeItem, wholeArgs}
	case "map":
		return row{mapItems, wholeArgs}
	case "grep":
		return row{filterItems, wholeArgs}
	case "sort", "reverse", "readdir":
		return row{reorder, wholeArgs}
	case "keys", "values":
		return row{run: entries}
	case "decode_base64":
		return row{run: fromBase64}
	case "chr":
		return row{run: character}
	case "defined", "exists", "length", "scalar", "chomp", "md5_hex", "sha256_hex":
		return row{revealsNothing, wholeArgs}
	}
	return row{}
}
