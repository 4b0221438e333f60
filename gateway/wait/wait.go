// Package wait lets time pass, for no longer than a context lasts.
package wait

import (
	"context"
	"iter"
	"time"
)

// For pauses, and reports whether ctx still lasts.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Ticks yields after each interval, until ctx ends. A slow round drops ticks rather than queueing them.
func Ticks(ctx context.Context, interval time.Duration) iter.Seq[time.Time] {
	return rounds(ctx, interval, false)
}

// Rounds is Ticks with a first round at once.
func Rounds(ctx context.Context, interval time.Duration) iter.Seq[time.Time] {
	return rounds(ctx, interval, true)
}

func rounds(ctx context.Context, interval time.Duration, due bool) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for tick, due := time.Tick(interval), due; ctx.Err() == nil; due = true {
			if due && !yield(time.Now()) {
				return
			}
			select {
			case <-tick:
			case <-ctx.Done():
			}
		}
	}
}
