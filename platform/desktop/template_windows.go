package desktop

// control is one part of a dialog. Its place is in dialog units, which follow the font and the screen's scale.
type control struct {
	class               uint16
	id                  int
	style               uint32
	text                string
	x, y, width, height int
}

// The classes of controls.
const (
	buttonClass = 0x80
	editClass   = 0x81
	labelClass  = 0x82
)

// The styles of controls.
const (
	tabStop       = 0x00010000
	bordered      = 0x00800000
	defaultButton = 0x0001
	literalLabel  = 0x0080                       // SS_NOPREFIX
	lineEntry     = 0x0080                       // ES_AUTOHSCROLL
	scrollingText = 0x0004 | 0x0800 | 0x00200000 // ES_MULTILINE, ES_READONLY, WS_VSCROLL
)

// template lays a dialog out in memory, as a DLGTEMPLATE and its DLGITEMTEMPLATEs.
func template(title string, width, height int, controls []control) []uint16 {
	const (
		window  = 0x80000000 | 0x00C00000 | 0x00080000 // WS_POPUP, WS_CAPTION, WS_SYSMENU
		dialog  = 0x0040 | 0x0080 | 0x0200 | 0x0800    // DS_SETFONT, DS_MODALFRAME, DS_SETFOREGROUND, DS_CENTER
		onTop   = 0x00000008 | 0x00040000              // WS_EX_TOPMOST, WS_EX_APPWINDOW
		visible = 0x40000000 | 0x10000000              // WS_CHILD, WS_VISIBLE
	)
	var out []uint16
	long := func(value uint32) { out = append(out, uint16(value), uint16(value>>16)) }
	short := func(values ...int) {
		for _, value := range values {
			out = append(out, uint16(value))
		}
	}
	long(window | dialog)
	long(onTop)
	short(len(controls), 0, 0, width, height, 0, 0)
	out = append(out, units(title)...)
	short(9)
	out = append(out, units("Segoe UI")...)
	for _, c := range controls {
		if len(out)%2 != 0 {
			short(0)
		}
		long(visible | c.style)
		long(0)
		short(c.x, c.y, c.width, c.height, c.id, 0xFFFF, int(c.class))
		out = append(out, units(c.text)...)
		short(0)
	}
	return out
}
