package look

import (
	"bytes"
	"flag"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/software"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
	"pgregory.net/rapid"

	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/resources/icons"
)

var update = flag.Bool("update", false, "draw resources/icons/beam.png anew")

func start(t *testing.T) { test.NewTempApp(t).Settings().SetTheme(Fixed(theme.VariantLight)) }

func luminance(c color.Color) float64 {
	r, g, b, _ := c.RGBA()
	linear := func(v uint32) float64 {
		if x := float64(v) / 0xffff; x > 0.04045 {
			return math.Pow((x+0.055)/1.055, 2.4)
		}
		return float64(v) / 0xffff / 12.92
	}
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}

// WCAG asks for a contrast of 4.5 between text and what is behind it.
func TestTextIsReadable(t *testing.T) {
	pairs := [][2]fyne.ThemeColorName{
		{theme.ColorNameForeground, theme.ColorNameButton}, {theme.ColorNamePlaceHolder, theme.ColorNameInputBackground},
		{theme.ColorNameForegroundOnPrimary, theme.ColorNamePrimary}, {theme.ColorNameForegroundOnError, theme.ColorNameError},
	}
	inks := []fyne.ThemeColorName{theme.ColorNameForeground, ColorMuted}
	for _, tone := range []Tone{Neutral, Accent, Good, Warn, Bad} {
		pairs, inks = append(pairs, [2]fyne.ThemeColorName{tone.Ink(), tone.Wash()}), append(inks, tone.Ink())
	}
	for _, ink := range inks {
		for _, ground := range []fyne.ThemeColorName{theme.ColorNameBackground, ColorSurface, ColorSunken} {
			pairs = append(pairs, [2]fyne.ThemeColorName{ink, ground})
		}
	}
	for _, variant := range []fyne.ThemeVariant{theme.VariantLight, theme.VariantDark} {
		for _, pair := range pairs {
			a, b := luminance(Theme().Color(pair[0], variant))+0.05, luminance(Theme().Color(pair[1], variant))+0.05
			if contrast := max(a, b) / min(a, b); contrast < 4.5 {
				t.Errorf("variant %d: %s on %s has a contrast of %.1f", variant, pair[0], pair[1], contrast)
			}
		}
	}
}

func TestWrappingLosesNothing(t *testing.T) {
	start(t)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.StringOfN(rapid.RuneFrom([]rune("iW é/\t\u202e\x1b")), 0, 200, -1).Draw(t, "text")
		width := rapid.Float32Range(30, 400).Draw(t, "width")
		lines := NewText(words, Body).Lines(width)
		if got := strings.Join(lines, ""); got != plain.Line(words) {
			t.Fatalf("drew %q", got)
		}
		for _, line := range lines {
			if drawn := Body.Measure(strings.TrimRight(line, " ")).Width; drawn > width+2 {
				t.Fatalf("%q is %g wide", line, drawn)
			}
		}
	})
}

func TestOneLineSaysThatThereIsMore(t *testing.T) {
	start(t)
	if got := NewLine("a\nb", Body).Lines(200); len(got) != 1 || got[0] != `a\nb` {
		t.Errorf("drew %q", got)
	}
	if got := NewLine(strings.Repeat("word ", 1e5), Body).Lines(200); len(got) != 1 || !strings.HasSuffix(got[0], "…") || Body.Measure(got[0]).Width > 201 {
		t.Errorf("drew %q", got)
	}
}

func TestAColumnMakesRoomForWrappedText(t *testing.T) {
	start(t)
	long, after := NewText(strings.Repeat("word ", 40), Body), NewText("after", Body)
	column := Column(Gap, Row(Gap, NewBadge("Badge", Good), Grow(long)), after)
	height := HeightFor(column, 300)
	column.Resize(fyne.NewSize(300, height))
	needed := float32(len(long.Lines(long.Size().Width))) * long.lineHeight()
	if needed < 3*long.lineHeight() || after.Position().Y != needed+Gap || height != needed+Gap+after.Size().Height {
		t.Errorf("the text needs %g, the next starts at %g, and the column is %g high", needed, after.Position().Y, height)
	}
}

func TestAnUnderscoreShowsAtEveryScale(t *testing.T) {
	start(t)
	for tenths := 10; tenths <= 30; tenths++ {
		canvas := software.NewCanvas()
		canvas.SetScale(float32(tenths) / 10)
		canvas.SetContent(NewLine("____", Code))
		canvas.Resize(fyne.NewSize(80, 40))
		picture, darkest := canvas.Capture(), 1.0
		for y := range picture.Bounds().Dy() - 1 {
			darkest = min(darkest, luminance(picture.At(tenths*2, y)))
		}
		if darkest > 0.6 {
			t.Errorf("no underscore at a scale of %d tenths", tenths)
		}
	}
}

func TestEachIconIsDrawnAndDiffers(t *testing.T) {
	seen := map[string]bool{}
	for _, icon := range []*Icon{AppIcon, ProtectedIcon, WaitingIcon, PausedIcon, AttentionIcon} {
		picture, err := png.Decode(bytes.NewReader(icon.PNG().Content()))
		if err != nil {
			t.Fatal(err)
		}
		middle := picture.Bounds().Dx() / 2
		if _, _, _, alpha := picture.At(middle, middle).RGBA(); alpha == 0 || seen[string(icon.PNG().Content())] {
			t.Errorf("%s is empty, or the same as another", icon.SVG.Name())
		}
		seen[string(icon.PNG().Content())] = true
	}
}

func TestThePackagersIconIsCurrent(t *testing.T) {
	const path, side = "../../../resources/icons/beam.png", 512
	want := rasterise(icons.App, side)
	if *update {
		var encoded bytes.Buffer
		if png.Encode(&encoded, want) != nil || os.WriteFile(path, encoded.Bytes(), 0o644) != nil {
			t.Fatal("could not write", path)
		}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	got, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	for i := range side * side {
		// Processors round differently.
		if math.Abs(luminance(got.At(i%side, i/side))-luminance(want.At(i%side, i/side))) > 0.05 {
			t.Fatal("beam.png differs from beam.svg; run go test ./app/tray/look -update")
		}
	}
}
