package code

import "strings"

// rubyLibrary is the table of Ruby methods that matter. "::" is written as a dot.
func rubyLibrary(name string) row {
	switch name {
	// Files
	case "File.read", "File.binread", "IO.read":
		return row{run: readFile}
	case "File.readlines", "File.foreach", "IO.readlines", "IO.foreach":
		return row{run: readLines}
	case "YAML.load_file", "JSON.load_file":
		return row{run: parseFile}
	case "File.write", "File.binwrite", "IO.write":
		return row{run: writeFile}
	case "File.open", "File.new", "open":
		return row{run: openFile}
	case "File.truncate":
		return row{run: truncate}
	case "FileUtils.touch":
		return row{run: touch}
	case "File.delete", "File.unlink", "Dir.rmdir", "Dir.delete", "FileUtils.rm", "FileUtils.rm_f", "FileUtils.remove", "FileUtils.rmdir":
		return row{run: deleteFile}
	case "FileUtils.rm_r", "FileUtils.rm_rf", "FileUtils.rmtree", "FileUtils.remove_dir", "FileUtils.remove_entry", "FileUtils.remove_entry_secure":
		return row{run: deleteTree}
	case "File.rename", "FileUtils.mv", "FileUtils.move":
		return row{run: move}
	case "FileUtils.cp", "FileUtils.cp_r", "FileUtils.copy":
		return row{run: copyFile}
	case "File.symlink", "File.link", "FileUtils.ln", "FileUtils.ln_s", "FileUtils.ln_sf":
		return row{run: link}
	case "Dir.mkdir", "FileUtils.mkdir", "FileUtils.mkdir_p":
		return row{run: makeFolder}
	case "File.chmod", "FileUtils.chmod", "FileUtils.chmod_R":
		return row{run: chmod}
	case "Dir.glob":
		return row{run: globPaths}
	case "Dir.children", "Dir.entries", "Dir.each_child", "Dir.foreach":
		return row{run: listFolder}
	case "Find.find":
		return row{run: findFiles}

	// Paths
	case "Pathname", "Pathname.new":
		return row{run: makePath}
	case "File.join":
		return row{run: joinPaths}
	case "File.expand_path", "File.absolute_path", "File.realpath":
		return row{run: expandPath}
	case "File.dirname":
		return row{run: parentPath}
	case "File.basename":
		return row{run: baseName}
	case "File.extname":
		return row{run: extension}
	case "Dir.home":
		return row{run: homeFolder}
	case "Dir.pwd", "Dir.getwd":
		return row{run: workingFolder}
	case "Dir.chdir", "FileUtils.cd":
		return row{run: changeFolder}
	case "Dir.tmpdir":
		return row{run: tempFolder}
	case "Dir.mktmpdir":
		return row{run: tempPath}
	case "Tempfile.new", "Tempfile.create":
		return row{run: tempFile}

	// The environment, the terminal and other programs
	case "Dotenv.load":
		return row{run: loadEnv}
	case "puts", "print", "printf", "p", "pp", "warn":
		return row{show, wholeArgs}
	case "gets":
		return row{run: readInput}
	case "exit", "abort":
		return row{exit, wholeArgs}
	case "system", "exec", "spawn", "Process.spawn":
		return row{run: system}
	case "IO.popen":
		return row{run: openProcess}
	case "Open3.capture2", "Open3.capture2e", "Open3.capture3":
		return row{run: captureOutput}
	case "eval", "instance_eval":
		return row{run: evaluate}
	case "require", "require_relative", "load":
		return row{run: require}
	case "include":
		return row{run: importAll}

	// The network and databases
	case "Net.HTTP.get", "URI.read":
		return row{run: requestText}
	case "Net.HTTP.get_response", "Net.HTTP.post", "Net.HTTP.post_form", "URI.open", "HTTParty.get", "HTTParty.post", "HTTParty.delete":
		return row{run: request}
	case "Net.HTTP.new", "Net.HTTP.start":
		return row{run: newConnection}
	case "Net.HTTP.Get.new", "Net.HTTP.Post.new", "Net.HTTP.Put.new", "Net.HTTP.Patch.new", "Net.HTTP.Delete.new":
		return row{run: requestOf(strings.Split(name, ".")[2])}
	case "TCPSocket.new", "TCPSocket.open":
		return row{run: newSocket}
	case "SQLite3.Database.new":
		return row{run: openSQLite}
	case "PG.connect", "Mysql2.Client.new":
		return row{run: openDatabase}
	case "Redis.new":
		return row{run: redisClient}

	// Values
	case "URI", "URI.parse", "lambda", "proc":
		return row{firstArgument, wholeArgs}
	case "format", "sprintf":
		return row{run: formatText}
	case "Base64.decode64", "Base64.strict_decode64":
		return row{run: fromBase64}
	case "File.exist?", "File.directory?", "File.file?", "Digest.SHA256.hexdigest", "Digest.MD5.hexdigest":
		return row{run: revealsNothing}
	}
	return row{}
}
