package web

func init() {
	get("/{$}", showHome)
	navigate(navItem{Section: sectionHome, Label: "home.title", Icon: "home", Path: "/"})
}

type countedTile struct {
	workTile
	Total int
}

func showHome(r *request) error {
	var tiles []countedTile
	for _, tile := range workTiles {
		if r.who.Is(tile.Roles...) {
			total, err := tile.Count(r)
			if err != nil {
				return err
			}
			tiles = append(tiles, countedTile{tile, total})
		}
	}
	return r.render("home/home", dict("Tiles", tiles))
}
