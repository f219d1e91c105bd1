package look

import (
	"bytes"
	"encoding/binary"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// monospace is Fyne's own monospace font with a gap under each line. Fyne cuts text off at the font's line height, after
// rounding, which at some scales takes the tails of letters and the whole of an underscore.
var monospace = sync.OnceValue(func() fyne.Resource {
	// In a TrueType file the directory gives the offset of each table, 8 bytes after its name.
	const offsetInEntry, lineGapInTable, gap = 8, 8, 220
	font := bytes.Clone(theme.DefaultTextMonospaceFont().Content())
	table := binary.BigEndian.Uint32(font[bytes.Index(font, []byte("hhea"))+offsetInEntry:])
	binary.BigEndian.PutUint16(font[table+lineGapInTable:], gap)
	return fyne.NewStaticResource("monospace.ttf", font)
})

func (t beamTheme) Font(style fyne.TextStyle) fyne.Resource {
	if style.Monospace {
		return monospace()
	}
	return t.Theme.Font(style)
}
