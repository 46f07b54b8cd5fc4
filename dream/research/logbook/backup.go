package logbook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// automatic is the backup that holds the log as oa last wrote it.
const automatic = "automatic"

// A Backup is a folder in BackupsFolder.
type Backup struct {
	Name  string
	At    time.Time
	Runs  int
	Files []string
	// Sound is set if it has a log that can be read.
	Sound bool
}

// keep writes a file below BackupsFolder, which git is told to ignore.
func (f Folder) keep(name string, data []byte, mode fs.FileMode) error {
	if ignore := path.Join(BackupsFolder, ".gitignore"); !f.Has(ignore) {
		if err := f.WriteFile(ignore, []byte("*\n"), 0o644); err != nil {
			return err
		}
	}
	return f.WriteFile(path.Join(BackupsFolder, name), data, mode)
}

// KeepDiscarded saves a file of the owner's before a run's change to it is taken back, and returns the folder of such copies.
func (f Folder) KeepDiscarded(run Run, file string, data []byte) (string, error) {
	folder := path.Join("discarded", fmt.Sprintf("%d-%s", run.Number, run.At.Format("20060102-150405")))
	// The ending keeps test runners and compilers from finding it.
	return f.Path(BackupsFolder, folder), f.keep(path.Join(folder, file+".txt"), data, 0o600)
}

// Backup copies the experiment's files as they are, and returns the copy's name, which ends in label. With no files it returns "".
func (f Folder) Backup(label string, now time.Time) (string, error) {
	files := f.Files()
	if len(files) == 0 {
		return "", nil
	}
	stem := strings.TrimSuffix(now.Format("20060102-150405")+"-"+label, "-")
	name := stem
	for n := 2; f.Has(path.Join(BackupsFolder, name)); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	// The log comes last, so that a backup which a crash cut short is not sound.
	for _, file := range slices.Backward(files) {
		if err := f.copy(file, func(data []byte, mode fs.FileMode) error { return f.keep(path.Join(name, file), data, mode) }); err != nil {
			return "", fmt.Errorf("back up %s: %w", file, err)
		}
	}
	return name, nil
}

func (f Folder) copy(file string, write func([]byte, fs.FileMode) error) error {
	info := f.Stat(file)
	data, err := f.ReadFile(file)
	if err != nil || info == nil {
		return errors.Join(err, fmt.Errorf("%s cannot be read", file))
	}
	return write(data, info.Mode().Perm())
}

// Backups lists them, newest first.
func (f Folder) Backups() (backups []Backup) {
	for _, name := range f.Names(BackupsFolder) {
		folder := path.Join(BackupsFolder, name)
		backup := Backup{Name: name, Files: f.filesIn(folder)}
		if len(backup.Files) == 0 {
			continue
		}
		if info := f.Stat(path.Join(folder, backup.Files[0])); info != nil {
			backup.At = info.ModTime()
		}
		data, _ := f.ReadFile(path.Join(folder, LogFile))
		b := parse(data)
		backup.Sound = b.Damage == "" && len(b.Experiments) > 0
		for _, e := range b.Experiments {
			backup.Runs += len(e.Runs)
		}
		backups = append(backups, backup)
	}
	slices.SortStableFunc(backups, func(a, b Backup) int { return b.At.Compare(a.At) })
	return backups
}

func (f Folder) newestSound() (Backup, bool) {
	for _, backup := range f.Backups() {
		if backup.Sound {
			return backup, true
		}
	}
	return Backup{}, false
}

// Restore puts back a backup's files, or with "" those of the newest that is sound. It first backs up what is there, as before.
func (f Folder) Restore(name string, now time.Time) (backup Backup, before string, err error) {
	backups := f.Backups()
	i := slices.IndexFunc(backups, func(b Backup) bool { return b.Name == name || name == "" && b.Sound })
	switch {
	case i < 0 && name == "":
		return backup, "", errors.New("there is no backup with a sound log; `/autoresearch backups` lists all")
	case i < 0:
		return backup, "", fmt.Errorf("there is no backup called %q; `/autoresearch backups` lists them", name)
	case !backups[i].Sound && slices.Contains(backups[i].Files, LogFile):
		return backup, "", fmt.Errorf("the log in backup %s is damaged too; choose another from `/autoresearch backups`", name)
	}
	backup = backups[i]
	if backup.Name != automatic {
		err = f.setAside(now)
	}
	if err == nil {
		before, err = f.Backup("before-restore", now)
	}
	if err != nil {
		return backup, "", err
	}
	for _, file := range backup.Files {
		err = errors.Join(err, f.copy(path.Join(BackupsFolder, backup.Name, file), func(data []byte, mode fs.FileMode) error { return f.WriteFile(file, data, mode) }))
	}
	if err == nil && backup.Sound {
		err = f.Derive()
	}
	return backup, before, err
}

// setAside renames the automatic backup. It may be the only sound copy of the latest runs, and the next write would replace it.
func (f Folder) setAside(now time.Time) error {
	last := path.Join(BackupsFolder, automatic)
	if !f.Has(last) {
		return nil
	}
	aside := path.Join(BackupsFolder, now.Format("20060102-150405.000")+"-"+automatic)
	return f.within(func(root *os.Root) error { return root.Rename(f.Path(last), f.Path(aside)) })
}

// Clear deletes the log and what is derived from it, after a backup whose name it returns. The files that people write stay.
func (f Folder) Clear(now time.Time) (string, error) {
	if err := f.setAside(now); err != nil {
		return "", err
	}
	name, err := f.Backup("before-clear", now)
	if err != nil {
		return "", err
	}
	return name, f.within(func(root *os.Root) (err error) {
		for _, file := range []string{StateFile, DashboardFile, LogFile} {
			if failure := root.Remove(f.Path(file)); !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		}
		return err
	})
}
