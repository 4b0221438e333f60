package lake

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"time"
)

// SweepStaged deletes the staged files that nobody needs and that have not changed since a time.
func (l *Lake) SweepStaged(ctx context.Context, since time.Time, needed func(name string) bool) error {
	changed := map[string]time.Time{}
	note := func(file string, at time.Time) {
		if name := path.Base(path.Dir(file)); at.After(changed[name]) {
			changed[name] = at
		}
	}
	if folder, local := l.store.(Folder); local {
		// A disk also has the files that were never committed, which List leaves out.
		disk := os.DirFS(string(folder))
		files, _ := fs.Glob(disk, "staged/*/*") // the pattern is sound
		for _, file := range files {
			if info, err := fs.Stat(disk, file); err == nil {
				note(file, info.ModTime())
			}
		}
	} else {
		for file, err := range l.store.List(ctx, "staged") {
			if err != nil {
				return err
			}
			note(file.Name, file.At)
		}
	}
	var errs []error
	for name, at := range changed {
		if at.Before(since) && !needed(name) {
			errs = append(errs, l.Unstage(ctx, name))
		}
	}
	return errors.Join(errs...)
}
