//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"image/png"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/godbus/dbus/v5"
)

// panel stands for a desktop's shell on the session bus: it hosts a tray icon, takes notifications, locks the screen
// and prefers the light theme.
type panel struct {
	t    *testing.T
	conn *dbus.Conn

	mutex sync.Mutex
	// item is the bus name of the program that has registered an icon.
	item     string
	notified []string
	locked   bool
}

const (
	portalPath, portalSettings = "/org/freedesktop/portal/desktop", "org.freedesktop.portal.Settings"
	prefersDark, prefersLight  = uint32(1), uint32(2)
)

// startPanel starts the session bus with a panel that has no tray yet.
func startPanel(t *testing.T) *panel {
	t.Helper()
	p := &panel{t: t, conn: startSessionBus(t)}
	p.offer("org.freedesktop.Notifications", "/org/freedesktop/Notifications", "Notify",
		func(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
			p.with(func() { p.notified = append(p.notified, title+": "+body) })
			return 1, nil
		})
	p.offer("org.freedesktop.ScreenSaver", "/org/freedesktop/ScreenSaver", "GetActive", func() (locked bool, _ *dbus.Error) {
		p.with(func() { locked = p.locked })
		return locked, nil
	})
	check(t, p.conn.ExportMethodTable(map[string]any{"ReadOne": func(_, _ string) (dbus.Variant, *dbus.Error) { return dbus.MakeVariant(prefersLight), nil }},
		portalPath, portalSettings))
	_, err := p.conn.RequestName("org.freedesktop.portal.Desktop", 0)
	check(t, err)
	return p
}

func (p *panel) with(f func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	f()
}

func (p *panel) offer(name string, path dbus.ObjectPath, method string, f any) {
	p.t.Helper()
	exportErr := p.conn.ExportMethodTable(map[string]any{method: f}, path, name)
	_, err := p.conn.RequestName(name, 0)
	check(p.t, errors.Join(exportErr, err))
}

func (p *panel) hostTray() {
	p.t.Helper()
	p.offer("org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher", "RegisterStatusNotifierItem", func(sender dbus.Sender, _ string) *dbus.Error {
		p.with(func() { p.item = string(sender) })
		return nil
	})
}

func (p *panel) prefer(scheme uint32) {
	p.t.Helper()
	check(p.t, p.conn.Emit(portalPath, portalSettings+".SettingChanged", "org.freedesktop.appearance", "color-scheme", dbus.MakeVariant(scheme)))
}

func (p *panel) waitForNotification(text string) {
	p.t.Helper()
	waitUntil(p.t, "a notification says "+text, func() (found bool) {
		p.with(func() {
			found = slices.ContainsFunc(p.notified, func(n string) bool { return strings.Contains(n, text) })
		})
		return found
	})
}

func (p *panel) object(path dbus.ObjectPath) dbus.BusObject {
	p.t.Helper()
	var item string
	waitUntil(p.t, "the tray has an icon", func() bool {
		p.with(func() { item = p.item })
		return item != ""
	})
	return p.conn.Object(item, path)
}

const menuPath = "/StatusNotifierItem/menu"

type menuItem struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

// waitForItem waits until the menu, or one below it, has an item with this text, and returns its id.
func (p *panel) waitForItem(text string) (id int32) {
	p.t.Helper()
	var has func(menuItem) bool
	has = func(item menuItem) bool {
		if label, _ := item.Properties["label"].Value().(string); strings.Contains(label, text) {
			id = item.ID
			return true
		}
		return slices.ContainsFunc(item.Children, func(child dbus.Variant) bool {
			var below menuItem
			check(p.t, child.Store(&below))
			return has(below)
		})
	}
	waitUntil(p.t, "the menu has "+text, func() bool {
		var root menuItem
		check(p.t, p.object(menuPath).Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).Store(new(uint32), &root))
		return has(root)
	})
	return id
}

// click clicks a menu item until its effect shows, since a menu that has just been replaced drops the click.
func (p *panel) click(text string, effect func() bool) {
	p.t.Helper()
	clicked := int32(-1)
	waitUntil(p.t, "a click on "+text+" has its effect", func() bool {
		if effect() {
			return true
		}
		if id := p.waitForItem(text); id != clicked {
			clicked = id
			check(p.t, p.object(menuPath).Call("com.canonical.dbusmenu.Event", 0, id, "clicked", dbus.MakeVariant(""), uint32(0)).Err)
		}
		return false
	})
}

// waitForIcon waits until the tray's shield has a colour.
func (p *panel) waitForIcon(rgb string) {
	p.t.Helper()
	const x, y = 12, 20
	waitUntil(p.t, "the icon is "+rgb, func() bool {
		var shown []struct {
			Width, Height int32
			ARGB          []byte
		}
		check(p.t, p.object("/StatusNotifierItem").StoreProperty("org.kde.StatusNotifierItem.IconPixmap", &shown))
		return len(shown) > 0 && len(shown[0].ARGB) > 0 && fmt.Sprintf("%x", shown[0].ARGB[4*(y*shown[0].Width+x):][1:4]) == rgb
	})
}

// waitForButton waits until a window of Beam's has the keyboard and shows a button of this colour.
// A button has its colour only once it takes an answer. It returns what clicks that button.
func (s screen) waitForButton(title string, rgb uint32) (click func()) {
	s.t.Helper()
	const leastWidth = 50
	window, shot := s.window(title), s.t.TempDir()+"/shot.png"
	waitUntil(s.t, fmt.Sprintf("%s has a button that is %06x", title, rgb), func() bool {
		s.screenshot(window, shot)
		picture, err := png.Decode(strings.NewReader(read(s.t, shot)))
		check(s.t, err)
		size := picture.Bounds().Size()
		for y := size.Y - 1; y > size.Y/2; y-- {
			for x, run := 0, 0; x < size.X; x++ {
				if r, g, b, _ := picture.At(x, y).RGBA(); r>>8<<16|g>>8<<8|b>>8 != rgb {
					run = 0
				} else if run++; run == leastWidth {
					click = func() {
						s.xdotool("mousemove", "--window", window, strconv.Itoa(x-20), strconv.Itoa(y-12), "click", "1", "mousemove", "0", "0")
					}
					return true
				}
			}
		}
		return false
	})
	return click
}

// closeWindow waits for a window, and clicks the cross in its title bar.
func (s screen) closeWindow(title string) {
	s.t.Helper()
	window := s.window(title)
	var width int
	_, size, _ := strings.Cut(s.xdotool("getwindowgeometry", window), "Geometry: ")
	_, err := fmt.Sscanf(size, "%dx", &width)
	check(s.t, err)
	s.xdotool("mousemove", "--window", window, "--", strconv.Itoa(width-10), "-10", "click", "1")
	s.waitForNoWindow(title)
}

// shows returns a test for a window being on the screen.
func (s screen) shows(title string) func() bool {
	return func() bool { return len(s.windows(title)) > 0 }
}
