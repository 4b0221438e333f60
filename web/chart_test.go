package web

import (
	"encoding/xml"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestChartsKeepTextAsTextAndHaveNoInlineStyle(t *testing.T) {
	labels := []string{"市场监管局", `<b style="a:b">`, "无数据"}
	for _, kind := range []chartKind{chartLine, chartBar} {
		svg, err := chart{Kind: kind, Labels: labels, Series: []series{{"a", []float64{100, 97.25, math.NaN()}}}, Percent: true}.draw()
		var drawn struct {
			Texts []string `xml:"text"`
		}
		if err != nil || xml.Unmarshal([]byte(svg), &drawn) != nil {
			t.Fatalf("%v: %s", err, svg)
		}
		for _, label := range labels {
			if !slices.Contains(drawn.Texts, label) {
				t.Errorf("%q is not among %q", label, drawn.Texts)
			}
		}
		if styledTag.MatchString(string(svg)) || strings.Contains(string(svg), "NaN") {
			t.Errorf("a style or a missing value is drawn: %s", svg)
		}
	}
	if svg, err := (chart{Labels: labels[:1], Series: []series{{"a", []float64{math.NaN()}}}}).draw(); svg != "" || err != nil {
		t.Errorf("a chart without values: %q, %v", svg, err)
	}
}

func TestAnAxisOfCountsHasNoFractions(t *testing.T) {
	for _, kind := range []chartKind{chartLine, chartColumn} {
		svg, err := chart{Kind: kind, Labels: []string{"a", "b"}, Series: []series{{"calls", []float64{0, 1}}}}.draw()
		if fraction := regexp.MustCompile(`>\d+\.\d+</text>`).FindString(string(svg)); err != nil || fraction != "" || !strings.Contains(string(svg), ">1</text>") {
			t.Errorf("%v, %q: %s", err, fraction, svg)
		}
	}
}

func TestChartsWriteNumbersAsTheirLanguageDoes(t *testing.T) {
	for _, c := range []struct {
		chart
		value float64
		want  string
	}{
		{chart{lang: "zh"}, 9000, "9,000"},
		{chart{lang: "zh"}, 12000, "1.2万"},
		{chart{lang: "zh"}, 3e8, "3亿"},
		{chart{lang: "en"}, 12000, "12k"},
		{chart{lang: "en"}, 0, "0"},
		{chart{Percent: true}, 99.96, "99.96%"},
	} {
		if got := strings.ReplaceAll(c.format(c.value), filler, ""); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
