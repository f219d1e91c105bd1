// Command baretray is the least that a Fyne app with a tray icon can be: the baseline of the tray's idle cost.
package main

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

func main() {
	a := app.NewWithID("com.example.baretray")
	window := a.NewWindow("Bare")
	window.SetContent(widget.NewLabel("Hello"))
	a.(desktop.App).SetSystemTrayMenu(fyne.NewMenu("Bare", fyne.NewMenuItem("Show", window.Show)))
	a.Run()
}
