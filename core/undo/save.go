package undo

import (
	"errors"
	"hash/fnv"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/platform/files"
)

// routineShare is the part of the limit that a call may take when nothing in it is anyone's only copy.
const routineShare = 8

// RoutineRoom returns the most that such a call may save, or 0 if undo is off.
func (l Limits) RoutineRoom() int64 {
	if !l.Enabled {
		return 0
	}
	return l.MaxBytes / routineShare
}

// promise is what saving a survey would do.
type promise struct {
	bytes   int64
	leftOut map[*loss.Item]bool
	gap     string
	// nothing is true when there is no room at all.
	nothing bool
	// capacity is what all copies together may take.
	capacity int64
	// yields is true when no older call's only copy may be dropped for it.
	yields bool
	// id is that of the saved call, once there is one.
	id string
}

func (f Folder) promise(s *Survey, limits Limits) promise {
	p := promise{bytes: s.content + s.table, gap: s.gap}
	if s.Empty() {
		return p
	}
	var why string
	p.capacity, why = f.capacity(limits, p.bytes)
	room := p.capacity
	// On a disk that is nearly full, an only copy gives way to nothing less than another, saved whole.
	if p.yields = room < limits.MaxBytes && (!s.Precious || p.bytes > room); p.yields {
		calls, _ := f.List()
		room = max(room-usedByPrecious(calls), 0)
	}
	if routine := limits.RoutineRoom(); !s.Precious && routine < room {
		room, why = routine, "a routine call may take "+amount.Size(routine)
	}
	if s.table > room {
		p.nothing, p.gap = true, "this, as "+why
	} else if p.bytes > room {
		var bytes int64
		var largest string
		p.leftOut, bytes, largest = s.leaveOut(room - s.table)
		if len(p.leftOut) > 1 {
			largest = amount.Count(len(p.leftOut), "", "files") + " such as " + largest
		}
		p.bytes, p.gap = p.bytes-bytes, largest+" ("+amount.Size(bytes)+"), as "+why
		p.nothing = len(s.repos) == 0 && len(p.leftOut) == s.files
	}
	return p
}

func (s *Survey) coverage(p promise, saved string) Coverage {
	if s.Empty() && p.gap == "" {
		return Coverage{}
	}
	c := Coverage{Destroys: true, Whole: p.gap == "", Bytes: p.bytes, ID: p.id}
	switch {
	case s.Empty() || p.nothing:
		c.Bytes, c.Text = 0, "`beam undo` does not cover "+p.gap+"."
	case !c.Whole:
		c.Text = "`beam undo` does not cover " + p.gap + "; the rest " + saved + "."
	case s.Beyond:
		c.Text = "Only what is local " + saved + " for `beam undo`."
	default:
		c.Text = strings.TrimPrefix(saved, "is ")
		c.Text = strings.ToUpper(c.Text[:1]) + c.Text[1:] + " for `beam undo`."
	}
	return c
}

// Cover says what Save would cover. It writes nothing.
func (f Folder) Cover(s *Survey, limits Limits) Coverage {
	if !s.Empty() && (!limits.Enabled || f == "") {
		return s.coverage(promise{nothing: true, gap: "this, as it is turned off"}, "")
	}
	return s.coverage(f.promise(s, limits), "will be saved")
}

// Save copies what a survey found, dropping the oldest calls to make room. MarkRan finds it again by the key.
// The coverage holds even when there is an error.
func (f Folder) Save(key string, call Call, s *Survey, limits Limits) (Coverage, error) {
	if !limits.Enabled || f == "" || s.Empty() {
		return f.Cover(s, limits), nil
	}
	p := f.promise(s, limits)
	if p.nothing {
		return s.coverage(p, ""), nil
	}
	f.reserve(p, limits)
	call, err := f.write(keyName(key), call, s, p)
	if p.id, p.gap = call.ID, call.NotCovered; err != nil {
		p.id, p.nothing, p.gap = "", true, "this, as saving failed ("+files.Advise(err.Error())+")"
	}
	return s.coverage(p, "is saved"), err
}

// SaveReplaced copies all that an undo is about to write over, or fails. It drops no other call.
func (f Folder) SaveReplaced(key string, call Call, s *Survey) (Call, error) {
	s.Precious, call.ByUndo = true, true
	if _, current := f.count(s.content + s.table); !current {
		calls, _ := f.List()
		_ = f.rewind(calls) // At worst a call must be undone by its id.
	}
	call, err := f.write(keyName(key), call, s, promise{gap: s.gap})
	if err == nil && call.NotCovered != "" {
		err = errors.Join(errors.New("could not copy "+call.NotCovered), f.remove(call))
	}
	return call, err
}

func newID() string { return strconv.FormatUint(1<<32|uint64(rand.Uint32()), 16)[1:] }

// keyName hashes a key, which comes from the agent and may hold anything.
func keyName(key string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(key))
	return strconv.FormatUint(hash.Sum64(), 16)
}

// create makes a record's file. An earlier one of that name, from a call with the same id, steps aside.
func (f Folder) create(name string) (*os.File, error) {
	path := filepath.Join(string(f), name)
	for tries := 0; ; tries++ {
		file, _, err := files.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		switch {
		case err == nil || tries == 64:
			return file, err
		case errors.Is(err, fs.ErrExist):
			_ = os.Rename(path, path+"-"+newID())
		case !errors.Is(err, fs.ErrNotExist) || os.MkdirAll(string(f), 0o700) != nil:
			return nil, err
		}
	}
}
