package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
)

// section is a group of the side navigation. One is open at a time, so that all fit a window 768 pixels high.
type section int

// The sections, from top to bottom.
const (
	sectionHome section = iota
	sectionCatalog
	sectionCollection
	sectionSharing
	sectionNetwork
	sectionOversight
	sectionAudit
	sectionAdmin
)

type heading struct{ Label, Icon string }

var headings = []heading{
	{}, {"nav.catalog", "catalog"}, {"nav.collection", "upload"}, {"nav.sharing", "share"}, {"nav.network", "globe"},
	{"nav.oversight", "review"}, {"nav.audit", "shield"}, {"nav.admin", "settings"},
}

// homeSections names the section that is open while a role is in none, if it is not the catalog.
var homeSections = map[access.Role]section{access.Auditor: sectionAudit, access.SysAdmin: sectionAdmin, access.SecAdmin: sectionAdmin}

// navItem is one link of the side navigation. It also starts the breadcrumbs of every page whose
// path begins with its own.
type navItem struct {
	Section section
	Order   int
	Label   string // a message key
	Icon    string // an id in static/icons.svg
	Path    string
	Roles   []access.Role // who sees it; everyone when empty
}

var navItems []navItem

// navigate adds a link to the side navigation. Areas call it from init.
func navigate(item navItem) {
	navItems = append(navItems, item)
	slices.SortStableFunc(navItems, func(a, b navItem) int {
		return cmp.Or(cmp.Compare(a.Section, b.Section), cmp.Compare(a.Order, b.Order))
	})
}

type menuSection struct {
	heading
	Items []navItem
}

// menu is the navigation as one role sees it from one page.
type menu struct {
	Sections []menuSection
	Current  navItem
	// Open is the label of the section that is unfolded.
	Open string
}

// Section returns the message key of the heading above the current item.
func (m menu) Section() string { return headings[m.Current.Section].Label }

func menuFor(who access.Principal, path string) menu {
	var m menu
	for _, item := range navItems {
		if len(item.Roles) > 0 && !who.Is(item.Roles...) {
			continue
		}
		if h := headings[item.Section]; len(m.Sections) == 0 || m.Sections[len(m.Sections)-1].heading != h {
			m.Sections = append(m.Sections, menuSection{heading: h})
		}
		last := &m.Sections[len(m.Sections)-1]
		last.Items = append(last.Items, item)
		under := path == item.Path || strings.HasPrefix(path, item.Path+"/")
		if under && len(item.Path) > len(m.Current.Path) {
			m.Current = item
		}
	}
	m.Open = headings[cmp.Or(m.Current.Section, homeSections[who.Role], sectionCatalog)].Label
	return m
}

// workTile is a count of open work on the home page, with a link to the list behind it.
type workTile struct {
	Order int
	Label string // a message key
	Icon  string
	Path  string
	Roles []access.Role
	Count func(*request) (int, error)
}

var workTiles []workTile

// openWork adds a tile to the home page of the given roles. Areas call it from init.
func openWork(tile workTile) {
	workTiles = append(workTiles, tile)
	slices.SortStableFunc(workTiles, func(a, b workTile) int { return cmp.Compare(a.Order, b.Order) })
}
