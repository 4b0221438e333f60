package lake

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

var enterprise = Columns{
	{Name: "id", Type: Integer, Key: true}, {Name: "code", Type: Text}, {Name: "name", Type: Text}, {Name: "person", Type: Text},
	{Name: "kind", Type: Text}, {Name: "capital", Type: Decimal, Precision: 18, Scale: 2}, {Name: "founded", Type: Date},
	{Name: "district", Type: Text}, {Name: "address", Type: Text}, {Name: "scope", Type: Text}, {Name: "state", Type: Text},
	{Name: "updated", Type: DateTime},
}

func enterpriseRows(count int) []Row {
	random := rand.New(rand.NewPCG(7, 7))
	word := func(length int) string {
		letters := make([]rune, length)
		for i := range letters {
			letters[i] = '一' + random.Int32N(300)
		}
		return string(letters)
	}
	rows := make([]Row, count)
	for i := range rows {
		date := fmt.Sprintf("%d-%02d-%02d", 1990+random.IntN(35), 1+random.IntN(12), 1+random.IntN(28))
		rows[i].Values = Texts(fmt.Sprint(i), fmt.Sprintf("913101%012d", random.Int64N(1e12)), "上海"+word(4)+"有限公司", word(3),
			"有限责任公司", fmt.Sprintf("%d.00", random.IntN(1e7)), date, fmt.Sprint(310101+random.IntN(16)),
			fmt.Sprintf("上海市%s路%d号", word(2), random.IntN(2000)), "技术开发、技术咨询、"+word(2), "存续", date+" 10:20:30")
	}
	return rows
}

func BenchmarkLake(b *testing.B) {
	l, rows := newLake(b, defaultLimits), enterpriseRows(200_000)
	spec := Spec{Mode: Merge, Columns: enterprise}
	whole, change := l.write(spec, rows).Record(), l.write(spec, rows[:100]).Record()
	read := func(state *State) {
		for _, err := range state.Rows(b.Context()) {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
	for name, work := range map[string]func(){
		"write":  func() { l.write(spec, rows) },
		"read":   func() { read(l.state(whole)) },
		"merge":  func() { read(l.state(whole, change)) },
		"verify": func() { check(b, l.Verify(b.Context(), whole)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(b.N*len(rows))/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
