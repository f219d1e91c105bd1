package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/net/html"

	"github.com/beamguard/beam/core/packages/names"
)

// link is a file on an index's page.
type link struct {
	Name           string  `json:"filename"`
	URL            string  `json:"url"`
	Hashes         Strings `json:"hashes"`
	Uploaded       any     `json:"upload-time"`
	Yanked         any     `json:"yanked"` // false, true or a reason
	RequiresPython string  `json:"requires-python"`
}

func (c *Client) readProject(ctx context.Context, address, name string, into *Package) error {
	const accept = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"
	response, err := c.get(ctx, address+"/"+names.Normalize(names.PyPI, name)+"/", accept, documentLimits)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var page struct {
		Files []link `json:"files"`
	}
	if strings.Contains(response.Header.Get("Content-Type"), "json") {
		err = json.UnmarshalRead(response.Body, &page, Lenient())
	} else {
		page.Files, err = readLinks(response.Body)
	}
	if err != nil {
		return fmt.Errorf("the answer is not a list of files: %w", err)
	}
	for _, l := range page.Files {
		number := versionOf(l.Name, name)
		target, err := response.Request.URL.Parse(l.URL)
		if err != nil || number == "" {
			continue
		}
		target.Fragment, target.User = "", nil
		file := File{
			Name: l.Name, URL: target.String(), Integrity: Integrity("sha256", l.Hashes["sha256"]),
			Published: parseTime(l.Uploaded), Yanked: l.Yanked != nil && l.Yanked != false, RequiresPython: l.RequiresPython,
		}
		version := into.Versions[number]
		version.Files, version.Published = append(version.Files, file), earliest(version.Published, file.Published)
		into.Versions[number], into.Tags["latest"] = version, number
	}
	return nil
}

// readLinks reads the HTML form of a page.
func readLinks(page io.Reader) ([]link, error) {
	var links []link
	tokens := html.NewTokenizer(page)
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		if token.Type != html.StartTagToken || token.Data != "a" {
			continue
		}
		var l link
		for _, attribute := range token.Attr {
			switch attribute.Key {
			case "href":
				if target, err := url.Parse(attribute.Val); err == nil {
					algorithm, sum, _ := strings.Cut(target.Fragment, "=")
					l.URL, l.Name, l.Hashes = attribute.Val, path.Base(target.Path), Strings{algorithm: sum}
				}
			case "data-upload-time":
				l.Uploaded = attribute.Val
			case "data-yanked":
				l.Yanked = true
			case "data-requires-python":
				l.RequiresPython = attribute.Val
			}
		}
		links = append(links, l)
	}
	if !errors.Is(tokens.Err(), io.EOF) {
		return nil, tokens.Err()
	}
	return links, nil
}

// versionOf returns the version in the name of a wheel or a source archive, or "" for any other file.
func versionOf(file, name string) string {
	if strings.ContainsAny(file, `/\`) {
		return ""
	}
	if parts := strings.Split(file, "-"); strings.HasSuffix(file, ".whl") && len(parts) >= 5 {
		return parts[1]
	}
	for _, ending := range []string{".tar.gz", ".zip"} {
		stem, ok := strings.CutSuffix(file, ending)
		for i := range len(stem) {
			if ok && stem[i] == '-' && names.Normalize(names.PyPI, stem[:i]) == names.Normalize(names.PyPI, name) {
				return stem[i+1:]
			}
		}
	}
	return ""
}
