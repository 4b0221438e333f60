package web

import (
	"math"
	"regexp"
	"strconv"
	"testing"
)

// contrast is the ratio of WCAG 2.2 between two colors written as #rrggbb.
func contrast(t *testing.T, a, b string) float64 {
	t.Helper()
	luminance := func(color string) (sum float64) {
		rgb, err := strconv.ParseUint(color[min(1, len(color)):], 16, 24)
		if err != nil {
			t.Fatalf("%q is no color", color)
		}
		for i, weight := range []float64{0.0722, 0.7152, 0.2126} {
			if c := float64(rgb>>(8*i)&0xff) / 255; c <= 0.04045 {
				sum += weight * c / 12.92
			} else {
				sum += weight * math.Pow((c+0.055)/1.055, 2.4)
			}
		}
		return sum
	}
	x, y := luminance(a)+0.05, luminance(b)+0.05
	return max(x, y) / min(x, y)
}

func TestPaletteMeetsWCAG(t *testing.T) {
	if black, grey := contrast(t, "#000000", "#ffffff"), contrast(t, "#767676", "#ffffff"); math.Abs(black-21) > 0.01 || math.Abs(grey-4.54) > 0.01 {
		t.Fatalf("the known ratios 21 and 4.54 come out as %v and %v", black, grey)
	}
	css, _ := staticFiles.ReadFile("static/base.css")
	palette := map[string]string{"white": "#ffffff"}
	for _, m := range regexp.MustCompile(`--([a-z-]+): (#[0-9a-f]{6})`).FindAllStringSubmatch(string(css), -1) {
		palette[m[1]] = m[2]
	}
	const text, graphics = 4.5, 3 // criteria 1.4.3 and 1.4.11
	check := func(least float64, ink string, grounds ...string) {
		for _, ground := range grounds {
			if ratio := contrast(t, palette[ink], palette[ground]); ratio < least {
				t.Errorf("%s on %s has %.2f, under %v", ink, ground, ratio, least)
			}
		}
	}
	for _, ink := range []string{"text", "muted", "primary", "primary-dark", "green", "gold", "red", "purple"} {
		check(text, ink, "white", "ground", "fill", "primary-soft", "green-soft", "gold-soft", "red-soft", "purple-soft")
	}
	check(text, "night-text", "night", "night-soft")
	check(text, "white", "night", "night-soft")
	check(graphics, "control", "white", "ground", "fill")
	check(graphics, "primary", "line") // a bar on its track
	for _, color := range chartColors {
		palette[color] = color
		check(graphics, color, "white")
	}
}
