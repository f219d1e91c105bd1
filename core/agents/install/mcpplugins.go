package install

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// pluginFolders holds, for each agent, the patterns of its plugins' folders below its own.
const pluginFolders = "codex:plugins/cache/*/*/* gemini:extensions/* copilot:installed-plugins/*/* cursor:plugins/local/* cursor:plugins/cache/*/*/*"

// moreServers notes the servers that are not in the agent's everyday settings.
func (v *survey) moreServers() {
	var plugins []string
	for entry := range strings.FieldsSeq(pluginFolders) {
		if pattern, ok := strings.CutPrefix(entry, v.Agent.Name+":"); ok {
			found, _ := filepath.Glob(v.own(pattern))
			plugins = append(plugins, found...)
		}
	}
	switch v.Agent.Name {
	case "claude":
		for _, state := range []string{v.own(".claude.json"), filepath.Join(v.host.Home, ".claude.json")} {
			for _, dir := range slices.Sorted(maps.Keys(get[object](v.read[state], key{"projects"}))) {
				v.servers(key{"projects", dir, "mcpServers"}, state)
			}
		}
		for _, installs := range get[object](v.settings(v.own("plugins/installed_plugins.json")), key{"plugins"}) {
			for _, each := range append(as[[]any](installs), installs) {
				plugins = append(plugins, get[string](each, key{"installPath"}))
			}
		}
		v.adminServers(key{"mcpServers"}, "managed-mcp.json")
	case "copilot":
		plugins = append(plugins, v.livePlugins()...)
	case "gemini":
		v.adminServers(key{"mcpServers"}, "settings.json")
	case "codex":
		v.adminServers(key{"mcp_servers"}, "config.toml")
	case "opencode":
		v.adminServers(key{"mcp"}, "opencode.json")
	}
	first := len(v.listed)
	for _, dir := range slices.Sorted(slices.Values(plugins)) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			v.pluginServers(dir)
		}
	}
	for i := range v.listed[first:] {
		v.listed[first+i].Scope = PluginScope
	}
}

// livePlugins returns the folders of the plugins that Copilot CLI loads from a local marketplace, of which it makes no copy.
func (v *survey) livePlugins() (dirs []string) {
	settings := v.settings(v.own("settings.json"))
	for name, market := range as[object](settings["extraKnownMarketplaces"]) {
		root := get[string](market, dotted("source.path"))
		if !filepath.IsAbs(root) {
			continue
		}
		for _, holder := range []string{".", ".plugin", ".github/plugin", ".claude-plugin"} {
			for _, plugin := range as[[]any](v.settings(filepath.Join(root, holder, "marketplace.json"))["plugins"]) {
				if get[bool](settings, key{"enabledPlugins", get[string](plugin, key{"name"}) + "@" + name}) {
					dirs = append(dirs, filepath.Join(root, get[string](plugin, key{"source"})))
				}
			}
		}
	}
	return dirs
}

func (v *survey) adminServers(at key, name string) {
	first := len(v.listed)
	v.servers(at, v.adminFile(name)...)
	for i := range v.listed[first:] {
		v.listed[first+i].Scope = ManagedScope
	}
}

func (v *survey) pluginServers(dir string) {
	const manifests = "plugin.json .plugin/plugin.json .claude-plugin/plugin.json .codex-plugin/plugin.json .cursor-plugin/plugin.json gemini-extension.json"
	lists := []string{".mcp.json", "mcp.json"}
	for name := range strings.FieldsSeq(manifests) {
		v.servers(key{"mcpServers"}, filepath.Join(dir, name))
		// A manifest may name the files that list them instead.
		named := v.settings(filepath.Join(dir, name))["mcpServers"]
		for _, path := range append(as[[]any](named), named) {
			if filepath.IsLocal(as[string](path)) && filepath.Ext(as[string](path)) == ".json" {
				lists = append(lists, as[string](path))
			}
		}
	}
	for _, name := range lists {
		if path := filepath.Join(dir, name); v.settings(path)["mcpServers"] != nil {
			v.servers(key{"mcpServers"}, path)
		} else {
			v.servers(nil, path)
		}
	}
}

func (v *survey) serverRules() string {
	for _, path := range slices.Concat(v.adminFile("managed-settings.json"), v.adminFile("requirements.toml")) {
		rules := v.settings(path)
		if rules["mcp_servers"] != nil || slices.ContainsFunc(slices.Concat(as[[]any](rules["allowedMcpServers"]), as[[]any](rules["deniedMcpServers"])),
			func(rule any) bool { return as[object](rule)["serverName"] == nil }) {
			return path
		}
	}
	return ""
}
