// Package mdconv is the beam-mdconv command.
package mdconv

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/beamguard/beam/core/markdown"
	"github.com/beamguard/beam/core/plain"
)

// Main runs beam-mdconv with the arguments after the program's name, and returns the exit code.
func Main(version string, args []string, in io.Reader, out, errOut io.Writer) int {
	cmd := Command()
	cmd.Version = version
	cmd.SetArgs(append([]string{}, args...))
	cmd.SetIn(in)
	cmd.SetOut(out)
	cmd.SetErr(errOut)
	if err := cmd.Execute(); err != nil {
		fmt.Fprintln(errOut, "beam-mdconv:", plain.Line(err.Error()))
		return 1
	}
	return 0
}

// Command returns the command, which the manual is made from too.
func Command() *cobra.Command {
	var format string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "beam-mdconv [FILE]",
		Short: "Turn Markdown into WordPress blocks, HTML or plain text",
		Long: `Turn Markdown into what a CMS's field takes. With no FILE, or with -, it reads standard input.

Front matter is left out of the text. HTML that could run is shown as text, and unsafe addresses are left out, with a warning.`,
		Example: `  beam-mdconv post.md
  beam-mdconv post.md --format html --json
  echo '**New** in March' | beam-mdconv --format text`,
		Args:          cobra.MaximumNArgs(1),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, args []string) error {
			format = strings.ToLower(format)
			write, ok := map[string]func(*markdown.Document) string{
				"gutenberg": (*markdown.Document).Gutenberg, "html": (*markdown.Document).HTML, "text": (*markdown.Document).Text,
			}[format]
			if !ok {
				return fmt.Errorf("there is no format %q; use gutenberg, html or text", format)
			}
			doc, err := read(cmd.InOrStdin(), args)
			if err != nil {
				return err
			}
			for _, warning := range doc.Warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), "beam-mdconv: warning:", plain.Line(warning))
			}
			if !asJSON {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), write(doc))
				return err
			}
			title := doc.TakeTitle()
			line, err := json.Marshal(result{title, doc.FrontMatter, format, write(doc), doc.Warnings}, json.Deterministic(true))
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", line)
			}
			return err
		},
	}
	cmd.CompletionOptions.DisableDefaultCmd = true
	cmd.SetVersionTemplate("beam-mdconv {{.Version}}\n")
	cmd.Flags().StringVarP(&format, "format", "f", "gutenberg", "write `FORMAT`: gutenberg, html or text")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the title, the front matter and the content without its title, as JSON")
	return cmd
}

type result struct {
	Title       string         `json:"title"`
	FrontMatter map[string]any `json:"frontMatter"`
	Format      string         `json:"format"`
	Content     string         `json:"content"`
	Warnings    []string       `json:"warnings"`
}

func read(in io.Reader, args []string) (*markdown.Document, error) {
	name := "standard input"
	if len(args) == 1 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in, name = file, args[0]
	} else if file, ok := in.(*os.File); ok && len(args) == 0 && term.IsTerminal(int(file.Fd())) {
		return nil, errors.New("name a Markdown file, or pipe one in; see `beam-mdconv --help`")
	}
	source, err := io.ReadAll(io.LimitReader(in, markdown.MaxSize+1))
	if err != nil {
		return nil, err
	}
	doc, err := markdown.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return doc, nil
}
