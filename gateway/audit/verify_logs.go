package audit

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// checkLogs holds this node's anchors against the lines and events under them, and adds their folders to recorded.
func (v *verification) checkLogs(ctx context.Context, recorded map[string]bool) error {
	damaged := v.Damaged
	var anchors, lines, expired, inDatabase uint64
	err := v.index.Each(ledgerpb.AnchorKey(""), func(item index.Item) error {
		anchor := item.GetAnchor()
		if anchor == nil || item.Stamp.GetNode() != v.Node {
			return nil
		}
		v.Anchors++
		if batch := trail.Batch(anchor); batch != nil {
			recorded["batches/"+batch.LakeId] = true
			if _, err := trail.Open(ctx, v.Lake, item.Record); trail.ErrExpired.Is(err) {
				expired++
				return nil
			}
			v.noteUnreadable(item)
			if err := v.Lake.Verify(ctx, batch); lake.ErrDamaged.Is(err) && v.excused(item) {
				return nil
			} else if err != nil {
				return v.foundIn(ctx, PartLog, item, err)
			}
		} else if v.Holds == nil {
			inDatabase++
			return nil
		}
		if v.Holds != nil {
			if holds, err := v.Holds(ctx, anchor); err != nil {
				return v.foundIn(ctx, PartLog, item, err)
			} else if !holds && v.excused(item) {
				return nil
			} else if !holds {
				v.found(PartLog, say("the database does not have just the events under %s (%s, block %d)",
					"数据库中的记载与 %s 所锚定的不符（%s，区块 %d）", item.Key, anchor.Kind, item.Place.Block))
			}
		}
		anchors, lines = anchors+1, lines+anchor.Count
		v.progress()
		return ctx.Err()
	})
	if err == nil && anchors > 0 && v.Damaged == damaged {
		v.checked(say("the logs: %d lines under %d anchors", "日志：%d 行，分属 %d 条锚定记录", lines, anchors))
	}
	v.noteExpired(expired)
	if anchors > 0 && v.Holds == nil {
		v.skipped(say("that searches lead to every line of the logs; the server's own check covers it", "检索能否找到每一行日志（由服务器自检核验）"))
	}
	if inDatabase > 0 {
		v.skipped(say("%d anchors of compliance reports, risk assessments and reports of no rows, which are in the database; the server's own check covers them",
			"%d 条合规报告、风险评估及无数据对账记录的锚定记录，其内容存于数据库（由服务器自检核验）", inDatabase))
	}
	if journals, _ := filepath.Glob(filepath.Join(v.Dir, "logs", "*", "*.journal")); len(journals) > 0 { // the pattern is sound
		v.skipped(say("the latest lines of the logs, which have no anchor yet: %s", "尚未锚定的最新日志：%s", strings.Join(journals[:min(len(journals), 3)], ", ")))
	}
	return err
}

func (v *verification) noteUnreadable(item index.Item) {
	if anchor := item.GetAnchor(); anchor.Damaged {
		v.skipped(say("lines of the log %s, from %s, that were already unreadable when %s was written", "日志 %s（%s 起）中在写入 %s 时已无法读取的行",
			anchor.Kind, time.UnixMilli(anchor.FirstAt).UTC().Format(time.RFC3339), item.Key))
	}
}

func (v *verification) noteExpired(parts uint64) {
	if parts > 0 {
		v.skipped(say("%d parts of logs that are no longer kept, all more than %d years old", "%d 段已不再保存的日志，均已超过 %d 年", parts, trail.MinYears))
	}
}
