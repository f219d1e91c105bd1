package dashboard

import "strings"

type menuGroup struct {
	Heading string
	Links   []*menuLink
}

type menuLink struct {
	Name, Path string
	Current    bool
}

// menu lists the pages that the caller may see. The current one has the longest path that the request is under.
func (c *Call) menu() (groups []menuGroup) {
	current := &menuLink{}
	for _, section := range c.site.Sections {
		for _, route := range section.Routes {
			if route.Menu == "" || !c.Is(route.Who) {
				continue
			}
			link := &menuLink{Name: route.Menu, Path: strings.TrimSuffix(strings.TrimPrefix(route.Pattern, "GET "), "{$}")}
			if here := c.R.URL.Path; (here == link.Path || strings.HasPrefix(here, link.Path+"/")) && len(link.Path) > len(current.Path) {
				current = link
			}
			if len(groups) == 0 || groups[len(groups)-1].Heading != section.Heading {
				groups = append(groups, menuGroup{Heading: section.Heading})
			}
			last := &groups[len(groups)-1]
			last.Links = append(last.Links, link)
		}
	}
	current.Current = true
	return groups
}
