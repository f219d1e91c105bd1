package code

import "strings"

// javaScriptLibrary is the table of Node, Bun and Deno functions that matter. A function and its Sync twin share a row,
// and "fs" also stands for fs/promises and fs-extra.
func javaScriptLibrary(name string) row {
	switch strings.TrimSuffix(name, "Sync") {
	// Files
	case "fs.readFile", "Deno.readTextFile", "Deno.readFile":
		return row{run: readFile}
	case "fs.readJson", "fs.readJSON":
		return row{run: parseFile}
	case "fs.writeFile", "fs.outputFile", "fs.writeJson", "fs.writeJSON", "fs.outputJson", "Bun.write", "Deno.writeTextFile", "Deno.writeFile":
		return row{run: writeFile}
	case "fs.appendFile", "fs.write":
		return row{run: appendFile}
	case "fs.open", "fs.createReadStream", "fs.createWriteStream":
		return row{run: openFile}
	case "fs.close":
		return row{run: closeHandle}
	case "fs.truncate", "Deno.truncate":
		return row{run: truncate}
	case "fs.ensureFile":
		return row{run: touch}
	case "fs.unlink", "fs.rm", "fs.rmdir", "Deno.remove":
		return row{run: deleteFile}
	case "fs.remove":
		return row{run: deleteTree}
	case "rimraf", "rimraf.sync", "rimraf.rimraf", "rimraf.rimraf.sync", "del", "del.sync", "del.delete", "del.deleteAsync":
		return row{run: deleteMatches}
	case "fs.emptyDir":
		return row{run: emptyFolder}
	case "fs.rename", "fs.move", "Deno.rename":
		return row{run: move}
	case "fs.copyFile", "fs.cp", "fs.copy", "Deno.copyFile":
		return row{run: copyFile}
	case "fs.symlink", "fs.link", "Deno.symlink":
		return row{run: link}
	case "fs.mkdir", "fs.ensureDir", "fs.mkdirp", "fs.mkdirs", "Deno.mkdir":
		return row{run: makeFolder}
	case "fs.chmod", "fs.chown", "Deno.chmod":
		return row{run: chmod}
	case "fs.readdir", "Deno.readDir":
		return row{run: listFolder}
	case "fs.glob", "glob", "glob.sync", "glob.glob", "glob.glob.sync", "fast-glob", "fast-glob.sync", "globby.globby":
		return row{run: globPaths}
	case "stream.pipeline":
		return row{run: pipe}

	// Paths
	case "path.join":
		return row{run: joinPaths}
	case "path.resolve":
		return row{run: absolutePath}
	case "path.normalize", "url.fileURLToPath", "fs.realpath":
		return row{run: normalPath}
	case "path.dirname":
		return row{run: parentPath}
	case "path.basename":
		return row{run: baseName}
	case "path.extname":
		return row{run: extension}
	case "URL", "url.URL":
		return row{run: makeURL}
	case "Bun.file":
		return row{run: makePath}
	case "os.homedir":
		return row{run: homeFolder}
	case "os.tmpdir":
		return row{run: tempFolder}
	case "fs.mkdtemp", "Deno.makeTempDir", "Deno.makeTempFile":
		return row{run: tempPath}
	case "process.cwd", "Deno.cwd":
		return row{run: workingFolder}
	case "process.chdir", "Deno.chdir":
		return row{run: changeFolder}

	// The environment and the terminal
	case "dotenv.config", "process.loadEnvFile":
		return row{run: loadEnv}
	case "dotenv.parse", "util.parseEnv":
		return row{run: parseEnv}
	case "console.log", "console.info", "console.warn", "console.error", "console.debug", "console.dir", "console.table":
		return row{show, wholeArgs}
	case "process.exit", "Deno.exit":
		return row{exit, wholeArgs}

	// Other programs and code
	case "child_process.exec", "child_process.execFile", "child_process.spawn", "child_process.fork", "execa", "execa.execa",
		"execa.execaCommand", "shelljs.exec", "cross-spawn", "Bun.spawn", "Deno.Command", "Deno.run":
		return row{run: childProcess}
	case "shelljs.rm", "shelljs.mv", "shelljs.cp":
		return row{run: namesake}
	case "$", "Bun.$", "execa.$":
		return row{run: shellTag}
	case "eval", "Function", "vm.runInThisContext", "vm.runInNewContext", "vm.runInContext", "vm.Script":
		return row{run: evaluate}
	case "require", "import":
		return row{run: require}
	case "module.createRequire":
		return row{run: makeRequire}
	case "Promise":
		return row{promise, wholeArgs}
	case "super":
		return row{callSuper, wholeArgs}

	// The network
	case "fetch", "node-fetch", "undici.fetch", "undici.request", "axios", "axios.request", "axios.get", "axios.post", "axios.put",
		"axios.patch", "axios.delete", "axios.head", "got", "got.get", "got.post", "got.put", "got.patch", "got.delete":
		return row{run: request}
	case "Request":
		return row{run: newRequest}
	case "axios.create":
		return row{run: newClient}
	case "http.request", "https.request", "http.get", "https.get":
		return row{run: nodeRequest}
	case "net.connect", "net.createConnection", "net.Socket", "tls.connect":
		return row{run: newAnySocket}

	// Databases
	case "better-sqlite3", "sqlite3.Database", "sqlite.Database", "sqlite.open", "bun:sqlite", "bun:sqlite.Database":
		return row{run: openSQLite}
	case "sqlite3.verbose":
		return row{run: func(*reader, *call) value { return library("sqlite3") }}
	case "pg.Client", "pg.Pool", "postgres", "mysql.createConnection", "mysql.createPool":
		return row{run: openDatabase}
	case "@prisma/client.PrismaClient":
		return row{run: openPrisma}
	case "redis.createClient", "ioredis", "ioredis.Redis":
		return row{run: redisClient}
	case "mongodb.MongoClient", "mongodb.MongoClient.connect":
		return row{run: mongoClient}

	// Values
	case "String", "String.raw":
		return row{run: toText}
	case "util.promisify", "Promise.resolve", "Promise.all", "Object.freeze":
		return row{firstArgument, wholeArgs}
	case "JSON.stringify":
		return row{toJSON, wholeArgs}
	case "atob":
		return row{run: fromBase64}
	case "Buffer.from":
		return row{run: bufferFrom}
	case "String.fromCharCode":
		return row{run: character}
	case "Array.from", "Set":
		return row{reorder, wholeArgs}
	case "Object.keys", "Object.values", "Object.entries":
		return row{run: entries}
	case "Object.fromEntries":
		return row{makeDict, wholeArgs}
	case "Object.assign":
		return row{assignEntries, wholeArgs}
	case "Boolean":
		return row{toBool, wholeArgs}
	case "fs.exists", "fs.stat", "fs.lstat", "Array.isArray":
		return row{revealsNothing, wholeArgs}
	}
	return desktopLibrary(name, "robotjs nut-js")
}
