package alerts

import (
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
)

// The kinds of alert. They are also the values of a metric's label, so no other can be raised.
const (
	CallRate     = "call_rate"
	Timeouts     = "timeouts"
	Errors       = "errors"
	Unauthorised = "unauthorised"
	Refusals     = "refusals"
	ServerErrors = "server_errors"

	Channel  = "channel"
	NodeDown = "node_down"
	Health   = "health"
	DiskLow  = "disk_low"
	Backup   = "backup"

	Stale               = "stale"
	GrantExpiring       = "grant_expiring"
	CredentialExpiring  = "credential_expiring" //nolint:gosec // a name, not a credential
	CertificateExpiring = "certificate_expiring"

	Integrity    = "integrity"
	Noncompliant = "noncompliant"

	Mismatch = "mismatch"
	Silence  = "silence"
	Failing  = "failing"
	Stopped  = "stopped"
	Late     = "late"
	Gap      = "gap"
	Reuse    = "reuse"
	Report   = "report"
	Lag      = "lag"
	Reload   = "reload"
	Lost     = "lost"
	Stranded = "stranded"
)

// A critical alert is closed only by a person. A warning closes by itself a day after its cause has passed.
const (
	Warning  = "warning"
	Critical = "critical"
)

type kind struct {
	name, severity string
	// desks are the node's roles that are told of it, and may handle it.
	desks            []access.Role
	english, chinese string
}

var (
	data     = []access.Role{access.Reviewer}
	system   = []access.Role{access.SysAdmin}
	channels = []access.Role{access.Reviewer, access.SysAdmin}
	security = []access.Role{access.Reviewer, access.SecAdmin}
)

var kinds = []kind{
	{CallRate, Critical, security, "Unusual call rate", "调用频次异常"},
	{Timeouts, Warning, data, "Calls time out", "调用超时"},
	{Errors, Critical, data, "Calls fail", "调用错误"},
	{Unauthorised, Critical, security, "Unauthorised calls", "非授权调用"},
	{Refusals, Critical, security, "Repeated refusals", "多次越权或认证失败"},
	{ServerErrors, Critical, system, "Server errors", "服务器错误"},
	{Channel, Critical, data, "Channel down", "交换通道中断"},
	{NodeDown, Critical, channels, "Node down", "节点失联"},
	{Health, Critical, system, "Part of the node down", "节点组件故障"},
	{DiskLow, Warning, system, "Disk nearly full", "磁盘空间不足"},
	{Backup, Critical, system, "Backup failed", "备份失败"},
	{Stale, Warning, data, "Stale data", "数据未按时更新"},
	{GrantExpiring, Warning, nil, "Grant about to end", "授权即将到期"},
	{CredentialExpiring, Warning, nil, "Credential about to expire", "应用凭据即将到期"},
	{CertificateExpiring, Warning, system, "Certificate about to expire", "证书即将到期"},
	{Integrity, Critical, security, "Integrity check failed", "完整性核验未通过"},
	{Noncompliant, Warning, security, "Compliance check failed", "合规检查未通过"},
	{Mismatch, Critical, data, "Does not reconcile", "对账不一致"},
	{Silence, Warning, data, "No report", "未收到对账记录"},
	{Failing, Critical, data, "Collection fails", "归集连续失败"},
	{Stopped, Critical, data, "Collection stopped", "归集已暂停"},
	{Late, Warning, data, "Late rows", "迟到数据"},
	{Gap, Warning, data, "Period skipped", "对账周期缺失"},
	{Reuse, Warning, data, "Period reported twice", "对账周期重复"},
	{Report, Warning, data, "Unreadable report", "对账记录无法读取"},
	{Lag, Warning, data, "Log unread", "日志积压"},
	{Reload, Warning, data, "Table loaded again", "已重新全量归集"},
	{Lost, Critical, data, "Pushes lost", "推送数据丢失"},
	{Stranded, Critical, data, "Pushes stranded", "推送数据滞留"},
}

// The states of an alert's handling, which do not depend on whether its cause lasts.
const (
	Unassigned = "unassigned"
	Assigned   = "assigned"
	Closed     = "closed"
)

// The vocabularies of alerts.
var (
	Kinds = func() (v rules.Vocabulary) {
		for _, k := range kinds {
			v = append(v, rules.NewTerm(k.name, k.english, k.chinese))
		}
		return v
	}()
	Severities = rules.Vocabulary{rules.NewTerm(Critical, "Critical", "严重"), rules.NewTerm(Warning, "Warning", "一般")}
	States     = rules.Vocabulary{rules.NewTerm(Unassigned, "Unassigned", "待分派"), rules.NewTerm(Assigned, "Assigned", "处置中"), rules.NewTerm(Closed, "Closed", "已办结")}
)

// kindOf gives the zero kind for an unknown name.
func kindOf(name string) kind {
	if i := Kinds.Rank(name); i >= 0 {
		return kinds[i]
	}
	return kind{}
}

// SeverityOf gives a kind's severity.
func SeverityOf(name string) string { return kindOf(name).severity }

// guarded reports whether the kind may be about an agency's own conduct, which it cannot then close.
func (k kind) guarded() bool { return slices.Contains(k.desks, access.SecAdmin) }

// kindsWhere lists kinds for SQL. Their names are constants.
func kindsWhere(keep func(kind) bool) string {
	list := "(''"
	for _, k := range kinds {
		if keep(k) {
			list += ", '" + k.name + "'"
		}
	}
	return list + ")"
}
