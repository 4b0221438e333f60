package partners

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Application is one that a platform relays for an applicant of its own. Sending it again asks how
// it stands.
type Application struct {
	ID        string   `json:"id" required:"true" doc:"Its id on the applicant's platform"`
	Entry     string   `json:"entry,omitempty" doc:"The entry's id on the provider's platform"`
	Applicant string   `json:"applicant,omitempty"`
	Basis     string   `json:"basis,omitempty"`
	Scenario  string   `json:"scenario,omitempty"`
	Items     []string `json:"items,omitzero"`
	Mode      string   `json:"mode,omitempty"`
	ExpiresAt string   `json:"expires_at,omitempty"`
	Amends    string   `json:"amends,omitempty" doc:"Of a request to renew or change a grant: the id of its application on the applicant's platform"`
	Kind      string   `json:"kind,omitempty" doc:"Of such a request: renew (the default) or change"`
	Why       string   `json:"why,omitempty" doc:"Of such a request: its reason"`
	Withdrawn bool     `json:"withdrawn,omitempty" doc:"The applicant no longer wants it"`
}

// Answer is how a relayed application stands on the provider's platform.
type Answer struct {
	Grant     string   `json:"grant" doc:"Its id there"`
	State     string   `json:"state"`
	Reason    string   `json:"reason,omitempty"`
	Items     []string `json:"items,omitempty"`
	ExpiresAt string   `json:"expires_at,omitempty"`
	Masks     []string `json:"masks,omitempty" doc:"As ITEM=MASK"`
	Filtered  bool     `json:"filtered,omitempty" doc:"The provider gives only some of the rows"`
}

// Receive files a partner's application as its agency's, signed off, and says how it stands.
func (s *Service) Receive(ctx context.Context, who access.Principal, id string, in Application) (Answer, error) {
	p, err := s.admit(ctx, who, id)
	if err != nil {
		return Answer{}, err
	} else if in.ID == "" || len(in.ID) > maxID {
		return Answer{}, rules.ErrForm.New(".{1,200}").At("id")
	}
	ctx, clerk := ledger.WithKey(ctx, ""), p.actor(access.Cataloger)
	grantID, err := s.filed(ctx, p, in.ID)
	if errors.Is(err, sql.ErrNoRows) {
		if in.Withdrawn {
			return Answer{State: p.theirs("application.state", rules.GrantWithdrawn)}, nil
		}
		grantID, err = s.file(ctx, p, in)
	}
	if err != nil {
		return Answer{}, err
	}
	grant, err := s.sharing.Get(ctx, clerk, grantID)
	switch {
	case err != nil:
	case in.Withdrawn && slices.Contains(grant.Actions, rules.Withdraw):
		grant, err = s.sharing.Step(ctx, clerk, grantID, sharing.Step{Action: rules.Withdraw})
	case grant.State == rules.GrantApplied:
		grant, err = s.sharing.Step(ctx, p.actor(access.Approver), grantID, sharing.Step{Action: rules.Sign})
	}
	answer := Answer{
		Grant: grantID, State: p.theirs("application.state", grant.State), Reason: grant.Reason, Items: grant.Items,
		ExpiresAt: grant.ExpiresAt.Format(time.RFC3339Nano), Filtered: grant.Terms.Withheld || len(grant.Terms.Imposed) > 0,
	}
	for _, item := range grant.Items {
		if mask := grant.Terms.Masks[item]; mask != "" {
			answer.Masks = append(answer.Masks, item+"="+mask)
		}
	}
	return answer, err
}

// filed gives the grant that an outside id stands for, or sql.ErrNoRows.
func (s *Service) filed(ctx context.Context, p Partner, outside string) (string, error) {
	return store.Value[string](s.platform.DB.QueryRowContext(ctx,
		"SELECT grant_id FROM partner_applications WHERE partner = $1 AND outside = $2 AND inbound", p.ID, outside))
}

func (s *Service) file(ctx context.Context, p Partner, in Application) (string, error) {
	file := s.apply
	if in.Amends != "" {
		file = s.amend
	}
	grant, err := file(ledger.WithKey(ctx, fmt.Sprintf("relayed-%x", sha256.Sum256([]byte(in.ID)))), p, in)
	if err == nil {
		err = s.link(ctx, p, Relayed{Grant: grant.ID, Inbound: true, OutsideID: in.ID}, nil)
	}
	return grant.ID, err
}

// cite has the ledger's digest of a text cover the outside id, and lets the provider see who asks.
func (in Application) cite(text string) string {
	return fmt.Sprintf("%s（%s，申请编号 %s）", text, in.Applicant, in.ID)
}

func require(fields ...[2]string) error {
	for _, field := range fields {
		if field[1] == "" {
			return fault.ErrRequired.New().At(field[0])
		}
	}
	return nil
}

// checkOffered refuses an entry that the partner is not, or no longer, offered.
func (s *Service) checkOffered(ctx context.Context, p Partner, code string) error {
	o, err := s.offerTo(ctx, p)
	live := o.content(o.reader.Record(ledgerpb.EntryKey(catalog.ParseCode(code))).GetEntry())
	if err := cmp.Or(err, o.reader.Err); err != nil || live != nil {
		return err
	}
	return fault.ErrNotFound.New(rules.EntryNoun, code).At("entry")
}

func (s *Service) apply(ctx context.Context, p Partner, in Application) (sharing.Grant, error) {
	missing := require([2]string{"entry", in.Entry}, [2]string{"applicant", in.Applicant}, [2]string{"scenario", in.Scenario})
	if err := cmp.Or(missing, s.checkOffered(ctx, p, in.Entry)); err != nil {
		return sharing.Grant{}, err
	}
	return s.sharing.Apply(ctx, p.actor(access.Cataloger), sharing.Application{
		Entry: in.Entry, Items: in.Items, Mode: p.ours("application.mode", in.Mode), ExpiresAt: in.ExpiresAt, Terms: sharing.Terms{App: p.App},
		Purpose: sharing.Purpose{Basis: in.Basis, Scenario: in.cite(in.Scenario)},
	})
}

// amend takes from a request only what its kind may alter.
func (s *Service) amend(ctx context.Context, p Partner, in Application) (sharing.Grant, error) {
	id, err := s.filed(ctx, p, in.Amends)
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.ErrNotFound.New(rules.GrantNoun, fmt.Sprintf("%.*s", maxID, in.Amends)).At("amends")
	}
	item, readErr := s.platform.Index.Get(ledgerpb.GrantKey(id))
	missing := require([2]string{"applicant", in.Applicant}, [2]string{"why", in.Why})
	if err := cmp.Or(err, readErr, missing, s.checkOffered(ctx, p, item.GetGrant().GetEntry())); err != nil {
		return sharing.Grant{}, err
	}
	request := sharing.Amendment{Kind: cmp.Or(p.ours("application.kind", in.Kind), rules.Renew), Reason: in.cite(in.Why)}
	if request.Kind == rules.Renew {
		request.ExpiresAt = in.ExpiresAt
	} else if request.Items, request.Basis = in.Items, in.Basis; in.Scenario != "" {
		request.Scenario = in.cite(in.Scenario)
	}
	return s.sharing.Amend(ctx, p.actor(access.Cataloger), id, request)
}
