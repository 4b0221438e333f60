package server

import (
	"cmp"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
)

// File is a download that is made as it is sent.
type File struct {
	// Name is what it is saved as. Without one it is shown rather than saved.
	Name string
	// Type is the media type; by default it follows the name's extension.
	Type string
	// Size is the length in bytes, if known.
	Size  int64
	Write func(io.Writer) error
}

// The system's own table differs between machines, and often lacks these.
var mediaTypes = map[string]string{
	".csv":     "text/csv; charset=utf-8",
	".json":    "application/json",
	".jsonl":   "application/jsonl",
	".parquet": "application/vnd.apache.parquet",
	".xlsx":    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	".xml":     "application/xml",
	".zip":     "application/zip",
}

// Send streams the file. If it fails before its first byte, nothing has been sent and the caller
// answers with the error. If it fails later, Send does not return: it breaks the connection, so
// that no client can take part of a file for the whole.
func (f File) Send(w http.ResponseWriter, log *slog.Logger) error {
	out := &download{file: f, to: w}
	err := f.Write(out)
	if err == nil {
		out.start()
	} else if out.started {
		log.Warn("download cut off", "file", f.Name, "error", err)
		panic(http.ErrAbortHandler)
	}
	return err
}

type download struct {
	file    File
	to      http.ResponseWriter
	started bool
}

func (d *download) start() {
	if d.started {
		return
	}
	d.started = true
	header := d.to.Header()
	header.Set("Content-Type", cmp.Or(d.file.Type, mediaTypes[path.Ext(d.file.Name)], "application/octet-stream"))
	header.Set("Cache-Control", "no-store")
	if d.file.Name != "" {
		name := strings.NewReplacer("/", "-", `\`, "-").Replace(d.file.Name)
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	}
	if d.file.Size > 0 {
		header.Set("Content-Length", strconv.FormatInt(d.file.Size, 10))
	}
	d.to.WriteHeader(http.StatusOK)
}

func (d *download) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	d.start()
	return d.to.Write(p)
}
