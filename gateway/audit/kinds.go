package audit

import (
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// claim is what must be true of any write of one record, whatever contract the endorsers ran.
type claim struct {
	key string
	// owners are the nodes that may write it. The sender must be one, before the write and after it.
	owners []string
	// serial is an id that its first writer must have issued under its own prefix.
	serial string
	// once marks a record that has no second revision.
	once bool
	// alters, if set, names the only fields in which a revision may differ from the one before.
	alters []protoreflect.Name
	// audits marks what an audit node may write too, and founds what needs no registered node.
	audits, founds bool
	// guest marks a step that its sender may take though it did not own the revision before.
	guest bool
}

var recordBody = (*ledgerpb.Record)(nil).ProtoReflect().Descriptor().Oneofs().ByName("body")

func kindName(r *ledgerpb.Record) protoreflect.Name {
	if field := r.ProtoReflect().WhichOneof(recordBody); field != nil {
		return field.Name()
	}
	return ""
}

// sameBut reports whether two records of one kind differ in no more than some fields.
func sameBut(a, b record, fields []protoreflect.Name) bool {
	rest := func(r record) proto.Message {
		body := proto.Clone(r.ProtoReflect().Get(r.ProtoReflect().WhichOneof(recordBody)).Message().Interface()).ProtoReflect()
		for _, name := range fields {
			body.Clear(body.Descriptor().Fields().ByName(name))
		}
		return body.Interface()
	}
	return proto.Equal(rest(a), rest(b))
}

func fields(names ...protoreflect.Name) []protoreflect.Name { return names }

type record = *ledgerpb.Record

func only(nodes ...string) []string { return nodes }

// claims has a line for each kind of record, under its name in the Record message.
var claims = map[protoreflect.Name]func(*links, record) claim{
	"network": func(l *links, _ record) claim {
		return claim{key: ledgerpb.NetworkKey, owners: l.founder(), founds: true}
	},
	"migration": func(l *links, _ record) claim {
		return claim{key: ledgerpb.MigrationKey, owners: l.founder(), founds: true}
	},
	"node": func(l *links, r record) claim {
		return claim{key: ledgerpb.NodeKey(r.GetNode().Id), owners: l.founder(), founds: true}
	},
	"agency": func(_ *links, r record) claim {
		return claim{key: ledgerpb.AgencyKey(r.GetAgency().Id), owners: only(r.GetAgency().Node), serial: r.GetAgency().Id}
	},
	"category": func(_ *links, r record) claim {
		return claim{key: ledgerpb.CategoryKey(r.GetCategory().Name), owners: only(r.GetCategory().Node)}
	},
	"norms": func(l *links, r record) claim {
		if r.GetNorms().Common {
			return claim{key: ledgerpb.CommonNormsKey, owners: l.founder()}
		}
		return claim{key: r.GetNorms().Key(), owners: only(r.GetNorms().Node)}
	},
	"code_list": func(_ *links, r record) claim {
		return claim{key: ledgerpb.CodeListKey(r.GetCodeList().Name), owners: only(r.GetCodeList().Node)}
	},
	"entry": func(l *links, r record) claim {
		c := claim{key: ledgerpb.EntryKey(r.GetEntry().Code), serial: r.GetEntry().Code}
		if node := r.GetEntry().Node; node == l.nodeOf(r.GetEntry().Agency) {
			c.owners = only(node)
		}
		return c
	},
	"version": func(l *links, r record) claim {
		return claim{key: ledgerpb.VersionKey(r.EntryCode(), r.GetVersion().Number), owners: l.provider(r), once: true}
	},
	"verification": func(l *links, r record) claim {
		return claim{key: ledgerpb.VerificationKey(r.EntryCode()), owners: l.orAuditor(l.provider(r)[0]), audits: true}
	},
	"task": func(l *links, r record) claim {
		return claim{key: ledgerpb.TaskKey(r.GetTask().Id), owners: l.provider(r), serial: r.GetTask().Id}
	},
	"resource": func(l *links, r record) claim {
		return claim{key: ledgerpb.ResourceKey(r.EntryCode()), owners: l.provider(r)}
	},
	"negative": func(l *links, r record) claim {
		return claim{key: ledgerpb.NegativeKey(r.EntryCode()), owners: l.provider(r)}
	},
	"batch": func(l *links, r record) claim {
		return claim{key: ledgerpb.BatchKey(r.EntryCode(), r.GetBatch().Number), owners: l.provider(r), once: !l.revises(r)}
	},
	"erasure": func(l *links, r record) claim {
		c := claim{key: ledgerpb.ErasureKey(r.GetErasure().Id), owners: l.provider(r), serial: r.GetErasure().Id}
		if c.guest = l.clears(r); c.guest {
			c.owners = append(c.owners, l.sender)
		}
		return c
	},
	"export": func(l *links, r record) claim {
		return claim{key: ledgerpb.ExportKey(r.GetExport().Id), owners: l.provider(r), serial: r.GetExport().Id, once: true}
	},
	"anchor": func(l *links, r record) claim {
		return claim{key: ledgerpb.AnchorKey(r.GetAnchor().Id), owners: only(l.sender), serial: r.GetAnchor().Id, once: true, audits: true}
	},
	"objection": func(l *links, r record) claim {
		o := r.GetObjection()
		return claim{key: ledgerpb.ObjectionKey(o.Id), owners: append(l.provider(r), l.nodeOf(o.Objector)), serial: o.Id}
	},
	"grant": func(l *links, r record) claim {
		c := claim{key: ledgerpb.GrantKey(r.GetGrant().Id), owners: append(l.provider(r), l.nodeOf(r.GetGrant().Consumer)), serial: r.GetGrant().Id}
		if reassigns(r) {
			c.alters = fields("provider", "consumer")
		}
		return c
	},
	"demand": func(l *links, r record) claim {
		d := r.GetDemand()
		return claim{key: ledgerpb.DemandKey(d.Id), owners: only(l.nodeOf(d.Consumer), l.nodeOf(d.Provider)), serial: d.Id}
	},
	"delivery": func(l *links, r record) claim {
		c := claim{key: ledgerpb.DeliveryKey(r.GetDelivery().Id), owners: l.provider(r), serial: r.GetDelivery().Id, once: true}
		if transfer := r.GetDelivery().Transfer; transfer != "" {
			c.owners = only(l.get(ledgerpb.TransferKey(transfer)).GetTransfer().GetReceiver())
		}
		return c
	},
	"endpoint": func(_ *links, r record) claim {
		return claim{key: ledgerpb.EndpointKey(r.GetEndpoint().Node), owners: only(r.GetEndpoint().Node)}
	},
	"backflow": func(l *links, r record) claim {
		code := r.GetBackflow().Entry
		return claim{key: ledgerpb.BackflowKey(code), owners: only(l.get(ledgerpb.EntryKey(code)).GetEntry().GetNode())}
	},
	"transfer": func(_ *links, r record) claim {
		t := r.GetTransfer()
		return claim{key: ledgerpb.TransferKey(t.Id), owners: only(t.Sender, t.Receiver), serial: t.Id}
	},
	"acknowledgement": func(l *links, r record) claim {
		delivery := r.GetAcknowledgement().Delivery
		consumer := l.get(ledgerpb.DeliveryKey(delivery)).GetDelivery().GetConsumer()
		return claim{key: ledgerpb.AcknowledgementKey(delivery), owners: only(l.nodeOf(consumer)), once: true}
	},
	"sandbox_result": func(l *links, r record) claim {
		id := r.GetSandboxResult().Id
		return claim{key: ledgerpb.ResultKey(id), owners: l.provider(r), serial: id, alters: fields("state", "since", "reason")}
	},
	"benefit": func(l *links, r record) claim {
		b := r.GetBenefit()
		return claim{key: ledgerpb.BenefitKey(b.Grant, b.Month), owners: only(l.nodeOf(l.get(ledgerpb.GrantKey(b.Grant)).GetGrant().GetConsumer()))}
	},
	"finding": func(_ *links, r record) claim {
		f := r.GetFinding()
		return claim{key: ledgerpb.FindingKey(f.Id), owners: only(f.Filer, f.Node), serial: f.Id, audits: true, alters: fields("state", "asked_at", "remark", "detail")}
	},
	"inquiry": func(_ *links, r record) claim {
		i := r.GetInquiry()
		return claim{key: ledgerpb.InquiryKey(i.Id), owners: only(i.Asker, i.Node), serial: i.Id, audits: true, alters: fields("answered_at")}
	},
}

// reassigns marks the one step on an active grant that the consumer's node may take too.
func reassigns(r record) bool { return r.Revision > 1 && r.Stamp.GetAction() == rules.Reassign }

// turn names the one party whose word a revision must be, where a record has two.
func (l *links) turn(r record) (node string, matters bool) {
	switch grant, finding := r.GetGrant(), r.GetFinding(); {
	case grant.GetState() == rules.GrantActive && !reassigns(r):
		return l.provider(r)[0], true
	case r.GetTransfer().GetReceivedAt() != 0:
		return r.GetTransfer().Receiver, true
	case r.GetTransfer() != nil:
		return r.GetTransfer().Sender, true
	case r.GetInquiry().GetAnsweredAt() != 0:
		return r.GetInquiry().Node, true
	case r.GetInquiry() != nil:
		return r.GetInquiry().Asker, true
	case finding.GetState() == rules.FindingAnswered:
		return finding.Node, true
	case finding != nil:
		return finding.Filer, true
	}
	return "", false
}

// provider is the node of the entry that a record is about.
func (l *links) provider(r record) []string {
	return only(l.get(ledgerpb.EntryKey(r.EntryCode())).GetEntry().GetNode())
}

// nodeOf may remember, since an agency that changed its node would be reported.
func (l *links) nodeOf(agency string) string {
	if l.agencies[agency] == "" && agency != "" {
		l.agencies[agency] = l.get(ledgerpb.AgencyKey(agency)).GetAgency().GetNode()
	}
	return l.agencies[agency]
}

// founder is whoever wrote first. The contract has it as a setting, which is not on the chain.
func (l *links) founder() []string {
	for _, key := range []string{ledgerpb.MigrationKey, ledgerpb.NetworkKey} {
		if first := l.revision(key, 1); first.Found() {
			return only(first.Stamp.GetNode())
		}
	}
	return nil
}

func (l *links) orAuditor(node string) []string {
	if l.node.GetKind() == rules.NodeAudit {
		return only(l.sender)
	}
	return only(node)
}

func (l *links) issued(serial string) bool { return strings.HasPrefix(serial, l.node.GetPrefix()) }
