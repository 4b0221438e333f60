package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const secadmin = "secadmin"

// MaxNorms is the most tags, rules, masks or services that one node publishes.
const MaxNorms = 500

// A query or a user name could hold a secret, which the chain would keep for ever.
var serviceAddress = regexp.MustCompile(`^https?://[^\s/?#@]+(/[^\s?#]*)?$`)

// Norms are those that bind one node's entries: the founder's, and then the node's own. Either may be nil.
type Norms [2]*ledgerpb.Norms

// NormsOf reads the norms that bind a node.
func NormsOf(node string, get Lookup) Norms {
	return Norms{get(ledgerpb.CommonNormsKey).GetNorms(), get(ledgerpb.NormsKey(node)).GetNorms()}
}

// Spellings returns a tag with all that are published as meaning the same.
func (n Norms) Spellings(tag string) []string {
	for _, published := range slices.Concat(n[0].GetTags(), n[1].GetTags()) {
		if published.Name == tag || slices.Contains(published.Synonyms, tag) {
			return append([]string{published.Name}, published.Synonyms...)
		}
	}
	return []string{tag}
}

// Services gives those that are registered for an entry.
func (n Norms) Services(entry string) (services []*ledgerpb.Service) {
	for _, norms := range n {
		for _, service := range norms.GetServices() {
			if service.Entry == entry {
				services = append(services, service)
			}
		}
	}
	return services
}

// Rules returns the published quality rules that an entry must meet. A derived entry's values may
// be masked, and were checked at their source.
func (n Norms) Rules(content *ledgerpb.Content) (binding []*ledgerpb.Rule) {
	if content == nil || content.Derivation != nil {
		return nil
	}
	tagged := func(tag string) bool { return slices.Contains(content.Tags, tag) }
	lacks := func(item *ledgerpb.Item) bool { return !HasItem(content, item.Name) }
	for _, rule := range slices.Concat(n[0].GetRules(), n[1].GetRules()) {
		if (rule.Tag == "" || slices.ContainsFunc(n.Spellings(rule.Tag), tagged)) && !slices.ContainsFunc(rule.Items, lacks) {
			binding = append(binding, rule.Rule)
		}
	}
	return binding
}

// Mask returns the published mask for an item, or "". The founder's comes first, and then the longest word.
func (n Norms) Mask(item string) string {
	for _, norms := range n {
		var best *ledgerpb.CommonMask
		for _, mask := range norms.GetMasks() {
			if strings.HasSuffix(item, mask.Item) && len(mask.Item) > len(best.GetItem()) {
				best = mask
			}
		}
		if best != nil {
			return best.Mask
		}
	}
	return ""
}

// CheckNorms refuses norms that are not well formed.
func CheckNorms(n *ledgerpb.Norms) error {
	var c checker
	name := func(field, text string, limit int) { c.needText(field, text); c.text(field, text, limit) }
	var spellings []string
	each(&c, "tags", n.GetTags(), MaxNorms, (*ledgerpb.Tag).GetName, func(tag *ledgerpb.Tag) {
		name("name", tag.GetName(), MaxTag)
		spellings = append(append(spellings, tag.GetName()), tag.GetSynonyms()...)
	})
	each(&c, "synonyms", spellings, MaxNorms*10, itself, func(spelling string) { name("", spelling, MaxTag) })
	each(&c, "rules", n.GetRules(), MaxNorms, func(r *ledgerpb.CommonRule) string { return r.GetRule().GetName() }, func(r *ledgerpb.CommonRule) {
		name("name", r.GetRule().GetName(), MaxName)
		name("expression", r.GetRule().GetExpression(), MaxExpression)
		c.choice("dimension", r.GetRule().GetDimension(), Dimensions)
		c.text("tag", r.GetTag(), MaxTag)
		c.need("items", len(r.GetItems()) > 0)
		for _, item := range r.GetItems() {
			c.draftItem(item)
		}
	})
	each(&c, "masks", n.GetMasks(), MaxNorms, (*ledgerpb.CommonMask).GetItem, func(mask *ledgerpb.CommonMask) {
		name("item", mask.GetItem(), MaxItemName)
		if !ruleForm.MatchString(mask.GetMask()) || mask.GetMask() == Unmasked {
			c.add("mask", ErrForm.New("hide, phone, keep:3,4"))
		}
	})
	each(&c, "services", n.GetServices(), MaxNorms, (*ledgerpb.Service).GetName, func(service *ledgerpb.Service) {
		name("name", service.GetName(), MaxName)
		c.text("description", service.GetDescription(), MaxDescription)
		if c.text("address", service.GetAddress(), MaxDescription); (service.GetEntry() == "" || service.Address != "") && !serviceAddress.MatchString(service.GetAddress()) {
			c.add("address", ErrForm.New("https://HOST/PATH"))
		}
	})
	c.signIn(n.GetSignIn())
	each(&c, "policy", n.GetPolicy(), len(Grades), (*ledgerpb.GradePolicy).GetGrade, func(line *ledgerpb.GradePolicy) {
		c.needChoice("grade", line.GetGrade(), Grades)
		for _, mode := range line.GetBarredModes() {
			c.needChoice("barred_modes", mode, SharingModes)
		}
	})
	return c.err()
}

// saveNorms keeps duties apart: the security administrator sets the policy and the masks, and the
// reviewer all else.
func (t *transaction) saveNorms(c *ledgerpb.SaveNorms) (*stored, error) {
	norms := cmp.Or(c.Norms, new(ledgerpb.Norms))
	norms.Node, norms.Common = t.Node, t.Node == t.Founder
	if err := cmp.Or(t.as(reviewer, secadmin), CheckNorms(norms), t.current(norms.Key(), c.Revision)); err != nil {
		return nil, err
	}
	before := t.get(norms.Key()).GetNorms()
	var err error
	if t.actor.Role == secadmin {
		norms.Tags, norms.Rules, norms.Services = before.GetTags(), before.GetRules(), before.GetServices()
		err = t.checkTighter(norms, before)
	} else {
		norms.Policy, norms.Masks = before.GetPolicy(), before.GetMasks()
		norms.SignIn = before.GetSignIn()
		err = t.checkServed(norms.Services)
	}
	if err != nil {
		return nil, err
	}
	return t.put(norms.Key(), saveAction(c.Revision), &ledgerpb.Record{Body: &ledgerpb.Record_Norms{Norms: norms}}), nil
}

// checkServed lets a node register services only for entries that it has published.
func (t *transaction) checkServed(services []*ledgerpb.Service) error {
	for _, service := range services {
		if service.Entry == "" {
			continue
		}
		if entry := t.get(ledgerpb.EntryKey(service.Entry)).GetEntry(); entry.GetLive() == nil {
			return ErrUnknown.New(EntryNoun, clip(service.Entry)).At("entry")
		} else if entry.Node != t.Node {
			return ErrOtherNode.New().At("entry")
		}
	}
	return nil
}
