package web

import (
	"fmt"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
)

func init() { get("/entries/{code}/lineage", showLineage) }

// lineageKinds are the picture's columns, from left to right.
var lineageKinds = []string{rules.LevelDuty, rules.LevelSystem, rules.LevelData, "batch", "grant", "delivery"}

// The picture's measures, in its own units.
const (
	boxWidth, boxHeight = 158, 84
	gapX, gapY          = 28, 16
	headingHeight       = 32
)

type lineagePicture struct {
	Width, Height, BoxWidth, BoxHeight int
	Columns                            []lineageColumn
	Edges                              []string // SVG paths
}

type lineageColumn struct {
	Kind    string
	X       int
	Boxes   []lineageBox
	Omitted int
}

// Bottom is where the next box would go.
func (c lineageColumn) Bottom() int { return headingHeight + len(c.Boxes)*(boxHeight+gapY) }

type lineageBox struct {
	catalog.LineageNode
	X, Y   int
	column int
}

// drawLineage puts each kind of node in a column. Empty columns stay, to show what is yet to come.
func drawLineage(lineage catalog.Lineage) lineagePicture {
	p := lineagePicture{Width: len(lineageKinds)*(boxWidth+gapX) - gapX, BoxWidth: boxWidth, BoxHeight: boxHeight}
	for i, kind := range lineageKinds {
		p.Columns = append(p.Columns, lineageColumn{Kind: kind, X: i * (boxWidth + gapX), Omitted: lineage.Omitted[kind]})
	}
	boxes := map[string]lineageBox{}
	for _, node := range lineage.Nodes {
		i := slices.Index(lineageKinds, node.Kind)
		column := &p.Columns[i]
		boxes[node.Key] = lineageBox{node, column.X, column.Bottom(), i}
		column.Boxes = append(column.Boxes, boxes[node.Key])
		p.Height = max(p.Height, column.Bottom()+gapY)
	}
	for _, edge := range lineage.Edges {
		p.Edges = append(p.Edges, p.path(boxes[edge.From], boxes[edge.To]))
	}
	return p
}

// path joins two boxes. It passes under the boxes of any column between them, since a line that ran
// behind one would seem to start there.
func (p lineagePicture) path(from, to lineageBox) string {
	y, toY := from.Y+boxHeight/2, to.Y+boxHeight/2
	curve := func(x, y, toY int) string {
		return fmt.Sprintf("C%d %d %d %d %d %d", x+gapX/2, y, x+gapX/3, toY, x+gapX, toY)
	}
	path := fmt.Sprintf("M%d %d", from.X+boxWidth, y)
	for i := from.column + 1; i < to.column; i++ {
		column := p.Columns[i]
		lane := max(toY, column.Bottom()-gapY/2)
		path += curve(column.X-gapX, y, lane) + fmt.Sprint("h", boxWidth)
		y = lane
	}
	return path + curve(to.X-gapX, y, toY)
}

func showLineage(r *request) error {
	p, err := r.entryPage()
	if err != nil {
		return err
	}
	lineage, err := r.gw.Catalog.Lineage(r.ctx, r.who, p.Code)
	if err != nil {
		return err
	}
	p.More = dict("Picture", drawLineage(lineage))
	return r.render("entry/lineage", p)
}
