//go:build stress && linux

package stress

import (
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/beamguard/beam/app/e2e/rig"
)

const (
	home     = rig.Home
	stateDir = home + "/.beam"
	project  = home + "/app"
	userBin  = home + "/.local/bin"
	// prepared is a copy of the home, from which each trial starts.
	prepared = "/tmp/prepared"
	diskSize = 1 << 30
)

// machine is a sandbox as one version of Beam sees it.
type machine struct {
	t       *testing.T
	version string
	random  *rand.Rand
	outcome *outcome
	// fixed is what a part's prepare leaves for its act and check.
	fixed map[string]string
	*trial
}

// trial is one run of a part's act, with what follows it.
type trial struct {
	name string
	// beforeStep, if set, is called before each of the programs' steps on the disk, and may have the program killed.
	beforeStep func() (kill bool)

	// turn keeps apart what two acts at once may not mix, such as one's command and the saving of its files for the other.
	turn sync.RWMutex

	mutex sync.Mutex
	// obstacle imposes or lifts what keeps the home from being written.
	obstacle  func(on bool)
	struck    bool
	processes []*process
	// memo is for a part's own use.
	memo string
}

func newMachine(t *testing.T, name string) *machine {
	// The test keeps its right to mount, and the programs that it starts get none.
	if _, _, errno := syscall.AllThreadsSyscall6(unix.SYS_PRCTL, unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0, 0); errno != 0 {
		t.Fatal(errno)
	}
	m := &machine{t: t, version: rig.OldVersion, random: rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(name))))),
		outcome: &outcome{Name: name, Faults: map[string]*count{}}, fixed: map[string]string{}, trial: &trial{name: "preparing"}}
	m.mountHome()
	m.write("app/.env", "DATABASE_PASSWORD=correct-horse-battery\n", "app/.gitignore", ".env\n", "app/main.go", "package main\n")
	run(t, "sh", "-ec", "cd "+project+"; git init -q --template=; git add .; git commit -qm First")
	return m
}

// as returns the same machine, with another version's programs.
func (m *machine) as(version string) *machine {
	other := *m
	other.version = version
	return &other
}

func (m *machine) must(err error) {
	m.t.Helper()
	check(m.t, err)
}

// write takes pairs of a path in the home and its content.
func (m *machine) write(pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		write(m.t, filepath.Join(home, pairs[i]), pairs[i+1])
	}
}

// content returns a file in the home, or "" if there is none.
func content(path string) string {
	data, _ := os.ReadFile(filepath.Join(home, path))
	return string(data)
}

func (m *machine) mountHome() {
	m.must(unix.Mount("home", home, "tmpfs", 0, "mode=755,size="+strconv.Itoa(diskSize)))
}

// begin starts a trial on a new disk that has the prepared home.
func (m *machine) begin(name string) {
	m.stopAll()
	m.must(unix.Unmount(home, unix.MNT_DETACH))
	m.mountHome()
	run(m.t, "cp", "-a", prepared+"/.", home)
	m.trial = &trial{name: name}
}

// leaveRoom returns an obstacle that shrinks the disk until only so many pages are free.
func (m *machine) leaveRoom(pages int) func(bool) {
	return func(on bool) {
		size := int64(diskSize)
		for err := error(unix.EINVAL); err != nil; { // It is refused if another thread has written meanwhile.
			var disk unix.Statfs_t
			if m.must(unix.Statfs(home, &disk)); on {
				size = (int64(disk.Blocks-disk.Bfree) + int64(pages)) * disk.Bsize
			}
			if err = unix.Mount("", home, "", unix.MS_REMOUNT, "size="+strconv.FormatInt(size, 10)); err != unix.EINVAL { //nolint:errorlint // It is a bare errno.
				m.must(err)
			}
		}
	}
}

func (m *machine) mountReadOnly(on bool) {
	flags := uintptr(unix.MS_REMOUNT | unix.MS_BIND)
	if on {
		flags |= unix.MS_RDONLY
	}
	m.must(unix.Mount("", home, "", flags, ""))
}

func (m *machine) denyWriting(on bool) {
	run(m.t, "chmod", "-R", map[bool]string{true: "u-w", false: "u+w"}[on], home)
}

func (m *machine) impose(obstacle func(bool)) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.obstacle, m.struck = obstacle, true
	obstacle(true)
}

// meanwhile does what an agent or a person would do between Beam's programs. The fault is not theirs to meet.
func (m *machine) meanwhile(work func()) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.obstacle != nil {
		m.obstacle(false)
		defer m.obstacle(true)
	}
	work()
}

// lift ends the trial's fault.
func (m *machine) lift() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.obstacle != nil {
		m.obstacle(false)
	}
	m.obstacle, m.beforeStep, m.struck = nil, nil, false
}

func (m *machine) isStruck() bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.struck
}

// walk visits all that is below a folder, each folder before what is in it.
func walk(dir string, visit func(path string, info fs.FileInfo)) {
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil { // A running program may have removed it.
			visit(path, info)
		}
		return nil
	})
}

// userFiles returns a checksum of each file that is not Beam's own.
func userFiles() map[string]uint32 {
	sums := map[string]uint32{}
	walk(home, func(path string, info fs.FileInfo) {
		if info.IsDir() || strings.Contains(path, "/.beam") {
			return
		}
		if data, err := os.ReadFile(path); err == nil {
			sums[path] = crc32.ChecksumIEEE(append(data, '.')) // An empty file is not a missing one.
		}
	})
	return sums
}

// stateFiles returns the files in which Beam keeps something, and of the extension's many only one.
func stateFiles() (paths []string) {
	walk(home, func(path string, info fs.FileInfo) {
		isState := strings.HasPrefix(path, stateDir+"/") || strings.HasSuffix(path, "/.beam-versions/state.json")
		if isState && info.Mode().IsRegular() && info.Size() > 0 && (!strings.Contains(path, "/extension/") || info.Name() == "manifest.json") {
			paths = append(paths, path)
		}
	})
	return paths
}

// leftovers returns the temporary files and folders that are anywhere in the home.
func leftovers() (paths []string) {
	walk(home, func(path string, info fs.FileInfo) {
		if strings.HasPrefix(info.Name(), ".beam-") && info.Name() != ".beam-versions" {
			paths = append(paths, path)
		}
	})
	return paths
}
