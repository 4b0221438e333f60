package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"time"
)

//go:embed static
var staticFiles embed.FS

// assets serves the files in static/. All style sheets are joined into console.css and all scripts
// into console.js, in the order of their names, so an area adds its own by adding a file.
type assets struct {
	files map[string][]byte
	// version is part of every asset's address, so browsers may keep them for good.
	version string
}

func loadAssets() (*assets, error) {
	names, _ := fs.Glob(staticFiles, "static/*")
	a := &assets{files: map[string][]byte{}}
	hash := sha256.New()
	for _, name := range names {
		body, err := staticFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		hash.Write(body)
		name = path.Base(name)
		if ext := path.Ext(name); ext == ".css" || ext == ".js" {
			name = "console" + ext
		}
		a.files[name] = append(a.files[name], body...)
	}
	a.version = hex.EncodeToString(hash.Sum(nil)[:6])
	return a, nil
}

func (a *assets) address(name string) string { return "/static/" + a.version + "/" + name }

func (a *assets) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	body, ok := a.files[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	if r.PathValue("version") == a.version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}
