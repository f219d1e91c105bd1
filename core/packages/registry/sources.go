package registry

import "github.com/beamguard/beam/core/packages/names"

// Sources lists every registry that Lookup would ask about a name. Only Python may have several.
func (c *Client) Sources(ecosystem names.Ecosystem, name string) (sources []Source) {
	for _, at := range c.addresses(ecosystem, name) {
		sources = append(sources, sourceAt(at.url))
	}
	return sources
}
