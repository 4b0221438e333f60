package web

import (
	"io"

	"github.com/catalogchain/catalogchain/gateway/opendata"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// The page from which the published catalog is taken in other catalogs' formats.
func init() {
	navigate(navItem{Section: sectionNetwork, Order: 30, Label: "opendata.title", Icon: "globe", Path: "/open-data"})
	get("/open-data", showOpenData)
	for _, format := range []opendata.Format{opendata.DCAT, opendata.GBT21063} {
		get("/open-data/"+format.Filename, func(r *request) error {
			return r.send(server.File{Name: format.Filename, Type: format.MediaType, Write: func(w io.Writer) error {
				return r.gw.OpenData.Write(r.ctx, r.who, w, r.PublicURL, format, openDataFilter(r))
			}})
		})
	}
}

func openDataFilter(r *request) opendata.Filter {
	return opendata.Filter{Text: r.query("q"), Agency: r.query("agency"), Category: r.query("category"), Opening: r.query("opening"), Tag: r.query("tag")}
}

func showOpenData(r *request) error {
	count, err := r.gw.OpenData.Count(r.who, openDataFilter(r))
	if err != nil {
		return err
	}
	query := r.here().Query()
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	document := func(name string, format opendata.Format) map[string]any {
		path := "/open-data/" + format.Filename
		if len(query) > 0 {
			path += "?" + query.Encode()
		}
		return dict("Name", name, "Path", path)
	}
	return r.render("opendata/formats", dict("Count", count, "API", r.PublicURL+"/api/v1",
		"Documents", []any{document("dcat", opendata.DCAT), document("gbt", opendata.GBT21063)}))
}
