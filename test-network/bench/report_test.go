package bench

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// report gives a benchmark's result, once. A larger ratio is better.
func report(b *testing.B, ours, baseline float64, unit string, ratio float64) {
	b.Helper()
	round := func(x float64) float64 { return math.Round(x*1000) / 1000 }
	line, err := json.Marshal(struct {
		Name     string  `json:"name"`
		Ours     float64 `json:"ours"`
		Baseline float64 `json:"baseline"`
		Unit     string  `json:"unit"`
		Ratio    float64 `json:"ratio"`
	}{strings.ToLower(strings.TrimPrefix(b.Name(), "Benchmark")), round(ours), round(baseline), unit, round(ratio)})
	must(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ratio, "ratio")
	if path := os.Getenv("CATALOGCHAIN_BENCH_RESULTS"); path != "" {
		earlier, err := os.ReadFile(path)
		must(b, err)
		must(b, os.WriteFile(path, fmt.Appendf(earlier, "%s\n", line), 0o600))
	}
}

// say prints a figure as soon as it is known.
func say(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func must(b testing.TB, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// scaled multiplies a size by CATALOGCHAIN_BENCH_SCALE, as in 0.1 for a trial or 10 for a check.
func scaled(size int) int {
	if scale, err := strconv.ParseFloat(os.Getenv("CATALOGCHAIN_BENCH_SCALE"), 64); err == nil {
		return max(int(float64(size)*scale), 1)
	}
	return size
}

// timings are the durations of single calls.
type timings []time.Duration

// quantile is in milliseconds.
func (t timings) quantile(q float64) float64 {
	return float64(slices.Sorted(slices.Values(t))[int(q*float64(len(t)-1))]) / float64(time.Millisecond)
}

// drive makes count calls from as many clients, and returns the calls a second and each one's time.
func drive(b *testing.B, count, clients int, call func(i int) error) (float64, timings) {
	b.Helper()
	var next atomic.Int64
	var group errgroup.Group
	took, start := make(timings, count), time.Now()
	for range clients {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				began := time.Now()
				if err := call(i); err != nil {
					next.Store(int64(count))
					return err
				}
				took[i] = time.Since(began)
			}
			return nil
		})
	}
	must(b, group.Wait())
	return float64(count) / time.Since(start).Seconds(), took
}
