package look

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// HeightFor returns how tall an object has to be at a width. Fyne's own layouts learn that only after they have run.
func HeightFor(object fyne.CanvasObject, width float32) float32 {
	switch o := object.(type) {
	case *Text:
		return o.heightFor(width)
	case *fyne.Container:
		if layout, ok := o.Layout.(wrapping); ok {
			return layout.heightFor(visible(o.Objects), width)
		}
	}
	return object.MinSize().Height
}

type wrapping interface {
	heightFor(objects []fyne.CanvasObject, width float32) float32
}

func visible(objects []fyne.CanvasObject) []fyne.CanvasObject {
	shown := make([]fyne.CanvasObject, 0, len(objects))
	for _, object := range objects {
		if object.Visible() {
			shown = append(shown, object)
		}
	}
	return shown
}

// Grow marks objects as taking the room that is left in a Row or a Column. With none, it is an empty spacer.
func Grow(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(inset{grows: true}, objects...)
}

func grows(object fyne.CanvasObject) bool {
	holder, ok := object.(*fyne.Container)
	return ok && holder.Layout == inset{grows: true}
}

// share divides spare room among the objects that grow.
func share(objects []fyne.CanvasObject, lengths []float32, gap, room float32) []float32 {
	var growing float32
	for i, object := range objects {
		if room -= lengths[i]; grows(object) {
			growing++
		}
	}
	room -= gaps(objects, gap)
	for i, object := range objects {
		if grows(object) {
			lengths[i] += max(0, room) / growing
		}
	}
	return lengths
}

func gaps(objects []fyne.CanvasObject, gap float32) float32 {
	return gap * float32(max(0, len(objects)-1))
}

// Inset lays objects over each other, with margins at the sides (x) and above and below (y).
func Inset(x, y float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(inset{x: x, y: y}, objects...)
}

type inset struct {
	x, y  float32
	grows bool
}

func (l inset) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	for _, object := range objects {
		object.Move(fyne.NewPos(l.x, l.y))
		object.Resize(size.SubtractWidthHeight(2*l.x, 2*l.y))
	}
}

func (l inset) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for _, object := range visible(objects) {
		size = size.Max(object.MinSize())
	}
	return size.AddWidthHeight(2*l.x, 2*l.y)
}

func (l inset) heightFor(objects []fyne.CanvasObject, width float32) (height float32) {
	for _, object := range objects {
		height = max(height, HeightFor(object, width-2*l.x))
	}
	return height + 2*l.y
}

// Column stacks objects at its full width, a gap apart.
func Column(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(column{gap}, objects...)
}

type column struct{ gap float32 }

func (l column) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	objects = visible(objects)
	heights := make([]float32, len(objects))
	for i, object := range objects {
		heights[i] = HeightFor(object, size.Width)
	}
	var y float32
	for i, height := range share(objects, heights, l.gap, size.Height) {
		objects[i].Move(fyne.NewPos(0, y))
		objects[i].Resize(fyne.NewSize(size.Width, height))
		y += height + l.gap
	}
}

func (l column) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	objects = visible(objects)
	for _, object := range objects {
		least := object.MinSize()
		size = fyne.NewSize(max(size.Width, least.Width), size.Height+least.Height)
	}
	return size.AddWidthHeight(0, gaps(objects, l.gap))
}

func (l column) heightFor(objects []fyne.CanvasObject, width float32) float32 {
	height := gaps(objects, l.gap)
	for _, object := range objects {
		height += HeightFor(object, width)
	}
	return height
}

// Row sets objects side by side, a gap apart and centred on one line. Text in it wraps only inside Grow.
func Row(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(row{gap: gap}, objects...)
}

// TopRow is a Row whose objects start at its top.
func TopRow(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(row{gap: gap, top: true}, objects...)
}

type row struct {
	gap float32
	top bool
}

func leastWidths(objects []fyne.CanvasObject) []float32 {
	widths := make([]float32, len(objects))
	for i, object := range objects {
		if text, ok := object.(*Text); ok {
			widths[i] = text.unwrappedWidth()
		} else {
			widths[i] = ceil(object.MinSize().Width)
		}
	}
	return widths
}

func (l row) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	objects = visible(objects)
	var x float32
	for i, width := range share(objects, leastWidths(objects), l.gap, size.Width) {
		height, y := HeightFor(objects[i], width), float32(0)
		if !l.top {
			// Whole units keep text sharp.
			y = float32(int(size.Height-height) / 2)
		}
		objects[i].Move(fyne.NewPos(x, y))
		objects[i].Resize(fyne.NewSize(width, height))
		x += width + l.gap
	}
}

func (l row) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	objects = visible(objects)
	for i, width := range leastWidths(objects) {
		size = fyne.NewSize(size.Width+width, max(size.Height, objects[i].MinSize().Height))
	}
	return size.AddWidthHeight(gaps(objects, l.gap), 0)
}

func (l row) heightFor(objects []fyne.CanvasObject, width float32) (height float32) {
	for i, width := range share(objects, leastWidths(objects), l.gap, width) {
		height = max(height, HeightFor(objects[i], width))
	}
	return height
}
