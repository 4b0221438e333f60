// Package bench measures the product beside a baseline in the same run. Run it with scripts/bench.
package bench
