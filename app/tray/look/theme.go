// Package look is what all of Beam's windows are made of: the theme, the icons, a few widgets, and layouts that know
// how tall wrapped text is. It imports no driver, so it builds and is tested without cgo or a display.
package look

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// The colours that Beam adds to Fyne's.
const (
	// ColorSurface is a card, which lies on the background.
	ColorSurface fyne.ThemeColorName = "beamSurface"
	// ColorSunken is a well in the background: a command, a sidebar.
	ColorSunken fyne.ThemeColorName = "beamSunken"
	// ColorBorder is the hairline around either.
	ColorBorder = theme.ColorNameSeparator
	// ColorMuted is text of second rank. Unlike disabled text, it is meant to be read.
	ColorMuted fyne.ThemeColorName = "beamMuted"
)

// The distances from which every gap is chosen.
const (
	GapTight  float32 = 4
	Gap       float32 = 8
	GapWide   float32 = 16
	GapMargin float32 = 24
)

// Tone is what a colour means.
type Tone string

// The tones. Neutral is the zero value.
const (
	Neutral Tone = ""
	Accent  Tone = "accent"
	Good    Tone = "good"
	Warn    Tone = "warn"
	Bad     Tone = "bad"
)

// Ink names the colour of text in this tone. It is readable on the background, on a card and on the tone's Wash.
func (t Tone) Ink() fyne.ThemeColorName { return fyne.ThemeColorName("beamInk" + t) }

// Wash names the faint fill of this tone.
func (t Tone) Wash() fyne.ThemeColorName { return fyne.ThemeColorName("beamWash" + t) }

// palette has each colour as 0xRRGGBBAA, for light and for dark.
var palette = map[fyne.ThemeColorName][2]uint32{
	theme.ColorNameBackground:        {0xf8f8fbff, 0x17181dff},
	ColorSurface:                     {0xffffffff, 0x1f2128ff},
	ColorSunken:                      {0xeff0f5ff, 0x101115ff},
	ColorBorder:                      {0xdddfe8ff, 0x30333dff},
	theme.ColorNameOverlayBackground: {0xffffffff, 0x23252dff},
	theme.ColorNameMenuBackground:    {0xffffffff, 0x23252dff},
	theme.ColorNameHeaderBackground:  {0xeff0f5ff, 0x1f2128ff},
	theme.ColorNameShadow:            {0x14162b26, 0x00000066},

	theme.ColorNameForeground:  {0x1a1c26ff, 0xeceef4ff},
	ColorMuted:                 {0x5b6072ff, 0xa0a5b5ff},
	theme.ColorNamePlaceHolder: {0x6d7284ff, 0x8b90a1ff},
	theme.ColorNameDisabled:    {0x8e93a3ff, 0x727787ff},
	theme.ColorNameHyperlink:   {0x4840d4ff, 0xa5a8ffff},

	theme.ColorNameButton:              {0xe7e8f0ff, 0x2e313bff},
	theme.ColorNameDisabledButton:      {0xeff0f5ff, 0x22242bff},
	theme.ColorNameInputBackground:     {0xffffffff, 0x1f2128ff},
	theme.ColorNameInputBorder:         {0xc6c9d6ff, 0x444856ff},
	theme.ColorNameHover:               {0x1a1c260f, 0xffffff12},
	theme.ColorNamePressed:             {0x1a1c261f, 0xffffff24},
	theme.ColorNameFocus:               {0x4f46e540, 0x8c8fff55},
	theme.ColorNameSelection:           {0x4f46e529, 0x8c8fff38},
	theme.ColorNameScrollBar:           {0x1a1c2666, 0xffffff59},
	theme.ColorNameScrollBarBackground: {0x1a1c260d, 0xffffff0d},

	theme.ColorNamePrimary:             {0x4f46e5ff, 0x5f61ecff},
	theme.ColorNameForegroundOnPrimary: {0xffffffff, 0xffffffff},
	theme.ColorNameError:               {0xc92a30ff, 0xff8589ff},
	theme.ColorNameForegroundOnError:   {0xffffffff, 0x2a0709ff},
	theme.ColorNameSuccess:             {0x16753fff, 0x5fd394ff},
	theme.ColorNameForegroundOnSuccess: {0xffffffff, 0x062313ff},
	theme.ColorNameWarning:             {0x8f5400ff, 0xf7bb57ff},
	theme.ColorNameForegroundOnWarning: {0xffffffff, 0x2b1a00ff},

	Neutral.Ink(): {0x4b5061ff, 0xb9bdcbff}, Neutral.Wash(): {0xe9eaf1ff, 0x2a2d36ff},
	Accent.Ink(): {0x4840d4ff, 0xb0b3ffff}, Accent.Wash(): {0xe9e9feff, 0x282a4dff},
	Good.Ink(): {0x146c3aff, 0x6fdba0ff}, Good.Wash(): {0xe0f5e8ff, 0x172e24ff},
	Warn.Ink(): {0x854d00ff, 0xf7c065ff}, Warn.Wash(): {0xfdf0d5ff, 0x362a15ff},
	Bad.Ink(): {0xb42328ff, 0xff9a9dff}, Bad.Wash(): {0xfde8e8ff, 0x3a1e22ff},
}

// The sizes of text that Beam adds to Fyne's.
const (
	// SizeLead is for the one paragraph of a window that has to be read.
	SizeLead fyne.ThemeSizeName = "beamLead"
	// SizeCode makes the monospace font look as large as the text around it.
	SizeCode fyne.ThemeSizeName = "beamCode"
)

var sizes = map[fyne.ThemeSizeName]float32{
	SizeCode:                      13,
	SizeLead:                      15,
	theme.SizeNameCaptionText:     12,
	theme.SizeNameSubHeadingText:  17,
	theme.SizeNameHeadingText:     22,
	theme.SizeNameInlineIcon:      18,
	theme.SizeNameInputRadius:     7,
	theme.SizeNameSelectionRadius: 7,
	theme.SizeNameScrollBar:       10,
	theme.SizeNameScrollBarSmall:  5,
}

// Theme returns Beam's theme, which is light or dark as the desktop is.
func Theme() fyne.Theme { return beamTheme{Theme: theme.DefaultTheme()} }

// Fixed returns Beam's theme in one variant, whatever the desktop prefers.
func Fixed(variant fyne.ThemeVariant) fyne.Theme {
	return beamTheme{Theme: theme.DefaultTheme(), fixed: &variant}
}

type beamTheme struct {
	fyne.Theme
	fixed *fyne.ThemeVariant
}

func (t beamTheme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	if t.fixed != nil {
		variant = *t.fixed
	}
	pair, ok := palette[name]
	if !ok {
		return t.Theme.Color(name, variant)
	}
	c := pair[0]
	if variant == theme.VariantDark {
		c = pair[1]
	}
	return color.NRGBA{R: uint8(c >> 24), G: uint8(c >> 16), B: uint8(c >> 8), A: uint8(c)}
}

func (t beamTheme) Size(name fyne.ThemeSizeName) float32 {
	if size, ok := sizes[name]; ok {
		return size
	}
	return t.Theme.Size(name)
}
