package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrNotInBulk refuses a bulk edit of what differs from entry to entry.
var ErrNotInBulk = fault.Define(fault.Invalid, "entry.not_in_bulk",
	"names and items are edited one entry at a time", "名称和信息项不能批量修改")

// Patch makes the same change to many entries.
type Patch struct {
	Entries []Ref             `json:"entries" required:"true"`
	Clear   []string          `json:"clear,omitempty" doc:"Fields to empty first, such as tags"`
	Set     *ledgerpb.Content `json:"set,omitempty" doc:"Fields to set; lists are added to"`
	Private *Private          `json:"private,omitempty" doc:"Contact fields to set"`
}

// EditAll writes a new version of each entry that the patch changes.
func (s *Service) EditAll(ctx context.Context, p access.Principal, patch Patch) ([]Result, error) {
	if err := cmp.Or(p.Require(Drafters...), checkBulk("entries", len(patch.Entries)), patch.check()); err != nil {
		return nil, err
	}
	b := bulk{service: s, who: p}
	for _, ref := range patch.Entries {
		b.add(ctx, ref.Code, []any{ref, patch.Clear, patch.Set, patch.Private}, func() (*ledgerpb.Command, error) {
			draft, err := s.patched(ctx, p, ref, patch)
			if err != nil {
				return nil, err
			}
			return b.save(ctx, draft)
		})
	}
	return b.commit(ctx)
}

func contentField(name string) protoreflect.FieldDescriptor {
	return (*ledgerpb.Content)(nil).ProtoReflect().Descriptor().Fields().ByName(protoreflect.Name(name))
}

func (p Patch) check() error {
	if p.Set.GetName() != "" || len(p.Set.GetItems()) > 0 || slices.Contains(p.Clear, "name") || slices.Contains(p.Clear, "items") {
		return ErrNotInBulk.New().At("set")
	}
	for _, name := range p.Clear {
		if contentField(name) == nil || name == "private" {
			return fault.ErrChoice.New(name, strings.Join([]string{"category", "tags", "links", "sharing_modes", "…"}, ", ")).At("clear")
		}
	}
	return nil
}

func (s *Service) patched(ctx context.Context, p access.Principal, ref Ref, patch Patch) (Draft, error) {
	item, err := s.findOwn(p, ref.Code)
	if err != nil {
		return Draft{}, err
	}
	reader, entry := s.platform.Index.Reader(), item.GetEntry()
	content := reader.Content(entry.Code, rules.Proposed(entry))
	if reader.Err != nil {
		return Draft{}, reader.Err
	}
	draft := Draft{Code: entry.Code, Revision: cmp.Or(ref.Revision, item.Revision), Content: content}
	if set := patch.Private; set != nil {
		was, err := s.private(ctx, content.Private)
		if err != nil {
			return Draft{}, err
		}
		draft.Private = &Private{cmp.Or(set.Contact, was.Contact), cmp.Or(set.Phone, was.Phone), cmp.Or(set.Email, was.Email), was.Extra}
	}
	for _, name := range patch.Clear {
		content.ProtoReflect().Clear(contentField(name))
	}
	if patch.Set != nil {
		proto.Merge(content, patch.Set)
	}
	tidy(content)
	for _, list := range []*[]string{&content.Tags, &content.Links, &content.Related, &content.SharingModes} {
		seen := map[string]bool{}
		*list = slices.DeleteFunc(*list, func(value string) bool {
			again := seen[value]
			seen[value] = true
			return again
		})
	}
	return draft, nil
}
