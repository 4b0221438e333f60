package index

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// List names a set of current records, which are kept in the order of their last change.
type List string

// The lists of every record of a kind.
const (
	Entries    List = "e"
	Tasks      List = "t"
	Grants     List = "g"
	Demands    List = "D"
	Negatives  List = "N"
	Deliveries List = "d"
	Objections List = "o"
	Erasures   List = "erasures"
	Findings   List = "findings"
	Inquiries  List = "inquiries"
)

// TasksOf lists the tasks of an entry or of an agency, whose code and id never look alike.
func TasksOf(entryOrAgency string) List { return Tasks + List(entryOrAgency) }

// BatchesOf lists the batches of an entry or of a task.
func BatchesOf(entryOrTask string) List { return "b" + List(entryOrTask) }

// ObjectionsOf lists the objections to an entry's data.
func ObjectionsOf(entry string) List { return Objections + List(entry) }

// ErasuresOf lists the erasures from an entry's data.
func ErasuresOf(entry string) List { return Erasures + List(entry) }

// GrantsOf lists the grants on an entry, or those in which an agency is either party.
func GrantsOf(entryOrAgency string) List { return Grants + List(entryOrAgency) }

// DeliveriesOf lists the deliveries of an entry, under a grant, or to or from an agency.
func DeliveriesOf(entryGrantOrAgency string) List { return Deliveries + List(entryGrantOrAgency) }

// ResultsOf lists the results from a grant's sandbox.
func ResultsOf(grant string) List { return "results " + List(grant) }

// AnchorsOf lists the anchors that cover calls under a grant.
func AnchorsOf(grant string) List { return "anchors " + List(grant) }

// PartsOf lists the anchors of one of a node's logs.
func PartsOf(node, log string) List { return List("log " + node + " " + log) }

// CalledGrantsOf lists those of GrantsOf an agency that applications call.
func CalledGrantsOf(agency string) List { return "called " + List(agency) }

// GrantsNaming lists the grants whose terms name an application.
func GrantsNaming(app string) List { return "app " + List(app) }

// OnwardGrantsTo lists the grants whose data an agency may put into thematic entries.
func OnwardGrantsTo(consumer string) List { return "onward " + List(consumer) }

// DeliveriesAttesting lists the deliveries that have a digest.
func DeliveriesAttesting(digest string) List { return "digest " + List(digest) }

func resourceOf(entry string) List { return Resources + List(entry) }

// listings returns the lists that a current record is in, each once.
func listings(item Item) (lists []List) {
	switch body := item.Body.(type) {
	case *ledgerpb.Record_Entry:
		return []List{Entries}
	case *ledgerpb.Record_Resource:
		lists = []List{resourceOf(body.Resource.Entry)}
	case *ledgerpb.Record_Finding:
		lists = []List{Findings}
	case *ledgerpb.Record_Erasure:
		lists = []List{Erasures, ErasuresOf(body.Erasure.Entry)}
	case *ledgerpb.Record_Inquiry:
		lists = []List{Inquiries}
	case *ledgerpb.Record_Anchor:
		lists = []List{PartsOf(item.Stamp.GetNode(), body.Anchor.Kind)}
		for _, use := range body.Anchor.Uses {
			lists = append(lists, AnchorsOf(use.Grant))
		}
	case *ledgerpb.Record_Task:
		lists = []List{Tasks, TasksOf(body.Task.Entry), TasksOf(body.Task.Agency)}
	case *ledgerpb.Record_Batch:
		lists = []List{BatchesOf(body.Batch.Entry), BatchesOf(body.Batch.Task)}
		for _, read := range body.Batch.Lineage.GetSources() {
			lists = append(lists, BatchesFrom(read.Entry))
		}
	case *ledgerpb.Record_Benefit:
		lists = []List{Benefits, BenefitsOf(body.Benefit.Grant), BenefitsOf(body.Benefit.Provider), BenefitsOf(body.Benefit.Consumer)}
	case *ledgerpb.Record_Objection:
		lists = []List{Objections, ObjectionsOf(body.Objection.Entry)}
	case *ledgerpb.Record_SandboxResult:
		lists = []List{ResultsOf(body.SandboxResult.Grant)}
	case *ledgerpb.Record_Demand:
		lists = []List{Demands}
	case *ledgerpb.Record_Negative:
		lists = []List{Negatives}
	case *ledgerpb.Record_Grant:
		lists = listsOfGrant(body.Grant)
	case *ledgerpb.Record_Delivery:
		d := body.Delivery
		lists = []List{Deliveries, DeliveriesOf(d.Entry), DeliveriesOf(d.Grant), DeliveriesOf(d.Provider), DeliveriesOf(d.Consumer)}
		for _, digest := range rules.Attested(d) {
			lists = append(lists, DeliveriesAttesting(digest))
		}
	}
	slices.Sort(lists)
	return slices.Compact(lists)
}

func listsOfGrant(grant *ledgerpb.Grant) []List {
	lists := []List{Grants, GrantsOf(grant.Entry), GrantsOf(grant.Provider), GrantsOf(grant.Consumer)}
	if rules.Called(grant.Mode) {
		lists = append(lists, CalledGrantsOf(grant.Provider), CalledGrantsOf(grant.Consumer))
	}
	if app := grant.Terms.GetApp(); app != "" {
		lists = append(lists, GrantsNaming(app))
	}
	if grant.Terms.GetOnward() {
		lists = append(lists, OnwardGrantsTo(grant.Consumer))
	}
	return lists
}

func (l List) prefix() string { return listKeys + string(l) + "\x00" }

// Since visits a list's records that changed in or after a block, the latest change first.
func (x *Index) Since(list List, block uint64, visit func(Item) error) error {
	return x.scan(list.prefix(), true, func(rest, _ []byte) (bool, error) {
		if binary.BigEndian.Uint64(rest) < block {
			return false, nil
		}
		key := string(rest[positionSize:])
		item, err := read(x.db, key, currentKeys+key) // a long list would crowd out what is remembered
		if err != nil {
			return false, err
		}
		return true, visit(item)
	})
}

// Onward returns the keys of a list's records that changed in or after a block, the earliest change
// first. Once it has enough it stops between blocks, and next is the block to go on from; otherwise 0.
func (x *Index) Onward(list List, block uint64, enough int) (keys []string, next uint64, err error) {
	last := block
	err = x.scan(list.prefix(), false, func(rest, _ []byte) (bool, error) {
		if at := binary.BigEndian.Uint64(rest); at > last && len(keys) >= enough {
			next = at
		} else if at >= block {
			keys, last = append(keys, string(rest[positionSize:])), at
		}
		return next == 0, nil
	})
	return keys, next, err
}

// Page returns part of a list, the latest change first. Without keep, only the page is read.
func (x *Index) Page(list List, r page.Request, keep func(Item) bool) (page.Of[Item], error) {
	if keep != nil {
		items := page.Gather[Item](r)
		err := x.Since(list, 0, func(item Item) error {
			if keep(item) {
				items.Add(item)
			}
			return nil
		})
		return items.Of, err
	}
	keys := page.Gather[string](r)
	err := x.scan(list.prefix(), true, func(rest, _ []byte) (bool, error) {
		keys.Add(string(rest[positionSize:]))
		return !keys.Full(), nil
	})
	count, countErr := get(x.db, countKeys+list.prefix())
	if err := cmp.Or(err, countErr); err != nil {
		return page.Of[Item]{}, err
	}
	keys.Total = max(keys.Total, decodeCount(count)) // a block may have come in between
	return page.Map(keys.Of, x.Get)
}
