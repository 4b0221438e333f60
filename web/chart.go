package web

import (
	"fmt"
	"html/template"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-analyze/charts"
	"golang.org/x/text/width"
)

func init() { areaFunctions["chart"] = func(v *view) any { return v.chart } }

type chartKind int

const (
	chartLine   chartKind = iota // labels run from left to right
	chartBar                     // labels run from the top down, so they may be long
	chartColumn                  // upright bars of whole numbers, from left to right
)

// chart is drawn on the server by {{chart .X}}. Its texts are already in the user's language.
type chart struct {
	Kind   chartKind
	Title  string // for screen readers
	Labels []string
	Series []series
	// Percent marks values from 0 to 100.
	Percent bool

	lang string
}

// series has a value for each label, or NaN.
type series struct {
	Name   string
	Values []float64
}

const (
	chartWidth, lineHeight = 560, 240
	barHeight, barMargins  = 26, 44
	columnHeight           = 170
	maxChartLabel          = 18 // characters
	maxAxisText            = 72 // characters of all the labels under a line
)

var (
	chartColors = []string{"#1262d6", "#2f9e44", "#c46f00", "#c4161f", "#7a45d1", "#0b8f9c", "#6b7280"}
	chartFont   = charts.FontStyle{FontSize: 9.5}
)

func (v *view) chart(c chart) (template.HTML, error) {
	c.lang = v.lang
	svg, err := c.draw()
	if err != nil {
		return "", err
	}
	var legend []map[string]any
	for i, s := range c.Series {
		legend = append(legend, dict("Name", s.Name, "Color", chartColors[i%len(chartColors)]))
	}
	return v.execute("chart", dict("Title", c.Title, "SVG", svg, "Legend", legend))
}

// draw gives nothing for a chart without a value.
func (c chart) draw() (template.HTML, error) {
	labels, values := make([]string, len(c.Labels)), make([][]float64, len(c.Series))
	for i, label := range c.Labels {
		labels[i] = measurable(label)
	}
	var known []float64
	for i, s := range c.Series {
		values[i] = slices.Clone(s.Values)
		known = append(known, slices.DeleteFunc(slices.Clone(s.Values), math.IsNaN)...)
	}
	if len(known) == 0 {
		return "", nil
	}
	axis := charts.ValueAxisOption{LabelFontStyle: chartFont, ValueFormatter: c.format, Min: new(0.0), PreferNiceIntervals: new(true)}
	if c.Percent {
		axis.Max, axis.LabelCount = new(100.0), 6
		if c.Kind == chartLine { // scores gather near the top, where a trend must still show
			axis.Min = new(math.Floor(slices.Min(known)/10) * 10)
			if *axis.Min >= 90 {
				axis.Min = new(min(math.Floor(slices.Min(known)), 99))
			}
		}
	} else if c.Kind != chartBar { // counts, which have no fractions
		axis.Max, axis.LabelCount, axis.PreferNiceIntervals = new(4*roundStep(slices.Max(known)/4)), 5, nil
	}
	categories := charts.CategoryAxisOption{Labels: labels, LabelFontStyle: chartFont}
	options := charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: chartWidth, Height: lineHeight}
	switch c.Kind {
	case chartBar:
		options.Height = len(labels)*len(values)*barHeight + barMargins
	case chartColumn:
		options.Height = columnHeight
	}
	p := charts.NewPainter(options)
	var err error
	switch c.Kind {
	case chartColumn:
		categories.LabelCount, categories.BoundaryGap = len(labels), new(true)
		for _, one := range values {
			for i, value := range one {
				if value == 0 { // which the library would draw one pixel high
					one[i] = math.NaN()
				}
			}
		}
		err = p.BarChart(charts.BarChartOption{
			Theme: chartTheme(), Padding: charts.NewBox(8, 12, 16, 4), CategoryAxis: categories,
			ValueAxis: []charts.ValueAxisOption{axis}, SeriesList: charts.NewSeriesListBar(values),
		})
	case chartBar:
		slices.Reverse(labels)
		for _, one := range values {
			slices.Reverse(one)
		}
		categories.LabelCount = len(labels)
		label := charts.SeriesLabel{Show: new(true), FontStyle: chartFont, ValueFormatter: c.format}
		err = p.BarChart(charts.BarChartOption{
			Theme: chartTheme(), Padding: charts.NewBox(8, 8, 52, 4), Horizontal: true, CategoryAxis: categories,
			ValueAxis: []charts.ValueAxisOption{axis}, SeriesList: charts.NewSeriesListBar(values, charts.BarSeriesOption{Label: label}),
		})
	default:
		if utf8.RuneCountInString(strings.Join(labels, " ")) <= maxAxisText { // the library would drop some, at uneven steps
			categories.LabelCount = len(labels)
		}
		err = p.LineChart(charts.LineChartOption{
			Theme: chartTheme(), Padding: charts.NewBox(8, 12, 16, 4), XAxis: categories,
			YAxis: []charts.ValueAxisOption{axis}, SeriesList: charts.NewSeriesListLine(values),
		})
	}
	if err != nil {
		return "", err
	}
	svg, err := p.Bytes()
	return template.HTML(withoutStyles(strings.ReplaceAll(string(svg), filler, ""))), err //nolint:gosec // the library escapes all text
}

// roundStep raises a step of an axis to a whole number of one significant digit.
func roundStep(least float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(max(least, 1))))
	return max(math.Ceil(least/unit), 1) * unit
}

func (c chart) format(value float64) string {
	if c.Percent {
		return fmt.Sprint(math.Round(value*100)/100, "%")
	}
	return measurable(formatShort(value, c.lang))
}

func chartTheme() charts.ColorPalette {
	theme := charts.ThemeOption{
		AxisStrokeColor: charts.ColorFromHex("#c5cad3"), AxisSplitLineColor: charts.ColorFromHex("#e9ebef"),
		BackgroundColor: charts.ColorWhite, TextColor: charts.ColorFromHex("#5f6672"),
	}
	for _, color := range chartColors {
		theme.SeriesColors = append(theme.SeriesColors, charts.ColorFromHex(color))
	}
	return charts.MakeTheme(theme)
}

// filler takes up room while the library measures a label. Its font lacks Chinese, and gives each
// missing character 4/9 of the width that the browser will.
const filler = "\uE000"

func measurable(label string) string {
	if runes := []rune(label); len(runes) > maxChartLabel {
		label = string(runes[:maxChartLabel-1]) + "…"
	}
	wide := 0
	for _, r := range label {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			wide++
		}
	}
	return label + strings.Repeat(filler, (5*wide+3)/4)
}

var styledTag = regexp.MustCompile(`<[a-z]+ [^<>]*style="[^"]*"`)

// withoutStyles turns style attributes, which the content security policy forbids, into SVG's own.
func withoutStyles(svg string) string {
	return styledTag.ReplaceAllStringFunc(svg, func(tag string) string {
		tag, style, _ := strings.Cut(strings.TrimSuffix(tag, `"`), ` style="`)
		for declaration := range strings.SplitSeq(style, ";") {
			if name, value, _ := strings.Cut(declaration, ":"); name != "font-family" {
				tag += " " + name + `="` + value + `"`
			}
		}
		return tag
	})
}
