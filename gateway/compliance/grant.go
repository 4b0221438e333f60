package compliance

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	// An allow-list is wide if it admits a network larger than these.
	widest4, widest6 = 16, 48
	// A grant is long if it has more years left than this, and idle after so many days without use.
	longYears, idleDays = 3, 90
)

// examined is a grant with all that its checks look at.
type examined struct {
	sharing.Inspection
	use
	now, changedAt time.Time
	ended          bool
}

func (s *Service) checkGrant(ctx context.Context, item index.Item, days []day, now time.Time) (GrantReport, error) {
	inspection, err := s.sources.Sharing.Inspect(ctx, item.GetGrant().Id)
	if err != nil {
		return GrantReport{}, err
	}
	grant := inspection.Grant
	e := examined{Inspection: inspection, use: use{days: days}, now: now, changedAt: item.Time(), ended: !endOf(grant).After(now)}
	report := GrantReport{
		Grant: grant.Id, Revision: e.Revision, State: rules.GrantState(grant, now.UnixMilli()), Mode: grant.Mode, Grade: rules.GrantGrade(grant, e.Live),
		ExpiresAt: time.UnixMilli(grant.ExpiresAt).UTC(), Entry: grant.Entry, EntryName: e.Live.Name, Provider: grant.Provider, Consumer: grant.Consumer,
		Impact: impact(inspection),
	}
	if e.last, err = s.lastUse(grant); err != nil {
		return report, err
	}
	encryption, err := s.encryption(ctx, e)
	if report.Checks = []Check{e.allowList(), e.quota(), e.term(), encryption, e.policy()}; e.ended {
		// Nobody can mend the terms of a grant that has ended. What counts is whether they were kept.
		report.Checks = []Check{e.term()}
		if passed := e.overrun(); passed != nil {
			report.Checks = append(report.Checks, *passed)
		}
	}
	return report, err
}

// answers makes the answers to one check.
func answers(name string) func(result, english, chinese string, args ...any) Check {
	return func(result, english, chinese string, args ...any) Check {
		return Check{name, result, say(english, chinese, args...)}
	}
}

// lacking is the result for a missing safeguard, which the standard demands where applications call.
func (e examined) lacking() string {
	if rules.NeedsApp(e.Grant.Mode) || rules.Called(e.Grant.Mode) && slices.Contains(e.Grant.Terms.GetRoles(), rules.RoleApplication) {
		return Fail
	}
	return Warn
}

// allowList gives counts only: the addresses are the parties' own affair.
func (e examined) allowList() Check {
	is := answers("allow_list")
	switch {
	case e.Unknown:
		return is(Unchecked, "It has one, which this node does not hold.", "已设置白名单，但本节点没有其内容。")
	case len(e.Networks) == 0:
		return is(e.lacking(), "Any address may have the data. The provider should restrict it.", "任何地址均可获取数据，请提供方设置白名单。")
	case slices.ContainsFunc(e.Networks, func(n netip.Prefix) bool { return n.Bits() < widest4 || n.Addr().Is6() && n.Bits() < widest6 }):
		return is(Warn, "It admits a network wider than /%d, or /%d in IPv6.", "白名单含有大于 /%d（IPv6 为 /%d）的网段。", widest4, widest6)
	}
	return is(Pass, "Addresses or networks admitted: %d.", "白名单含 %d 个地址或网段。", len(e.Networks))
}

func (e examined) quota() Check {
	is, terms := answers("quota"), e.Grant.Terms
	if passed := e.overrun(); passed != nil {
		return *passed
	} else if terms.GetDailyCalls()+terms.GetDailyRows() == 0 && terms.GetRate() > 0 {
		return is(Warn, "It has a rate of %d calls a second, but no daily quota.", "限速每秒 %d 次，但没有每日配额。", terms.GetRate())
	} else if terms.GetDailyCalls()+terms.GetDailyRows() == 0 {
		return is(e.lacking(), "Neither calls nor rows are limited. The provider should set a quota.", "调用次数和行数均不受限，请提供方设置配额。")
	}
	return is(Pass, "Calls a day: %s. Rows a day: %s.", "每日调用次数：%s；每日行数：%s。", limit(terms.GetDailyCalls()), limit(terms.GetDailyRows()))
}

func limit(n uint64) fault.Text {
	if n == 0 {
		return say("any", "不限")
	}
	return say("%d", "%d", n)
}

// overrun holds the log of calls to the quotas, on the whole days since the grant last changed.
func (e examined) overrun() *Check {
	calls, rows := e.Grant.Terms.GetDailyCalls(), e.Grant.Terms.GetDailyRows()
	for _, d := range e.days {
		if d.day > index.DayOf(e.changedAt) && (calls > 0 && d.calls > calls || rows > 0 && d.rows > rows) {
			return new(answers("quota")(Fail, "On %s the log has %d calls answered with %d rows, which is past the quota.", "%s 日志记载应答 %d 次、%d 行，超出配额。",
				d.day.Date().Format(time.DateOnly), d.calls, d.rows))
		}
	}
	return nil
}

func (e examined) term() Check {
	is, end := answers("term"), endOf(e.Grant)
	switch since := time.UnixMilli(max(e.Grant.Since, e.last.UnixMilli())); {
	case slices.ContainsFunc(e.days, func(d day) bool { return d.day > index.DayOf(end.Add(time.Minute)) && d.calls > 0 }):
		return is(Fail, "It ended on %s, and the log has calls answered after that day.", "授权已于 %s 终止，但日志记载此后仍有调用得到应答。", calendar.Date(end))
	case e.ended:
		return is(Pass, "It ended on %s, and no call was answered after that day.", "授权已于 %s 终止，此后没有调用得到应答。", calendar.Date(end))
	case since.Before(e.now.AddDate(0, 0, -idleDays)):
		return is(Warn, "It has not been used since %s. Revoke it if it is not needed.", "自 %s 起未使用，如不再需要请撤销。", calendar.Date(since))
	case end.After(e.now.AddDate(longYears, 0, 0)):
		return is(Warn, "It runs until %s, more than %d years from now.", "有效期至 %s，距今超过 %d 年。", calendar.Date(end), longYears)
	}
	return is(Pass, "It runs until %s.", "有效期至 %s。", calendar.Date(end))
}

func (e examined) policy() Check {
	is := answers("policy")
	if breach := e.Norms.CheckGrant(e.Grant, e.Live); breach != nil {
		return is(Fail, "It delivers nothing, because %s.", "已停止提供数据：%s。", fault.From(breach).Text)
	} else if e.Held != nil && e.Grant.State == rules.GrantActive {
		return is(Warn, "It delivers nothing now: %s.", "当前无法提供数据：%s。", fault.From(e.Held).Text)
	}
	return is(Pass, "It meets the policy for its grade. Environment: %s. Items masked: %d of %d.", "符合所属级别的安全策略。使用环境：%s；%[3]d 个信息项中 %[2]d 个脱敏。",
		rules.Environments.Label(cmp.Or(e.Grant.Terms.GetEnvironment(), rules.Production)), len(e.Spec.Masks), len(e.Spec.Items))
}

// encryption looks at the data where it lies, and then on its way.
func (s *Service) encryption(ctx context.Context, e examined) (Check, error) {
	is := answers("encryption")
	sensitive := slices.ContainsFunc(e.Live.Items, func(item *ledgerpb.Item) bool { return rules.SensitiveItem(e.Live, item) })
	if plain := e.Resource.GetPlain(); sensitive && plain > 0 {
		return is(Fail, "The entry has sensitive items. Its batches that lie in the lake unencrypted: %d.", "目录含敏感信息项，其 %d 个批次在数据湖中未加密。", plain), nil
	}
	if e.Consumer.GetNode() != s.platform.NodeID {
		return is(Pass, "It goes to the consumer's node over mutual TLS. That node reports on the rest of the way.", "经双向 TLS 发往使用方节点，其后的通道由该节点检查。"), nil
	}
	if len(e.Exposed) > 0 && rules.Copied(e.Grant.Mode) {
		if _, err := s.sources.Apps.Key(ctx, e.Grant.Consumer); apps.ErrNoKey.Is(err) {
			return is(Warn, "Sensitive items leave unmasked, and the consumer has lodged no key to encrypt them to, so nothing is delivered.",
				"敏感信息项以明文提供，但使用方尚未登记加密公钥，数据暂不交付。"), nil
		} else if err != nil {
			return Check{}, err
		}
	}
	switch mode := e.Grant.Mode; {
	case mode == rules.DeliverTable:
		return is(Pass, "A destination takes data only over TLS.", "接收端只能通过 TLS 接收数据。"), nil
	case mode == rules.DeliverSandbox:
		return is(Unchecked, "The data stays in the sandbox, whose server sets how its users connect.", "数据留在专库中，用户的连接方式由专库服务器设定。"), nil
	case mode == rules.DeliverQueue && !s.sources.Broker.Encrypted(), mode != rules.DeliverQueue && !s.https():
		return is(Warn, "It is served without TLS, to this machine only.", "未使用 TLS，仅对本机提供。"), nil
	}
	return is(Pass, "It leaves over TLS.", "通过 TLS 传输。"), nil
}
