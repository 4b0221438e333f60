package audit

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/hex"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in collecting evidence.
var (
	ErrTicket = fault.Define(fault.Forbidden, "inquiry.ticket",
		"this is not the ticket of an inquiry that is still open", "取证码无效或已过期")
	ErrOtherAsked = fault.Define(fault.Conflict, "inquiry.other_node",
		"this inquiry is to the node %s; present its ticket there", "该调证请求的对象是节点 %s，请向该节点出示取证码")
)

// AddLog lets auditors ask for a log. Call it before the node starts.
func (s *Service) AddLog(log *trail.Log) { s.logs[log.Name()] = log }

// Logs names those that can be asked for.
func (s *Service) Logs() []string { return slices.Sorted(maps.Keys(s.logs)) }

// Auditable lists the other nodes that this one's auditors may ask and file against: all, if it is an audit node.
func (s *Service) Auditable(who access.Principal) (others []*ledgerpb.Node, err error) {
	if err := who.Require(access.Auditor); err != nil {
		return nil, err
	}
	if own := s.platform.Index.Reader().Record(ledgerpb.NodeKey(s.platform.NodeID)); own.GetNode().GetKind() != rules.NodeAudit {
		return nil, nil
	}
	err = s.platform.Index.Each(ledgerpb.NodeKey(""), func(item index.Item) error {
		if item.GetNode().Id != s.platform.NodeID {
			others = append(others, item.GetNode())
		}
		return nil
	})
	return others, err
}

// InquiryRequest asks a node for evidence.
type InquiryRequest struct {
	Node     string   `json:"node,omitempty" doc:"This node by default. Only an audit node may ask another"`
	Purpose  string   `json:"purpose" doc:"It goes on the chain"`
	Chain    bool     `json:"chain,omitempty" doc:"Include the blocks, for an auditor with no peer"`
	Logs     []string `json:"logs,omitempty" doc:"activity, calls, preview"`
	From     string   `json:"from,omitempty" doc:"The first day of those logs, as 2026-01-05; their start by default"`
	To       string   `json:"to,omitempty" doc:"The last day; now by default"`
	Accounts []string `json:"accounts,omitempty" doc:"The opaque ids whose names are wanted"`
}

// Inquiry is an auditor's request as the ledger has it.
type Inquiry struct {
	ID         string     `json:"id"`
	Node       string     `json:"node"`
	Purpose    string     `json:"purpose"`
	Chain      bool       `json:"chain"`
	Logs       []string   `json:"logs"`
	From       *time.Time `json:"from,omitempty"`
	Until      time.Time  `json:"until"`
	Accounts   []string   `json:"accounts"`
	AskedBy    Actor      `json:"asked_by"`
	AskedAt    time.Time  `json:"asked_at"`
	ExpiresAt  time.Time  `json:"expires_at"`
	AnsweredAt *time.Time `json:"answered_at,omitempty"`
	// Ticket is shown to the auditors of the node that asked, until it expires.
	Ticket string `json:"ticket,omitempty" doc:"Collects the evidence from the node that was asked, with no account there"`
}

// tickets has an inquiry's ticket under each root, the newest first. It is worked out again when
// wanted, so it is stored nowhere.
func (s *Service) tickets(id string) (tickets []string) {
	for _, secret := range s.platform.Keys.DeriveAll("inquiry " + id) {
		tickets = append(tickets, id+"."+hex.EncodeToString(secret[:20]))
	}
	return tickets
}

// Inquire puts a request for evidence on the ledger, where the node that is asked and everyone else can see it.
func (s *Service) Inquire(ctx context.Context, who access.Principal, in InquiryRequest) (Inquiry, error) {
	if err := who.Require(access.Auditor); err != nil {
		return Inquiry{}, err
	}
	from, until, err := trail.Days(in.From, in.To)
	if err != nil {
		return Inquiry{}, err
	}
	for _, log := range in.Logs {
		if s.logs[log] == nil {
			return Inquiry{}, fault.ErrChoice.New(log, strings.Join(s.Logs(), ", ")).At("logs")
		}
	}
	outcome, err := s.platform.Ledger.Do(ctx, who, in, func() (*ledgerpb.Command, error) {
		id, err := s.platform.NewID(ctx, ledgerpb.InquiryKey)
		return &ledgerpb.Command{Body: &ledgerpb.Command_Inquire{Inquire: &ledgerpb.Inquiry{
			Id: id, Node: cmp.Or(in.Node, s.platform.NodeID), Purpose: strings.TrimSpace(in.Purpose), Accounts: in.Accounts, Logs: in.Logs, Chain: in.Chain,
			From: max(from.UnixMilli(), 0), Until: max(until.UnixMilli(), 0), Ticket: lake.Digest([]byte(s.tickets(id)[0])),
		}}}, err
	})
	if err != nil {
		return Inquiry{}, err
	}
	return s.Inquiry(ctx, who, strings.TrimPrefix(outcome.Key, ledgerpb.InquiryKey("")))
}

func moment(milliseconds int64) *time.Time {
	if milliseconds == 0 {
		return nil
	}
	return new(time.UnixMilli(milliseconds).UTC())
}

func (s *Service) inquiryOf(ctx context.Context, who access.Principal, item index.Item) (Inquiry, error) {
	first, err := s.platform.Index.Revision(item.Key, 1)
	if err != nil {
		return Inquiry{}, err
	}
	i := item.GetInquiry()
	out := Inquiry{
		ID: i.Id, Node: i.Node, Purpose: i.Purpose, Chain: i.Chain, Logs: append([]string{}, i.Logs...), Accounts: append([]string{}, i.Accounts...),
		From: moment(i.From), Until: *moment(i.Until), AskedAt: first.Time(), ExpiresAt: *moment(i.ExpiresAt), AnsweredAt: moment(i.AnsweredAt),
	}
	if who.Is(access.Auditor) && i.Asker == s.platform.NodeID && time.Now().Before(out.ExpiresAt) {
		for _, ticket := range s.tickets(i.Id) {
			if lake.Digest([]byte(ticket)) == i.Ticket {
				out.Ticket = ticket
			}
		}
	}
	out.AskedBy, err = s.actor(ctx, first.Stamp, true)
	return out, err
}

// Inquiry returns one inquiry.
func (s *Service) Inquiry(ctx context.Context, who access.Principal, id string) (Inquiry, error) {
	if err := who.Require(Overseers...); err != nil {
		return Inquiry{}, err
	}
	item, err := s.platform.Find(ledgerpb.InquiryKey, rules.InquiryNoun, id)
	if err != nil {
		return Inquiry{}, err
	}
	return s.inquiryOf(ctx, who, item)
}

// Inquiries pages those of the whole chain, the latest change first.
func (s *Service) Inquiries(ctx context.Context, who access.Principal, r page.Request) (page.Of[Inquiry], error) {
	if err := who.Require(Overseers...); err != nil {
		return page.Of[Inquiry]{}, err
	}
	items, err := s.platform.Index.Page(index.Inquiries, r, nil)
	if err != nil {
		return page.Of[Inquiry]{}, err
	}
	return page.Map(items, func(item index.Item) (Inquiry, error) { return s.inquiryOf(ctx, who, item) })
}

// Bundle is evidence that is ready to be written.
type Bundle struct {
	Filename string
	Write    func(io.Writer) error
}

// Collect answers whoever has an inquiry's ticket. It needs no account and nobody's leave, but the ledger and the log
// both say that it happened before any byte leaves.
func (s *Service) Collect(ctx context.Context, ticket string) (Bundle, error) {
	ticket = strings.TrimSpace(ticket)
	id, _, _ := strings.Cut(ticket, ".")
	key := ledgerpb.InquiryKey(id)
	fits := func(i *ledgerpb.Inquiry) bool {
		return subtle.ConstantTimeCompare([]byte(i.GetTicket()), []byte(lake.Digest([]byte(ticket)))) == 1 && time.Now().UnixMilli() < i.ExpiresAt
	}
	first, err := s.platform.Index.Revision(key, 1)
	if err != nil || !fits(first.GetInquiry()) {
		return Bundle{}, cmp.Or[error](err, ErrTicket.New().At("ticket"))
	}
	asker := first.GetInquiry().Asker
	records, err := s.platform.Ledger.Read(ctx, key, ledgerpb.NodeKey(asker))
	if err != nil {
		return Bundle{}, err
	}
	inquiry := records[0].GetInquiry()
	if !fits(inquiry) || records[1].GetNode().GetRetired() {
		return Bundle{}, ErrTicket.New().At("ticket")
	}
	access.Identify(ctx, access.Principal{Account: first.Stamp.GetActor().GetAccount(), Name: records[1].GetNode().GetName(), Role: access.Auditor})
	if access.Concerns(ctx, key); inquiry.Node != s.platform.NodeID {
		return Bundle{}, ErrOtherAsked.New(inquiry.Node).At("ticket")
	}
	answered, err := s.answer(ctx, inquiry)
	return Bundle{"evidence-" + id + ".zip", func(w io.Writer) error { return s.writeEvidence(ctx, answered, w) }}, err
}

// answer anchors the logs first, so that all their lines so far fall under the answer.
func (s *Service) answer(ctx context.Context, inquiry *ledgerpb.Inquiry) (index.Item, error) {
	for _, name := range inquiry.Logs {
		if log := s.logs[name]; log != nil && inquiry.AnsweredAt == 0 {
			if err := log.Flush(ctx); err != nil {
				return index.Item{}, err
			}
		}
	}
	outcome, err := s.platform.Ledger.Do(ledger.WithKey(ctx, "answer\x00"+inquiry.Id), access.Node, inquiry.Id, func() (*ledgerpb.Command, error) {
		return &ledgerpb.Command{Body: &ledgerpb.Command_AnswerInquiry{AnswerInquiry: &ledgerpb.AnswerInquiry{Id: inquiry.Id}}}, nil
	})
	if err != nil {
		return index.Item{}, err
	}
	return s.platform.Written(outcome)
}
