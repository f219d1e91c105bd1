package loss

import (
	"path/filepath"
	"slices"
	"strings"
)

// The functions of this file take names in lower case, but for Disposable, sourcesOf and dotnetProject.

const (
	// markers are left by tools in folders that hold nothing else.
	markers = "CACHEDIR.TAG pyvenv.cfg CMakeCache.txt conda-meta meson-private"

	bundlers  = "package.json deno.json pyproject.toml setup.py Makefile "
	builders  = "CMakeLists.txt meson.build build.gradle build.gradle.kts build.xml pubspec.yaml Package.swift "
	manifests = "package.json deno.json pyproject.toml setup.py requirements.txt CMakeLists.txt meson.build " +
		"build.gradle build.gradle.kts pom.xml go.mod Cargo.toml Gemfile composer.json mix.exs .git"
)

var templateSuffixes = [...]string{".example", ".sample", ".template", ".dist"}

// Disposable reports whether a base name alone marks dependencies, build output, a cache, or a temporary or editor
// file. It is for paths that cannot be looked at: Assess wants more evidence for a name such as "build".
func Disposable(name string, dir bool) bool {
	name = strings.ToLower(name)
	if dir {
		return certainFolder(name) || usualOutput(name)
	}
	return disposableFile(name)
}

// certainFolder knows the names that only tools give.
func certainFolder(name string) bool {
	switch name {
	case // JavaScript
		"node_modules", "bower_components", "jspm_packages", ".pnpm-store", ".npm", ".next", ".nuxt", ".output",
		".svelte-kit", ".astro", ".angular", ".docusaurus", ".turbo", ".vite", ".vitest", ".swc", ".nx", ".expo",
		".nyc_output", ".webpack", ".serverless", ".open-next", ".nitro", ".vinxi", ".contentlayer", ".react-router",
		"storybook-static", "playwright-report", "blob-report", "lcov-report", "allure-results", "allure-report",
		// Python
		"__pycache__", "__pypackages__", ".venv", "venv", "site-packages", ".tox", ".nox", ".eggs", ".hypothesis",
		".pytype", ".pyre", ".ipynb_checkpoints", ".benchmarks", "htmlcov", "pip-wheel-metadata", ".doctrees",
		// JVM, .NET, Apple, mobile
		".gradle", ".kotlin", ".bloop", ".metals", ".bsp", ".cxx", ".externalnativebuild", ".vs", "deriveddata",
		"xcuserdata", ".dart_tool", "benchmarkdotnet.artifacts",
		// Other compilers
		"cmakefiles", ".deps", ".libs", "zig-out", ".stack-work", "dist-newstyle", ".elixir_ls", "elm-stuff",
		".cpcache", ".shadow-cljs", "nimcache", "_opam", ".lake", ".yardoc", ".rproj.user", ".godot",
		// Tools
		".terraform", "cdk.out", ".aws-sam", ".direnv", ".cache", ".ccache", ".gocache", "__macosx":
		return true
	}
	if strings.HasPrefix(name, ".") && (strings.HasSuffix(name, "_cache") || strings.HasSuffix(name, "-cache") || strings.HasSuffix(name, ".cache")) {
		return true
	}
	switch filepath.Ext(name) {
	case ".egg-info", ".dist-info", ".dsym", ".xcresult":
		return true
	}
	return name == "zig-cache" || name == "autom4te.cache" || strings.HasPrefix(name, "cmake-build-")
}

// usualOutput knows the names that nearly always mean output, though people may use them too.
func usualOutput(name string) bool {
	switch name {
	case "build", "_build", ".build", "dist", "out", "obj", "target", "_site", "coverage", ".coverage", "test-results",
		"testresults", "test-reports", "test-output":
		return true
	}
	return transient(name)
}

func transient(name string) bool {
	return name == "tmp" || name == "temp" || name == ".tmp" || name == ".temp" || name == "cache"
}

// ambiguousFolder knows the names that mean output when git ignores the folder.
func ambiguousFolder(name string) bool {
	switch name {
	case "bin", "vendor", "deps", "_deps", "pods", "carthage", "log", "logs", "lib", "lib64", "esm", "cjs", "es", "umd",
		"pkg", "gen", "generated", "__generated__", "debug", "release", "x64", "classes", "artifacts", "sdist", "wheels",
		"wheelhouse", "site", "public", "staticfiles", "cover", "caches", "builddir", "ebin", "compiled", "typings",
		"out-tsc", "web-build", "javadoc", "pids", "screenshots", "unplugged", ".vercel", ".netlify", ".idea":
		return true
	}
	for _, word := range [...]string{"build", "dist", "coverage", "tmp", "cache", "venv"} {
		if rest, ok := strings.CutPrefix(name, word); ok && rest != "" && strings.IndexByte("-_.", rest[0]) >= 0 {
			return true
		}
		if rest, ok := strings.CutSuffix(name, word); ok && rest != "" && strings.IndexByte("-_.", rest[len(rest)-1]) >= 0 {
			return true
		}
	}
	return usualOutput(name)
}

// evidence gives the files, beside a folder or inside it, that show an ambiguous name to be output.
func evidence(name string) (beside, inside string) {
	switch name {
	case "dist":
		return bundlers + "go.mod", ""
	case "build", "_build", ".build", "builddir":
		return bundlers + builders + "mix.exs dune-project rebar.config conf.py", "build.ninja .ninja_log"
	case "out":
		return "package.json tsconfig.json foundry.toml .idea", "build.ninja _next"
	case "obj":
		return "Makefile", "project.assets.json"
	case "target":
		return "Cargo.toml pom.xml build.sbt project.clj dbt_project.yml", ".rustc_info.json maven-status"
	case "coverage":
		return "package.json Gemfile", "lcov.info lcov-report coverage-final.json clover.xml .resultset.json index.html"
	case "test-results", "testresults", "test-reports", "test-output", "tmp", "temp", ".tmp", ".temp":
		return manifests, ""
	case "vendor":
		return "", "modules.txt autoload.php"
	case "deps":
		return "mix.exs", ""
	case "pods":
		return "Podfile", ""
	case "_site":
		return "_config.yml _quarto.yml .eleventy.js eleventy.config.js", ""
	case "site":
		return "mkdocs.yml", ""
	}
	return "", ""
}

func dotnetProject(name string) bool {
	return slices.Contains([]string{".csproj", ".fsproj", ".vbproj"}, filepath.Ext(name))
}

func disposableFile(name string) bool {
	switch name {
	case ".ds_store", "thumbs.db", "desktop.ini", "nohup.out", "a.out", "gmon.out", "perf.data", "perf.data.old",
		// Lockfiles, which an install writes again
		"package-lock.json", "pnpm-lock.yaml", "bun.lockb", "go.sum", "go.work.sum", "packages.lock.json",
		"package.resolved", ".terraform.lock.hcl", "gradle.lockfile", ".pnp.cjs", ".pnp.loader.mjs", "install-state.gz",
		// Test and coverage reports
		".coverage", "coverage.xml", "coverage.json", "coverage.html", "coverage.txt", "coverage-final.json", "cover.html",
		"lcov.info", "clover.xml", "junit.xml", "nosetests.xml", "test-results.xml", "c.out", "cpu.out", "mem.out",
		"trace.out", "profile.out", ".rspec_status",
		// Build state
		".eslintcache", ".stylelintcache", ".dmypy.json", "next-env.d.ts", "cmakecache.txt", "cmake_install.cmake",
		"compile_commands.json", "config.status", ".ninja_deps", ".ninja_log", "tfplan", "cscope.out",
		".flutter-plugins", ".flutter-plugins-dependencies", ".rhistory":
		return true
	}
	ext := filepath.Ext(name)
	switch ext {
	case // Compiled and packaged
		".pyc", ".pyo", ".pyd", ".o", ".a", ".so", ".dylib", ".dll", ".exe", ".lo", ".la", ".ko", ".gch", ".pch", ".ilk",
		".class", ".jar", ".war", ".beam", ".hi", ".elc", ".rlib", ".rmeta", ".wasm", ".whl", ".egg", ".gem", ".nupkg",
		".vsix", ".tsbuildinfo", ".tfplan",
		// Coverage and profiles
		".gcda", ".gcno", ".gcov", ".lcov", ".coverprofile", ".profraw", ".profdata", ".prof", ".pprof", ".cpuprofile",
		".heapsnapshot", ".hprof", ".stackdump",
		// TeX
		".aux", ".toc", ".lof", ".lot", ".fls", ".fdb_latexmk", ".bbl", ".blg", ".nav", ".snm",
		// Temporary, editor and backup files
		".log", ".tmp", ".temp", ".bak", ".orig", ".rej", ".swp", ".swo", ".swn", ".pid", ".lock", ".cache":
		return true
	case ".out":
		return strings.Contains(name, "cov") || strings.Contains(name, "prof")
	case ".map":
		return slices.Contains([]string{".js", ".mjs", ".cjs", ".css", ".ts"}, filepath.Ext(name[:len(name)-len(ext)]))
	}
	if _, rotation, ok := strings.Cut(name, ".log."); ok && strings.Trim(strings.TrimSuffix(rotation, "gz"), "0123456789-._") == "" {
		return true
	}
	for _, suffix := range [...]string{"~", ".synctex.gz", ".min.js", ".min.css", "_pb2.py", "_pb2_grpc.py", ".g.dart", ".freezed.dart"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	for _, prefix := range [...]string{"._", ".#", "~$", ".coverage."} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return len(name) > 2 && name[0] == '#' && name[len(name)-1] == '#'
}

// keepsake knows the disposable files that no build makes again: backups and lockfiles. Logs and temporary files are
// worth bringing back only with the folder that they were in, and so are programs and packages that git does not ignore,
// which may well have been downloaded.
func keepsake(name string, withFolder bool, standing Scope) bool {
	switch filepath.Ext(name) {
	case ".bak", ".orig", ".rej", ".swp", ".lock", ".lockb", ".sum":
		return true
	case ".log", ".tmp", ".temp":
		return withFolder
	case ".o", ".lo", ".pyc", ".pyo", ".class":
		return false
	}
	return withFolder && standing == Untracked || strings.HasSuffix(name, "~") || strings.Contains(name, "-lock.") || strings.Contains(name, ".lock.")
}

// precious knows the files that matter even among output: local settings with keys, infrastructure state, and the
// databases that web frameworks keep for development.
func precious(name string) bool {
	if name == ".env" || strings.HasPrefix(name, ".env.") {
		return !slices.Contains(templateSuffixes[:], filepath.Ext(name))
	}
	switch name {
	case "data.db", "dev.db", "db.sqlite3", "database.sqlite", "development.sqlite3", "production.sqlite3":
		return true
	}
	return strings.HasSuffix(name, ".tfstate")
}

// sourcesOf gives the endings that a file's source would have, if it was compiled next to it.
func sourcesOf(name string) (stem string, endings []string) {
	if stem, ok := strings.CutSuffix(name, ".d.ts"); ok {
		return stem, []string{".ts", ".tsx"}
	}
	ext := filepath.Ext(name)
	switch ext {
	case ".js":
		endings = []string{".ts", ".tsx", ".coffee"}
	case ".css":
		endings = []string{".scss", ".sass", ".less"}
	case ".pdf", ".dvi", ".out":
		endings = []string{".tex"}
	case ".c", ".cpp":
		endings = []string{".pyx"}
	case ".d":
		endings = []string{".c", ".cc", ".cpp"}
	case ".mo":
		endings = []string{".po"}
	}
	return strings.TrimSuffix(name, ext), endings
}
